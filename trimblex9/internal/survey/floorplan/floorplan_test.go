//go:build !race

package floorplan_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/floorplan"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// onTheMap takes a building askew and far from the origin.
var onTheMap = geom.Pose{Turn: 0.4, Shift: geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 400}}

// planOf scans a building at a coarse step, and finds its plan from the true poses.
func planOf(t *testing.T, b *building.Building) report.FloorPlan {
	return planWith(t, b, unspoilt)
}

type spoiler func(station.Source) station.Source

func unspoilt(source station.Source) station.Source { return source }

// planWith spoils each scan first.
func planWith(t *testing.T, b *building.Building, spoil spoiler) report.FloorPlan {
	var stations []floorplan.Station
	sources := map[string]station.Source{}
	for i, stop := range b.Stops {
		var points []geom.Vec
		scanner := sitetest.Scanner{Pose: stop.Pose, Step: 0.008, Seed: uint64(i + 1)}
		require.NoError(t, spoil(sitetest.Dome(b.At(stop), scanner))(context.Background(), func(batch []geom.Vec) error {
			points = append(points, batch...)
			return nil
		}))
		id := fmt.Sprint(i + 1)
		sources[id] = station.Points(points)
		prepared, err := station.Prepare(t.Context(), sources[id])
		require.NoError(t, err)
		placed := station.Placed{Station: prepared, Number: i + 1, ScanID: id, Pose: onTheMap.Mul(stop.Pose)}
		stations = append(stations, floorplan.Station{Placed: placed})
	}
	plan, err := floorplan.Find(t.Context(), stations, func(n int) station.Source { return sources[fmt.Sprint(n)] })
	require.NoError(t, err)
	return plan
}

// score is the worst error of each kind, and how often an uncertainty fell short.
type score struct {
	rooms, unclosed, openings     int
	lengthMM, areaShare, heightMM float64
	holeMM, glimpsedMM            float64
	figures, uncovered            int
}

func (s *score) figure(worst *float64, errorMM, uncertaintyMM float64) {
	*worst = max(*worst, math.Abs(errorMM))
	s.figures++
	if math.Abs(errorMM) > uncertaintyMM {
		s.uncovered++
	}
}

// corners drops the points of an outline where it runs straight on.
func corners(outline []geom.XY) (kept []geom.XY) {
	for i, p := range outline {
		before, after := outline[(i+len(outline)-1)%len(outline)], outline[(i+1)%len(outline)]
		if math.Abs(p.Sub(before).Cross(after.Sub(p))) > 1e-9 {
			kept = append(kept, p)
		}
	}
	return kept
}

func onlyRoom(t *testing.T, plan report.FloorPlan) report.Room {
	require.Len(t, plan.Storeys, 1)
	require.Len(t, plan.Storeys[0].Rooms, 1)
	return plan.Storeys[0].Rooms[0]
}

func (s *score) check(t *testing.T, b *building.Building, plan report.FloorPlan) {
	s.checkRooms(t, b, plan)
	s.checkOpenings(t, b, plan)
	var flights []report.Flight
	for _, storey := range plan.Storeys {
		flights = append(flights, storey.Stairs...)
	}
	assert.GreaterOrEqual(t, len(flights), len(plan.Storeys)-1, "flights")
	assert.LessOrEqual(t, len(flights), (len(plan.Storeys)-1)*(b.Turns+1), "flights")
}

func (s *score) checkRooms(t *testing.T, b *building.Building, plan report.FloorPlan) {
	back := onTheMap.Inverse().Motion()
	found := make([]bool, len(b.Rooms))
	for _, storey := range plan.Storeys {
		for _, room := range storey.Rooms {
			first := room.Walls[0]
			inside := back.XY(first.From.Add(first.To).Scale(0.5).Add(first.To.Sub(first.From).Unit().Left().Scale(0.3)))
			i := slices.IndexFunc(b.Rooms, func(r building.Room) bool {
				return math.Abs(r.FloorM+onTheMap.Shift.Z-room.FloorM) < 0.003 &&
					geom.Inside(inside, append([][]geom.XY{r.Outline}, r.Holes...)...)
			})
			if !assert.True(t, i >= 0 && !found[i], "room %s is invented: %.2f m² at %.2f", room.Name, room.AreaM2, inside) {
				continue
			}
			found[i] = true
			s.checkRoom(t, b.Rooms[i], room)
		}
	}
	for i, room := range b.Rooms {
		assert.True(t, found[i] || !room.Visited, "the room at %.2f on floor %.1f is missed", room.Outline[0], room.FloorM)
	}
}

