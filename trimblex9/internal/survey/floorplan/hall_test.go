//go:build !race

package floorplan_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestAnOfficeInTheCornerOfAHall(t *testing.T) {
	t.Parallel()
	var h house
	hall, office := rectangle(0, 16, 0, 10), rectangle(11.5, 16, 0, 5)
	h.open(office, 3, 2.5, 0.9, 0, 2.1)
	h.room(hall, 6.5, geom.XY{4, 4}, geom.XY{12, 8})
	h.room(office, 2.7, geom.XY{13.3, 2.6})
	h.block(11.38, 11.5, 5, 5.12, 0, 2.7)
	h.roof(6.5, hall)
	h.roof(2.7, office)
	h.Rooms[0].Outline = []geom.XY{{0, 0}, {11.38, 0}, {11.38, 5.12}, {16, 5.12}, {16, 10}, {0, 10}}
	h.Rooms[1].VolumeM3 = 4.5 * 5 * 2.7
	var s score
	s.check(t, &h.Building, planOf(t, &h.Building))
	assert.Zero(t, s.unclosed)
}

func TestAnOfficeInTheMiddleOfAHall(t *testing.T) {
	t.Parallel()
	for _, inside := range [][]geom.XY{{{7, 4.8}}, nil} {
		var h house
		hall, office, outer := rectangle(0, 14, 0, 10), rectangle(5, 9, 3, 7), rectangle(4.88, 9.12, 2.88, 7.12)
		h.open(office, 0, 1.5, 0.9, 0, 2.1)
		h.room(hall, 5, geom.XY{2.5, 1}, geom.XY{11.5, 9})
		h.room(office, 2.6, inside...)
		for _, corner := range rectangle(4.88, 9, 2.88, 7) {
			h.block(corner[0], corner[0]+skinM, corner[1], corner[1]+skinM, 0, 2.6)
		}
		h.roof(5, hall)
		h.roof(2.6, office)
		h.Rooms[0].Holes = [][]geom.XY{outer}
		plan := planOf(t, &h.Building)
		var s score
		s.checkRooms(t, &h.Building, plan)
		assert.Zero(t, s.unclosed)
		assert.Len(t, plan.Storeys[0].Openings, 1)
	}
}

func TestPillarsSeenFromOneSideAndALowPartition(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 8, 0, 6)
	h.block(3.95, 4.05, 0, 3.5, 0, 1.9)
	h.block(6, 6.35, 4, 4.35, 0, 2.5)
	h.block(1, 1.6, 4.5, 5.1, 0, 1.95) // a cabinet of a pillar's width
	for turn := 0.0; turn < math.Pi; turn += math.Pi / 24 {
		h.put(geom.Pose{Turn: turn, Shift: geom.Vec{X: 2, Y: 1}}, -0.2, 0.2, -0.014, 0.014, 0, 2.5)
	}
	h.room(r, 2.5, geom.XY{2.2, 2.7}, geom.XY{5.5, 2})
	h.roof(2.5, r)
	h.Rooms[0].Holes = [][]geom.XY{
		rectangle(6, 6.35, 4, 4.35),
		rectangle(0, 0.2*math.Pi, 0, 0.2),
	} // the last is of the same area
	plan := planOf(t, &h.Building)
	new(score).check(t, &h.Building, plan)
	holes := onlyRoom(t, plan).Holes
	require.Len(t, holes, 2)
	assert.Len(t, holes[0], 4)
	for _, p := range holes[1] {
		assert.InDelta(t, 0.2, onTheMap.Motion().XY(geom.XY{2, 1}).Dist(p), 0.04)
	}
	require.Len(t, plan.Storeys[0].LowWalls, 2)
	for _, face := range plan.Storeys[0].LowWalls {
		assert.InDelta(t, 3.5, face[0].Dist(face[1]), 0.2)
	}
}

func TestASolidStairIsPartOfItsRoom(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 5.8, 0, 2.5)
	for i := range 14 {
		h.block(1.2+0.25*float64(i), 4.7, 0, 1, 0, 0.2*float64(i+1))
	}
	h.room(r, 5.2, geom.XY{0.6, 1.5}, geom.XY{5.2, 1.8})
	h.roof(5.2, r)
	h.block(0, 5.8, 1, 2.5, 2.5, 2.8)
	h.block(0, 1.2, 0, 1, 2.5, 2.8)
	h.block(4.7, 5.8, 0, 1, 2.5, 2.8)
	h.Stops = append(h.Stops, building.Stop{Pose: geom.Pose{Shift: geom.Vec{X: 2.6, Y: 0.5, Z: 2.7}}})
	h.Rooms[0].HeightM = 2.5
	plan := planOf(t, &h.Building)
	assert.InEpsilon(t, 14.5*2.5+3.5*2.7, onlyRoom(t, plan).VolumeM3, 0.05, "with its well")
	var s score
	s.checkRooms(t, &h.Building, plan)
	assert.Zero(t, s.unclosed)
	require.Len(t, plan.Storeys[0].Stairs, 1)
	flight := plan.Storeys[0].Stairs[0]
	assert.InDelta(t, 3.5, flight.Foot.Dist(flight.Head), 0.3)
}

func TestAGalleryHasOnlyItsOwnFloor(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 9, 0, 6)
	h.block(6, 9, 0, 6, 2.7, 3)
	h.room(r, 5.5, geom.XY{3, 3})
	h.roof(5.5, r)
	h.Stops = append(h.Stops, building.Stop{Pose: geom.Pose{Shift: geom.Vec{X: 7.2, Y: 3.2, Z: 4.5}}})
	storeys := planOf(t, &h.Building).Storeys
	require.Len(t, storeys, 2)
	assert.InEpsilon(t, 54, storeys[0].Rooms[0].AreaM2, 0.005)
	gallery := storeys[1].Rooms[0]
	assert.Len(t, gallery.Voids, 1)
	assert.InDelta(t, 18, gallery.AreaM2, min(gallery.AreaUncertaintyM2, 2))
}
