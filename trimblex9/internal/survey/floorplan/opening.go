package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// leastOpeningM is the least width and height.
	leastOpeningM = 0.3
	// leastOpenCells must have been seen to be open.
	leastOpenCells = 6
	// thickestM is the most that is taken for one wall.
	thickestM = 0.8
	// roughM is the uncertainty of an edge that only patches show.
	roughM = 0.1
)

// The edges of an opening, in the order of its array.
const (
	startEdge = iota
	endEdge
	sillEdge
	headEdge
)

// opening is a hole in a side of a room. Its edges are measured along that side's line, and in the working frame's z.
type opening struct {
	*side
	room   *room
	edges  [4]estimate
	isDoor bool
	// seenThrough is false if it only gave no return, as a black screen does too.
	seenThrough bool
	hasReveal   bool
	leafM       float64 // see leafOf
}

// estimate is a value and its uncertainty, in metres.
type estimate struct{ value, error float64 }

func (o *opening) size(low, high int) estimate {
	return estimate{o.edges[high].value - o.edges[low].value, math.Hypot(o.edges[low].error, o.edges[high].error)}
}

func (o *opening) width() estimate  { return o.size(startEdge, endEdge) }
func (o *opening) height() estimate { return o.size(sillEdge, headEdge) }
func (o *opening) extent() span     { return span{o.edges[startEdge].value, o.edges[endEdge].value} }
func (o *opening) levels() span     { return span{o.edges[sillEdge].value, o.edges[headEdge].value} }
func (o *opening) middle() geom.XY  { return o.at((o.extent()[0] + o.extent()[1]) / 2) }

func (s *storey) findOpenings() {
	for _, r := range s.rooms {
		for _, e := range r.sides() {
			for _, w := range e.walls {
				for _, o := range s.holesIn(w.face, e, r) {
					switch {
					case slices.ContainsFunc(s.openings, o.repeats):
					case o.isMirror(w.seenBy):
						s.mirrors = append(s.mirrors, o)
					default:
						s.openings = append(s.openings, o)
					}
				}
			}
		}
	}
}

// repeats reports whether two are one hole in one side.
func (o *opening) repeats(other *opening) bool {
	return o.side == other.side && overlap(o.extent(), other.extent()) > 0 && overlap(o.levels(), other.levels()) > 0
}

// holesIn returns the open regions of a face along a side, the largest first. Sparse beams leave gaps in a region,
// so it spreads through the cells next to an open one.
func (s *storey) holesIn(f *face, e *side, r *room) (holes []*opening) {
	own := e.extentOn(f.line)
	isOpen := func(i int) bool {
		at := f.Centre(i)
		return f.Cells[i]&(through|blank) != 0 && f.Cells[i]&solid == 0 && at[0] > own[0] && at[0] < own[1] &&
			s.floor+at[1] < r.floor.value+r.extent[1]
	}
	nearOpen := make([]bool, len(f.Cells))
	for i := range f.Cells {
		if isOpen(i) {
			f.Around(i, 1, func(j int) { nearOpen[j] = f.Cells[j]&solid == 0 })
		}
	}
	regions := f.Regions(func(i int) bool { return nearOpen[i] }, nil)
	slices.SortStableFunc(regions, byDescending(func(region []int) float64 { return float64(len(region)) }))
	for _, region := range regions {
		region = slices.DeleteFunc(region, func(i int) bool { return !isOpen(i) })
		if len(region) < leastOpenCells {
			continue
		}
		if o := s.openingOf(f, region, e, r); o != nil {
			holes = append(holes, o)
		}
	}
	return holes
}

// block is a rectangle of cells: its first and last column, and its first and last row, in the order of the edges.
type block [4]int

func (f *face) blockOf(region []int) block {
	b := block{f.W, -1, f.H, -1}
	for _, i := range region {
		x, y := i%f.W, i/f.W
		b = block{min(b[startEdge], x), max(b[endEdge], x), min(b[sillEdge], y), max(b[headEdge], y)}
	}
	return b
}