func (s *score) checkRoom(t *testing.T, truth building.Room, room report.Room) {
	s.rooms++
	var outline []geom.XY
	for _, p := range room.Outline {
		outline = append(outline, onTheMap.Inverse().Motion().XY(p))
	}
	s.areaShare = max(s.areaShare, math.Abs(room.AreaM2/truth.Area()-1))
	assert.InEpsilon(t, truth.Area(), room.AreaM2, 0.005, "the area of %s: %.2f", room.Name, outline)
	s.figure(&s.heightMM, 1000*(room.HeightM-truth.HeightM), room.HeightUncertaintyMM)
	assert.InDelta(t, truth.HeightM, room.HeightM, 0.003, "the height of %s", room.Name)
	s.figure(new(float64), room.AreaM2-truth.Area(), room.AreaUncertaintyM2)
	if !room.Enclosed {
		s.unclosed++
	}
	assert.Len(t, room.Holes, len(truth.Holes), "the columns of %s", room.Name)
	if truth.VolumeM3 > 0 {
		assert.InEpsilon(t, truth.VolumeM3, room.VolumeM3, 0.01, "the volume of %s", room.Name)
	}
	want := corners(truth.Outline)
	if len(room.Outline) == len(corners(truth.Detailed)) {
		want = corners(truth.Detailed)
	}
	if !assert.Equal(t, len(want), len(room.Outline), "the sides of %s: %.2f, not %.2f", room.Name, outline, want) {
		return
	}
	start := slices.Index(want, slices.MinFunc(want, func(a, b geom.XY) int {
		return int(1000 * (a.Dist(outline[0]) - b.Dist(outline[0])))
	}))
	for i, w := range room.Walls[:len(room.Outline)] {
		length := want[(start+i)%len(want)].Dist(want[(start+i+1)%len(want)])
		s.figure(&s.lengthMM, 1000*(w.LengthM-length), w.LengthUncertaintyMM)
		assert.InDelta(t, length, w.LengthM, 0.005, "wall %d of %s: %.3f", i, room.Name, outline)
	}
}

// checkOpenings expects those of the rooms in which a station stood.
func (s *score) checkOpenings(t *testing.T, b *building.Building, plan report.FloorPlan) {
	found := make([]bool, len(b.Openings))
	for _, storey := range plan.Storeys {
		for _, o := range storey.Openings {
			place := onTheMap.Inverse().Motion().XY(o.Place)
			i := slices.IndexFunc(b.Openings, func(truth building.Opening) bool {
				return math.Abs(truth.FloorM+onTheMap.Shift.Z-storey.FloorM) < 1 && truth.Centre.Dist(place) < 0.4
			})
			if !assert.True(t, i >= 0 && !found[i], "invented at %.2f: %+v", place, o) {
				continue
			}
			found[i] = true
			s.openings++
			truth := b.Openings[i]
			assert.Equal(t, truth.SillM == 0, o.Kind == report.Door, o.Name)
			for what, v := range map[string][3]float64{
				"width":  {truth.WidthM, o.WidthM, o.WidthUncertaintyMM},
				"height": {truth.HeightM, o.HeightM, o.HeightUncertaintyMM},
				"sill":   {truth.SillM, o.SillM, o.SillUncertaintyMM},
			} {
				worst, tolerance := &s.holeMM, 0.015
				if !isInVisitedRoom(b, truth) { // it was seen from afar, along its wall
					worst, tolerance = &s.glimpsedMM, max(tolerance, v[2]/1000)
				}
				s.figure(worst, 1000*(v[1]-v[0]), v[2])
				assert.InDelta(t, v[0], v[1], tolerance, "the %s of %s at %.2f, ± %g", what, o.Name, place, v[2])
			}
		}
	}
	for i, o := range b.Openings {
		assert.True(t, found[i] || !isInVisitedRoom(b, o), "the opening at %.2f on floor %.1f is missed", o.Centre, o.FloorM)
	}
}

