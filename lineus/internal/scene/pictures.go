package scene

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/scene/examples"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
	"github.com/devicemcp/devicemcp/lineus/internal/source/picture"
	"github.com/devicemcp/devicemcp/lineus/internal/source/sketch"
	"github.com/devicemcp/devicemcp/lineus/internal/source/stipple"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// pictureWork is what reading one picture counts as.
const pictureWork = maxWork / 24

// imageField is the part of a producer's options that names the picture.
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
	}
	if err := c.spend(pictureWork); err != nil {
		return nil, err
	}
	data, inline, err := bitmap.Inline(*image)
	switch {
	case inline:
		return data, err
	case *image == examples.PhotoName:
		return examples.Photo, nil
	case len(*image) > 1024: // and so not to be quoted
		return nil, errors.New("the image is neither a file name, a data: URL nor valid base64")
	}
	return c.ReadFile(*image, bitmap.MaxBytes)
}

func (c *compilation) trace(s *shape) (maker, error) {
	var o struct {
		imageField
		trace.Options
	}
	data, err := readPicture(c, "trace", s.Trace, &o, &o.Image)
	if err != nil {
		return nil, err
	}
	traced, err := trace.Lines(data, o.Options)
	if traced.Kind == trace.Masses {
		c.warn("The picture looks like a photo or a silhouette, and trace is for line art. Use sketch for it.")
	} else if traced.Faint {
		c.warn("Some lines are much fainter than the rest, and were left out. " +
			`To keep them, give a scene's trace "flatten": true and a "threshold" such as 225.`)
	}
	return constant(&figure{lines: traced.Strokes}, err)
}

// sketch frames the photo for its box, and stands in that frame until its size on paper is known.
func (c *compilation) sketch(s *shape) (maker, error) {
	var o struct {
		imageField
		sketch.Options
	}
	data, err := readPicture(c, "sketch", s.Sketch, &o, &o.Image)
	if err != nil {
		return nil, err
	}
	var made *figure
	return func(_ *expr.Vars, box *geom.Rect) (*figure, error) {
		if made != nil { // repeats share one framing
			return made, nil
		}
		options := o.Options
		unplaced := box == nil && s.Transform == nil && !c.Paper.Upright()
		options.Turn = cmp.Or(o.Turn, &unplaced)
		framed, err := sketch.New(data, or(box, c.room()).Size(), options)
		if err != nil {
			return nil, err
		}
		if framed.Cropped && o.Crop == nil {
			c.warn(fmt.Sprintf("The photo was cropped to the %d face(s) found in it; crop false keeps it whole.", framed.Faces))
		}
		if framed.Turned && o.Turn == nil {
			c.warn("The sketch lies on its side, to fill the page; turn false keeps it upright.")
		}
		made = c.sketchFigure(framed)
		return made, nil
	}, nil
}

func (c *compilation) sketchFigure(framed *sketch.Sketch) *figure {
	turn := geom.Identity
	if framed.Turned {
		turn = geom.Matrix{B: 1, C: -1} // a quarter, clockwise
	}
	frame := turn.Bounds(geom.Rect{Max: framed.Size()})
	return &figure{frame: &frame, redraw: func(scale float64) (layer.Stack, error) {
		if err := c.spend(pictureWork); err != nil {
			return nil, err
		}
		const leastFaceMM = 14
		if width := framed.SmallestFace() * scale; width < leastFaceMM {
			c.warn(fmt.Sprintf("A face is %.0f mm wide, too small for a likeness; crop to fewer people.", width))
		}
		strokes, err := framed.Draw(c.ctx, scale)
		// As hatching, its strokes are neither joined again nor reported for lying close.
		return layer.Stack{{Hatching: turn.Moved(strokes)}}, err
	}}
}

// pictureDrawer returns what draws the images that are embedded in an SVG.
func pictureDrawer(ctx context.Context) func([]byte, geom.Point) (lines, hatching []geom.Stroke, err error) {
	return func(data []byte, size geom.Point) (lines, hatching []geom.Stroke, err error) {
		return picture.Draw(ctx, data, size)
	}
}

// stipple stands in a frame, whose longer side is 1, until its size on paper is known.
func (c *compilation) stipple(s *shape) (maker, error) {
	var o struct {
		imageField
		stipple.Options
	}
	data, err := readPicture(c, "stipple", s.Stipple, &o, &o.Image)
	if err != nil {
		return nil, err
	}
	aspect, err := bitmap.Aspect(data)
	return constant(&figure{
		frame: &geom.Rect{Max: geom.Point{X: math.Min(aspect, 1), Y: math.Min(1/aspect, 1)}},
		redraw: func(scale float64) (layer.Stack, error) {
			if err := c.spend(pictureWork); err != nil {
				return nil, err
			}
			dots, _, err := stipple.Dots(data, scale, o.Options)
			geom.Scaling(1/scale, 1/scale).Move(dots)
			return layer.Stack{{Lines: dots}}, err
		},
	}, err)
}
