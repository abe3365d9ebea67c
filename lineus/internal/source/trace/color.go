package trace

import (
	"image"
	"slices"
)

const (
	// vivid is the least tint of a line that is ink however light it is. The ruling of paper has less.
	vivid = 80
	// visible is the least darkness, on white, of a line that a person would miss.
	visible = 35
)

// tints returns how far each pixel's hue is from the paper's, in levels, where that is so only along a line.
// Grey has none, and nor has a wide patch, such as the desk. Yellow on white has much, though its grey is nearly white.
func tints(img *image.NRGBA) *image.Gray {
	paper := middleColor(img)
	plain := image.NewGray(img.Rect) // white where there is no tint
	for i := range plain.Pix {
		p := img.Pix[4*i:]
		red, green, blue := int(p[0])-paper[0], int(p[1])-paper[1], int(p[2])-paper[2]
		plain.Pix[i] = uint8(255 - min(max(red, green, blue)-min(red, green, blue), 255))
	}
	tint := withoutLines(plain)
	for i, level := range plain.Pix {
		tint.Pix[i] -= level
	}
	return tint
}

// middleColor returns the median red, green and blue of the middle of a picture.
func middleColor(img *image.NRGBA) (median [3]int) {
	size := img.Rect.Size()
	middle := image.Rectangle{size.Div(4), size.Sub(size.Div(4))}
	area := float64(middle.Dx() * middle.Dy())
	for channel := range median {
		var shares [256]float64
		for y := middle.Min.Y; y < middle.Max.Y; y++ {
			for x := middle.Min.X; x < middle.Max.X; x++ {
				shares[img.Pix[img.PixOffset(x, y)+channel]] += 1 / area
			}
		}
		median[channel] = percentile(shares, 0.5)
	}
	return median
}

// addVivid adds the lines that show by their colour alone. It keeps off their
// blurred edges, or those that are ink already would grow fatter and merge.
func (m *mask) addVivid(tint *image.Gray) {
	const blur = 2 // pixels
	strongest := slices.Clone(tint.Pix)
	dilate(strongest, tint.Stride, blur)
	for i, level := range tint.Pix {
		if level >= vivid && level > strongest[i]/2 {
			m.on[m.index(i%tint.Stride, i/tint.Stride)] = true
		}
	}
}

// leavesFaintLines reports whether a flattened picture has lines that show and are not ink, enough to be missed.
func leavesFaintLines(grey, tint *image.Gray, ink *mask) bool {
	const (
		clearance = 3    // pixels from ink, within which it is that ink's own edge
		leastSize = 0.1  // of the longer side: a smaller patch is a smudge
		leastInk  = 0.05 // of the ink's area
	)
	near := make([]uint8, len(grey.Pix))
	for i := range near {
		if ink.on[ink.index(i%grey.Stride, i/grey.Stride)] {
			near[i] = 1
		}
	}
	dilate(near, grey.Stride, clearance)
	faint := newMask(ink.width, ink.height)
	for i, level := range grey.Pix {
		shows := max(255-level, tint.Pix[i]) >= visible
		faint.on[faint.index(i%grey.Stride, i/grey.Stride)] = shows && near[i] == 0
	}
	faint.despeckle(leastSize * float64(max(ink.width, ink.height)))
	return float64(faint.count()) > leastInk*float64(ink.count())
}