func isInVisitedRoom(b *building.Building, o building.Opening) bool {
	return slices.ContainsFunc(b.Rooms, func(r building.Room) bool {
		return r.Visited && r.FloorM == o.FloorM &&
			slices.ContainsFunc(
				[]geom.XY{{0.01, 0.003}, {-0.01, -0.003}, {0.003, -0.01}, {-0.003, 0.01}},
				func(off geom.XY) bool {
					return geom.Inside(o.Centre.Add(off), r.Outline)
				},
			)
	})
}

func box(x0, x1, y0, y1, floor float64) building.Room {
	outline := []geom.XY{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}
	return building.Room{Outline: outline, FloorM: floor, HeightM: 2.6, Visited: true}
}

func door(x, y, floor float64) building.Opening {
	return building.Opening{Centre: geom.XY{x, y}, FloorM: floor, WidthM: 0.85, HeightM: 2.05}
}

func window(x, y, width, sill float64) building.Opening {
	return building.Opening{Centre: geom.XY{x, y}, SillM: sill, WidthM: width, HeightM: 2.1 - sill}
}

func TestFlat(t *testing.T) {
	t.Parallel()
	b := sitetest.Example(t, "flat")
	b.Rooms = []building.Room{
		box(0.12, 5.2, 0.12, 4, 0), box(5.32, 11, 0.12, 4, 0), box(0.12, 11, 4.12, 5.5, 0),
		box(0.12, 4.1, 5.62, 9, 0), box(4.22, 11, 5.62, 9, 0),
	}
	b.Openings = []building.Opening{
		door(3.225, 4, 0), door(7.025, 4, 0), door(2.325, 5.62, 0), door(8.325, 5.62, 0),
		window(2.2, 0.12, 1.4, 0.9), window(9.5, 0.12, 1.2, 1), window(1.5, 9, 1.2, 0.9),
	}
	plan := planOf(t, b)
	var s score
	s.check(t, b, plan)
	t.Logf("%+v", s)
	var partitions int
	for _, room := range plan.Storeys[0].Rooms {
		for _, w := range room.Walls {
			if w.ThicknessM != nil {
				partitions++
				assert.InDelta(t, 0.12, *w.ThicknessM, 0.005)
			}
		}
	}
	assert.Equal(t, 10, partitions, "and no outer wall has a thickness, since nobody saw its other face")
}

func TestStoreys(t *testing.T) {
	t.Parallel()
	b := sitetest.Example(t, "storeys")
	upstairs := building.Room{FloorM: 2.8, HeightM: 2.6, Visited: true, Outline: []geom.XY{
		{0.12, 0.12}, {10, 0.12}, {10, 4}, {4.5, 4}, {4.5, 4.12}, {7.5, 4.12}, {7.5, 8}, {0.12, 8},
	}}
	glimpsed := box(7.62, 10, 4.12, 8, 2.8)
	glimpsed.Visited = false
	b.Rooms = []building.Room{box(0.12, 6, 0.12, 8, 0), box(6.12, 10, 0.12, 8, 0), upstairs, glimpsed}
	b.Openings = []building.Opening{door(6, 3.425, 0), door(5.925, 4, 2.8), door(7.5, 6.425, 2.8)}
	plan := planOf(t, b)
	require.Len(t, plan.Storeys, 2)
	var s score
	s.check(t, b, plan)
	t.Logf("%+v", s)
}

// sweep checks some made-up buildings. SURVEY_FIRST_SEED moves it on to others.
func sweep(t *testing.T, quick uint64, generate func(seed uint64) *building.Building, spoil spoiler) {
	first, _ := strconv.ParseUint(os.Getenv("SURVEY_FIRST_SEED"), 10, 32)
	var s score
	for seed := first; seed < first+sitetest.Seeds(quick); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := generate(seed)
			plan := planWith(t, b, spoil)
			assert.Len(t, plan.Storeys, max(len(b.FloorsM), 1))
			s.check(t, b, plan)
		})
	}
	t.Logf("%+v", s)
}

func TestGeneratedBuildings(t *testing.T) {
	t.Parallel()
	sweep(t, 1, building.Generate, unspoilt)
}

// The corridor's end wall is 8 cm out of line with the last room's, which a wardrobe hides there.
func TestAHiddenWallDoesNotStepToItsNeighboursLine(t *testing.T) {
	t.Parallel()
	b := building.Generate(2005)
	b.Stops = b.Stops[len(b.Stops)-3:]
	rooms := planOf(t, b).Storeys[0].Rooms
	require.Len(t, rooms, 3)
	assert.Len(t, rooms[2].Outline, 4)
}
