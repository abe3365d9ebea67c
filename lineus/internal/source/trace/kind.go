package trace

import (
	"image"
	"slices"
)

// Kind is what a picture is, as far as the pen is concerned.
type Kind int

// The kinds.
const (
	DarkLines  Kind = iota // on lighter paper
	LightLines             // on a dark ground
	Masses                 // a photo or a silhouette, which tracing would turn into scribble or sticks
)

// KindSide is the longer side, in pixels, of the picture that KindOf judges.
const KindSide = 300

// KindOf tells line art from other pictures. With its lines rubbed out, line art
// is blank paper, give or take a shadow and the edge of the desk; other pictures
// still have shapes. And most of the contrast in line art is in its lines.
func KindOf(grey *image.Gray) Kind {
	grey = brightened(grey)
	levels := slices.Clone(grey.Pix)
	if isLineArt(levels, grey.Stride) {
		return DarkLines
	}
	const darkGround = 100
	negate(levels)
	if percentile(histogram(grey), 0.5) < darkGround && isLineArt(levels, grey.Stride) {
		return LightLines
	}
	return Masses
}

// brightened undoes a dim exposure, in which a photo's edges are too faint to count.
func brightened(grey *image.Gray) *image.Gray {
	const (
		white    = 220
		mostGain = 6     // more would make edges of the noise
		glints   = 0.002 // of the area
	)
	lightest := min(max(percentile(histogram(grey), 1-glints), white/mostGain), white)
	bright := image.NewGray(grey.Rect)
	for i, level := range grey.Pix {
		bright.Pix[i] = uint8(min(white*int(level)/lightest, 255))
	}
	return bright
}

func isLineArt(levels []uint8, width int) bool {
	const (
		rubRadius = 6   // lines up to twice this wide are rubbed out
		step      = 2   // pixels over which an edge is measured
		faintest  = 10  // levels
		margin    = 0.1 // of each side, where the desk may show
		// The most of the contrast, and of the area, that edges may have once the lines are gone.
		mostContrast, mostArea = 0.22, 0.085
	)
	paper := slices.Clone(levels)
	for range 2 { // a closing: dilate; then, in negative, erode
		dilate(paper, width, rubRadius)
		negate(paper)
	}
	height := len(levels) / width
	edge := func(of []uint8, i int) int {
		across, down := int(of[i+step])-int(of[i]), int(of[i+step*width])-int(of[i])
		if change := max(across, -across, down, -down); change >= faintest {
			return change
		}
		return 0
	}
	var all, left, edgePixels, pixels float64
	for y := int(margin * float64(height)); y < int((1-margin)*float64(height))-step; y++ {
		for x := int(margin * float64(width)); x < int((1-margin)*float64(width))-step; x++ {
			pixels++
			all += float64(edge(levels, y*width+x))
			if change := edge(paper, y*width+x); change > 0 {
				left += float64(change)
				edgePixels++
			}
		}
	}
	return left <= mostContrast*all && edgePixels <= mostArea*pixels
}
