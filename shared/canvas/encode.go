package canvas

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
)

// The largest picture that every MCP client is known to take.
const (
	MaxBytes = 700_000
	MaxSide  = 2000
)

// The types of picture.
const (
	PNGType  = "image/png"
	JPEGType = "image/jpeg"
)

// Picture is an encoded image.
type Picture struct {
	Data          []byte
	MIME          string
	Width, Height int
}

// Fits reports whether every client takes the picture.
func (p Picture) Fits() bool { return len(p.Data) <= MaxBytes && max(p.Width, p.Height) <= MaxSide }

// Encoder encodes an image at its own size, laid on white.
type Encoder func(image.Image) Picture

// PNG is the Encoder that loses nothing.
func PNG(img image.Image) Picture {
	return Picture{encodePNG(opaque(img)), PNGType, img.Bounds().Dx(), img.Bounds().Dy()}
}

// JPEG returns the Encoder for a quality from 0 to 100.
func JPEG(quality int) Encoder {
	return func(img image.Image) Picture {
		if _, grey := img.(*image.Gray); !grey {
			img = opaque(img)
		}
		var buf bytes.Buffer
		_ = jpeg.Encode(&buf, img, &jpeg.Options{Quality: quality}) // it fails only above 65,535 pixels a side
		return Picture{buf.Bytes(), JPEGType, img.Bounds().Dx(), img.Bounds().Dy()}
	}
}

// Fit encodes img within longest pixels a side and what clients take. It uses
// the first encoder that is light enough, and shrinks the picture only if the
// last is not. The result's Width over the image's is the scale to tell the reader.
func Fit(img image.Image, longest int, encoders ...Encoder) Picture {
	whole := opaque(img)
	small := Shrink(whole, within(whole.Rect.Size(), min(longest, MaxSide)))
	for {
		p := encoders[0](small)
		switch {
		case p.Fits():
			return p
		case len(encoders) > 1:
			encoders = encoders[1:]
		default:
			scale := 0.95 * math.Sqrt(MaxBytes/float64(len(p.Data)))
			small = Shrink(whole, within(whole.Rect.Size(), int(scale*float64(max(p.Width, p.Height)))))
		}
	}
}

// opaque lays img on white. A canvas or an RGBA image is taken to be opaque already.
func opaque(img image.Image) *image.RGBA {
	switch img := img.(type) {
	case *Canvas:
		return img.RGBA
	case *image.RGBA:
		return img
	}
	flat := image.NewRGBA(image.Rectangle{Max: img.Bounds().Size()})
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, img.Bounds().Min, draw.Over)
	return flat
}
