//go:build !race

package floorplan_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// houses each have something that the generated buildings lack.
var houses = map[string]func(h *house){
	"an L with a bay, beside a wedge": func(h *house) {
		ell := []geom.XY{{0, 0}, {1.5, 0}, {2.1, -0.6}, {3.9, -0.6}, {4.5, 0}, {7, 0}, {7, 3}, {3.5, 3}, {3.5, 6}, {0, 6}}
		wedge := []geom.XY{{7.12, 0}, {12, 0}, {8.6, 3}, {7.12, 3}}
		h.open(ell, 2, 0.9, 1.3, 0.6, 2.2)
		h.open(ell, 5, 1.5, 0.9, 0, 2.1)
		h.open(wedge, 1, 2.6, 1.1, 1, 2.1)
		h.room(ell, 2.7, geom.XY{2, 4}, geom.XY{4.6, 1.4})
		h.room(wedge, 2.7, geom.XY{8.5, 1.2})
		h.roof(2.7, ell, wedge)
	},
	"shut doors with architraves": func(h *house) {
		hall, bedroom := rectangle(0, 6, 0, 2.2), rectangle(0, 4, 2.32, 6)
		h.trim(h.shut(hall, 0, 1.2, 0.9, 0.02), 0.9, 2.04)
		h.shut(hall, 0, 4, 0.8, 0.07)
		h.shut(hall, 1, 1.1, 0.8, 0.03)
		h.trim(h.open(hall, 2, 4, 0.85, 0, 2.04), 0.85, 2.04)
		h.block(2.43, 2.47, 2.33, 3.18, 0, 2.04) // its open leaf
		h.block(0.5, 1.7, 5.98, 6, 1, 2)         // a picture
		h.room(hall, 2.5, geom.XY{2.6, 1})
		h.room(bedroom, 2.5, geom.XY{1.6, 4})
		h.roof(2.5, hall, bedroom)
	},
	"tall furniture": func(h *house) {
		r := rectangle(0, 5, 0, 4)
		h.open(r, 0, 2.5, 1.5, 0.95, 2.15)
		h.block(1.9, 3.1, 0.03, 0.13, 0.15, 0.8) // a radiator
		h.block(0, 0.6, 1.6, 4, 0, 2.25)         // a wardrobe in a corner
		h.block(4.4, 5, 0, 4, 0, 0.9)            // a kitchen from wall to wall
		h.block(4.65, 5, 0, 4, 1.45, 2.2)
		h.block(2, 3.2, 3.93, 4, 1, 1.7).Glass = true // a black screen
		h.room(r, 2.45, geom.XY{2.7, 1.9})
		h.roof(2.45, r)
	},
	"beams and columns": func(h *house) {
		r := rectangle(0, 12, 0, 8)
		for _, x := range []float64{4, 8} {
			h.block(x-0.15, x+0.15, 0, 8, 2.45, 3)
			h.block(x-0.2, x+0.2, 3.8, 4.2, 0, 3)
		}
		h.block(0, 12, 7.4, 8, 2.55, 3) // a bulkhead
		h.open(r, 3, 4, 1.8, 0, 2.2)
		h.room(r, 3, geom.XY{2, 2}, geom.XY{6, 6}, geom.XY{10, 2})
		h.Rooms[0].Holes = [][]geom.XY{rectangle(3.8, 4.2, 3.8, 4.2), rectangle(7.8, 8.2, 3.8, 4.2)}
		h.roof(3, r)
	},
	"ceilings of three heights": func(h *house) {
		high, low, toilet := rectangle(0, 6, 0, 5), rectangle(6.12, 9, 0, 3.4), rectangle(6.12, 7.6, 3.52, 4.5)
		h.open(high, 1, 1.5, 0.9, 0, 2)
		h.open(low, 2, 2.2, 0.7, 0, 2)
		h.open(high, 3, 2.5, 2, 2.6, 3.8)
		h.open(toilet, 2, 0.7, 0.45, 1.5, 1.95)
		h.room(high, 4.4, geom.XY{3, 2.4})
		h.room(low, 2.6, geom.XY{7.3, 1.8})
		h.room(toilet, 2.2, geom.XY{6.85, 3.9})
		h.roof(4.4, high)
		h.block(6.06, 9.1, -0.1, 3.46, 2.6, 2.8)
		h.block(6.06, 7.7, 3.46, 4.6, 2.2, 2.4)
	},
	"an attic": func(h *house) {
		r := rectangle(0, 6, 0, 5)
		h.open(r, 1, 2.5, 1, 0.9, 2)
		h.open(r, 3, 2.5, 0.8, 0, 2)
		h.block(0, 6, -1.5, -1.2, 1.2, 2.6).Lean = 1
		h.block(0, 6, 6.2, 6.5, 1.2, 2.6).Lean = -1
		h.room(r, 2.6, geom.XY{2.7, 2.4})
		h.Rooms[0].VolumeM3 = 6 * (5*2.6 - 1.4*1.4)
		h.roof(2.6, r)
	},
	"bulkheads in a small room and a passage": func(h *house) {
		small, passage := rectangle(0, 2.4, 0, 3), rectangle(2.52, 4.2, 0, 7)
		h.open(small, 1, 1, 0.8, 0, 2)
		h.block(0, 2.4, 2.7, 3, 2.2, 2.7)
		h.block(2.52, 4.2, 3.5, 3.8, 2.3, 2.7)
		h.room(small, 2.7, geom.XY{1.1, 1.2})
		h.room(passage, 2.7, geom.XY{3.3, 1.5}, geom.XY{3.4, 5.5})
		h.roof(2.7, small, passage)
	},
	"a shop front from wall to wall": func(h *house) {
		r := rectangle(0, 5, 0, 6)
		h.open(r, 0, 2.5, 4.7, 0, 2.7)
		h.room(r, 3.1, geom.XY{2.2, 3})
		h.roof(3.1, r)
	},
	"a glazed front and a wide arch": func(h *house) {
		living, dining := rectangle(0, 6, 0, 4.5), rectangle(6.12, 10, 0, 4.5)
		h.put(h.open(living, 0, 3, 3.6, 0, 2.3), -0.03, 0.03, -0.1, -0.05, 0, 2.3) // with its mullion
		h.open(living, 1, 2.25, 2.4, 0, 2.2)
		h.put(h.open(dining, 1, 2.2, 2.4, 0.5, 2.4), -0.04, 0.04, -0.11, -0.06, 0.5, 2.4)
		h.room(living, 2.6, geom.XY{3.1, 2.4})
		h.room(dining, 2.6, geom.XY{8, 2})
		h.roof(2.6, living, dining)
	},
	"a chimney breast and a stub of wall": func(h *house) {
		r := []geom.XY{
			{0, 0}, {4, 0}, {4, 1.6}, {4.24, 1.6}, {4.24, 0}, {8, 0},
			{8, 4}, {2.8, 4}, {2.8, 3.65}, {1.4, 3.65}, {1.4, 4}, {0.25, 4}, {0.25, 3.8}, {0, 3.8},
		}
		h.room(r, 2.8, geom.XY{0.9, 1.8}, geom.XY{5.8, 2.4})
		h.roof(2.8, r)
	},
	"a partition that stops short": func(h *house) {
		r := []geom.XY{{0, 0}, {3, 0}, {3, 2.73}, {3.12, 2.73}, {3.12, 0}, {7, 0}, {7, 4}, {0, 4}}
		h.room(r, 2.6, geom.XY{1.4, 1.6}, geom.XY{5, 1.8}) // neither sees its end
		h.roof(2.6, r)
	},
	"narrow rooms off a passage": func(h *house) {
		passage, toilet, store := rectangle(0, 7, 0, 1), rectangle(0, 0.9, 1.12, 2.6), rectangle(7.12, 9, -1, 1)
		h.open(toilet, 0, 0.45, 0.7, 0, 2)
		h.open(passage, 1, 0.5, 0.8, 0, 2)
		h.room(passage, 2.4, geom.XY{1.5, 0.5}, geom.XY{5.5, 0.5})
		h.room(toilet, 2.4, geom.XY{0.45, 1.8})
		h.room(store, 2.4, geom.XY{8, 0.1})
		h.roof(2.4, passage, toilet, store)
	},
	"a wardrobe from wall to wall": func(h *house) {
		r := rectangle(0, 4, 0, 3.5)
		h.block(0, 4, 2.9, 3.5, 0, 2.1)
		h.open(r, 0, 0.5, 0.8, 0, 2.05)
		h.open(r, 0, 1.7, 1.2, 0.9, 2.05)
		h.room(r, 2.6, geom.XY{2, 0.9})
		h.roof(2.6, r)
	},
	"a hall": func(h *house) {
		r := rectangle(0, 34, 0, 18)
		h.open(r, 0, 10, 4, 0, 4.2)
		h.open(r, 2, 10, 3, 3, 5)
		for _, x := range []float64{14, 18} {
			h.block(x, x+1.1, 5, 13, 0, 4.5) // racks
		}
		h.room(r, 7.5, geom.XY{8, 6}, geom.XY{25, 12})
		h.roof(7.5, r)
	},
	"a wall hidden by a wardrobe, before a room that was only glimpsed": func(h *house) {
		living, bedroom, study := rectangle(0, 6, 0, 8), rectangle(6.12, 10.5, 0, 4), rectangle(6.12, 10.5, 4.12, 8)
		h.open(living, 1, 2.95, 0.9, 0, 2.05)
		h.open(living, 1, 5.9, 0.8, 0, 2.05)
		h.block(8, 10.5, 3.38, 3.98, 0, 2.25)
		h.room(living, 2.62, geom.XY{4.9, 2.9}, geom.XY{4.7, 5.9})
		h.room(bedroom, 2.62, geom.XY{7.6, 2.7})
		h.room(study, 2.62)
		h.roof(2.62, living, study)
	},
	"kitchen cupboards up to the ceiling": func(h *house) {
		r := rectangle(0, 5, 0, 4)
		h.block(0, 5, 3.4, 4, 0, 0.9)
		h.block(0, 5, 3.65, 4, 1.45, 2.5)
		h.room(r, 2.5, geom.XY{2.2, 1.7})
		h.roof(2.5, r)
	},
	"a black screen on each side of a partition": func(h *house) {
		near, far := rectangle(0, 3, 0, 3), rectangle(3.12, 6, 0, 3)
		h.open(far, 1, 1.5, 1.2, 1, 2.1)
		h.block(5.9, 5.96, 0.9, 2.1, 0.15, 0.9) // a radiator
		h.block(2.92, 2.97, 0.7, 2.2, 1, 1.65).Glass = true
		h.block(3.15, 3.2, 0.1, 0.9, 1, 1.65).Glass = true
		h.room(near, 2.5, geom.XY{1.9, 1.4})
		h.room(far, 2.5, geom.XY{4.3, 1.7})
		h.roof(2.5, near, far)
	},
	"a high window between kitchen cupboards": func(h *house) {
		r := rectangle(0, 3.6, 0, 4)
		h.open(r, 2, 2.2, 1.6, 1.1, 2.2)
		h.block(0, 3.6, 3.4, 4, 0.1, 0.9)
		h.block(0, 0.38, 3.67, 4, 1.45, 2.4)
		h.block(2.4, 3.6, 3.67, 4, 1.45, 2.4)
		h.room(r, 2.4, geom.XY{1.7, 1.9})
		h.roof(2.4, r)
	},
	"a niche in a partition": func(h *house) {
		near, far := rectangle(0, 3, 0, 3), rectangle(3.3, 6, 0, 3)
		niche, _ := opening(near, 1, 1.5, 0.9, 1, 1.8)
		h.gaps = append(h.gaps, niche)
		h.block(3.12, 3.2, 0, 3, 0, 2.5)
		h.room(near, 2.5, geom.XY{1.2, 1.2})
		h.room(far, 2.5, geom.XY{4.8, 1.7})
		h.roof(2.5, near, far)
	},
	"a split level": func(h *house) {
		lower, upper := rectangle(0, 4, 0, 4), rectangle(4.12, 8, 0, 4)
		h.open(upper, 3, 2, 0.9, 0.36, 2.4)
		h.room(lower, 2.9, geom.XY{2, 2.2})
		h.room(upper, 2.9, geom.XY{6, 1.8})
		h.block(4.12, 8, 0, 4, 0, 0.36)
		h.block(3.7, 4, 1.55, 2.45, 0, 0.18)
		h.Rooms[1].FloorM, h.Rooms[1].HeightM = 0.36, 2.54
		h.Stops[1].Pose.Shift.Z += 0.36
		h.Openings[0].FloorM, h.Openings[0].SillM = 0.36, 0
		h.roof(2.9, lower, upper)
	},
	"seen from the garden too": func(h *house) {
		r := rectangle(0, 5, 0, 4)
		h.open(r, 0, 1.5, 0.9, 0, 2.1)
		h.open(r, 0, 3.5, 1.2, 0.9, 2.1)
		h.room(r, 2.6, geom.XY{2.2, 2})
		h.stand(geom.XY{1, -4})
		h.block(-0.7, 5.7, -0.7, 4.7, 2.6, 2.8) // with eaves
		h.block(-4, 9, -8, -7.8, 0, 1.8)
	},
}

