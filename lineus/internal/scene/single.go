package scene

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// FromPaths returns strokes that are in page millimetres already. Empty ones
// are skipped, and numbers after a point's second are ignored.
func (c *Compiler) FromPaths(paths [][][]float64) (Drawing, error) {
	var lines []geom.Stroke
	for i, path := range paths {
		s := make(geom.Stroke, len(path))
		for j, p := range path {
			if len(p) < 2 || max(p[0], -p[0], p[1], -p[1]) > maxMM {
				return Drawing{}, fmt.Errorf("paths[%d][%d] must be [u, v], within %g mm of the page", i, j, maxMM)
			}
			s[j] = geom.Point{X: p[0], Y: p[1]}
		}
		if len(s) > 0 {
			lines = append(lines, s)
		}
	}
	if geom.Points(lines) > MaxPoints {
		return Drawing{}, fmt.Errorf("the paths have more than %d points", MaxPoints)
	}
	d := Drawing{Stack: layer.Of(lines), Paper: c.Paper}
	if bounds := geom.Bounds(lines); c.leavesMargins(bounds) {
		m := c.Paper.Refit(bounds)
		d.Move(m)
		d.Warnings = []string{refitted(m)}
	}
	return d, nil
}

// SVGOptions say how an SVG on its own is drawn.
type SVGOptions struct {
	Frame string          `json:"frame" default:"drawing" enum:"drawing,canvas,true" desc:"Fit what is drawn, or the canvas; true keeps the real size and place."`
	Fills string          `json:"fills" default:"outline" enum:"outline,hatch" desc:"hatch also shades fills."`
	Join  json.RawMessage `json:"join,omitempty" desc:"false keeps loose segments apart; or a scene's join."`
}

// FromSVG draws an SVG file in a box, or with none on the paper or the page.
// At true size, only the box's corner counts.
func (c *Compiler) FromSVG(ctx context.Context, data []byte, box *geom.Rect, o SVGOptions) (Drawing, error) {
	join, err := o.join(c.NibMM)
	if err != nil {
		return Drawing{}, err
	}
	doc, err := c.ParseSVG(data)
	if err != nil {
		return Drawing{}, err
	}
	options := svg.Options{Hatch: o.Fills == "hatch", NibMM: c.NibMM, Picture: pictureDrawer(ctx)}
	var drawn svg.Drawing
	if o.Frame == frameTrue {
		drawn, err = c.atTrueSize(ctx, doc, box, options)
	} else {
		drawn, err = doc.Fit(ctx, c.fitter(box), o.Frame == frameCanvas, options)
	}
	return Drawing{Stack: drawn.Stack, Warnings: drawn.Warnings, Join: join, Paper: c.Paper, Canvas: drawn.Canvas}, err
}

// join is a scene's, but on by default. Its weld is half the nib, so that close hatching is still solid
// once repeated lines are dropped. With a pen that is not known, it only takes up rounding.
func (o SVGOptions) join(nibMM float64) (*plan.Join, error) {
	const roundingMM = 0.02
	value := o.Join
	if text := strings.Trim(string(value), `"`); text == "" || text == "true" || text == "null" {
		value = fmt.Appendf(nil, `{"weld": %g}`, max(nibMM/2, roundingMM))
	}
	return switched[plan.Join]("join", value)
}

func (c *Compiler) atTrueSize(
	ctx context.Context,
	doc *svg.Document,
	box *geom.Rect,
	o svg.Options,
) (svg.Drawing, error) {
	_, size := doc.TrueSize()
	place := geom.Identity
	if c.Paper != nil {
		place = c.Paper.Corner(size)
	}
	if box != nil {
		place = geom.Translation(box.Min).After(place)
	}
	return doc.AtTrueSize(ctx, place, o)
}

// fitter returns what fits a drawing into a box, as far as the paper allows.
func (c *Compiler) fitter(box *geom.Rect) func(geom.Rect) geom.Matrix {
	return func(bounds geom.Rect) geom.Matrix {
		switch {
		case c.Paper == nil && box == nil:
			return c.Page.Fit(bounds)
		case box == nil:
			return c.Paper.Fit(bounds)
		}
		fit := box.Fit(bounds)
		if placed := fit.Bounds(bounds); c.leavesMargins(placed) {
			return c.Paper.Refit(placed).After(fit)
		}
		return fit
	}
}

// FromShape draws one shape, given as JSON, in a box, or with none on the paper or the page. A trace is joined.
func (c *Compiler) FromShape(ctx context.Context, text []byte, box *geom.Rect) (Drawing, error) {
	var only shape
	if err := json.Unmarshal(text, &only); err != nil {
		return Drawing{}, err
	}
	run := &compilation{Compiler: c, ctx: ctx}
	if box == nil {
		box = new(c.room())
		run.fillPaper = only.Height == nil && only.Align == nil && only.VAlign == nil
	}
	if only.Sketch == nil || !run.fillPaper { // a sketch with no box may turn
		only.Box = fmt.Appendf(nil, "[%g,%g,%g,%g]", box.Min.X, box.Min.Y, box.Size().X, box.Size().Y)
	}
	s := sceneSyntax{Shapes: []shape{only}}
	if only.Trace != nil {
		s.Join = raw("true")
	}
	d, err := run.compile(s)
	if e, inShape := errors.AsType[shapeError](err); inShape {
		err = e.cause
	}
	return d, err
}
