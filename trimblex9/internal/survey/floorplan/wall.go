package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	// underCeilingM is the band below the ceiling that a wall must reach, and that nobody may have seen across.
	underCeilingM = 0.3
	// inFrontM is how far before a face the height of its ceiling is taken.
	inFrontM = 0.4
	// leastUnseenM is the shortest stretch that is reported as unseen. Distant patches lie nearly that far apart.
	leastUnseenM = 0.3
)

// wall is a stretch of a face that reaches the ceiling.
type wall struct {
	*face
	span span
	core span // within its flat patches
	// unbroken takes the span on for as far as nobody saw across its line.
	unbroken span
}

func (w *wall) patches() float64 { return float64(len(w.points)) }

// reach is how far up a column of a face goes.
type reach int

const (
	unknown reach = iota
	closed        // it reaches the ceiling
	seenOver
)

func (s *storey) reachOf(f *face, x int) reach {
	const aboveM = 0.03
	c := f.columns[x]
	ceiling := s.ceilingBefore(f, x)
	switch {
	case c.isUnit:
		return seenOver
	case c.isCapped:
		return closed
	case c.topThrough > ceiling-underCeilingM && c.topThrough > c.topSolid+aboveM:
		return seenOver
	case c.topSolid > ceiling-underCeilingM:
		return closed
	}
	return unknown
}

// wallsOf returns the stretches of a face that reach the ceiling, if more of it does than was seen over.
func (s *storey) wallsOf(f *face, closing overhead) (walls []*wall) {
	reaches := make([]reach, f.W)
	for x := range reaches {
		reaches[x] = s.reachOf(f, x)
	}
	f.levelTops(reaches)
	f.steady(reaches)
	if closing == onlyLintels {
		f.openUnderBeams(reaches)
	}
	for _, run := range runs(f.W, func(x int) bool { return reaches[x] != seenOver }) {
		first, end := run[0], run[1]
		for first < end && !f.isPartOf(first) {
			first++
		}
		for end > first && !f.isPartOf(end-1) {
			end--
		}
		isFurniture := f.isTipOfFurniture(reaches, first, end) || s.isLoad(f, first, end)
		if s.reachesCeiling(f, first, end) && !isFurniture && !f.hangsFree(first, end) {
			walls = append(walls, &wall{face: f, span: span{f.edgeOf(first), f.edgeOf(end)}, core: f.core(first, end)})
		}
	}
	return walls
}

// findWalls leaves out what stands close behind another wall, as a shut door does behind its lintel.
func (s *storey) findWalls(closing overhead) (walls []*wall) {
	const nearestM = 0.01
	var all []*wall
	for _, f := range s.faces {
		all = append(all, s.wallsOf(f, closing)...)
	}
	all = append(all, s.outerWalls(all)...)
	for _, w := range all {
		hides := func(other *wall) bool {
			behind := -other.before(w.at((w.span[0] + w.span[1]) / 2))
			own := spanOf(other.along(w.at(w.span[0])), other.along(w.at(w.span[1])))
			return other.way.Dot(w.way) > sameWay && behind > nearestM && behind < thickestM/2 &&
				own[0] > other.span[0] && own[1] < other.span[1] && other.supported(own) > w.core.Length()/2
		}
		if !slices.ContainsFunc(all, hides) {
			w.unbroken = span{s.hiddenUntil(w, w.span[0], -cellM, all), s.hiddenUntil(w, w.span[1], cellM, all)}
			walls = append(walls, w)
		}
	}
	return walls
}

// hiddenUntil follows a wall's line from one end to where a beam crossed it. A wardrobe may hide all that.
// It goes twice as far if no other wall is in the way.
func (s *storey) hiddenUntil(w *wall, end, step float64, others []*wall) float64 {
	if w.span.Length() < leastPartitionM {
		return end
	}
	along := end
	farthest := 2 * widestGapM
	if way := spanOf(end-step, end+math.Copysign(widestGapM, step)); slices.ContainsFunc(others, w.isMetWithin(way)) {
		farthest = widestGapM
	}
	for math.Abs(along-end) < farthest && !s.isCrossed(w.at(along+step)) {
		along += step
	}
	return along
}

// isMetWithin returns a test for the walls that cross a stretch of this one's line.
func (w *wall) isMetWithin(stretch span) func(*wall) bool {
	return func(other *wall) bool {
		if math.Abs(w.way.Cross(other.way)) < parallelSine {
			return false
		}
		at := w.meet(other.line)
		own, others := w.along(at), other.along(at)
		return overlap(stretch, span{own, own}) >= 0 && overlap(other.span, span{others, others}) >= 0
	}
}

