package canvas

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math"

	"golang.org/x/image/draw"
)

// The largest picture that every MCP client is known to take.
const (
	MaxBytes = 700_000
	MaxSide  = 2000
)

// Picture is an encoded image.
type Picture struct {
	Data          []byte
	MIME          string
	Width, Height int
}

// PNG encodes img at its own size.
func PNG(img image.Image) (Picture, error) {
	var buf bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	err := encoder.Encode(&buf, unwrap(img))
	return Picture{buf.Bytes(), "image/png", img.Bounds().Dx(), img.Bounds().Dy()}, err
}

// JPEG encodes img at its own size.
func JPEG(img image.Image) (Picture, error) {
	var buf bytes.Buffer
	err := jpeg.Encode(&buf, unwrap(img), &jpeg.Options{Quality: 85})
	return Picture{buf.Bytes(), "image/jpeg", img.Bounds().Dx(), img.Bounds().Dy()}, err
}

// Fit encodes img, shrunk if need be to stay within MaxSide and MaxBytes.
// The picture's Width over the image's is the scale to tell the reader.
func Fit(img image.Image, encode func(image.Image) (Picture, error)) (Picture, error) {
	size := img.Bounds().Size()
	scale := min(1, MaxSide/float64(max(size.X, size.Y)))
	for {
		width, height := math.Round(float64(size.X)*scale), math.Round(float64(size.Y)*scale)
		picture, err := encode(Resize(img, max(1, int(width)), max(1, int(height))))
		if err != nil || len(picture.Data) <= MaxBytes {
			return picture, err
		}
		scale *= 0.95 * math.Sqrt(MaxBytes/float64(len(picture.Data)))
	}
}

// Resize returns img at the given size, which is img itself if it has that size.
func Resize(img image.Image, width, height int) image.Image {
	if img.Bounds().Size() == image.Pt(width, height) {
		return img
	}
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.CatmullRom.Scale(out, out.Rect, unwrap(img), img.Bounds(), draw.Src, nil)
	return out
}

// unwrap lets encoders and scalers take their fast paths for a Canvas.
func unwrap(img image.Image) image.Image {
	if c, ok := img.(*Canvas); ok {
		return c.RGBA
	}
	return img
}
