package motion

import (
	"cmp"
	"iter"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// fittingPlace is where a pen is fitted: straight ahead, half way out.
var fittingPlace = Pos{1250, 0, Up}

// outlineTravel is a step size slow enough for the eye to follow.
const outlineTravel = 6

// FittingSteps yields the commands that park the pen where it is fitted, and
// with lower take it down to its drawing height. The pen must be up at the given place.
func (a Arm) FittingSteps(lower bool, at Pos) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		s := &stepper{arm: a, yield: yield, at: at}
		place := fittingPlace
		place.X = min(place.X, a.RMax)
		s.hop(place)
		if lower {
			s.move(a.ToMachine(a.ToPage(place)))
		}
	}
}

// OutlineSteps yields the commands that follow a line with the pen up, and go home.
func (a Arm) OutlineSteps(outline geom.Stroke, at Pos) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		s := &stepper{arm: a, yield: yield, at: at}
		s.hop(a.ToMachine(outline[0]))
		s.setTravel(outlineTravel)
		for _, p := range outline[1:] {
			s.hop(a.ToMachine(p))
		}
		s.setTravel(a.travel())
		s.home()
	}
}

// Outline returns a closed line round strokes that are in reach: their box, or
// their convex hull where the arm cannot follow the box.
func (a Arm) Outline(strokes []geom.Stroke) geom.Stroke {
	box := geom.Bounds(strokes).Outline()
	if a.CheckReach([]geom.Stroke{box}) == nil {
		return box
	}
	const toleranceMM = 0.2
	return geom.Simplify(hull(slices.Concat(strokes...)), toleranceMM)
}

// hull returns the closed convex hull of some points, which it sorts (Andrew's monotone chain).
func hull(points geom.Stroke) geom.Stroke {
	slices.SortFunc(points, func(p, q geom.Point) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) })
	convex := func(a, b, c geom.Point) bool { return (b.X-a.X)*(c.Y-a.Y) > (b.Y-a.Y)*(c.X-a.X) }
	half := func(points geom.Stroke) (chain geom.Stroke) {
		for _, p := range points {
			for len(chain) >= 2 && !convex(chain[len(chain)-2], chain.Last(), p) {
				chain = chain[:len(chain)-1]
			}
			chain = append(chain, p)
		}
		return chain
	}
	return append(half(points), half(points.Reversed())[1:]...)
}
