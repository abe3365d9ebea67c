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

func TestTheTreadsDownFromALandingAreNotItsFloor(t *testing.T) {
	t.Parallel()
	const landingM, steps, riseM, goingM = 1.4, 8, 0.175, 0.28
	var h house
	r := rectangle(0, 2.4, 0, 5.4)
	h.room(r, landingM+2.6)
	h.roof(landingM+2.6, r)
	h.block(0, 2.4, 0, 2, 0, landingM)
	for i := 1.0; i < steps; i++ {
		h.block(0, 2.4, 2, 2+i*goingM, 0, landingM-i*riseM)
	}
	for _, at := range []geom.Vec{{X: 1.2, Y: 0.8, Z: landingM + 1.5}, {X: 1.3, Y: 3.3, Z: 2.4}} {
		h.Stops = append(h.Stops, building.Stop{Pose: geom.Pose{Shift: at}})
	}
	room := onlyRoom(t, planOf(t, &h.Building))
	assert.InDelta(t, landingM, room.FloorM-onTheMap.Shift.Z, 0.003)
	assert.InDelta(t, 2.6, room.HeightM, 0.003)
}

func TestACorridorThatTurnsOutOfSightIsNotClosed(t *testing.T) {
	t.Parallel()
	var h house
	r := []geom.XY{{0, 0}, {10.6, 0}, {10.6, 8}, {8.8, 8}, {8.8, 1.8}, {0, 1.8}}
	h.room(r, 2.5, geom.XY{2, 0.7})
	h.roof(2.5, r)
	assert.False(t, onlyRoom(t, planOf(t, &h.Building)).Enclosed)
}

// Seen square on, the first beams past an edge end on the frame in a row, as they would on a reveal.
func TestAFrameThatIsSetBackIsNotTakenForTheReveal(t *testing.T) {
	t.Parallel()
	const widthM, frameM = 1.2, 0.06
	var h house
	r := rectangle(0, 9, 0, 8)
	for side, along := range []float64{4.5, 4, 4.5, 4} {
		at := h.open(r, side, along, widthM, 0.9, 2.1)
		h.put(at, -widthM/2-0.1, -widthM/2+frameM, -0.18, -0.11, 0.8, 2.2)
		h.put(at, widthM/2-frameM, widthM/2+0.1, -0.18, -0.11, 0.8, 2.2)
	}
	h.room(r, 2.5, geom.XY{4.45, 4.1})
	h.roof(2.5, r)
	windows := planOf(t, &h.Building).Storeys[0].Openings
	require.Len(t, windows, 4)
	for _, w := range windows {
		assert.LessOrEqual(t, 1000*math.Abs(w.WidthM-widthM), w.WidthUncertaintyMM, w.Name)
	}
}

func TestAWindowUpToTheCeilingLeavesItsWallStanding(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 2.4, 0, 4)
	at := h.open(r, 0, 1.2, 1.2, 0.9, 2.4)
	for _, x := range []float64{-0.6, -0.03, 0.54} {
		h.put(at, x, x+0.06, -0.18, -0.11, 0.8, 2.4)
	}
	h.put(at, -0.6, 0.6, -0.18, -0.11, 2.34, 2.4)
	h.room(r, 2.4, geom.XY{1.3, 2.2})
	h.roof(2.4, r)
	plan := planOf(t, &h.Building)
	assert.InDelta(t, 9.6, onlyRoom(t, plan).AreaM2, 0.02)
	require.Len(t, plan.Storeys[0].Openings, 1)
	assert.InDelta(t, 1.2, plan.Storeys[0].Openings[0].WidthM, 0.015)
	assert.InDelta(t, 1.5, plan.Storeys[0].Openings[0].HeightM, 0.015)
}

func TestAWorktopUnderAWindowBetweenTallCupboardsIsNoWall(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 3.2, 0, 4)
	h.open(r, 0, 1.6, 1.4, 1.05, 2.2)
	h.block(0, 0.7, 0, 0.6, 0, 2.4)
	h.block(0.7, 2.5, 0, 0.6, 0, 0.9)
	h.block(2.5, 3.2, 0, 0.6, 0, 2.4)
	h.room(r, 2.4, geom.XY{1.5, 2.4})
	h.roof(2.4, r)
	room := onlyRoom(t, planOf(t, &h.Building))
	isRight := math.Abs(room.AreaM2-12.8) <= room.AreaUncertaintyM2
	assert.True(t, isRight || !room.Enclosed, "%g m²", room.AreaM2)
}

func TestTheStepsOfADogLegStairMakeNoOpening(t *testing.T) {
	t.Parallel()
	for _, storey := range planOf(t, building.Stairwell(1)).Storeys {
		assert.Empty(t, storey.Openings)
	}
}

func TestAWallThatEndsOnAnUnseenCheekIsOnlyAsSureAsThat(t *testing.T) {
	t.Parallel()
	var h house
	askew := func(along, out float64) geom.XY { return geom.XY{along, out}.Turn(geom.Polar(2 * geom.Degree)) }
	r := []geom.XY{
		askew(0, 0),
		askew(1.2, 0),
		askew(1.2, 0.36),
		askew(2.7, 0.36),
		askew(2.7, 0),
		askew(4.2, 0),
		{4.2, 5},
		{0, 5},
	}
	h.room(r, 2.6, geom.XY{1.9, 2.5})
	h.roof(2.6, r)
	room := onlyRoom(t, planOf(t, &h.Building))
	require.Len(t, room.Walls, len(r))
	for _, w := range room.Walls {
		off := math.Inf(1)
		for i, corner := range r {
			off = min(off, math.Abs(w.LengthM-corner.Dist(r[(i+1)%len(r)])))
		}
		assert.LessOrEqual(t, 1000*off, w.LengthUncertaintyMM, "a wall of %.3f m", w.LengthM)
	}
}