func (s *storey) openingOf(f *face, region []int, e *side, r *room) *opening {
	o := &opening{side: e, room: r}
	b := f.blockOf(region)
	o.seenThrough = slices.ContainsFunc(region, func(i int) bool { return f.Cells[i]&through != 0 })
	lowestOpen := float64(b[sillEdge]) * cellM
	var framed [4]bool
	for edge := range b {
		framed[edge] = f.growToWall(&b, edge)
	}
	const highestThresholdM = 1.0 // a doorway is seen through below this, even from close by
	o.isDoor = !framed[sillEdge] && lowestOpen < highestThresholdM && o.seenThrough || b[sillEdge] <= 1
	// The cell that stopped the growth holds the edge.
	for edge, cells := range []float64{-0.5, 1.5} {
		o.edges[edge] = estimate{e.along(f.at(f.Origin[0] + (float64(b[edge])+cells)*cellM)), roughM}
		o.edges[sillEdge+edge] = estimate{s.floor + (float64(b[sillEdge+edge])+cells)*cellM, roughM}
	}
	for edge := range b {
		if !framed[edge] {
			o.edges[edge].error = 5 * roughM
		}
	}
	if o.isDoor {
		o.edges[sillEdge] = r.floor
	}
	const lowestDoorM, narrowestDoorM = 1.5, 0.5
	// A jamb may be lost in a corner of the room, or hidden. With neither found, this is no more than a gap.
	if !framed[headEdge] || !framed[startEdge] && !framed[endEdge] && o.width().value < e.length()-thickestM ||
		min(o.width().value, o.height().value) < leastOpeningM+cellM ||
		o.isDoor && (o.height().value < lowestDoorM || o.width().value < narrowestDoorM+cellM) {
		return nil
	}
	o.leafM = leafOf(o)
	return o
}

// growToWall moves one edge of a block outwards until wall lies along it, and reports whether it found some.
// If it did not, the edge stays.
func (f *face) growToWall(b *block, edge int) bool {
	const farthest = 8 // cells; furniture may hide that much of an opening
	step := 2*(edge%2) - 1
	grown := *b
	for range farthest {
		grown[edge] += step
		next := grown
		next[edge^1] = next[edge]
		if next[startEdge] < 0 || next[endEdge] >= f.W || next[sillEdge] < 0 || next[headEdge] >= f.H {
			return false
		}
		if f.isWall(next) {
			b[edge] = grown[edge] - step
			return true
		}
	}
	return false
}

// isWall reports whether a strip of cells has more surface than gaps. Its ends may be on the opening's other edges.
func (f *face) isWall(strip block) bool {
	var solids, gaps, all int
	for x := strip[startEdge]; x <= strip[endEdge]; x++ {
		for y := strip[sillEdge]; y <= strip[headEdge]; y++ {
			all++
			if found := f.Cells[y*f.W+x]; found&solid != 0 {
				solids++
			} else if found&(through|blank) != 0 {
				gaps++
			}
		}
	}
	return solids > gaps && solids > min(2, all/3)
}

// backOf returns how far behind a face another lies near a place, if it can be that wall's other face.
func (l line) backOf(other line, at geom.XY) (thickness float64, ok bool) {
	const thinnestM, opposite = 0.04, -0.996
	thickness = -other.before(l.nearest(at))
	return thickness, l.way.Dot(other.way) < opposite && thickness > thinnestM && thickness < thickestM
}

// isBackOf reports whether two are one hole, seen from either side of its wall.
func (o *opening) isBackOf(other *opening) bool {
	_, ok := o.backOf(other.line, o.middle())
	extent := spanOf(o.along(other.at(other.extent()[0])), o.along(other.at(other.extent()[1])))
	return ok && overlap(o.levels(), other.levels()) > 0 && overlap(o.extent(), extent) > -cellM/2
}
