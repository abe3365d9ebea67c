package perceive

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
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
func (o *Observer) Read(ctx context.Context, region *desktop.Region) (lines []Line, err error) {
	areas, err := o.areas(ctx, region)
	for i := 0; i < len(areas) && err == nil; i++ {
		err = o.look(ctx, &areas[i], func(f desktop.Frame) error {
			found, err := o.read(ctx, f)
			lines = append(lines, found...)
			return err
		})
	}
	return lines, err
}

func (o *Observer) read(ctx context.Context, f desktop.Frame) ([]Line, error) {
	r := reading{digest: bitmap.Digest(f.Image), bounds: f.Bounds}
	if !o.takeReading(&r) {
		found, err := o.driver.Recognize(ctx, f.Image, f.Scale(), o.settings.OCR.Languages.Value)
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
	o.mu.Lock()
	defer o.mu.Unlock()
	o.readings = append(slices.DeleteFunc(o.readings, r.sameScreen), r)
	o.readings = slices.Delete(o.readings, 0, max(0, len(o.readings)-o.settings.OCR.CacheSize))
	return r.lines, nil
}

func (r reading) sameScreen(other reading) bool {
	return r.digest == other.digest && r.bounds == other.bounds
}

// takeReading fills in r's lines if its screen has been read before.
func (o *Observer) takeReading(r *reading) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.IndexFunc(o.readings, r.sameScreen)
	if i >= 0 {
		r.lines = o.readings[i].lines
	}
	return i >= 0
}
