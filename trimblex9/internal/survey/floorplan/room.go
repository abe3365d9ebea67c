package floorplan

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	leastRoomM2 = 0.8
	// leastHoleM2 is a slender column.
	leastHoleM2 = 0.02
	// leastRoofed is the share of what was seen of a room that must have a ceiling. Eaves give a garden less.
	leastRoofed = 0.4
	// leastSeen is the share of its walls that makes a room of a space in which no station stood.
	leastSeen = 0.85
)

// room is an outline, and then its holes.
type room struct {
	rings    []ring
	stations []int
	heights
	voids []void
	// endsAtBeams says that it is the measured part of a larger space.
	endsAtBeams bool
}

func (r *room) sides() []*side { return slices.Concat(r.rings...) }

func (r *room) polygon() (rings [][]geom.XY) {
	for _, one := range r.rings {
		rings = append(rings, one.corners())
	}
	return rings
}

// way returns the direction of the room's longest wall.
func (r *room) way() geom.XY { return slices.MinFunc(r.rings[0], byDescending((*side).weight)).way }

func (r *room) area() (sum float64) {
	for _, corners := range r.polygon() {
		sum += area(corners)
	}
	for _, v := range r.voids {
		sum -= v.area.value
	}
	return sum
}

// share returns how much of the outline has columns that pass a test.
func (r *room) share(test func(column) bool) float64 {
	var length, passed float64
	for _, e := range r.rings[0] {
		length += e.length()
		passed += e.lengthOf(test)
	}
	return passed / length
}

func (s *storey) findRooms(walls []*wall) (rooms []*room) {
	cells := s.partition(walls)
	between := borders(cells)
	sights := make([]sight, len(cells))
	for i, c := range cells {
		sights[i] = s.sightOf(c)
	}
	groups, n := group(cells, chooseCells(cells, sights, between), between)
	seen := make([]sight, n)
	for i, g := range groups {
		if g != outside {
			seen[g].any += sights[i].any
			seen[g].ceiling += sights[i].ceiling
		}
	}
	for g, sides := range sidesOf(groups, n, between) {
		if seen[g].ceiling < leastRoomM2 || seen[g].ceiling < leastRoofed*seen[g].any {
			continue
		}
		if r := s.newRoom(chain(sides)); r != nil {
			rooms = append(rooms, r)
		}
	}
	first := func(r *room) int { return slices.Min(append(slices.Clone(r.stations), math.MaxInt)) }
	slices.SortStableFunc(rooms, func(a, b *room) int { return cmp.Compare(first(a), first(b)) })
	return rooms
}

// newRoom returns nil for a space that was only glimpsed.
func (s *storey) newRoom(rings []ring) *room {
	r := &room{}
	for i, one := range rings {
		one = s.fitted(one)
		size := area(one.corners())
		isOutline := i == 0 && size > leastRoomM2
		isHole := len(r.rings) > 0 && size < -leastHoleM2 && one.hasWholeWall()
		if isOutline || isHole {
			r.rings = append(r.rings, one)
		}
	}
	if r.rings == nil {
		return nil
	}
	for _, one := range r.rings {
		one.square(r.way())
	}
	const besideM = 0.3 // a station in a doorway only looks in
	for _, v := range s.views {
		isInside := func(way geom.XY) bool { return geom.Inside(v.at.XY().Add(way.Scale(besideM)), r.polygon()...) }
		if s.holds(v) && isInside(geom.XY{1, 0}) && isInside(geom.XY{-1, 0}) && isInside(geom.XY{0, 1}) &&
			isInside(geom.XY{0, -1}) {
			r.stations = append(r.stations, v.Number)
		}
	}
	if r.stations == nil && (r.share(column.isSolid) < leastSeen || !r.isEnclosed()) || !s.measureHeights(r) {
		return nil
	}
	return r
}

// isEnclosed reports whether every side is a wall that was seen to near its corners.
// It allows for the ends of walls, and the flanks of what stands out from them, which are easily missed.
func (r *room) isEnclosed() bool {
	return !slices.ContainsFunc(r.rings[0], func(e *side) bool {
		return !e.isScreened && (e.walls == nil && e.length() > thickestM || slices.Max(e.carriedM[:]) > widestGapM)
	})
}
