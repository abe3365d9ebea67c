package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Patches are too coarse to show treads, but a stair is the one thing in a room whose top rises steadily by a
// metre or more. So a flight is a region of the map of highest points in which a plane of a stair's pitch fits.

const (
	// leastPitch and steepestPitch are rises per metre.
	leastPitch, steepestPitch = 0.45, 1.2
	// stepRoughnessM is the most that steps scatter about their pitch.
	stepRoughnessM = 0.09
	// pitchReach is how many cells round a place give its pitch: a step each way.
	pitchReach = 3
	// stepM is the rise of a steep step.
	stepM = 0.2
	// thickestSlabM is how far above a ceiling a flight ends, unless a lower floor was found there.
	thickestSlabM = 0.35
	// headErrorM is how far a flight may go on past where its pitch ends it: a tread or two.
	headErrorM = 0.5
)

// flight is a straight run of steps.
type flight struct {
	line         // up its middle
	run     span // along that
	widthM  float64
	heights span // above the floor
}

// takeOutStairs finds the flights, and then the rooms again without them. A flight's top steps reach the ceiling, as do
// the side and back of one that is solid, so at first they pass for walls.
func (s *storey) takeOutStairs() {
	again := false
	for _, r := range s.rooms {
		for _, f := range s.findFlights(r) {
			if f.heights[1] > r.main.value-underCeilingM-2*stepM {
				f = f.upTo(min(s.top-s.floor, r.main.value+thickestSlabM))
				s.walls = slices.DeleteFunc(s.walls, func(w *wall) bool { return f.owns(w) && !s.boundsOther(w, r) })
				s.markFloor(f)
				again = true
			}
			s.flights = append(s.flights, f)
		}
	}
	if again {
		s.rooms = s.findRooms(s.walls)
	}
}

// upTo carries a flight on at its pitch to a height.
func (f flight) upTo(height float64) flight {
	f.run[1] += (height - f.heights[1]) * f.run.Length() / f.heights.Length()
	f.heights[1] = height
	return f
}

func (f flight) covers(p geom.XY) bool {
	return math.Abs(f.before(p)) < f.widthM/2 && f.along(p) > f.run[0] && f.along(p) < f.run[1]
}

// owns reports whether a wall is one of a flight's risers, its back, or the top of its open side.
func (f flight) owns(w *wall) bool {
	const besideM, square = 0.3, 0.95
	for _, end := range w.span {
		p := w.at(end)
		if math.Abs(f.before(p)) > f.widthM/2+besideM || f.along(p) < f.run[0] || f.along(p) > f.run[1]+headErrorM {
			return false
		}
	}
	if math.Abs(w.way.Cross(f.way)) > square {
		return true
	}
	halfway := f.at((f.run[0] + f.run[1]) / 2)
	c := w.note(0, w.along(halfway), 0)
	return w.before(halfway) < 0 && (c == nil || c.topSolid < f.heights[1]-thickestSlabM-underCeilingM)
}

// boundsOther reports whether a wall is a side of any room but one.
func (s *storey) boundsOther(w *wall, own *room) bool {
	return slices.ContainsFunc(s.rooms, func(r *room) bool {
		return r != own && slices.ContainsFunc(r.sides(), func(e *side) bool { return slices.Contains(e.walls, w) })
	})
}

// markFloor takes a flight for floor that was seen, though its upper treads seldom are.
func (s *storey) markFloor(f flight) {
	for along := f.run[0]; along < f.run[1]-levelCellM; along += cellM {
		for across := levelCellM - f.widthM/2; across < f.widthM/2-levelCellM; across += cellM {
			if cell := s.levels.At(f.at(along).Add(f.front().Scale(across))); cell != nil {
				cell.floor = true
			}
		}
	}
}

// isAtHeadOf reports whether a side goes across the top of a flight, and no farther.
func (e *side) isAtHeadOf(f flight) bool {
	head := f.at(f.run[1])
	return max(e.from.Dist(head), e.to.Dist(head)) < f.widthM/2+headErrorM
}