func TestHouses(t *testing.T) {
	t.Parallel()
	for name, build := range houses {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var h house
			build(&h)
			var s score
			s.check(t, &h.Building, planOf(t, &h.Building))
			assert.Zero(t, s.unclosed)
		})
	}
}

func TestAFrameIsNotTakenForTheRevealThatHidesIt(t *testing.T) {
	t.Parallel()
	for _, stand := range []geom.XY{{3.2, 1.2}, {3.35, 0.9}, {3.5, 3.4}} {
		var h house
		r := rectangle(0, 4.5, 0, 4.5)
		for side := range r {
			at := h.open(r, side, 2.25, 1.6, 0.9, 2.1)
			for _, x := range []float64{-0.9, 0.74} {
				h.put(at, x, x+0.16, -0.21, -0.15, 0.8, 2.2)
			}
			h.put(at, -0.9, -0.8, -0.15, -skinM, 0.8, 2.2)
			h.put(at, 0.8, 0.9, -0.15, -skinM, 0.8, 2.2)
		}
		h.room(r, 2.4, stand)
		h.roof(2.4, r)
		windows := planOf(t, &h.Building).Storeys[0].Openings
		require.Len(t, windows, len(r))
		for _, w := range windows {
			assert.InDelta(t, 1.6, w.WidthM, w.WidthUncertaintyMM/1000, "%s from %v", w.Name, stand)
		}
	}
}

