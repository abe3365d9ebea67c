//go:build !race

package floorplan_test

import (
	"math"
	"testing"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestTownhouses(t *testing.T) {
	t.Parallel()
	sweep(t, 1, newTownhouse, unspoilt)
}

// Its half landings are as large as its floors, and its steps rise past every ceiling.
func TestABareStairwell(t *testing.T) {
	t.Parallel()
	b := building.Stairwell(2)
	new(score).check(t, b, planOf(t, b))
}

// stairs is the drawing of a stair at the end of a hall, where x is least.
type stairs struct {
	hallM, flightM, goingM float64
	isDogLeg               bool // and otherwise it makes a quarter turn
	isSolid                bool // it has no space under its first flight
	hasBalusters           bool
}

// newTownhouse makes up two floors of a home, joined by a stair that turns at a landing.
func newTownhouse(seed uint64) *building.Building {
	const slabM = 0.2
	h := emptyHome(seed)
	s := stairs{
		flightM:      h.between(0.85, 1.1),
		goingM:       h.between(0.23, 0.29),
		isDogLeg:     h.chance(0.6),
		isSolid:      h.chance(0.3),
		hasBalusters: h.chance(0.7),
	}
	s.hallM = 2*s.flightM + h.between(0.1, 0.5)
	length := h.between(7.5, 9)
	hall := rectangle(0, length, 0, s.hallM)
	whole := &building.Building{FloorsM: []float64{0, h.height + slabM}, Turns: 1}
	for _, floorM := range whole.FloorsM {
		h.house, h.taken = house{}, nil
		near := s.hallM + skinM
		h.build(hall, [][]geom.XY{rectangle(4.6, length, near, near+h.between(3, 4.5))})
		h.room(hall, h.height, geom.XY{h.between(5, 6), s.hallM * h.between(0.35, 0.65)})
		if floorM == 0 {
			s.build(&h.house, length, h.height, h.height+slabM)
		} else {
			h.roof(h.height, rectangle(0, length, 0, 8))
		}
		raise(whole, &h.Building, floorM)
	}
	return whole
}

// raise adds a floor to a building.
func raise(whole, floor *building.Building, floorM float64) {
	for _, b := range floor.Site.Boxes {
		b.Pose.Shift.Z += floorM
		whole.Site.Boxes = append(whole.Site.Boxes, b)
	}
	for _, stop := range floor.Stops {
		stop.Pose.Shift.Z += floorM
		whole.Stops = append(whole.Stops, stop)
	}
	for _, r := range floor.Rooms {
		r.FloorM = floorM
		whole.Rooms = append(whole.Rooms, r)
	}
	for _, o := range floor.Openings {
		o.FloorM = floorM
		whole.Openings = append(whole.Openings, o)
	}
}

// build adds the stair, a station on its landing, and the slab above with the well in it.
func (s stairs) build(h *house, length, ceilingM, topM float64) {
	const risers = 15
	riseM, w := topM/risers, s.flightM
	first := 11 // risers up to the landing
	if s.isDogLeg {
		first = 8
	}
	landingM := float64(first) * riseM
	foot := w + float64(first-1)*s.goingM
	s.flight(h, geom.Pose{Turn: math.Pi, Shift: geom.Vec{X: foot, Y: w}}, first-1, riseM)
	s.isSolid = false
	slab := func(x0, x1, y0, y1 float64) { h.block(x0, x1, y0, y1, ceilingM, topM) }
	slab(-skinM, length+skinM, -skinM, 0)
	slab(-skinM, 0, 0, s.hallM)
	slab(-skinM, length+skinM, s.hallM, 8)
	slab(foot, length+skinM, 0, s.hallM)
	head := w + float64(risers-first-1)*s.goingM
	if s.isDogLeg {
		h.block(0, w, 0, s.hallM, landingM-0.2, landingM)
		s.flight(h, geom.Pose{Shift: geom.Vec{X: w, Y: s.hallM - w, Z: landingM}}, risers-first-1, riseM)
		slab(head, foot, s.hallM-w, s.hallM)
	} else {
		h.block(0, w, 0, w, landingM-0.2, landingM)
		s.flight(h, geom.Pose{Turn: math.Pi / 2, Shift: geom.Vec{X: w, Y: w, Z: landingM}}, risers-first-1, riseM)
		slab(0, w, head, s.hallM)
		slab(w, foot, w, s.hallM)
	}
	h.Stops = append(h.Stops, building.Stop{Pose: geom.Pose{Shift: geom.Vec{X: w / 2, Y: w * 0.6, Z: landingM + 1.4}}})
}

// flight rises along x from a pose, and has its open side at y = 0.
func (s stairs) flight(h *house, at geom.Pose, treads int, riseM float64) {
	const balusterM, railM = 0.03, 0.9
	for i := range treads {
		x, top := float64(i)*s.goingM, float64(i+1)*riseM
		under := top - 1.6*riseM
		if s.isSolid {
			under = 0
		}
		h.put(at, x, x+s.goingM, 0, s.flightM, under, top)
		for _, share := range []float64{0.2, 0.7} {
			if along := x + share*s.goingM; s.hasBalusters {
				h.put(at, along, along+balusterM, 0, balusterM, top, top+railM+share*riseM)
			}
		}
	}
}
