package perceive

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/picture"
)

// Line is a phrase on screen.
type Line []Word

// Word is a word on screen.
type Word struct {
	Text       string
	Region     desktop.Region
	Confidence float64
}

type reading struct {
	digest uint64
	bounds desktop.Region
	lines  []Line
}

// Read returns the text in region or, if that is nil, on every display.
func (e *Eyes) Read(ctx context.Context, region *desktop.Region) (lines []Line, err error) {
	areas, err := e.areas(ctx, region)
	for i := 0; i < len(areas) && err == nil; i++ {
		err = e.look(ctx, &areas[i], func(f desktop.Frame) error {
			found, err := e.read(ctx, f)
			lines = append(lines, found...)
			return err
		})
	}
	return lines, err
}

func (e *Eyes) read(ctx context.Context, f desktop.Frame) ([]Line, error) {
	r := reading{digest: picture.Digest(f.Image), bounds: f.Bounds}
	if !e.takeReading(&r) {
		found, err := e.driver.Recognize(ctx, f.Image, f.Scale(), e.settings.OCR.Languages.Value)
		if err != nil {
			return nil, err
		}
		for _, text := range found {
			var line Line
			for _, w := range text.Words {
				line = append(line, Word{w.Text, f.Points(w.Box), w.Confidence})
			}
			r.lines = append(r.lines, line)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.readings = append(slices.DeleteFunc(e.readings, r.sameScreen), r)
	e.readings = slices.Delete(e.readings, 0, max(0, len(e.readings)-e.settings.OCR.CacheSize))
	return r.lines, nil
}

func (r reading) sameScreen(other reading) bool {
	return r.digest == other.digest && r.bounds == other.bounds
}

// takeReading fills in r's lines if its screen has been read before.
func (e *Eyes) takeReading(r *reading) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	i := slices.IndexFunc(e.readings, r.sameScreen)
	if i >= 0 {
		r.lines = e.readings[i].lines
	}
	return i >= 0
}
