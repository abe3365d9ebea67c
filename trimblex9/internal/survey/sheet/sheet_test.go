package sheet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// terrace returns two rows of rooms, from cupboards to halls, askew and far from the origin. Each has a window.
func terrace(seed uint64) report.FloorPlan {
	random := rand.New(rand.NewPCG(seed, 0))
	move := geom.Pose{Turn: 7 * random.Float64(), Shift: geom.Vec{X: 2_683_000, Y: 1_248_000}}.Motion()
	storey := report.Storey{Storey: 1}
	for row := range 2 {
		x, y := 0.0, 4.12*float64(row)
		for range 1 + random.IntN(40) {
			width := 0.9 + 6*random.Float64()*random.Float64()
			room := report.Room{Name: fmt.Sprint(len(storey.Rooms)), AreaM2: 4 * width, HeightM: 2.6, Enclosed: true}
			for _, p := range []geom.XY{{x, y}, {x + width, y}, {x + width, y + 4}, {x, y + 4}} {
				room.Outline = append(room.Outline, move.XY(p))
			}
			for i, from := range room.Outline {
				to := room.Outline[(i+1)%4]
				room.Walls = append(room.Walls, report.RoomWall{From: from, To: to, LengthM: from.Dist(to)})
			}
			w := room.Walls[0]
			storey.Openings = append(storey.Openings, report.Aperture{
				Name: "W1." + room.Name, Kind: report.Window, From: w.At(0.1), Place: w.At(0.45), To: w.At(0.8), WidthM: 0.7,
			})
			storey.Rooms = append(storey.Rooms, room)
			x += width + 0.12
		}
	}
	return report.FloorPlan{Storeys: []report.Storey{storey}}
}

func TestTextsStayApartOnASquaredSheet(t *testing.T) {
	for seed := range uint64(6) {
		plan := terrace(seed)
		s := Storeys(plan, Options{Title: "A terrace", Imperial: seed%2 == 1})[0]
		page := geom.BoundsOf(geom.XY{}, geom.XY{s.widthMM, s.heightMM}).Grown(-marginMM)
		for i, a := range s.texts {
			require.True(t, page.Holds(a.bounds().Min) && page.Holds(a.bounds().Max), "seed %d: %q", seed, a.words)
			require.False(t, slices.ContainsFunc(s.written[:i], a.bounds().Meets), "seed %d: %q", seed, a.words)
		}
		for _, face := range plan.Storeys[0].Faces() {
			side := s.toPaper(face[1]).Sub(s.toPaper(face[0]))
			require.InDelta(t, 0, side[0]*side[1], 1e-3, "seed %d", seed)
			require.InDelta(t, 1000*face[0].Dist(face[1])/s.scale, side.Len(), 1e-3, "seed %d", seed)
		}
	}
}

func TestTextsKeepOffStairsAndSwings(t *testing.T) {
	hall := report.Room{Name: "1.01", Enclosed: true, Outline: []geom.XY{{0, 0}, {8, 0}, {8, 1.9}, {0, 1.9}}}
	for i, from := range hall.Outline {
		to := hall.Outline[(i+1)%4]
		hall.Walls = append(hall.Walls, report.RoomWall{From: from, To: to, LengthM: from.Dist(to)})
	}
	leaf := [2]geom.XY{{4, 0}, {4, 0.8}}
	s := Storeys(report.FloorPlan{Storeys: []report.Storey{{
		Storey: 1,
		Rooms:  []report.Room{hall},
		Stairs: []report.Flight{{Foot: geom.XY{2.3, 1.45}, Head: geom.XY{5.6, 1.45}, WidthM: 0.9}},
		Openings: []report.Aperture{
			{Name: "D1.01", Kind: report.Door, From: leaf[0], Place: geom.XY{4.4, 0}, To: geom.XY{4.8, 0}, Leaf: &leaf},
		},
	}}}, Options{})[0]
	assert.True(t, slices.ContainsFunc(s.texts, func(t text) bool { return t.layer == labelLayer }), "the room's name")
	for _, written := range s.texts {
		assert.False(t, written.bounds().Meets(geom.BoundsOf(s.place(leaf[:]...)...)), written.words)
	}
}

func TestFeetAndInchesCarry(t *testing.T) {
	for metres, want := range map[float64]string{0.3047: `1'-0"`, 2.6: `8'-6 3/8"`, -0.3302: `-1'-1"`, 0: `0'-0"`} {
		assert.Equal(t, want, units{imperial: true}.length(metres))
	}
}