// isCrossed reports whether a beam went through a place, at the height of a table or above most furniture.
func (s *storey) isCrossed(at geom.XY) bool {
	for _, v := range s.views {
		if v.at.XY().Dist(at) > reachM {
			continue
		}
		back := v.move.Inverse()
		for _, height := range []float64{1, headroomM, s.ceilingAt(at) - underCeilingM} {
			if v.Sees(back.Point(at.At(s.floor+height))) == station.Through {
				return true
			}
		}
	}
	return false
}

func (f *face) core(first, end int) span {
	for first < end && f.columns[first].topFlat == 0 {
		first++
	}
	for end > first && f.columns[end-1].topFlat == 0 {
		end--
	}
	return span{f.edgeOf(first) + cellM/2, f.edgeOf(end) - cellM/2}
}

// supported returns how much of a stretch has a surface of the face's own, and not only the edges of others.
func (f *face) supported(stretch span) (metres float64) {
	first := max(geom.Floor((stretch[0]-f.edgeOf(0))/cellM), 0)
	for x := first; x < f.W && f.edgeOf(x) < stretch[1]; x++ {
		if c := f.columns[x]; c.topFlat > 0 || c.stands() || c.hangs() {
			metres += max(overlap(stretch, span{f.edgeOf(x), f.edgeOf(x + 1)}), 0)
		}
	}
	return metres
}

// markTallRuns finds long stretches that rise above a person, and that nobody saw beyond. They are walls whose tops are
// hidden by ducts, or that end under a narrower beam.
func (f *face) markTallRuns() {
	const aboveM = 0.03
	isBarrier := func(x int) bool {
		c := f.columns[x]
		overhead := f.At(geom.XY{f.edgeOf(x) + cellM/2, c.topSolid + 3*cellM})
		return c.topBeyond < c.topSolid+aboveM && (overhead == nil || *overhead&blank == 0)
	}
	for _, run := range runs(f.W, isBarrier) {
		var tall []*column
		for x := run[0]; x < run[1]; x++ {
			if c := &f.columns[x]; c.standsFlat && c.topSolid > headroomM {
				tall = append(tall, c)
			}
		}
		for _, c := range tall {
			c.isCapped = float64(len(tall))*cellM > widestGapM
		}
	}
}

// levelTops finds the rest of a piece of furniture whose top was clearly seen over along a good part of it.
func (f *face) levelTops(reaches []reach) {
	const leastColumns, leastShare, sameM = 3, 0.25, 0.1
	for _, run := range runs(f.W, func(x int) bool { return f.columns[x].standsFlat }) {
		// In a narrow gap over a wardrobe, the ceiling's own patches pass for the face. Its flat ones end lower.
		hasGap := count(reaches[run[0]:run[1]], seenOver) >= leastColumns
		var tops []float64
		for x := run[0]; x < run[1]; x++ {
			c := f.columns[x]
			isTall := hasGap && c.topFlat > headroomM && c.topThrough > c.topFlat+sameM
			if isTall || reaches[x] == seenOver && c.topThrough > c.topSolid+sameM {
				tops = append(tops, c.topFlat)
			}
		}
		if len(tops) < leastColumns || geom.Share(len(tops), run[1]-run[0]) < leastShare {
			continue
		}
		top := geom.Median(tops)
		for x := run[0]; x < run[1]; x++ {
			if c := f.columns[x]; math.Abs(c.topFlat-top) < sameM && !c.isCapped {
				reaches[x] = seenOver
			}
		}
	}
}

// steady overrules a few columns by their neighbours. Sparse beams miss the gap over a wardrobe here and there, and
// a stray point seems to pass over a wall.
func (f *face) steady(reaches []reach) {
	const few, many = 3, 5
	isLow := func(x int) bool { return x >= 0 && x < f.W && reaches[x] == seenOver && f.columns[x].stands() }
	for _, run := range runs(f.W, func(x int) bool { return reaches[x] == closed }) {
		if run[1]-run[0] <= few && isLow(run[0]-1) && isLow(run[1]) {
			copy(reaches[run[0]:], slices.Repeat([]reach{seenOver}, run[1]-run[0]))
		}
	}
	for x := many; x < f.W-many; x++ {
		if isLow(x) && count(reaches[x-many:x+many+1], closed) == 2*many {
			reaches[x] = closed
		}
	}
}

