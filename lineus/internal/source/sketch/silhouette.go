package sketch

import (
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

// shapes returns a field that is above 0 on the figure, if the picture has only
// two tones, as a silhouette or a logo has. The ground is the tone of its border.
func (e *easel) shapes() (figure field, found bool) {
	const leastContrast, pure, mostBetween = 60, 0.15, 0.07
	grey := bitmap.Grey(e.colours)
	levels := e.light.derive(func(i int) float64 { return float64(grey.Pix[i]) })
	level := levels.quantiles(everywhere)
	dark, light := level(0.01), level(0.99)
	if light-dark < leastContrast {
		return field{}, false
	}
	between, border := 0.0, 0.0
	figure = levels.derive(func(i int) float64 {
		darkness := (light - levels.v[i]) / (light - dark)
		if darkness > pure && darkness < 1-pure {
			between++
		}
		if x, y := i%levels.width, i/levels.width; x == 0 || y == 0 || x == levels.width-1 || y == levels.height-1 {
			border += darkness - 0.5
		}
		return darkness - 0.5
	})
	if border > 0 {
		figure = figure.derive(func(i int) float64 { return -figure.v[i] })
	}
	return figure, between < mostBetween*float64(len(levels.v))
}

// silhouette outlines a figure, and hatches it unless there are to be no tones.
func (e *easel) silhouette(figure field) (marks []mark) {
	const outlineWorth, leastAreaMM2 = 5, 0.1
	for _, ring := range figure.contours(0) {
		geom.Scaling(1/e.perMM, 1/e.perMM).Move([]geom.Stroke{ring})
		if math.Abs(area(ring)) > leastAreaMM2 {
			marks = append(marks, mark{geom.Simplify(ring, toleranceMM), outlineWorth * ring.Length()})
		}
	}
	if e.Tones == 0 {
		return marks
	}
	return append(marks, e.hatch(figure, tones[0])...)
}
