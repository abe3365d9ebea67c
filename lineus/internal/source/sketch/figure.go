package sketch

import "math"

// A dog on a lawn has no face that we know, and grass changes colour too often to be crossed cheaply from the
// border. But the lawn's colours are not the dog's. So the colours are counted along the border and in the middle,
// and each place goes to the side that has more of its colour. That split is smoothed and counted again, a few
// times over, much as GrabCut does. It is believed only if it ends clear-cut, with the border nearly all ground.

// The bins in which colours are counted.
const (
	lightBins, hueBins = 10, 24
	hueStep            = 0.035
)

// palette is how much there is of each colour.
type palette [lightBins * hueBins * hueBins]float64

func binOf(c [3]float64) int {
	hue := func(v float64) int { return int(clamp(v/hueStep+hueBins/2, 1, hueBins-2)) }
	light := int(clamp(c[0]*(lightBins-2)+1, 1, lightBins-2))
	return (light*hueBins+hue(c[1]))*hueBins + hue(c[2])
}

// paletteOf counts the bins by their weights, as shares of the whole. Each counts a little for those beside it.
func paletteOf(bins []int, weight func(i int) float64) *palette {
	const beside = 0.3
	var p palette
	total := 1e-9
	for i, bin := range bins {
		w := weight(i)
		total += w
		p[bin] += w
		for _, step := range [...]int{1, hueBins, hueBins * hueBins} {
			p[bin-step] += beside * w
			p[bin+step] += beside * w
		}
	}
	for i := range p {
		p[i] /= total
	}
	return &p
}

// figure returns 1 on what stands out by its colours from the ground all round it, if anything does.
func (t terrain) figure() (figure field, found bool) {
	const (
		rounds, softPixels = 4, 2
		rim                = 0.8 // of the way from the middle to the border
		middle             = 0.6
	)
	bins := make([]int, len(t.colours))
	for i, c := range t.colours {
		bins[i] = binOf(c)
	}
	offCentre := func(i int) (x, y float64) {
		p := t.centre(i)
		return math.Abs(2*p.X/float64(t.width) - 1), math.Abs(2*p.Y/float64(t.height) - 1)
	}
	onRim := t.derive(func(i int) float64 { return ramp(max(offCentre(i)), rim, 1) })
	inMiddle := t.derive(func(i int) float64 { return ramp(math.Hypot(offCentre(i)), middle, middle/2) })
	onFigure, onGround := inMiddle, onRim
	var likely field
	for range rounds {
		ofFigure := paletteOf(bins, func(i int) float64 { return onFigure.v[i] })
		ofGround := paletteOf(bins, func(i int) float64 { return onGround.v[i] })
		likely = t.derive(func(i int) float64 {
			const leastOdds, mostOdds = 0.25, 1.5 // at the border, and in the middle
			claim := ofFigure[bins[i]] * lerp(mostOdds, leastOdds, ramp(math.Hypot(offCentre(i)), middle/2, 1))
			return claim / (claim + ofGround[bins[i]] + 1e-12)
		})
		soft := likely.blur(softPixels)
		onFigure = t.derive(func(i int) float64 { return ramp(soft.v[i], 0.4, 0.6) * (1 - onRim.v[i]) })
		onGround = onFigure.inverse()
	}
	figure = t.withoutHoles(likely.blur(softPixels))
	return figure, standsOut(figure, likely, onRim, inMiddle)
}

// withoutHoles returns 1 where a field is over a half, and in whatever that encloses.
func (t terrain) withoutHoles(f field) field {
	const depth = 0.1
	crossed := t.distancesBy(t.onBorder, func(i, _ int) float64 { return max(f.v[i]-0.45, 0) })
	return f.derive(func(i int) float64 { return max(ramp(crossed.v[i], 0, depth), ramp(f.v[i], 0.45, 0.55)) })
}

// standsOut reports whether a figure is large and central, and its colours and the ground's are seldom in doubt.
func standsOut(figure, likely, onRim, inMiddle field) bool {
	const leastOfMiddle, mostOfRim, leastContrast = 0.35, 0.15, 0.72
	contrast := likely.meanOver(figure) - likely.meanOver(figure.inverse())
	return figure.meanOver(inMiddle) > leastOfMiddle && figure.meanOver(onRim) < mostOfRim && contrast > leastContrast
}
