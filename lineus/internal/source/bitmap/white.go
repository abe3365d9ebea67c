package bitmap

import (
	"image"
	"slices"
)

// inkLoneWhite blackens each white shape that stands alone on a clear ground, as the lettering of
// a logo for dark pages does. Laid on white it would vanish. White that touches any colour stays.
func inkLoneWhite(img *image.NRGBA) {
	const (
		leastWhite = 245
		// A smaller shape is a crumb left by cutting out, and a larger one is the page.
		leastShare, mostShare = 0.00005, 0.5
	)
	if img.Opaque() {
		return
	}
	seen := make([]bool, len(img.Pix)/4)
	tinted := func(i int) bool { return slices.Min(img.Pix[4*i:][:3]) < leastWhite }
	for i := range seen {
		shape := shapeAt(img, i, seen)
		share := float64(len(shape)) / float64(len(seen))
		if share < leastShare || share > mostShare || slices.ContainsFunc(shape, tinted) {
			continue
		}
		for _, pixel := range shape {
			clear(img.Pix[4*pixel:][:3])
		}
	}
}

// shapeAt returns the pixels that show, are joined to one, and have not been seen.
func shapeAt(img *image.NRGBA, first int, seen []bool) (shape []int) {
	const leastAlpha = 32
	width := img.Rect.Dx()
	take := func(i int) {
		if i >= 0 && i < len(seen) && !seen[i] && img.Pix[4*i+3] >= leastAlpha {
			seen[i] = true
			shape = append(shape, i)
		}
	}
	take(first)
	for next := 0; next < len(shape); next++ {
		i := shape[next]
		take(i - width)
		take(i + width)
		if i%width > 0 {
			take(i - 1)
		}
		if i%width < width-1 {
			take(i + 1)
		}
	}
	return shape
}
