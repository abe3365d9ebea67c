package scene

import (
	"errors"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// The frames: what of an SVG decides its size and place. The default is the bounds of what is drawn.
const (
	frameCanvas = "canvas"
	frameTrue   = "true"
)

// ParseSVG reads an SVG, with its text in the neutral face.
func (c *Compiler) ParseSVG(data []byte) (*svg.Document, error) {
	return svg.Parse(data, c.Fonts.Neutral)
}

// svg draws roughly at first: the final size is not known until every shape is placed.
func (c *compilation) svg(s *shape) (maker, error) {
	data := []byte(*s.SVG)
	if !strings.Contains(*s.SVG, "<") {
		var err error
		data, err = c.ReadFile(*s.SVG, svg.MaxBytes)
		if err != nil {
			return nil, err
		}
	}
	doc, err := c.ParseSVG(data)
	if err != nil {
		return nil, err
	}
	rough, err := doc.Draw(c.ctx, svg.Options{})
	if err != nil {
		return nil, err
	}

	f := &figure{}
	toUnits := geom.Identity
	switch canvas, given := doc.Canvas(); or(s.Frame, "") {
	case frameCanvas:
		if given {
			f.frame = &canvas
		}
	case frameTrue:
		if s.Box != nil || s.Fit != nil {
			return nil, errors.New(`frame "true" keeps the size, so it takes no box; move it with transform`)
		}
		toUnits, _ = doc.TrueSize()
	}
	f.lines = toUnits.Moved(rough.Strokes())
	f.redraw = func(scale float64) (layer.Stack, error) {
		if err := c.spend(2 * len(data)); err != nil {
			return nil, err
		}
		o := svg.Options{
			Scale:   scale * toUnits.Stretch(),
			Hatch:   or(s.Fills, "") == "hatch",
			NibMM:   c.NibMM,
			Picture: pictureDrawer(c.ctx),
		}
		drawing, err := doc.Draw(c.ctx, o)
		c.warn(drawing.Warnings...)
		drawing.Move(toUnits)
		return drawing.Stack, err
	}
	return constant(f, nil)
}
