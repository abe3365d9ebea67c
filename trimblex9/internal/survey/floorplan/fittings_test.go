//go:build !race

package floorplan_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// fittedHouses have joinery and fittings that pass for other things.
var fittedHouses = map[string]func(h *house){
	"doors with stops": func(h *house) {
		r := rectangle(0, 3.4, 0, 3)
		for side := range r {
			at := h.open(r, side, 0.9, 0.8, 0, 2)
			h.put(at, -0.4, -0.388, -0.085, -0.04, 0, 2)
			h.put(at, 0.388, 0.4, -0.085, -0.04, 0, 2)
			h.put(at, -0.4, 0.4, -0.085, -0.04, 1.988, 2)
		}
		h.room(r, 2.5, geom.XY{1.7, 1.5})
		h.roof(2.5, r)
	},
	"shut doors that are flush with their wall, and a panel that is none": func(h *house) {
		r := rectangle(0, 4, 0, 3)
		h.trim(h.shut(r, 0, 2.2, 0.76, 0), 0.76, 2.04)
		h.trim(h.shut(r, 1, 1.5, 1.5, 0), 1.5, 2.04)
		_, panel := opening(r, 2, 2, 0.8, 0, 2.04)
		h.trim(panel, 0.8, 2.04)
		h.put(panel, -2, 2, 0, 0.018, 0, 0.12) // a skirting runs across it
		h.room(r, 2.5, geom.XY{2.3, 1.4})
		h.roof(2.5, r)
	},
	"a shallow pier": func(h *house) {
		r := []geom.XY{{0, 0}, {1.8, 0}, {1.8, 0.11}, {2.3, 0.11}, {2.3, 0}, {4, 0}, {4, 2.4}, {0, 2.4}}
		h.block(1.8, 2.3, 0, 0.11, 0, 2.5)
		h.room(rectangle(0, 4, 0, 2.4), 2.5, geom.XY{1, 1.2}, geom.XY{3.1, 1.3})
		h.Rooms[0].Outline = r
		h.roof(2.5, r)
	},
	"a mullion close behind the wall's face": func(h *house) {
		r := rectangle(0, 4, 0, 3)
		for side := range r {
			h.put(h.open(r, side, 1.5, 1.4, 1, 2), -0.03, 0.03, -0.09, -0.02, 1, 2)
		}
		h.room(r, 2.5, geom.XY{2, 1.5})
		h.roof(2.5, r)
	},
	"a glazed partition": func(h *house) {
		office, meeting := rectangle(0, 4.6, 0, 3), rectangle(0, 4.6, 3.1, 6)
		h.block(0, 4.6, 3, 3.1, 2.3, 2.7)
		h.block(0, 0.3, 3, 3.1, 0, 2.3)
		h.block(1.2, 4.6, 3, 3.1, 0, 0.1)
		for _, x := range []float64{1.2, 2.3, 3.4, 4.5} {
			h.block(x, x+0.05, 3, 3.1, 0, 2.3)
		}
		h.block(4.55, 4.6, 3, 3.1, 0, 2.3)
		h.room(rectangle(0, 4.6, 0, 6), 2.7, geom.XY{2, 1.3}, geom.XY{2.6, 4.6})
		h.Rooms = append(h.Rooms, h.Rooms[0])
		h.Rooms[0].Outline, h.Rooms[1].Outline = office, meeting
		h.open(meeting, 0, 0.75, 0.9, 0, 2.3)
		h.open(meeting, 0, 2.875, 3.25, 0.1, 2.3)
		h.roof(2.7, office, meeting)
	},
	"loaded racking": func(h *house) {
		r := rectangle(0, 9, 0, 6)
		for _, z := range []float64{1.3, 2.7} {
			h.block(1, 8, 0.2, 1.3, z, z+0.1)
		}
		for i, x := range []float64{1.2, 3.9, 6.6} {
			h.block(x, x+0.8, 0.4, 1.25, 0, 1.05)
			h.block(x, x+0.8, 0.4, 1.25, 1.4, 2.6+0.02*float64(i))
		}
		h.room(r, 5, geom.XY{3, 3.5}, geom.XY{6, 3.8})
		h.roof(5, r)
	},
}

func TestFittedHouses(t *testing.T) {
	t.Parallel()
	for name, build := range fittedHouses {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var h house
			build(&h)
			var s score
			s.check(t, &h.Building, planOf(t, &h.Building))
			assert.Zero(t, s.unclosed)
			assert.Zero(t, s.uncovered)
		})
	}
}

func TestAChimneyBreastWhoseCheeksNobodySawKeepsItsAlcoves(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 3.6, 0, 4)
	h.block(3.25, 3.6, 1.3, 2.7, 0, 2.5)
	h.room(r, 2.5, geom.XY{1.85, 2.05})
	h.roof(2.5, r)
	room := onlyRoom(t, planOf(t, &h.Building))
	assert.Len(t, room.Outline, 8)
	assert.Empty(t, room.Holes)
	assert.InEpsilon(t, 3.6*4-0.35*1.4, room.AreaM2, 0.005)
}

func TestTheTopOfASolidStairIsNoColumn(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 1.9, 0, 8)
	for i := range 12 {
		h.block(0, 0.88, 2.96+0.22*float64(i), 5.6, 0, 0.215*float64(i+1))
	}
	h.block(0, 0.4, 5.62, 5.9, 0, 1.5) // a cabinet hides some of its back
	h.room(r, 2.35, geom.XY{1.3, 1.1}, geom.XY{1.3, 6.9})
	h.roof(2.35, r)
	plan := planOf(t, &h.Building)
	assert.Empty(t, onlyRoom(t, plan).Holes)
	assert.Len(t, plan.Storeys[0].Stairs, 1)
}

