package wall_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

func scan(t *testing.T, site world.Site, places ...geom.XY) (stations []station.Placed) {
	for i, at := range places {
		stations = append(stations, sitetest.Placed(t, site, 70+i, sitetest.Tripod(site, at, 0.008, uint64(i))))
	}
	return stations
}

func TestKindsOfWall(t *testing.T) {
	var site world.Site
	site.Build(
		world.Wall{
			From:    geom.XY{-4, 5},
			To:      geom.XY{4, 5},
			Top:     4,
			Windows: []world.Window{{X: 2, Z: 1, Width: 1.2, Height: 1, Trim: true}},
		},
	)
	site.Build(world.Wall{From: geom.XY{3, -4}, To: geom.XY{-3, -4}, Top: 1.2})
	site.Block(geom.XY{6, 0}, 0, geom.XY{1.2, 4}, 0, 1.8).Leafy = true
	walls := wall.Find(scan(t, site, geom.XY{})).Walls
	require.Len(t, walls, 3)
	assert.Equal(
		t,
		[]string{report.Building, report.LowWall, report.Vegetation},
		[]string{walls[0].Kind, walls[1].Kind, walls[2].Kind},
	)
	assert.InDelta(t, 0, walls[0].From.Dist(geom.XY{-4, 5}), 0.15)
	assert.InDelta(t, 0, walls[0].To.Dist(geom.XY{4, 5}), 0.15)
	assert.InDelta(t, 4, walls[0].HeightM, 0.15)
	assert.Equal(t, []int{70}, walls[0].SeenBy)
	assert.Greater(t, walls[1].Flatness, 0.8)
	assert.Less(t, walls[2].Flatness, 0.55)
}

func TestTheTwoSidesOfAThinWallNeverAddUp(t *testing.T) {
	var site world.Site
	site.Block(geom.XY{0, 0.04}, 0, geom.XY{8, 0.08}, 0, 3)
	site.Block(geom.XY{2, -0.6}, 0, geom.XY{4, 0.5}, 0, 3)
	stations := scan(t, site, geom.XY{0, -4}, geom.XY{0, 4})
	cover := func(f report.Face) report.FaceCoverage {
		c, err := wall.Cover(f, stations)
		require.NoError(t, err)
		return c
	}
	south := cover(report.Face{From: geom.XY{-4, 0}, To: geom.XY{4, 0}})
	assert.Equal(t, report.Right, south.Face.Side, "the line is drawn on the south side")
	assert.InDelta(t, 0.5, south.SeenShare, 0.07)
	assert.False(t, south.Covered)
	assert.Equal(t, []report.Stretch{{From: geom.XY{0, 0}, To: geom.XY{4, 0}, LengthM: 4}}, south.Unseen)
	require.Len(t, south.Stations, 1)
	assert.Equal(t, 70, south.Stations[0].Station)

	assert.True(t, cover(report.Face{From: geom.XY{-4, 0}, To: geom.XY{4, 0}, Side: report.Left}).Covered)
	assert.Zero(t, cover(report.Face{From: geom.XY{-4, 2}, To: geom.XY{4, 2}}).SeenShare)
	_, err := wall.Cover(report.Face{To: geom.XY{0.1, 0}}, stations)
	assert.ErrorContains(t, err, "0.10 m")
}

func TestAWallSampledTooThinlyIsNotSeen(t *testing.T) {
	var site world.Site
	far := world.Wall{From: geom.XY{-3, 24}, To: geom.XY{3, 24}, Top: 4}
	site.Build(far)
	c, err := wall.Cover(far.Face(), scan(t, site, geom.XY{}))
	require.NoError(t, err)
	assert.Zero(t, c.SeenShare)
}

func TestIDsOutliveGrowingJoiningAndLosingWalls(t *testing.T) {
	along := func(x0, x1, y float64) report.Wall {
		return report.Wall{From: geom.XY{x0, y}, To: geom.XY{x1, y}, LengthM: max(x1-x0, x0-x1), Kind: report.Building}
	}
	var names wall.Names
	assign := func(walls ...report.Wall) (ids []string) {
		names = names.Assign(walls)
		for w := range slices.Values(walls) {
			ids = append(ids, w.WallID)
		}
		return ids
	}
	assert.Equal(t, []string{"w1", "w2", "w3"}, assign(along(0, 4, 0), along(6, 9, 0), along(0, 2, 5)))
	assert.Equal(t, []string{"w4", "w1"}, assign(along(9, 0, 0.1), along(0, 9, 0)), "the other side is another wall")
	assert.Equal(t, "w1", names.Resolve("w2"))
	assert.Empty(t, names.Resolve("w3"))
	assert.Equal(t, []string{"w5", "w3"}, assign(along(0, 8, 9), along(0, 3, 5)))
}

