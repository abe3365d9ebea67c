package scene

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/stipple"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// pictureWork is what reading one picture counts as.
const pictureWork = maxWork / 24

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
	}
	if err := c.spend(pictureWork); err != nil {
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

func (c *compilation) trace(s *shape) (maker, error) {
	var o struct {
		imageField
		trace.Options
	}
	data, err := readPicture(c, "trace", s.Trace, &o, &o.Image)
	if err != nil {
		return nil, err
	}
	lines, err := trace.Lines(data, o.Options)
	return constant(&figure{lines: lines}, err)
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
