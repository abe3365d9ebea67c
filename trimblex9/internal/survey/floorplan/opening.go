package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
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
	room  *room
	edges [4]estimate
	// leeway is how far each edge may lie beyond what was seen of the hole, if something covers it.
	leeway [4]float64
	// unseenM is how far each may lie within it instead, unless its reveal shows.
	unseenM [4]float64
	// spacingM is how far apart the beams lay along the wall.
	spacingM float64
	isDoor   bool
	isPane   bool // of a glazed partition
	isFlush  bool // a shut door, known by its architrave alone
	// seenThrough is false if it only gave no return, as a black screen does too.
	seenThrough bool
	hasReveal   bool
	isMeasured  bool    // at least one edge, on the points
	leafM       float64 // see leafOf
}

// estimate is a value and its uncertainty, in metres.
type estimate struct{ value, error float64 }

// size adds up large uncertainties, since an edge is as likely anywhere between two beams.
func (o *opening) size(low, high int) estimate {
	a, b := o.edges[low], o.edges[high]
	return estimate{b.value - a.value, max(math.Hypot(a.error, b.error), a.error+b.error-leastEdgeErrorM)}
}

func (o *opening) width() estimate  { return o.size(startEdge, endEdge) }
func (o *opening) height() estimate { return o.size(sillEdge, headEdge) }
func (o *opening) extent() span     { return span{o.edges[startEdge].value, o.edges[endEdge].value} }
func (o *opening) levels() span     { return span{o.edges[sillEdge].value, o.edges[headEdge].value} }
func (o *opening) middle() geom.XY  { return o.at((o.extent()[0] + o.extent()[1]) / 2) }

func (s *storey) findOpenings() {
	for _, r := range s.rooms {
		s.openings = append(s.openings, s.openingsOf(r)...)
	}
	s.openings = slices.DeleteFunc(slices.Clone(s.openings), s.isNiche)
}