func TestStrayPointsDoNotRaiseAHighSill(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 3, 0, 3)
	h.open(r, 0, 1.5, 1.2, 2.1, 2.9)
	h.room(r, 3.3, geom.XY{1.5, 1.2})
	h.roof(3.3, r)
	toScan := h.Stops[0].Pose.Inverse().Motion()
	strays := func(scan station.Source) station.Source {
		return func(ctx context.Context, visit func([]geom.Vec) error) error {
			if err := visit([]geom.Vec{toScan.Point(geom.Vec{X: 1.5, Y: -0.003, Z: 2.14})}); err != nil {
				return err
			}
			return scan(ctx, visit)
		}
	}
	var s score
	s.check(t, &h.Building, planWith(t, &h.Building, strays))
	assert.Zero(t, s.uncovered)
}

func TestOpeningsAreNumberedAlongTheirWall(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 6, 0, 3)
	for i, width := range []float64{0.8, 1.4, 1} {
		h.open(r, 0, 1+2*float64(i), width, 1, 2)
	}
	h.room(r, 2.5, geom.XY{3, 1.8})
	h.roof(2.5, r)
	windows := planOf(t, &h.Building).Storeys[0].Openings
	require.Len(t, windows, 3)
	for i, w := range windows {
		assert.Equal(t, report.Window, w.Kind)
		assert.InDelta(t, 1+2*float64(i), onTheMap.Inverse().Motion().XY(w.Place)[0], 0.05)
	}
}

// The two walls meet in line at the partition, and part by 3 cm towards the far end of the second room.
func TestAWallDoesNotRunOnAlongItsNeighbourWhichIsAskew(t *testing.T) {
	t.Parallel()
	var h house
	parlour := []geom.XY{{0, 0}, {4.3, 0}, {4.3, 3.9}, {0, 4.054}}
	kitchen := []geom.XY{{4.8, 0}, {8.15, 0}, {8.15, 3.7933}, {4.8, 3.882}}
	h.trim(h.open(kitchen, 2, 2.35, 0.7, 0, 1.95), 0.7, 1.95)
	h.open(parlour, 1, 1, 0.74, 0, 1.78)
	h.room(parlour, 2.18, geom.XY{2.4, 1.9})
	h.room(kitchen, 2.18, geom.XY{5.7, 3.3})
	h.roof(2.18, parlour, kitchen)
	new(score).checkRooms(t, &h.Building, planOf(t, &h.Building))
}

func TestAWideWindowWhoseSillIsHiddenIsNeitherDoorNorBeam(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 7, 0, 4)
	at := h.open(r, 0, 1.9, 3.2, 0.75, 2.4)
	for x := -0.8; x < 1; x += 0.8 {
		h.put(at, x-0.03, x+0.03, -0.28, -0.15, 0.75, 2.4)
	}
	h.put(at, -1.6, 1.6, 0.05, 0.3, 0, 0.85) // a cabinet
	h.room(r, 2.7, geom.XY{1.8, 3.4}, geom.XY{5.5, 1.5})
	h.roof(2.7, r)
	plan := planOf(t, &h.Building)
	new(score).checkRooms(t, &h.Building, plan)
	require.Len(t, plan.Storeys[0].Openings, 1)
	window := plan.Storeys[0].Openings[0]
	assert.Equal(t, report.Window, window.Kind)
	assert.InDelta(t, 0.75, window.SillM, window.SillUncertaintyMM/1000)
	assert.InDelta(t, 3.2, window.WidthM, window.WidthUncertaintyMM/1000)
}

func TestOpenLeavesAreFoundSinglyAndInPairs(t *testing.T) {
	t.Parallel()
	var h house
	r := rectangle(0, 4, 0, 3.5)
	leaf := func(at geom.Pose, hinge, turn, width float64) {
		h.put(at.Mul(geom.Pose{Turn: turn, Shift: geom.Vec{X: hinge}}), 0, width, 0, 0.04, 0, 2.04)
	}
	pair := h.open(r, 0, 2, 1.6, 0, 2.04)
	leaf(pair, -0.8, 1.9, 0.8)
	leaf(pair, 0.84, 1.2, 0.8)
	leaf(h.open(r, 2, 1, 0.8, 0, 2.04), -0.4, 1.8, 0.8)
	h.room(r, 2.5, geom.XY{2, 1.8})
	h.roof(2.5, r)
	doors := planOf(t, &h.Building).Storeys[0].Openings
	require.Len(t, doors, 2)
	for _, d := range doors {
		require.NotNil(t, d.Leaf, d.WidthM)
		assert.InDelta(t, 0.8, d.Leaf[0].Dist(d.Leaf[1]), 0.05)
	}
}

func TestAWindowBetweenCurtainsIsFoundInANoisyScan(t *testing.T) {
	t.Parallel()
	b := newHome(208)
	b.Stops = b.Stops[1:4]
	assert.True(t, slices.ContainsFunc(planWith(t, b, noisy).Storeys[0].Openings, func(o report.Aperture) bool {
		return onTheMap.Inverse().Motion().XY(o.Place).Dist(geom.XY{4.11, -3.96}) < 0.1
	}))
}

func TestADoorSeenAslantKeepsItsWidth(t *testing.T) {
	t.Parallel()
	b := newHome(42)
	b.Stops = b.Stops[6:7]
	doors := slices.DeleteFunc(planOf(t, b).Storeys[0].Openings, func(o report.Aperture) bool {
		return onTheMap.Inverse().Motion().XY(o.Place).Dist(geom.XY{0.8, 0}) > 0.4
	})
	require.Len(t, doors, 1)
	assert.InDelta(t, 0.89, doors[0].WidthM, 0.04)
}
