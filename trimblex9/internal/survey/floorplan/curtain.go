package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// curtainM is how far a curtain's folds, and the wall behind them, lie from its middle.
const curtainM = 0.3

// isCurtained reports whether something is as high as a person all along a side that has no face.
func (s *storey) isCurtained(e *side) bool {
	const leastShare = 0.8
	own := lineThrough(e.from, e.to)
	covered := map[int]bool{}
	for _, v := range s.views {
		v.between(e.from, e.to, func(p *spot) {
			height := p.at.Z - s.floor
			isHigh := height > headroomM-2*cellM && height < headroomM && !p.Level() // and so under any beam
			if at := own.local(p.at); isHigh && math.Abs(at.Y) < curtainM && at.X > 0 && at.X < e.length() {
				covered[geom.Floor(at.X/levelCellM)] = true
			}
		})
	}
	return float64(len(covered))*levelCellM > leastShare*e.length()
}

// withoutFolds makes one unseen side of each zigzag of scraps. A curtain gives those.
func (s *storey) withoutFolds(r ring) ring {
	const leastFolds = 3
	first := slices.IndexFunc(r, func(e *side) bool { return !s.isScrap(e) })
	if first < 0 {
		return r
	}
	r = slices.Concat(r[first:], r[:first])
	for _, run := range slices.Backward(runs(len(r), func(i int) bool { return s.isScrap(r[i]) })) {
		folds := r[run[0]:run[1]]
		from, to := folds[0].from, folds[len(folds)-1].to
		if len(folds) < leastFolds || len(r)-len(folds) < 2 || from.Dist(to) < leastPartitionM {
			continue
		}
		corners := append(folds.corners(), to)
		straight, _ := fitLine(corners, to.Sub(from).Left())
		isOff := func(p geom.XY) bool { return math.Abs(straight.before(p)) > guessErrorM }
		if folds.zigzags() && !slices.ContainsFunc(corners, isOff) {
			curtain := &side{line: straight, from: from, to: to, errorM: curtainM, isScreened: true}
			r = slices.Replace(r, run[0], run[1], curtain)
			r.meetAtCorners()
		}
	}
	return r
}

// isScrap reports whether a side is no longer than a fold, or flat patches cover little of it.
func (s *storey) isScrap(e *side) bool {
	const longestM, leastCovered = 1.3, 0.2
	var patches float64
	for _, w := range e.walls {
		patches += w.patches()
	}
	return e.length() < longestM || patches*cellM*cellM < leastCovered*e.length()*s.ceiling
}

// zigzags reports whether sides turn both ways, as those of a curved wall do not, and seldom squarely.
func (r ring) zigzags() bool {
	const squareSine = 0.98
	var lefts, rights int
	for i := 1; i < len(r); i++ {
		switch sine := r[i-1].way.Cross(r[i].way); {
		case math.Abs(sine) > squareSine:
		case sine > 0:
			lefts++
		default:
			rights++
		}
	}
	return lefts > 0 && rights > 0
}