// vertices returns those of the polylines on a layer.
func vertices(dxf []byte, layer string) (points []geom.XY) {
	for _, entity := range strings.Split(string(dxf), "0\nVERTEX\n8\n"+layer+"\n")[1:] {
		var p geom.XY
		_, _ = fmt.Sscanf(entity, "10\n%f\n20\n%f", &p[0], &p[1])
		points = append(points, p)
	}
	return points
}

func TestOnAMapTheDXFLiesOverTheClouds(t *testing.T) {
	plan := terrace(3)
	var want []geom.XY
	for _, room := range plan.Storeys[0].Rooms {
		want = append(want, room.Outline...)
	}
	for _, imperial := range []bool{false, true} {
		drawing := Storeys(plan, Options{OnMap: true, Imperial: imperial})[0].DXF()
		assert.Contains(t, string(drawing), "$INSUNITS\n70\n6\n")
		got := vertices(drawing, roomLayer.name)
		require.Len(t, got, len(want))
		for i := range want {
			require.InDelta(t, 0, got[i].Dist(want[i]), 0.0002)
		}
	}
}

func TestOnAMapTheSitePlanDoesToo(t *testing.T) {
	toMap := geom.Pose{Turn: 1, Shift: geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 400}}
	hedge := []geom.XY{{1, 2}, {3, 2}, {3, 4}}
	r := report.Registration{Walls: []report.Wall{{From: geom.XY{0, 0}, To: geom.XY{9, 7}}, {To: geom.XY{0, 7}}}}
	drawing := Site(r, wall.Layout{Foliage: [][]geom.XY{hedge}}, toMap, Options{OnMap: true}).DXF()
	got := vertices(drawing, plantLayer.name)
	require.Len(t, got, len(hedge))
	for i, p := range hedge {
		assert.InDelta(t, 0, got[i].Dist(toMap.Motion().XY(p)), 0.0002)
	}
}

func TestTheKeyListsOnlyWhatIsDrawn(t *testing.T) {
	words := func(s *Sheet) (all string) {
		for _, text := range s.texts {
			all += text.words + "\n"
		}
		return all
	}
	plan := terrace(1)
	plain := words(Storeys(plan, Options{})[0])
	assert.Contains(t, plain, "thickness nominal")
	assert.Contains(t, plain, "Window")
	for _, absent := range []string{"both faces seen", "Not seen", "Partition", "Lintel", "Stair", "swing", "Shut", "~"} {
		assert.NotContains(t, plain, absent)
	}
	storey := &plan.Storeys[0]
	storey.LowWalls = [][2]geom.XY{{storey.Rooms[0].Outline[0], storey.Rooms[0].Outline[2]}}
	storey.Openings[0].Kind, storey.Openings[0].Shut = report.Door, true
	storey.Rooms[0].Enclosed = false
	fuller := words(Storeys(plan, Options{})[0])
	for _, present := range []string{"Partition", "Shut", "~ marks"} {
		assert.Contains(t, fuller, present)
	}

	r := report.Registration{Walls: []report.Wall{{To: geom.XY{9, 7}, Kind: report.Building}}}
	site := words(Site(r, wall.Layout{}, geom.Pose{}, Options{}))
	assert.Contains(t, site, "Building")
	assert.NotContains(t, site, "Vegetation")
}

func TestAPairOfDoorsHasTwoSwings(t *testing.T) {
	plan := terrace(1)
	w, door := plan.Storeys[0].Rooms[0].Walls[0], &plan.Storeys[0].Openings[0]
	door.Kind = report.Door
	door.Leaf = &[2]geom.XY{door.From, door.From.Add(w.Way().Left().Scale(0.35))}
	points := vertices(Storeys(plan, Options{OnMap: true})[0].DXF(), doorLayer.name)
	for _, hinge := range []geom.XY{door.From, door.To} {
		tip := hinge.Add(w.Way().Left().Scale(0.35))
		assert.True(t, slices.ContainsFunc(points, func(p geom.XY) bool { return p.Dist(tip) < 0.001 }))
	}
}

func TestAChimneyBreastIsFilledToItsBack(t *testing.T) {
	plan := terrace(1)
	room := &plan.Storeys[0].Rooms[0]
	w := room.Walls[0]
	back := w.Way().Left().Scale(-0.4)
	room.Projections = [][]geom.XY{{w.From, w.To, w.To.Add(back), w.From.Add(back)}}
	s := Storeys(plan, Options{})[0]
	corner := s.toPaper(w.To.Add(back))
	assert.True(t, slices.ContainsFunc(s.shapes, func(one shape) bool {
		isCorner := func(p geom.XY) bool { return p.Dist(corner) < 0.01 }
		return one.name == unbackedLayer.name && slices.ContainsFunc(one.points, isCorner)
	}))
}
