package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	_ "image/png" // for image.Decode
	"math"

	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Format is an encoding.
type Format string

// The formats.
const (
	PNG  Format = "png"
	JPEG Format = "jpeg"
)

// FormatOf returns the format of an encoded picture.
func FormatOf(p canvas.Picture) Format { return Format(p.MIME[len("image/"):]) }

// Encode writes an opaque picture at its own size. Quality is for JPEG.
func Encode(img *image.RGBA, format Format, quality int) canvas.Picture {
	p := canvas.Picture{MIME: "image/" + string(format), Width: img.Rect.Dx(), Height: img.Rect.Dy()}
	if format == PNG {
		p.Data = encodePNG(img)
		return p
	}
	var buf bytes.Buffer
	_ = jpeg.Encode(&buf, img, &jpeg.Options{Quality: quality}) // it fails only above 65,535 pixels a side
	p.Data = buf.Bytes()
	return p
}

// Fit encodes an opaque picture within longest pixels and what clients accept.
// A PNG that is too heavy becomes a JPEG before it is made smaller, since small
// text survives that better.
func Fit(img *image.RGBA, longest int, format Format, quality int) canvas.Picture {
	small := Shrink(img, Within(img.Rect.Size(), min(longest, canvas.MaxSide)))
	for {
		p := Encode(small, format, quality)
		switch {
		case len(p.Data) <= canvas.MaxBytes:
			return p
		case format == PNG:
			format = JPEG
		default:
			scale := 0.95 * math.Sqrt(canvas.MaxBytes/float64(len(p.Data)))
			small = Shrink(img, Within(img.Rect.Size(), int(scale*float64(max(p.Width, p.Height)))))
		}
	}
}

// MaxPixels bounds a picture that comes from outside.
const MaxPixels = 64_000_000

// Decode reads a PNG or JPEG picture.
func Decode(data []byte) (image.Image, Format, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || Format(format) != PNG && Format(format) != JPEG {
		return nil, "", errors.New("it is not a PNG or JPEG picture")
	}
	if header.Width*header.Height > MaxPixels {
		return nil, "", fmt.Errorf("it has %dx%d pixels, and the limit is %d million", header.Width, header.Height, MaxPixels/1_000_000)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	return img, Format(format), err
}

// Show returns a picture from outside as clients accept it: unchanged if it is
// small enough, and otherwise laid on white and fitted.
func Show(data []byte, quality int) (canvas.Picture, error) {
	img, format, err := Decode(data)
	if err != nil {
		return canvas.Picture{}, err
	}
	size := img.Bounds().Size()
	if len(data) <= canvas.MaxBytes && max(size.X, size.Y) <= canvas.MaxSide {
		return canvas.Picture{Data: data, MIME: "image/" + string(format), Width: size.X, Height: size.Y}, nil
	}
	opaque := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, img, img.Bounds().Min, draw.Over)
	return Fit(opaque, canvas.MaxSide, format, quality), nil
}
