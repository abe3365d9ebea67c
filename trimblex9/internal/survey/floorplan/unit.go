package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// worktopM is higher than a kitchen's worktop, and lower than the cupboards over it.
const worktopM = 1.1

// markWallUnits finds cupboards that hang from the ceiling to below a person's height, as in a kitchen. They are no
// wall, and the face that shows under them is one.
func (s *storey) markWallUnits() {
	const deepestM, rim = 0.7, 2 // columns; no beam may have passed under a cupboard's ends
	for _, f := range s.faces {
		for _, run := range runs(f.W, func(x int) bool { return f.hangsLowNear(x, rim) }) {
			underside, ok := f.undersideOf(run)
			if !ok {
				continue
			}
			from, to := f.at(f.edgeOf(run[0])), f.at(f.edgeOf(run[1]))
			for x := run[0]; x < run[1]; x++ {
				f.columns[x].isUnit = !f.standsLow(x)
			}
			for _, back := range s.faces {
				behind := back.before(from.Add(to).Scale(0.5))
				if back.way.Dot(f.way) > sameWay && behind > shallowestM && behind < deepestM && s.reachesUp(f, run) {
					back.capBelow(spanOf(back.along(from), back.along(to)), underside)
				}
			}
		}
	}
}

// markFlanks finds the sides of tall furniture. From close by no beam slips over one, but some pass over the front
// that it meets, which is just as high.
func (s *storey) markFlanks() {
	const deepestM, meetM, sameM, squareSine = 0.7, 0.3, 0.1, 0.9
	for _, f := range s.faces {
		if f.extent.Length() > deepestM {
			continue
		}
		var tops []float64
		for _, c := range f.columns {
			if c.standsFlat {
				tops = append(tops, c.topSolid)
			}
		}
		top := geom.Quantile(tops, 0.75)
		isFront := func(other *face) bool {
			if math.Abs(other.way.Cross(f.way)) < squareSine {
				return false
			}
			corner := f.meet(other.line)
			meets := min(corner.Dist(f.at(f.extent[0])), corner.Dist(f.at(f.extent[1]))) < meetM
			return meets && other.isSeenOverNear(other.along(corner), span{top - sameM, top + sameM})
		}
		if top > headroomM && slices.ContainsFunc(s.faces, isFront) {
			for x := range f.columns {
				f.columns[x].isUnit = true
			}
		}
	}
}

// isSeenOverNear reports whether beams passed over a face near a place along it, where its top is within some heights.
func (f *face) isSeenOverNear(along float64, tops span) bool {
	const nearM, leastColumns = 0.7, 2
	over := 0
	for x, c := range f.columns {
		isAsHigh := c.standsFlat && c.topSolid > tops[0] && c.topSolid < tops[1]
		if isAsHigh && math.Abs(f.edgeOf(x)-along) < nearM && c.topThrough > c.topSolid {
			over++
		}
	}
	return over >= leastColumns
}

// markShelves finds where beams went in between things at many heights, and ended close behind them.
func (f *face) markShelves() {
	const leastColumns, leastShare = 3, 0.5
	for _, run := range runs(f.W, func(x int) bool { return f.columns[x].beams > 0 && f.columns[x].deepBeams == 0 }) {
		shelved := 0
		for x := run[0]; x < run[1]; x++ {
			if c := f.columns[x]; c.topFlat < c.topThrough+cellM && f.isShelved(x) {
				shelved++
			}
		}
		if shelved < leastColumns || geom.Share(shelved, run[1]-run[0]) < leastShare {
			continue
		}
		for x := max(run[0]-1, 0); x < min(run[1]+1, f.W); x++ {
			f.columns[x].isUnit = true
		}
	}
}

// isShelved reports whether a column has surface between two of its gaps, below a person's height.
func (f *face) isShelved(x int) bool {
	const leastCells = 3
	for y := range min(int(worktopM/cellM), f.H) {
		if f.Cells[y*f.W+x]&through != 0 && y > 0 {
			return f.cellsIn(x, span{float64(y+1) * cellM, min(f.columns[x].topThrough, headroomM)}, solid, 0) >= leastCells
		}
	}
	return false
}

// undersideOf returns the height at which a run of columns ends, if it is a cupboard's front, with something close
// behind the gap under it, or one's flank.
func (f *face) undersideOf(run [2]int) (height float64, ok bool) {
	const deepestFlankM = 0.5
	var undersides []float64
	deep := 0
	for x := run[0]; x < run[1]; x++ {
		if underside, hangs := f.undersideAt(x); hangs {
			undersides = append(undersides, underside)
			deep += min(f.columns[x].deepBeams, 1)
		}
	}
	isFront := len(undersides) > 1 && 2*deep <= len(undersides) // one such column may be a window's jamb
	return geom.Median(undersides), isFront || f.extent.Length() < deepestFlankM
}

// undersideAt returns where a column's surface begins, if beams went under that between a worktop and a person's height.
func (f *face) undersideAt(x int) (height float64, hangs bool) {
	const leastCells = 2
	height = worktopM
	for height < headroomM && f.cellsIn(x, span{height, height + cellM}, solid, 0) == 0 {
		height += cellM
	}
	gap := f.cellsIn(x, span{worktopM, height}, through, 0)
	body := f.cellsIn(x, span{height, headroomM}, solid, 0)
	return height, gap > 0 && body >= leastCells && !f.standsLow(x)
}

// hangsLowNear reports whether some column within so many of one has an underside.
func (f *face) hangsLowNear(x, rim int) bool {
	for near := max(x-rim, 0); near <= min(x+rim, f.W-1); near++ {
		if _, hangs := f.undersideAt(near); hangs {
			return true
		}
	}
	return false
}

// standsLow reports whether a column has more surface below a cupboard's height than a worktop's edge gives.
func (f *face) standsLow(x int) bool {
	const leastCells, kneeM, undersideM = 3, 0.3, 1.3
	return f.cellsIn(x, span{kneeM, undersideM}, solid, through) >= leastCells
}

// reachesUp reports whether the middle of a run of columns rises to the ceiling.
func (s *storey) reachesUp(f *face, run [2]int) bool {
	x := (run[0] + run[1]) / 2
	return f.columns[x].topSolid > s.ceilingBefore(f, x)-underCeilingM
}

// capBelow takes a stretch for wall where it rises to the underside of a cupboard, and nobody saw beyond it.
func (f *face) capBelow(stretch span, underside float64) {
	for x := range f.columns {
		c := &f.columns[x]
		if overlap(stretch, span{f.edgeOf(x), f.edgeOf(x + 1)}) > 0 && c.topSolid > underside-underCeilingM {
			c.isCapped = c.isCapped || c.topBeyond < c.topSolid
		}
	}
}
