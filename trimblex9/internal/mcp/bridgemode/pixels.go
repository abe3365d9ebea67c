package bridgemode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
)

// scale relates a preview file's pixels, which the bridge takes, to those of the picture that the model is shown.
// They differ when the file is larger than clients accept. The shown size follows from the file's size alone.
type scale struct{ from, to [2]int }

func scaleOf(width, height int) scale {
	k := min(1, float64(canvas.MaxSide)/float64(max(width, height, 1)))
	shrink := func(n int) int { return min(n, max(1, int(math.Round(k*float64(n))))) }
	return scale{from: [2]int{width, height}, to: [2]int{shrink(width), shrink(height)}}
}

// back returns the scale from shown pixels to the file's.
func (s scale) back() scale { return scale{s.to, s.from} }

// at converts one coordinate. One that is outside the picture stays outside, and the last pixel stays a pixel.
func (s scale) at(axis int, v float64) int {
	if s.from == s.to {
		return int(v)
	}
	converted := int(math.Round(v * float64(s.to[axis]) / float64(s.from[axis])))
	if v < float64(s.from[axis]) {
		return min(converted, s.to[axis]-1)
	}
	return converted
}

func (s scale) x(v int) int { return s.at(0, float64(v)) }
func (s scale) y(v int) int { return s.at(1, float64(v)) }

func (s scale) value(axis int, v any) any {
	switch v := v.(type) {
	case json.Number:
		n, _ := v.Float64()
		return s.at(axis, n)
	case float64:
		return s.at(axis, v)
	}
	return v
}

// convert changes, in place, the pixels in the objects at some paths.
func (s scale) convert(d document, paths ...string) document {
	if s.from == s.to {
		return d
	}
	for _, path := range paths {
		d.each(path, s.convertObject)
	}
	return d
}

func (s scale) convertObject(o document) {
	for name, axis := range map[string]int{"x": 0, "x0": 0, "x1": 0, "y": 1, "y0": 1, "y1": 1} {
		if v, ok := o[name]; ok {
			o[name] = s.value(axis, v)
		}
	}
	for name, second := range map[string]int{"preview_px": 1, "preview_size": 1, "subject_px": 0} {
		if pair, ok := o[name].([]any); ok && len(pair) == 2 {
			pair[0], pair[1] = s.value(0, pair[0]), s.value(second, pair[1])
		}
	}
	if cells, ok := o["cells_per_pixel"].([]any); ok && len(cells) == 2 {
		for axis, v := range cells {
			number, _ := v.(json.Number)
			n, _ := number.Float64()
			cells[axis] = n * float64(s.from[axis]) / float64(s.to[axis])
		}
	}
	if _, ok := o["query"]; ok {
		o["query"] = fmt.Sprintf("%v,%v", o["x0"], o["x1"])
	}
}

// explain adds the shown size to a refusal, whose figures are the file's.
func (s scale) explain(err error) error {
	if s.from != s.to && api.InvalidRequest.Is(err) {
		return fmt.Errorf(
			"%w [Any pixels in this message are those of the full-size file. "+
				"Give yours in the %dx%d picture that scanner_preview shows.]",
			err,
			s.to[0],
			s.to[1],
		)
	}
	return err
}

// scale returns the scale from a scan's preview file to the picture shown.
func (t *tools) scale(ctx context.Context, scanID string) (scale, error) {
	if known, ok := t.scales.Load(scanID); ok {
		return known.(scale), nil
	}
	file, err := t.fetchPreview(ctx, scanID)
	if refusal, ok := errors.AsType[*bridgeclient.Refusal](err); ok && refusal.Status == http.StatusNotFound {
		return scale{}, nil // the request that follows gets the bridge's own refusal
	}
	return scaleOf(file.Width, file.Height), err
}

func (t *tools) fetchPreview(ctx context.Context, scanID string) (canvas.Picture, error) {
	data, err := t.slow.Bytes(ctx, to(route.Preview, scanID), nil)
	if err != nil {
		return canvas.Picture{}, err
	}
	file, err := canvas.Read(data)
	if err == nil {
		t.scales.Store(scanID, scaleOf(file.Width, file.Height))
	}
	return file, unreadable(err)
}

func (t *tools) preview(ctx context.Context, in scanArg) (mcpserver.Content, error) {
	file, err := t.fetchPreview(ctx, in.ScanID)
	if err != nil {
		return nil, err
	}
	s := scaleOf(file.Width, file.Height)
	text := fmt.Sprintf(
		"Preview of scan %s: %d x %d px. scanner_aim and the other tools take these pixels, y down; "+
			"x1 < x0 crosses a dome's seam.",
		in.ScanID,
		s.to[0],
		s.to[1],
	)
	if s.from != s.to {
		text += fmt.Sprintf(" (The file is %d x %d px; the tools convert.)", s.from[0], s.from[1])
	}
	// Quality gives way, never size: the size is what the model's pixels mean.
	shown, err := download.Show(
		ctx,
		file,
		canvas.JPEG(85),
		canvas.JPEG(42),
		canvas.JPEG(21),
		canvas.JPEG(10),
		canvas.JPEG(1),
	)
	if t.isPartial(ctx, in.ScanID) {
		text += " The scan is partial: its sweep was stopped early."
	}
	return mcpserver.Content{mcpserver.Text(text), mcpserver.Image(shown)}, unreadable(err)
}
