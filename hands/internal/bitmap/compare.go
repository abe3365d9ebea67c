package bitmap

import (
	"fmt"
	"hash/maphash"
	"image"
	"image/color"
	"image/draw"
)

var seed = maphash.MakeSeed()

// Digest tells pictures of one size apart by all their pixels, within this process.
func Digest(img *image.RGBA) uint64 { return maphash.Bytes(seed, img.Pix) }

// PHash is a picture's likeness in 16 hex digits: it is cut into 8x8 cells, and
// bit i, by rows, is set where a cell is at least as bright as their mean.
func PHash(img *image.RGBA) string {
	const cells, samples = 8, 32 // each way; samples are per cell
	var sums [cells * cells]int
	var total int
	size := img.Rect.Size()
	for sy := range cells * samples {
		for sx := range cells * samples {
			px := img.RGBAAt((2*sx+1)*size.X/(2*cells*samples), (2*sy+1)*size.Y/(2*cells*samples))
			sums[sy/samples*cells+sx/samples] += grey(px)
			total += grey(px)
		}
	}
	var bits uint64
	for i, sum := range sums {
		if sum*len(sums) >= total {
			bits |= 1 << i
		}
	}
	return fmt.Sprintf("%016x", bits)
}

func grey(c color.RGBA) int { return (299*int(c.R) + 587*int(c.G) + 114*int(c.B)) / 1000 }

// Changed returns the fraction of the pixels in area whose grey, 0 to 255,
// differs by more than 24 between two pictures of one size.
func Changed(a, b image.Image, area image.Rectangle) float64 {
	const tolerance = 24
	cutA, cutB := image.NewRGBA(area), image.NewRGBA(area)
	draw.Draw(cutA, area, a, area.Min, draw.Src)
	draw.Draw(cutB, area, b, area.Min, draw.Src)
	changed := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if d := grey(cutA.RGBAAt(x, y)) - grey(cutB.RGBAAt(x, y)); d > tolerance || d < -tolerance {
				changed++
			}
		}
	}
	return float64(changed) / float64(area.Dx()*area.Dy())
}