// openingsOf returns a room's openings in their order round it.
func (s *storey) openingsOf(r *room) (all []*opening) {
	for _, e := range r.sides() {
		var found []*opening
		// The largest face goes first. The others may be blinds or panels.
		for _, w := range slices.SortedStableFunc(slices.Values(e.walls), byDescending((*wall).patches)) {
			for _, o := range s.holesIn(w.face, e, r) {
				if !slices.ContainsFunc(found, o.repeats) {
					found = append(found, o)
				}
			}
		}
		slices.SortStableFunc(found, byDescending(func(o *opening) float64 { return -o.extent()[0] }))
		all = append(all, found...)
	}
	return all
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

func (s *storey) openingOf(f *face, region []int, e *side, r *room) *opening {
	o := &opening{side: e, room: r}
	b := f.blockOf(region)
	o.seenThrough = slices.ContainsFunc(region, func(i int) bool { return f.Cells[i]&through != 0 })
	lowestOpen := float64(b[sillEdge]) * cellM
	const farthest = 8 // cells; furniture may hide that much of an opening
	var framed [4]bool
	for edge := range b {
		framed[edge] = f.growToWall(&b, edge, farthest, solid)
	}
	framed[headEdge] = framed[headEdge] || f.columns[(b[startEdge]+b[endEdge])/2].isTallWindow
	// The cell that stopped the growth holds the edge.
	for edge, cells := range []float64{-0.5, 1.5} {
		o.edges[edge].value = e.along(f.at(f.Origin[0] + (float64(b[edge])+cells)*cellM))
		o.edges[sillEdge+edge].value = s.floor + (float64(b[sillEdge+edge])+cells)*cellM
	}
	isDoorway := f.opensLow(b, lowestOpen) || s.leadsIndoors(o, f.seenBy)
	o.isDoor = !framed[sillEdge] && isDoorway && o.seenThrough || b[sillEdge] <= 1
	o.isPane = f.columns[(b[startEdge]+b[endEdge])/2].isGlazed
	o.spacingM = spacingAt(o, f.seenBy)
	rough := roughM + o.spacingM
	for edge := range b {
		o.edges[edge].error = rough
		o.leeway[edge] = max(rough, o.hiddenPast(f, b, edge))
		if !framed[edge] {
			o.edges[edge].error = o.leeway[edge]
		}
	}
	if o.isDoor {
		o.edges[sillEdge] = r.floor
	}
	const lowestDoorM, narrowestDoorM = 1.5, 0.5
	// A jamb may be lost in a corner of the room, or hidden. With neither found, and no leaf, this is no more than a gap.
	isBounded := framed[startEdge] || framed[endEdge] || o.width().value > e.length()-thickestM
	if !isBounded {
		_, isBounded = s.openLeaf(o)
	}
	if !framed[headEdge] || !isBounded ||
		min(o.width().value, o.height().value) < leastOpeningM+cellM ||
		o.isDoor && (o.height().value < lowestDoorM || o.width().value < narrowestDoorM+cellM) {
		return nil
	}
	o.keepToSeen(f, b)
	o.leafM = leafOf(o)
	return o
}

// opensLow reports whether a hole was seen through as low as a doorway is. Furniture may hide the foot of a door or the
// sill of a window, and the sky then speaks for a window.
func (f *face) opensLow(b block, lowestOpenM float64) bool {
	const lowestSillM = 0.55
	const highestThresholdM = 1.0 // a doorway is seen through below this, even from close by
	hasSky := false
	for x := b[startEdge]; x <= b[endEdge]; x++ {
		hasSky = hasSky || f.hasSky(x)
	}
	return lowestOpenM < lowestSillM || lowestOpenM < highestThresholdM && !hasSky
}

// keepToSeen takes a jamb back to the last beams that went through, if it was grown far behind a curtain or a leaf.
// The wall that was found there may begin anywhere between. A door's stays, for its reveal hides as much from aslant.
func (o *opening) keepToSeen(f *face, b block) {
	for _, edge := range []int{startEdge, endEdge} {
		if hidden := float64(f.hiddenWithin(b, edge)) * cellM; hidden > cellM+2*o.spacingM {
			if o.isDoor {
				o.unseenM[edge] = hidden + cellM
			} else {
				o.edges[edge].value += inwards(edge) * (hidden + cellM/2)
			}
			o.edges[edge].error += hidden
			o.leeway[edge] += hidden
		}
	}
}

// leadsIndoors reports whether most of what shows through an opening is close behind it, and under the same ceiling.
func (s *storey) leadsIndoors(o *opening, views []*view) bool {
	const nearM = 6.0
	var near, all int
	for _, v := range views {
		v.between(o.at(o.extent()[0]), o.at(o.extent()[1]), func(p *spot) {
			if !o.shows(v, p.at) {
				return
			}
			all++
			if p.at.XY().Dist(o.middle()) < nearM && p.at.Z < s.floor+s.ceiling+cellM && p.Kind() != station.Rough {
				near++
			}
		})
	}
	return 2*near > all
}

// spacingAt returns how far apart the beams lie along the wall at an opening, for the station that saw it best.
func spacingAt(o *opening, views []*view) float64 {
	least := math.Inf(1)
	for _, v := range views {
		least = min(least, v.spacingAt(o))
	}
	return least
}

// hiddenPast returns how far it is from an edge of a block to the wall's own surface, or else to the side's end.
func (o *opening) hiddenPast(f *face, b block, edge int) float64 {
	limits := [4]float64{o.along(o.from), o.along(o.to), o.room.floor.value, o.room.floor.value + o.room.extent[1]}
	for _, gap := range o.unseen(column.stands) {
		if middle := o.middle().Dist(o.from); o.isDoor && gap[0] < middle && gap[1] > middle {
			limits[startEdge], limits[endEdge] = o.along(o.from)+gap[0], o.along(o.from)+gap[1]
		}
	}
	most := math.Abs(limits[edge] - o.edges[edge].value)
	if start := b[edge]; f.growToWall(&b, edge, geom.Floor(most/cellM), flush) {
		return (math.Abs(float64(b[edge]-start)) + 1) * cellM
	}
	return most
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

// backOf returns the index of the opening that is most nearly another's back, or -1.
func (s *storey) backOf(o *opening) int {
	best := -1
	for i, other := range s.openings {
		if o.isBackOf(other) && (best < 0 || other.middle().Dist(o.middle()) < s.openings[best].middle().Dist(o.middle())) {
			best = i
		}
	}
	return best
}

// shows reports whether a station sees a place through the opening.
func (o *opening) shows(v *view, at geom.Vec) bool {
	p, ok := o.crossing(v, at)
	return ok && overlap(o.extent(), span{p.X, p.X}) >= 0 && overlap(o.levels(), span{p.Z, p.Z}) >= 0
}
