package sketch

import (
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
)

// outlines returns, in millimetres, the long edges that the valleys have missed:
// those between two colours that are about as light, and soft ones, such as a
// bald head's against a dark wall. They are ridges of the gradient, as Canny finds them.
func (e *easel) outlines(ink field) (marks []mark) {
	const (
		weakest, strong = 0.035, 0.075 // change of colour in a millimetre: along a line, and on average
		shortestMM      = 4.0
		clearanceMM     = 0.9 // from other ink
	)
	strength, isRidge := e.gradient()
	nearInk := ink.derive(func(i int) float64 { return -ink.v[i] }).depthWithin()
	wanted := e.edgeWeight()
	isEdge := func(x, y int) bool {
		i := y*ink.width + x
		return isRidge[i] && strength.v[i]*wanted.v[i] > weakest
	}
	scale := trace.Scale{Junction: 0.4 * e.perMM, Spur: 1.5 * e.perMM, Shortest: e.perMM, Smooth: int(1.5 * e.perMM)}
	for _, line := range trace.CentreLines(ink.width, ink.height, isEdge, scale) {
		if line.Length() < shortestMM*e.perMM/math.Sqrt(e.Detail) {
			continue
		}
		for _, run := range runsOf(line, func(p geom.Point) bool { return nearInk.at(p) > clearanceMM*e.perMM }) {
			mean := 0.0
			for _, p := range run {
				mean += strength.at(p) * wanted.at(p) / float64(len(run))
			}
			run = geom.Scaling(1/e.perMM, 1/e.perMM).Moved([]geom.Stroke{run})[0]
			if mean > strong/math.Sqrt(e.Detail) && run.Length() > shortestMM/2 {
				marks = append(marks, mark{geom.Simplify(run, toleranceMM), run.Length()})
			}
		}
	}
	return marks
}

// edgeWeight is high on the subject's own outline, and low on the ground and within a face.
func (e *easel) edgeWeight() field {
	const ground, body, outline, inFace = 0.6, 0.8, 2, 0.35
	near := e.subject.blur(1.2 * e.perMM)
	return near.derive(func(i int) float64 {
		onOutline := 4 * near.v[i] * (1 - near.v[i])
		if e.standsOut {
			return max(outline*onOutline, near.v[i])
		}
		if len(e.faces) == 0 {
			return lerp(ground, 1, near.v[i])
		}
		away := e.fromFace(near.centre(i))
		weight := max(outline*onOutline*ramp(away, 3.2, 2.2), body*near.v[i])
		return weight * lerp(inFace, 1, ramp(away, 0.95, 1.35))
	})
}

// gradient returns the change of colour in a millimetre, and the pixels where that is at a peak across the edge.
func (e *easel) gradient() (strength field, isRidge []bool) {
	const softMM = 0.45
	var channels [3]field
	colours := newTerrain(e.colours).colours
	for c := range channels {
		channels[c] = e.light.derive(func(i int) float64 { return colours[i][c] }).blur(softMM * e.perMM)
	}
	across := make([]geom.Point, len(colours))
	strength = e.light.derive(func(i int) float64 {
		squares := 0.0
		for _, channel := range channels {
			slope := channel.slope(i)
			squares += slope.Dot(slope)
			if slope.Dot(slope) > across[i].Dot(across[i]) {
				across[i] = slope
			}
		}
		return math.Sqrt(squares) * e.perMM
	})
	// The peak is taken two pixels wide, so that it has no gaps.
	const flankPixels = 2
	isRidge = make([]bool, len(colours))
	for i, value := range strength.v {
		flank := across[i].Unit().Scale(flankPixels)
		at := strength.centre(i)
		isRidge[i] = value > strength.between(at.Add(flank)) && value > strength.between(at.Sub(flank))
	}
	return strength, isRidge
}