func TestWallsOneAboveTheOtherAreTwo(t *testing.T) {
	site, down, up := sitetest.TwoFloors(0.012)
	both := []station.Placed{sitetest.Placed(t, site, 1, down), sitetest.Placed(t, site, 2, up)}
	share := func(face report.Face, stations []station.Placed) float64 {
		c, err := wall.Cover(face, stations)
		require.NoError(t, err)
		return c.SeenShare
	}
	north := func(z *float64) report.Face { return report.Face{From: geom.XY{-4, 3}, To: geom.XY{4, 3}, ZM: z} }
	assert.InDelta(t, 1, share(north(new(1.0)), both), 0.01)
	assert.InDelta(t, 0.5, share(north(new(4.0)), both), 0.07)
	assert.Zero(t, share(north(new(4.0)), both[:1]), "nobody has been upstairs")
	assert.Zero(t, share(north(new(1.0)), both[1:]), "nobody has been downstairs")
	assert.InDelta(t, 0.5, share(north(nil), both), 0.07, "with no height, the storey that is least seen")

	first := wall.Find(both[1:]).Walls
	names := wall.Names{}.Assign(first)
	walls := wall.Find(both).Walls
	names.Assign(walls)
	var lengths []float64
	for _, w := range walls {
		require.Len(t, w.SeenBy, 1, "%+v", w)
		assert.InDelta(t, 2.6, w.HeightM, 0.15)
		known := slices.ContainsFunc(first, func(f report.Wall) bool { return f.WallID == w.WallID })
		assert.Equal(t, w.SeenBy[0] == 2, known, "an id stays on its storey: %+v", w)
		if w.From[1] > 2.9 && w.To[1] > 2.9 {
			lengths = append(lengths, w.LengthM)
		}
	}
	assert.InDeltaSlice(t, []float64{8, 4}, lengths, 0.15)
}

func TestAFacadeSeenFromTwoFloorsIsOneWall(t *testing.T) {
	var site world.Site
	site.Block(geom.XY{0, 5}, 0, geom.XY{8, 0.2}, 0, 7)
	site.Block(geom.XY{0, -1}, 0, geom.XY{4, 4}, 2.6, 2.8)
	site.Block(geom.XY{0, -1}, 0, geom.XY{4, 4}, 5.4, 5.6)
	var stations []station.Placed
	for i, z := range []float64{1.5, 4.3} {
		scanner := sitetest.Tripod(site, geom.XY{0, -0.5}, 0.012, uint64(i))
		scanner.Pose.Shift.Z = z
		stations = append(stations, sitetest.Placed(t, site, i+1, scanner))
	}
	walls := wall.Find(stations).Walls
	require.Len(t, walls, 1)
	assert.Equal(t, report.AnyHeight(), wall.Heights(walls[0].Face(), stations))
}

// An annexe stands against one end of the facade, which only its upper room shows.
func TestAGlimpseFromUpstairsDoesNotPartAFacade(t *testing.T) {
	var site world.Site
	site.Block(geom.XY{0, 5}, 0, geom.XY{14, 0.2}, 0, 7)
	site.Block(geom.XY{6, 2.4}, 0, geom.XY{3, 5}, 0, 2.8)
	site.Block(geom.XY{6, 2.4}, 0, geom.XY{3, 5}, 5.4, 5.6)
	site.Block(geom.XY{4.6, 2.4}, 0, geom.XY{0.2, 5}, 0, 7)
	street := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{X: -1, Y: -1, Z: 1.5}}, Step: 0.01}
	upstairs := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{X: 6, Y: 2, Z: 4.3}}, Step: 0.02}
	stations := []station.Placed{sitetest.Placed(t, site, 1, street), sitetest.Placed(t, site, 2, upstairs)}
	facade := report.Face{From: geom.XY{-7, 4.9}, To: geom.XY{7, 4.9}, Side: report.Right, ZM: new(1.0)}
	assert.Equal(t, report.AnyHeight(), wall.Heights(facade, stations))
}