// isPartOf reports whether a column is of the face. Past its flat patches, floor and ceiling look solid too.
func (f *face) isPartOf(x int) bool {
	const leastCells = 5
	if overlap(f.extent, span{f.edgeOf(x), f.edgeOf(x + 1)}) >= 0 {
		return f.columns[x].topSolid > 0
	}
	solids := 0
	for y := range f.H {
		solids += int(f.Cells[y*f.W+x] & solid)
	}
	return solids >= leastCells
}

// reachesCeiling asks for flat patches up there, so that a door's jamb does not borrow them from the wall above it.
func (s *storey) reachesCeiling(f *face, first, end int) bool {
	const flatShortM = 0.05 // by which flat patches end before others do
	for x := first; x < end; x++ {
		c := f.columns[x]
		shortM := s.ceilingBefore(f, x) - c.topFlat
		if f.extent.Length() < leastPartitionM { // a scrap borrows most, and what covers it may be only a shelf
			shortM = max(shortM, s.ceilingAt(f.at(f.edgeOf(x)).Add(f.front().Scale(inFrontM)))-(f.top-s.floor))
		}
		if s.reachOf(f, x) == closed && (c.isCapped || shortM < underCeilingM+flatShortM) {
			return true
		}
	}
	return false
}

func (s *storey) ceilingBefore(f *face, x int) float64 {
	ceiling := s.ceilingAt(f.at(f.edgeOf(x)).Add(f.front().Scale(inFrontM)))
	// A wall may end under a bulkhead or a roof, and a column under a beam.
	if c := f.columns[x]; c.cover > 0 && c.topThrough < c.cover {
		return min(ceiling, c.cover)
	}
	return ceiling
}

// isTipOfFurniture finds the high end of something whose top was seen along most of it, such as the side of a stair, or
// the hinge of an open door under its lintel.
func (f *face) isTipOfFurniture(reaches []reach, first, end int) bool {
	const widestTip = 15 // columns
	lower := 0
	for x := first; x < end; x++ {
		if reaches[x] == unknown && f.columns[x].standsFlat && end-first > 2*count(reaches[first:end], closed)+widestTip/5 {
			lower++
		}
	}
	for x := first - 1; x >= 0 && f.columns[x].topSolid > 0 && reaches[x] == seenOver; x-- {
		lower++
	}
	for x := end; x < f.W && f.columns[x].topSolid > 0 && reaches[x] == seenOver; x++ {
		lower++
	}
	return end-first < widestTip && lower > count(reaches[first:end], closed)
}

// hangsFree reports whether a short stretch nowhere stands, and has a free end. A step does, and a lintel does not.
func (f *face) hangsFree(first, end int) bool {
	const leastGap = 5 // cells
	if float64(end-first)*cellM > singleDoorM+2*cellM {
		return false
	}
	var top float64
	hanging := 0
	for x := first; x < end; x++ {
		c := f.columns[x]
		top = max(top, c.topFlat)
		if f.standsLow(x) {
			return false
		}
		if !c.stands() || f.cellsIn(x, span{0, c.foot}, through, 0) >= leastGap {
			hanging++
		}
	}
	isFree := func(x int) bool { return x >= 0 && x < f.W && f.columns[x].topThrough > top-cellM && !f.standsLow(x) }
	return hanging >= end-first-1 && (isFree(first-1) || isFree(end))
}

// unseen returns the parts of a stretch of the face where none of its surface was found.
func (f *face) unseen(within span, isSeen func(column) bool) (gaps []span) {
	from := within[0]
	for x, c := range f.columns {
		if seen := (span{f.edgeOf(x), f.edgeOf(x + 1)}); isSeen(c) && overlap(seen, within) > 0 {
			if seen[0]-from >= leastUnseenM {
				gaps = append(gaps, span{from, seen[0]})
			}
			from = seen[1]
		}
	}
	if within[1]-from >= leastUnseenM || from == within[0] {
		gaps = append(gaps, span{from, within[1]})
	}
	return gaps
}

// runs returns the first and the end of each run of numbers below n that pass a test.
func runs(n int, test func(int) bool) (found [][2]int) {
	for first := 0; first < n; first++ {
		end := first
		for end < n && test(end) {
			end++
		}
		if end > first {
			found = append(found, [2]int{first, end})
		}
		first = end
	}
	return found
}

func count[T comparable](values []T, value T) (n int) {
	for _, v := range values {
		if v == value {
			n++
		}
	}
	return n
}
