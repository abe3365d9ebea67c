package trace

import (
	"image"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

const (
	// paperWindow is the share of the longer side beyond which a dark patch may be a shadow.
	paperWindow = 1.0 / 20
	// darkestShadow is the share of the paper's white below which a patch is ink, however wide.
	darkestShadow = 0.4
	// darkestPaper is the level below which nothing is paper, however dark the picture.
	darkestPaper = 48
	// faintest is the lightest level that can be ink once the paper is 255. Grain lies above it.
	faintest = 232
	// fading is how far from the threshold towards the paper a line may fade and still be followed.
	fading = 0.4
)

// findInk decides which pixels are ink, and reports whether it left out lines for being faint.
func findInk(img *image.NRGBA, o Options) (ink *mask, faint bool) {
	grey := bitmap.Grey(img)
	if o.Invert {
		negate(grey.Pix)
	}
	flat := o.Threshold == nil
	if o.Flatten != nil {
		flat = *o.Flatten
	}
	if flat {
		flatten(grey)
	}
	switch {
	case o.Threshold != nil && o.Invert:
		return darkerThan(grey, 254-int(*o.Threshold)), false
	case o.Threshold != nil:
		return darkerThan(grey, int(*o.Threshold)), false
	case !flat:
		return darkerThan(grey, otsu(histogram(grey))), false
	}
	tint := tints(img)
	ink = inkOnWhite(grey)
	ink.addVivid(tint)
	if desk := ink.surround(); len(desk) > 0 {
		// Start again without it, since it has swayed the threshold too.
		for _, i := range desk {
			p := ink.centre(i)
			grey.Pix[grey.PixOffset(int(p.X), int(p.Y))] = 255
			tint.Pix[tint.PixOffset(int(p.X), int(p.Y))] = 0
		}
		ink = inkOnWhite(grey)
		ink.addVivid(tint)
		for _, i := range ink.surround(desk...) {
			ink.on[i] = false
		}
	}
	return ink, leavesFaintLines(grey, tint, ink)
}

func darkerThan(grey *image.Gray, threshold int) *mask {
	ink := newMask(grey.Rect.Dx(), grey.Rect.Dy())
	for i, level := range grey.Pix {
		ink.on[ink.index(i%grey.Stride, i/grey.Stride)] = int(level) <= threshold
	}
	return ink
}

// inkOnWhite thresholds a flattened picture, and then follows each line on
// where it fades, so that a pen's light strokes do not fall to pieces.
func inkOnWhite(grey *image.Gray) *mask {
	shares := histogram(grey)
	threshold := min(otsu(shares), faintest)
	paper := max(percentile(shares, 0.5), threshold)
	ink := darkerThan(grey, threshold)

	// A faded pixel must be half as dark as the darkest near it, or lines would only grow fatter.
	faded := darkerThan(grey, threshold+int(fading*float64(paper-threshold)))
	darkest := slices.Clone(grey.Pix)
	negate(darkest)
	dilate(darkest, grey.Stride, 2)
	for i, level := range grey.Pix {
		if j := ink.index(i%grey.Stride, i/grey.Stride); !ink.on[j] && 2*int(level) > paper+255-int(darkest[i]) {
			faded.on[j] = false
		}
	}
	for _, i := range ink.pixels() {
		for _, j := range faded.flood(i, func(j int) bool { faded.on[j] = false; return true }) {
			ink.on[j] = true
		}
	}
	return ink
}

// surround returns what a photo shows beyond the paper's edge: the blobs that
// run along the border, or along known surround, and keep out of the middle.
func (m *mask) surround(known ...int) (pixels []int) {
	const (
		leastContact = 0.1 // of the longer side
		margin       = 0.25
	)
	outside := make([]bool, len(m.on))
	for _, i := range known {
		outside[i] = true
	}
	width, height := float64(m.width), float64(m.height)
	for blob := range m.blobs() {
		contact, central := 0.0, false
		for _, i := range blob {
			p := m.centre(i)
			x, y := min(p.X, width-p.X), min(p.Y, height-p.Y)
			if x < 1 || y < 1 || slices.ContainsFunc(m.around[:], func(offset int) bool { return outside[i+offset] }) {
				contact++
			}
			central = central || x > margin*width && y > margin*height
		}
		if !central && (contact >= leastContact*max(width, height) || len(known) > 0 && contact >= float64(len(blob))/4) {
			pixels = append(pixels, blob...)
		}
	}
	return pixels
}

// flatten divides the picture by the paper behind it, so that paper is white in sun and in shade.
func flatten(grey *image.Gray) {
	paper := withoutLines(grey)
	white := percentile(histogram(grey), 0.99) // not the lightest, which may be a glint
	floor := max(int(darkestShadow*float64(white)), darkestPaper)
	for i, level := range grey.Pix {
		grey.Pix[i] = uint8(255 * int(level) / max(int(paper.Pix[i]), floor))
	}
}

// withoutLines returns a closing, which removes dark lines and keeps the edges of shadows where they are.
func withoutLines(grey *image.Gray) *image.Gray {
	radius := max(2, int(paperWindow*float64(max(grey.Rect.Dx(), grey.Rect.Dy()))/2))
	// The border is carried outwards, or a shadow that meets it at a slant would leave a dark wedge.
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	stride := width + 2*radius
	padded := make([]uint8, stride*(height+2*radius))
	for i := range padded {
		padded[i] = grey.GrayAt(min(max(i%stride-radius, 0), width-1), min(max(i/stride-radius, 0), height-1)).Y
	}
	for range 2 { // dilate; then, in negative, erode
		dilate(padded, stride, radius)
		negate(padded)
	}
	paper := image.NewGray(grey.Rect)
	for y := range height {
		copy(paper.Pix[y*width:][:width], padded[(y+radius)*stride+radius:])
	}
	return paper
}
