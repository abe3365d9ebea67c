package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A room that is built inside a hall has walls that end at its own ceiling. Beams pass over them, as over
// furniture. But an inner face meets that ceiling, and an outer one has an inner one close behind it, or a doorway.

// thickestInnerM is the most that is taken for such a wall. A cupboard against a partition makes more.
const thickestInnerM = 0.45

// markUnderLowCeilings finds the columns that meet a broad ceiling, above which beams passed.
func (s *storey) markUnderLowCeilings(f *face) {
	const nearM, farM = 0.4, 0.8 // in front; no lintel or beam is that broad
	for x := range f.columns {
		c := &f.columns[x]
		meets := func(inFront float64) bool {
			cell := s.levels.At(f.at(f.edgeOf(x)).Add(f.front().Scale(inFront)))
			return cell != nil && math.Abs(float64(cell.soffit)-c.topSolid) < cellM
		}
		if c.topFlat > headroomM && c.topThrough > c.topSolid+2*cellM && meets(nearM) && meets(farM) {
			c.isCapped = true
		}
	}
}

// markCabins finds the outside of a room that nobody entered: a face with a doorway, and those that join it.
func (s *storey) markCabins() {
	const lowestM, clearM = 2.3, 1.0 // higher than wardrobes with a bridge between them, and well below the ceiling
	for _, f := range s.faces {
		if top := f.topOverDoorway(); top > lowestM && top < s.ceiling-clearM {
			s.capRound(f, top)
		}
	}
}

// topOverDoorway returns the height of a face where it has a doorway with wall on both sides, or zero.
func (f *face) topOverDoorway() float64 {
	const narrowest, leastPier = 5, 3 // columns
	for _, run := range runs(f.W, func(x int) bool { return !f.columns[x].stands() }) {
		c := slices.MinFunc(f.columns[run[0]:run[1]], byDescending(func(c column) float64 { return c.topFlat }))
		stands := func(first, end int) bool {
			beside := f.columns[max(first, 0):min(end, f.W)]
			return len(slices.DeleteFunc(slices.Clone(beside), func(other column) bool {
				return !other.standsFlat || math.Abs(other.topSolid-c.topSolid) > 2*cellM
			})) >= leastPier
		}
		isDoorway := run[1]-run[0] >= narrowest && c.hangs() && c.head < highestDoorM && c.topFlat > c.head
		if isDoorway && stands(run[0]-2*leastPier, run[0]) && stands(run[1], run[1]+2*leastPier) {
			return c.topSolid
		}
	}
	return 0
}

// capRound takes a face for wall where it is of a height, and then the faces that meet its ends.
func (s *storey) capRound(f *face, top float64) {
	const meetM = 0.5
	isAsHigh := func(c column) bool { return !c.isCapped && math.Abs(c.topSolid-top) < 2*cellM }
	first, last := slices.IndexFunc(f.columns, isAsHigh), f.W-1
	if first < 0 {
		return
	}
	for !isAsHigh(f.columns[last]) {
		last--
	}
	for x := first; x <= last; x++ {
		f.columns[x].isCapped = !f.isSeenPast(x)
	}
	for _, other := range s.faces {
		if other.at(other.extent[0]).Dist(f.at(f.extent[1])) < meetM ||
			other.at(other.extent[1]).Dist(f.at(f.extent[0])) < meetM {
			s.capRound(other, top)
		}
	}
}

// outerWalls returns the stretches of faces that are no wall by their height, but are the backs of walls.
func (s *storey) outerWalls(walls []*wall) (outer []*wall) {
	for _, f := range s.faces {
		if f.extent.Length() < leastPartitionM {
			continue
		}
		middle := f.at((f.extent[0] + f.extent[1]) / 2)
		var backs, covers []*wall
		for _, w := range walls {
			if thickness, ok := f.backOf(w.line, middle); ok && thickness < thickestInnerM {
				backs = append(backs, w)
			} else if behind := -w.before(middle); w.way.Dot(f.way) > sameWay && behind > -jogM && behind < thickestInnerM {
				covers = append(covers, w)
			}
		}
		if backs != nil {
			outer = append(outer, s.backing(f, backs, covers)...)
		}
	}
	return outer
}

// backing returns the stretches of a face that rise as high as a wall behind it which ends well below the face's
// ceiling, except where a wall on its own side covers that.
func (s *storey) backing(f *face, backs, covers []*wall) (walls []*wall) {
	const lowerM = 0.1 // by which one face's patches may end below another's
	isBack := func(x int) bool {
		at := f.at(f.edgeOf(x) + cellM/2)
		rises := func(w *wall) bool {
			c := w.columnAt(at)
			if c == nil || c.topSolid == 0 || c.topSolid > s.ceilingBefore(f, x)-underCeilingM {
				return false
			}
			return f.columns[x].topSolid > c.topSolid-lowerM
		}
		return slices.ContainsFunc(backs, rises) &&
			!slices.ContainsFunc(covers, func(w *wall) bool { return w.columnAt(at) != nil })
	}
	for _, run := range runs(f.W, func(x int) bool { return !f.isSeenPast(x) }) {
		first, end := run[0], run[1]
		for first < end && !f.isPartOf(first) {
			first++
		}
		for end > first && !f.isPartOf(end-1) {
			end--
		}
		backed := 0
		for x := first; x < end; x++ {
			if isBack(x) {
				backed++
			}
		}
		if 2*backed > end-first && float64(backed)*cellM > leastPartitionM/2 {
			for x := first; x < end; x++ {
				f.columns[x].isCapped = f.columns[x].isCapped || isBack(x)
			}
			walls = append(walls, &wall{face: f, span: span{f.edgeOf(first), f.edgeOf(end)}, core: f.core(first, end)})
		}
	}
	return walls
}

// isSeenPast reports whether beams went through a column at eye level, and nothing hangs above that.
func (f *face) isSeenPast(x int) bool {
	const first, end = 12, 18 // rows
	for y := first; y < min(end, f.H) && f.columns[x].head == 0; y++ {
		if f.Cells[y*f.W+x]&through != 0 {
			return true
		}
	}
	return false
}

// columnAt returns the column opposite a place, or nil if that is past the wall's ends.
func (w *wall) columnAt(p geom.XY) *column {
	along := w.along(p)
	if along < w.span[0] || along > w.span[1] {
		return nil
	}
	return w.note(0, along, 0)
}
