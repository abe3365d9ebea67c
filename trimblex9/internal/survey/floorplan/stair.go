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
)

// flight is a straight run of steps.
type flight struct {
	line         // up its middle
	run     span // along that
	widthM  float64
	heights span // above the floor
}

// findStairs also takes away the columns that are only a flight's top steps, which reach the ceiling.
func (s *storey) findStairs() {
	const besideM, beyondM = 0.3, 1.5
	for _, r := range s.rooms {
		r.flights = s.findFlights(r)
		for _, f := range r.flights {
			r.rings = slices.DeleteFunc(r.rings, func(hole ring) bool {
				at := geom.BoundsOf(hole.corners()...).Centre()
				beyond := f.along(at) - f.run[1]
				isAtHead := math.Abs(f.before(at)) < f.widthM/2+besideM && beyond > -besideM && beyond < beyondM
				return isAtHead && area(hole.corners()) < 0
			})
		}
	}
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
