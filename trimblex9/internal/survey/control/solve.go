package control

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// pair is one point as the survey has it, and as the control does.
type pair struct {
	row           int // in the list of points
	survey, known geom.Vec
}

// solver fits pairs.
type solver struct {
	sigmaM float64 // of a coordinate of a good pair
	// tiltRad is the standard error of the survey's vertical. Zero holds it.
	tiltRad float64
}

// solution is a fit and its sum of squares, in m².
type solution struct {
	geom.Motion
	squares float64
}

func centres(pairs []pair) (survey, known geom.Vec) {
	share := 1 / float64(len(pairs))
	for _, p := range pairs {
		survey = survey.Add(p.survey.Scale(share))
		known = known.Add(p.known.Scale(share))
	}
	return survey, known
}

func (s solver) solve(pairs []pair) solution {
	from, to := centres(pairs)
	var heading geom.XY
	for _, p := range pairs {
		a, b := p.survey.Sub(from).XY(), p.known.Sub(to).XY()
		heading = heading.Add(geom.XY{a.Dot(b), a.Cross(b)})
	}
	fit := solution{Motion: geom.Pose{Turn: heading.Angle()}.Motion()}
	if s.tiltRad > 0 {
		fit.Motion = s.tilted(fit.Motion, pairs)
		fit.squares = math.Pow(fit.Lean()*s.sigmaM/s.tiltRad, 2)
	}
	fit.Shift = to.Sub(fit.Direction(from))
	for _, p := range pairs {
		miss := fit.miss(p)
		fit.squares += miss.Dot(miss)
	}
	return fit
}

// tilted corrects a turn by one small rotation. The survey's own vertical enters as an observation, which
// also holds the rotation about a line if all the points lie on one.
func (s solver) tilted(turn geom.Motion, pairs []pair) geom.Motion {
	from, to := centres(pairs)
	equations := geom.NewSystem(3)
	for _, p := range pairs {
		a := turn.Direction(p.survey.Sub(from))
		left := p.known.Sub(to).Sub(a)
		equations.Observe([]float64{0, a.Z, -a.Y}, left.X, 1)
		equations.Observe([]float64{-a.Z, 0, a.X}, left.Y, 1)
		equations.Observe([]float64{a.Y, -a.X, 0}, left.Z, 1)
	}
	armM := s.sigmaM / s.tiltRad
	weight := armM * armM
	equations.Observe([]float64{1, 0, 0}, 0, weight)
	equations.Observe([]float64{0, 1, 0}, 0, weight)
	x, ok := equations.Solve()
	if !ok {
		return turn
	}
	return geom.Rotation(geom.Vec{X: x[0], Y: x[1], Z: x[2]}).Mul(turn)
}

func (f solution) miss(p pair) geom.Vec { return f.Point(p.survey).Sub(p.known) }

// spreads returns the root of the summed squares of the pairs' distances from their centre in plan, on each side.
func spreads(pairs []pair) (survey, known float64) {
	from, to := centres(pairs)
	for _, p := range pairs {
		survey = math.Hypot(survey, p.survey.Sub(from).XY().Len())
		known = math.Hypot(known, p.known.Sub(to).XY().Len())
	}
	return survey, known
}

func without(pairs []pair, i int) []pair { return slices.Delete(slices.Clone(pairs), i, i+1) }

// freedom is how many more coordinates so many pairs have than a fit has unknowns.
func freedom(pairs int) float64 { return float64(3*pairs - 4) }
