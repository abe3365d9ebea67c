//go:build !race

package floorplan_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestFurnitureUpToTheCeilingIsInTheAreasUncertainty(t *testing.T) {
	t.Parallel()
	for name, furnish := range map[string]func(h *house){
		"two cupboards": func(h *house) {
			h.block(1, 3, 3.4, 4, 0, 2.5)
			h.block(4.4, 5, 0, 1.8, 0, 2.5)
		},
		"from wall to wall, with a gap above": func(h *house) { h.block(0, 5, 3.4, 4, 0, 2.4) },
	} {
		var h house
		r := rectangle(0, 5, 0, 4)
		furnish(&h)
		h.room(r, 2.5, geom.XY{2.2, 1.7})
		h.roof(2.5, r)
		room := onlyRoom(t, planOf(t, &h.Building))
		assert.InDelta(t, 20, room.AreaM2, room.AreaUncertaintyM2, name)
		assert.Less(t, room.AreaUncertaintyM2, 4.0, name)
		assert.True(t, room.Enclosed, name)
	}
}

func TestTheHiddenEdgesOfWindowsAreInTheirUncertainty(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 5, 0, 4)
	for side, cover := range [][6]float64{
		{-1.5, 1.5, 0.02, 0.6, 0, 1.3},       // a sideboard
		{-1.4, -0.3, 0.02, 0.5, 0, 2},        // a wardrobe
		{-1, 1, 0.025, 0.03, 1.7, 2.3},       // a blind on the wall
		{-0.9, 0.9, -0.055, -0.05, 0.9, 2.2}, // one in the reveal, right down
	} {
		h.put(h.open(r, side, 2, 1.8, 0.9, 2.2), cover[0], cover[1], cover[2], cover[3], cover[4], cover[5])
	}
	h.room(r, 2.5, geom.XY{2.2, 1.9})
	h.roof(2.5, r)
	windows := planOf(t, &h.Building).Storeys[0].Openings
	require.Len(t, windows, 4)
	for _, w := range windows {
		assert.InDelta(t, 1.8, w.WidthM, w.WidthUncertaintyMM/1000, w.Name)
		assert.InDelta(t, 1.3, w.HeightM, w.HeightUncertaintyMM/1000, w.Name)
		assert.InDelta(t, 0.9, w.SillM, w.SillUncertaintyMM/1000, w.Name)
	}
}

func TestAPartitionTooThickToBeOneMayHoldACupboard(t *testing.T) {
	t.Parallel()
	var h house
	left, right := rectangle(0, 3, 0, 3), rectangle(3.12, 6, 0, 3)
	h.block(2.4, 3, 0, 3, 0, 2.5)
	h.room(left, 2.5, geom.XY{1.2, 1.4})
	h.room(right, 2.5, geom.XY{4.6, 1.6})
	h.roof(2.5, left, right)
	room := planOf(t, &h.Building).Storeys[0].Rooms[0]
	assert.InDelta(t, 9, room.AreaM2, room.AreaUncertaintyM2)
}

func TestACurtainClosesItsRoomWithOneRoughSide(t *testing.T) {
	t.Parallel()
	for _, perFold := range []float64{5, 14} { // strips of 5 cm
		var h house
		r := rectangle(0, 5, 0, 4)
		at := func(i int) geom.XY {
			return geom.XY{0.05 * float64(i), 3.82 + 0.06*math.Sin(2*math.Pi*float64(i)/perFold)}
		}
		for i := range 100 {
			strip := at(i + 1).Sub(at(i))
			h.put(geom.Pose{Turn: strip.Angle(), Shift: at(i).At(0)}, 0, strip.Len(), 0, 0.01, 0, 2.5)
		}
		h.room(r, 2.5, geom.XY{2.2, 1.7})
		h.roof(2.5, r)
		room := onlyRoom(t, planOf(t, &h.Building))
		assert.InDelta(t, 20, room.AreaM2, room.AreaUncertaintyM2, "%g", perFold)
		assert.True(t, room.Enclosed, "%g", perFold)
		assert.Len(t, room.Outline, 4, "%g", perFold)
	}
}
