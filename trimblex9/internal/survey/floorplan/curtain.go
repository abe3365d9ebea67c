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

// withoutFolds makes one unseen side of each run of scraps that a curtain gives.
func (s *storey) withoutFolds(r ring) ring {
	isScrap := func(e *side) bool { return !e.hasWindow() && (s.isScrap(e) || s.isFolded(e.from, e.to)) }
	first := slices.IndexFunc(r, func(e *side) bool { return !isScrap(e) })
	if first < 0 {
		return r
	}
	r = slices.Concat(r[first:], r[:first])
	for _, run := range slices.Backward(runs(len(r), func(i int) bool { return isScrap(r[i]) })) {
		folds := r[run[0]:run[1]]
		from, to := folds[0].from, folds[len(folds)-1].to
		if len(r)-len(folds) < 2 || from.Dist(to) < leastPartitionM {
			continue
		}
		corners := append(folds.corners(), to)
		straight, _ := fitLine(corners, to.Sub(from).Left())
		isOff := func(p geom.XY) bool { return math.Abs(straight.before(p)) > guessErrorM }
		if (folds.zigzags() || s.isFolded(straight.nearest(from), straight.nearest(to))) &&
			!slices.ContainsFunc(corners, isOff) {
			curtain := &side{line: straight, from: from, to: to, errorM: curtainM, isScreened: true}
			r = slices.Replace(r, run[0], run[1], curtain)
			r.meetAtCorners()
		}
	}
	return r
}

// isFolded reports whether what hangs along a stretch, above most furniture, turns to and fro all the way.
func (s *storey) isFolded(from, to geom.XY) bool {
	const binM, leastSine, leastTurned, leastTurns, turnsPerM = 0.05, 0.15, 0.5, 4, 1.5
	own, length := lineThrough(from, to), from.Dist(to)
	leans := make([]float64, int(length/binM)+1)
	var all, turned int
	for _, v := range s.views {
		if own.before(v.at.XY()) < 0 {
			continue
		}
		v.between(from, to, func(p *spot) {
			at := own.local(p.at)
			if !p.Upright() || at.Z < s.floor+headroomM || math.Abs(at.Y) > curtainM || at.X < 0 || at.X > length {
				return
			}
			all++
			if sine := p.normal.XY().Dot(own.way); math.Abs(sine) > leastSine {
				turned++
				leans[int(at.X/binM)] += sine
			}
		})
	}
	leans = slices.DeleteFunc(leans, func(lean float64) bool { return lean == 0 })
	turns := len(slices.CompactFunc(leans, func(a, b float64) bool { return a*b > 0 })) - 1
	return geom.Share(turned, all) > leastTurned && float64(turns) >= max(leastTurns, turnsPerM*length)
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

// hasWindow reports whether the sky shows through a side, with its own surface below and above, as between curtains.
func (e *side) hasWindow() bool {
	const leastColumns = 5
	columns := 0
	for _, w := range e.walls {
		own := e.extentOn(w.line)
		for x, c := range w.columns {
			isWithin := w.edgeOf(x) > own[0] && w.edgeOf(x+1) < own[1]
			if isWithin && c.stands() && w.cellsIn(x, span{worktopM, c.head}, blank, solid) > 0 {
				columns++
			}
		}
	}
	return e.isFitted && columns >= leastColumns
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
