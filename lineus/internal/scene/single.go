package scene

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// FromPaths returns strokes that are in page millimetres already. Empty ones
// are skipped, and numbers after a point's second are ignored.
func FromPaths(paths [][][]float64) (d Drawing, err error) {
	for i, path := range paths {
		s := make(geom.Stroke, len(path))
		for j, p := range path {
			if len(p) < 2 || max(p[0], -p[0], p[1], -p[1]) > maxMM {
				return d, fmt.Errorf("paths[%d][%d] must be [u, v], within %g mm of the page", i, j, maxMM)
			}
			s[j] = geom.Point{X: p[0], Y: p[1]}
		}
		if len(s) > 0 {
			d.Lines = append(d.Lines, s)
		}
	}
	if geom.Points(d.Lines) > MaxPoints {
		return d, fmt.Errorf("the paths have more than %d points", MaxPoints)
	}
	return d, nil
}

// FromSVG fits an SVG file into a box.
func (c *Compiler) FromSVG(data []byte, box geom.Rect, o svg.FitOptions) (Drawing, error) {
	doc, err := c.ParseSVG(data)
	if err != nil {
		return Drawing{}, err
	}
	d, err := doc.Fit(box, o)
	return Drawing{Lines: d.Lines, Hatching: d.Hatching, Warnings: d.Warnings}, err
}

// FromShape draws one shape, given as JSON, in a box. A trace is joined.
func (c *Compiler) FromShape(ctx context.Context, text []byte, box geom.Rect) (Drawing, error) {
	s := sceneSyntax{Shapes: make([]shape, 1)}
	if err := json.Unmarshal(text, &s.Shapes[0]); err != nil {
		return Drawing{}, err
	}
	s.Shapes[0].Box = fmt.Appendf(nil, "[%g,%g,%g,%g]", box.Min.X, box.Min.Y, box.Size().X, box.Size().Y)
	if s.Shapes[0].Trace != nil {
		s.Join = raw("true")
	}
	d, err := c.compile(ctx, s)
	if e, inShape := errors.AsType[shapeError](err); inShape {
		err = e.cause
	}
	return d, err
}