func (s *storey) findFlights(r *room) (flights []flight) {
	const leastRiseM, leastWidthM, sameWay = 0.9, 0.5, 0.9
	tops := s.topsIn(r)
	slopes := make([]geom.XY, len(tops.Cells))
	for i := range slopes {
		slopes[i] = pitchAt(tops, i)
	}
	isPitched := func(i int) bool { return slopes[i] != geom.XY{} }
	runsOn := func(i, j int) bool { return slopes[i].Unit().Dot(slopes[j].Unit()) > sameWay }
	for _, region := range tops.Regions(isPitched, runsOn) {
		var up geom.XY
		var points []geom.Vec
		for _, i := range region {
			up = up.Add(slopes[i])
			if top := tops.Cells[i]; top.Z > 0 {
				points = append(points, top)
			}
		}
		if f := newFlight(points, r.squared(up)); f.heights.Length() > leastRiseM && f.widthM > leastWidthM {
			flights = append(flights, f)
		}
	}
	return flights
}

// topsIn maps the highest point of what stands in a room, clear of its walls, with z above the floor.
func (s *storey) topsIn(r *room) *geom.Grid[geom.Vec] {
	const clearM = 0.08
	polygon, sides := r.polygon(), r.sides()
	bounds := geom.BoundsOf(polygon[0]...)
	tops := geom.GridOver[geom.Vec](bounds, cellM)
	for _, v := range s.views {
		v.within(bounds, func(p *spot) {
			at, height := p.at.XY(), p.at.Z-r.floor.value
			top := tops.At(at)
			if top == nil || height < max(top.Z, clearM) || height > r.main.value-underCeilingM || p.facesDown() {
				return
			}
			if geom.Inside(at, polygon...) && !slices.ContainsFunc(sides, func(e *side) bool { return e.isNear(at, clearM) }) {
				*top = at.At(height)
			}
		})
	}
	return tops
}

// pitchAt returns the gradient round a cell, or zero unless it is a stair's.
func pitchAt(tops *geom.Grid[geom.Vec], i int) geom.XY {
	const leastCells, leastWidthM = 10, 0.08
	var sum geom.Moments
	tops.Around(i, pitchReach, func(j int) {
		if tops.Cells[j].Z > 0 {
			sum.Add(tops.Cells[j])
		}
	})
	if sum.N < leastCells {
		return geom.XY{}
	}
	plane := sum.Plane()
	slope := plane.Normal.XY().Scale(-1 / plane.Normal.Z)
	isPitched := slope.Len() > leastPitch && slope.Len() < steepestPitch
	if !isPitched || plane.Thickness > stepRoughnessM || plane.Width < leastWidthM {
		return geom.XY{}
	}
	return slope
}

// squared returns a unit direction, turned to lie along one of the room's sides or across it if it nearly does.
func (r *room) squared(way geom.XY) geom.XY {
	const near = 10 * geom.Degree
	longest, turn := 0.0, 0.0
	for _, e := range r.rings[0] {
		if off := math.Remainder(e.way.Angle()-way.Angle(), math.Pi/2); math.Abs(off) < near && e.length() > longest {
			longest = e.length()
			turn = off
		}
	}
	return geom.Polar(way.Angle() + turn)
}

func newFlight(points []geom.Vec, up geom.XY) flight {
	const strays = 0.01
	var alongs, acrosses, heights []float64
	for _, p := range points {
		alongs = append(alongs, p.XY().Dot(up))
		acrosses = append(acrosses, p.XY().Dot(up.Left()))
		heights = append(heights, p.Z)
	}
	extent := func(values []float64) span {
		return span{geom.Quantile(values, strays), geom.Quantile(values, 1-strays)}
	}
	across := extent(acrosses)
	return flight{
		line:    line{up.Left().Scale((across[0] + across[1]) / 2), up},
		run:     extent(alongs),
		widthM:  across.Length() + cellM,
		heights: extent(heights),
	}
}
