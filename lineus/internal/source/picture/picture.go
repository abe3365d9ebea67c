// Package picture draws any image in the way that suits it: line art is traced,
// and photos and silhouettes are sketched.
package picture

import (
	"bytes"
	"context"

	"golang.org/x/image/tiff"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/sketch"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
)

// KindOf judges an encoded image.
func KindOf(data []byte) (trace.Kind, error) {
	grey, err := bitmap.Decode(data, trace.KindSide)
	if err != nil {
		return 0, err
	}
	return trace.KindOf(grey), nil
}

// Compact returns an image that is quick to read again, and is as good for tracing or sketching.
func Compact(data []byte) ([]byte, error) {
	img, size, err := bitmap.Reduced(data, sketch.PhotoSide)
	if err != nil || size == img.Rect.Size() {
		return data, err
	}
	var plain bytes.Buffer
	err = tiff.Encode(&plain, img, nil)
	return plain.Bytes(), err
}

// Draw returns the strokes of a whole image, upright and stretched from the
// origin to size, in millimetres. A sketch's strokes are all hatching: they
// are linked already, and lie close on purpose.
func Draw(ctx context.Context, data []byte, size geom.Point) (lines, hatching []geom.Stroke, err error) {
	data, err = Compact(data)
	if err != nil {
		return nil, nil, err
	}
	kind, err := KindOf(data)
	if err != nil {
		return nil, nil, err
	}
	stretch := func(strokes []geom.Stroke, from geom.Point) []geom.Stroke {
		return geom.Scaling(size.X/from.X, size.Y/from.Y).Moved(strokes)
	}
	if kind != trace.Masses {
		o := trace.Defaults()
		o.Invert = kind == trace.LightLines
		traced, err := trace.Lines(data, o)
		return stretch(traced.Strokes, traced.Size), nil, err
	}
	o := sketch.Defaults()
	o.Crop = []byte("false")
	s, err := sketch.New(data, size, o)
	if err != nil {
		return nil, nil, err
	}
	hatching, err = s.Draw(ctx, max(size.X, size.Y))
	return nil, stretch(hatching, s.Size()), err
}
