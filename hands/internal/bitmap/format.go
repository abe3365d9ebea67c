// Package bitmap compares screenshots, and chooses how pictures are encoded.
package bitmap

import (
	"image"
	"strings"

	"golang.org/x/image/draw"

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
func FormatOf(p canvas.Picture) Format { return Format(strings.TrimPrefix(p.MIME, "image/")) }

// Encoders returns the format's own encoder, and then what stands in for it. A
// PNG that is too heavy becomes a JPEG before it is made smaller, since small
// text survives that better.
func (f Format) Encoders(jpegQuality int) []canvas.Encoder {
	if f == PNG {
		return []canvas.Encoder{canvas.PNG, canvas.JPEG(jpegQuality)}
	}
	return []canvas.Encoder{canvas.JPEG(jpegQuality)}
}

// Enlarge returns img at a whole number of times its size.
func Enlarge(img *image.RGBA, times int) *image.RGBA {
	if times == 1 {
		return img
	}
	large := image.NewRGBA(image.Rectangle{Max: img.Rect.Size().Mul(times)})
	draw.CatmullRom.Scale(large, large.Rect, img, img.Rect, draw.Src, nil)
	return large
}

// MaxPixels bounds a picture that comes from outside.
const MaxPixels = 64_000_000

// Show returns a PNG or JPEG file from outside as clients take it.
func Show(data []byte, jpegQuality int) (canvas.Picture, error) {
	p, err := canvas.Read(data)
	if err != nil {
		return p, err
	}
	return p.Show(MaxPixels, FormatOf(p).Encoders(jpegQuality)...)
}
