package scene

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/stipple"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// pictureWork is what reading one picture counts as.
const pictureWork = maxWork / 24

// ParseSVG reads an SVG, with its text in the neutral face.
func (c *Compiler) ParseSVG(data []byte) (*svg.Document, error) {
	return svg.Parse(data, c.Fonts.Neutral)
}

// svg draws roughly at first: the final size is not known until every shape is placed.
func (c *compilation) svg(s *shape) (*figure, error) {
	data, err := []byte(*s.SVG), error(nil)
	if !strings.Contains(*s.SVG, "<") {
		if data, err = c.ReadFile(*s.SVG, svg.MaxBytes); err != nil {
			return nil, err
		}
	}
	doc, err := c.ParseSVG(data)
	if err != nil {
		return nil, err
	}
	rough, err := doc.Draw(svg.Options{})
	f := &figure{lines: rough.Lines}
	if canvas, given := doc.Canvas(); given && or(s.Frame, "") == "canvas" {
		f.frame = &canvas
	}
	f.redraw = func(scale float64) (lines, hatching []geom.Stroke, err error) {
		if err := c.spend(2 * len(data)); err != nil {
			return nil, nil, err
		}
		drawing, err := doc.Draw(svg.Options{Scale: scale, Hatch: or(s.Fills, "") == "hatch"})
		c.warn(drawing.Warnings...)
		return drawing.Lines, drawing.Hatching, err
	}
	return f, err
}

// imageField is the part of trace's and stipple's options that names the picture.
type imageField struct {
	Image string `json:"image"`
}

// readPicture decodes options, for which a bare string is the image, and loads that image.
func readPicture[T any](c *compilation, name string, value raw, options *T, image *string) ([]byte, error) {
	if value[0] == '"' {
		value = json.RawMessage(`{"image":` + string(value) + `}`)
	}
	if err := schema.For[T]().Decode(value, options); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if err := c.spend(pictureWork); err != nil {
		return nil, err
	}
	data, inline, err := bitmap.Inline(*image)
	switch {
	case inline:
		return data, err
	case len(*image) > 1024: // and so not to be quoted
		return nil, errors.New("the image is neither a file name, a data: URL nor valid base64")
	}
	return c.ReadFile(*image, bitmap.MaxBytes)
}

func (c *compilation) trace(value raw) (*figure, error) {
	var o struct {
		imageField
		trace.Options
	}
	data, err := readPicture(c, "trace", value, &o, &o.Image)
	if err != nil {
		return nil, err
	}
	lines, err := trace.Lines(data, o.Options)
	return &figure{lines: lines}, err
}

// stipple stands in a frame, whose longer side is 1, until its size on paper is known.
func (c *compilation) stipple(value raw) (*figure, error) {
	var o struct {
		imageField
		stipple.Options
	}
	data, err := readPicture(c, "stipple", value, &o, &o.Image)
	if err != nil {
		return nil, err
	}
	aspect, err := bitmap.Aspect(data)
	return &figure{
		frame: &geom.Rect{Max: geom.Point{X: math.Min(aspect, 1), Y: math.Min(1/aspect, 1)}},
		redraw: func(scale float64) (dots, _ []geom.Stroke, err error) {
			if err := c.spend(pictureWork); err != nil {
				return nil, nil, err
			}
			dots, _, err = stipple.Dots(data, scale, o.Options)
			geom.Scaling(1/scale, 1/scale).Move(dots)
			return dots, nil, err
		},
	}, err
}