func TestDoorsWhoseLeavesHideTheWallBetweenThem(t *testing.T) {
	t.Parallel()
	var h house
	landing, left, right := rectangle(0, 9, 0, 2.28), rectangle(0, 4.48, 2.4, 7), rectangle(4.6, 9, 2.4, 7)
	for _, x := range []float64{3.58, 5.78} {
		h.trim(h.open(landing, 2, 9-x, 0.76, 0, 1.98), 0.76, 1.98)
		h.trim(geom.Pose{Shift: geom.Vec{X: x, Y: 2.4}}, 0.76, 1.98)
	}
	h.put(geom.Pose{Turn: 85 * geom.Degree, Shift: geom.Vec{X: 3.96, Y: 2.42}}, 0, 0.74, -0.04, 0, 0, 2.03)
	h.put(geom.Pose{Turn: 100 * geom.Degree, Shift: geom.Vec{X: 5.4, Y: 2.42}}, 0, 0.74, -0.04, 0, 0, 2.03)
	h.block(0.02, 2.55, 2.42, 3.02, 0, 2.25)
	h.room(landing, 2.4, geom.XY{5.3, 1.4}, geom.XY{2, 1})
	h.room(left, 2.4, geom.XY{3.2, 3.7})
	h.room(right, 2.4, geom.XY{6.2, 3.8})
	h.roof(2.4, landing, right)
	plan := planOf(t, &h.Building)
	new(score).check(t, &h.Building, plan)
	for _, door := range plan.Storeys[0].Openings {
		assert.Len(t, door.Rooms, 2, door.Name)
	}
	assert.Empty(t, plan.Storeys[0].OtherWalls, "the wardrobe is no wall")
}

func TestACurvedWall(t *testing.T) {
	t.Parallel()
	const pieces = 60
	outline := []geom.XY{{-3, -4}, {3, -4}}
	for i := range pieces + 1 {
		outline = append(outline, geom.Polar(math.Pi*float64(i)/pieces).Scale(3))
	}
	var h house
	h.room(outline, 2.7, geom.XY{0.4, -0.8})
	h.roof(2.7, outline)
	room := onlyRoom(t, planOf(t, &h.Building))
	assert.InEpsilon(t, building.Room{Outline: outline}.Area(), room.AreaM2, 0.005)
	assert.True(t, room.Enclosed)
}

// smear ends half of the beams that straddle an edge somewhere between the two surfaces, as real scanners do.
func smear(source station.Source) station.Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		between := sitetest.Between(1)
		return source(ctx, func(column []geom.Vec) error {
			for i := len(column) - 1; i > 0; i-- {
				own, next := column[i].Len(), column[i-1].Len()
				if jump := math.Abs(next - own); jump > 0.1*own && jump < 1.5 && between(0, 1) < 0.5 {
					column[i] = column[i].Scale(between(1, next/own))
				}
			}
			return visit(column)
		})
	}
}

func noisy(source station.Source) station.Source {
	return smear(sitetest.Flaws{Noise: 0.004}.Of(source))
}

func TestNoisyScansWithStrayPoints(t *testing.T) {
	t.Parallel()
	sweep(t, 1, newVilla, noisy)
}

// In the first a wardrobe hides 2.7 m of an outer wall. In the second one's corner is as round as a pillar.
func TestVillasWithAwkwardWardrobes(t *testing.T) {
	t.Parallel()
	for _, b := range []*building.Building{newVilla(7027), newVilla(7007)} {
		new(score).checkRooms(t, b, planWith(t, b, noisy))
	}
}

func TestAWallIsNotCarriedAlongAnotherInTheNextRoom(t *testing.T) {
	t.Parallel()
	b := newVilla(8063)
	new(score).checkRooms(t, b, planOf(t, b))
}

func TestVillas(t *testing.T) {
	t.Parallel()
	sweep(t, 2, newVilla, unspoilt)
}
