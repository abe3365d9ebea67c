//go:build !race

package survey_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

func TestFurnishedRoomsAreWithinAMillimetre(t *testing.T) {
	var worst offset
	for seed := range sitetest.Seeds(2) {
		between := sitetest.Between(seed)
		site, places := world.Furnished(seed, between(7, 18), between(6, 10), 4)
		v := walk(t, site, seed, coarse, places...)
		assert.Equal(t, 4, v.count(report.Confirmed), "seed %d: %s", seed, v.state.Registration.Summary)
		worst = worst.max(v.worst())
	}
	t.Log("worst:", worst)
	assert.True(t, worst.within(0.001, 0.003), worst)
}

func TestThePlannerLeadsRoundAHouse(t *testing.T) {
	var worst offset
	most := 0
	for seed := range sitetest.Seeds(1) {
		site, facades := world.Garden(seed)
		v := &visit{t: t, site: site}
		at := facades[seed%4].Face()
		next := at.At(sitetest.Between(seed)(0, at.Length())).Add(at.Outward().Scale(3))
		for covered := false; !covered; {
			require.Less(t, len(v.inputs), 8, "seed %d", seed)
			v.scan(sitetest.Tripod(site, next, 0.005, 100*seed+uint64(len(v.inputs))))
			v.register()
			last, sc := v.inputs[len(v.inputs)-1], v.scanners[len(v.inputs)-1]
			covered = true
			for _, facade := range facades {
				seen, err := v.asSite().Cover(v.inFrame(facade.Face()))
				require.NoError(t, err)
				covered = covered && seen.Covered
			}
			if !covered {
				plan, err := v.asSite().Next(last.ScanID, last.Station, sc.View(), nil)
				require.NoError(t, err)
				require.NotEmpty(t, plan.Candidates, "seed %d: %s", seed, plan.Reason)
				next = sc.Pose.Motion().XY(plan.Candidates[0].XY)
			}
		}
		assert.Equal(t, len(v.inputs), v.trusted(), "seed %d: %s", seed, v.state.Registration.Summary)
		worst, most = worst.max(v.worst()), max(most, len(v.inputs))
	}
	t.Logf("at most %d stations; worst: %v", most, worst)
	assert.True(t, worst.within(0.001, 0.003), worst)
}

func TestWhatCannotBeKnownIsNotTrusted(t *testing.T) {
	for name, c := range map[string]struct {
		site    world.Site
		verdict report.Verdict
		reason  string
	}{
		"corridor":       {world.Hall(120, 2.4), report.Unplaced, "slide"},
		"symmetric room": {world.Hall(9, 6), report.Ambiguous, "more than one place"},
		"columns":        {columns(40), report.Ambiguous, "more than one place"},
	} {
		t.Run(name, func(t *testing.T) {
			second := walk(t, c.site, 1, coarse, geom.XY{-2, 0.3}, geom.XY{3, -0.4}).state.Registration.Stations[1]
			assert.Equal(t, c.verdict, second.Verdict)
			assert.False(t, second.Placed || second.CountsForCoverage)
			require.NotEmpty(t, second.Reasons)
			assert.Contains(t, second.Reasons[0], c.reason)
		})
	}
}

func columns(width float64) world.Site {
	site := world.Hall(90, width)
	for x := -42.0; x < 45; x += 6 {
		for y := -38.5; y < 40; y += 7 {
			site.Block(geom.XY{x, y}, 0, geom.XY{0.6, 0.6}, 0, 3)
		}
	}
	return site
}

// Sites that repeat or mirror themselves, where the wrong pose often has the most overlap.
var treacherous = map[string]func(seed uint64, between func(low, high float64) float64) world.Site{
	"corridor with ends": func(_ uint64, between func(float64, float64) float64) world.Site {
		return world.Hall(between(30, 60), 2.4)
	},
	"corridor with piers": func(_ uint64, between func(float64, float64) float64) world.Site {
		length := between(30, 120)
		site := world.Hall(length, 2.4)
		for x := -length / 2; x < length/2; x += 4 {
			site.Block(geom.XY{x, 1.1}, 0, geom.XY{0.5, 0.5}, 0, 3)
		}
		return site
	},
	"hall that is the same turned round": func(_ uint64, between func(float64, float64) float64) world.Site {
		length, width := between(24, 50), between(2.4, 6)
		site := world.Hall(length, width)
		for range 2 {
			at := geom.XY{between(2, length/2), width / 2}
			site.Block(at, 0, geom.XY{1, 1}, 0, 2)
			site.Block(at.Scale(-1), 0, geom.XY{1, 1}, 0, 2)
		}
		return site
	},
	"columns": func(_ uint64, between func(float64, float64) float64) world.Site { return columns(between(20, 80)) },
}

func TestNoWrongPoseIsTrusted(t *testing.T) {
	for name, build := range treacherous {
		t.Run(name, func(t *testing.T) {
			for seed := range sitetest.Seeds(1) {
				between := sitetest.Between(seed)
				var places []geom.XY
				for i := range 4 {
					places = append(places, geom.XY{5*float64(i) + between(-9, -7), between(-0.4, 0.4)})
				}
				v := walk(t, build(seed, between), seed, coarse, places...)
				assert.True(t, v.worst().within(0.003, 0.01), "seed %d: %v", seed, v.worst())
			}
		})
	}
	t.Run("house from any side", func(t *testing.T) {
		for seed := range sitetest.Seeds(1) {
			site, facades := world.Garden(seed)
			if seed%2 == 0 { // alone on a plain
				site = world.Site{}
				for _, f := range facades {
					site.Build(world.Wall{From: f.From, To: f.To, Top: f.Top})
				}
			}
			between := sitetest.Between(seed)
			var places []geom.XY
			for range 3 {
				face := facades[int(between(0, 4))].Face()
				places = append(places, face.At(between(-3, face.Length()+3)).Add(face.Outward().Scale(3)))
			}
			v := walk(t, site, seed, coarse, places...)
			assert.True(t, v.worst().within(0.003, 0.01), "seed %d: %v", seed, v.worst())
		}
	})
}

// The stranger's room has the same width and height, as the next office along would.
func TestAScanFromAnotherSiteIsNotTrusted(t *testing.T) {
	for seed := range sitetest.Seeds(3) {
		v := &visit{t: t}
		for i, length := range []float64{10, 10 + float64(seed%3)/2} {
			var places []geom.XY
			v.site, places = world.Furnished(2*seed+uint64(i), length, 7, 1)
			v.scan(sitetest.Tripod(v.site, places[0], coarse, seed+uint64(i)))
		}
		stranger := v.register().Stations[1]
		assert.False(t, stranger.Verdict.Trusted(), "seed %d", seed)
		assert.NotEmpty(t, stranger.Reasons)
	}
}

func TestAPersonOrCrateThatMovedDoesNotMatter(t *testing.T) {
	site, places := world.Furnished(3, 14, 9, 4)
	v := &visit{t: t}
	for i, at := range places[:3] {
		v.site = world.Site{Boxes: append([]world.Box(nil), site.Boxes...)}
		v.site.Block(places[3].Add(geom.Polar(2*float64(i)).Scale(0.6)), math.Pi/5, geom.XY{0.5, 0.3}, 0, 1.8)
		v.scan(sitetest.Tripod(site, at, coarse, uint64(i)))
	}
	v.register()
	assert.Equal(t, 3, v.count(report.Confirmed))
	assert.True(t, v.worst().within(0.001, 0.003), v.worst())
}

func TestTheFrameMovesToTheLargestGroupAndFacesFollow(t *testing.T) {
	small, places := world.Furnished(1, 7, 6, 1)
	v := walk(t, small, 1, coarse, places...)
	lonely := v.state
	v.site, places = world.Furnished(2, 15, 9, 2)
	for i, at := range places {
		v.scan(sitetest.Tripod(v.site, at, coarse, uint64(20+i)))
	}
	r := v.register()
	assert.Contains(t, r.Frame, "station 2")
	assert.Equal(t, report.Unplaced, r.Stations[0].Verdict)
	_, linked := v.state.Carry(lonely)
	assert.False(t, linked)
	_, found := v.state.Wall("w1")
	assert.False(t, found, "an id from a lost frame must not name another wall")

	// Without its first station the same site has another frame.
	before := v.state
	first := before.Registration.Walls[0]
	after, err := survey.Register(t.Context(), v.inputs[2:], survey.Options{Previous: before})
	require.NoError(t, err)
	carry, linked := after.Carry(before)
	require.True(t, linked)
	same, found := after.Wall(first.WallID)
	require.True(t, found)
	assert.InDelta(t, 0, first.Face().Moved(carry).From.Sub(same.From).Dot(same.Face().Outward()), 0.01)
}

func TestASpotIsPlannedForEachFacadeInReach(t *testing.T) {
	site, facades := world.Garden(1)
	front := facades[0].Face()
	corner := front.To.Add(front.To.Sub(front.From).Unit().Scale(4)).Add(front.Outward().Scale(5))
	v := walk(t, site, 1, 0.005, front.At(3).Add(front.Outward().Scale(5)), corner)
	for _, facade := range facades[:2] {
		face := v.inFrame(facade.Face())
		plan, err := v.asSite().NextFor("2", v.scanners[1].View(), face)
		require.NoError(t, err)
		require.NotEmpty(t, plan.Candidates, plan.Reason)
		assert.Contains(t, plan.Frame, "project_xy_m is in the project frame")
		spot := v.fromTruth().Inverse().Motion().XY(*plan.Candidates[0].ProjectXY)
		there := sitetest.Placed(t, site, 3, sitetest.Tripod(site, spot, 0.005, 3))
		seen, err := wall.Cover(facade.Face(), []station.Placed{there})
		require.NoError(t, err)
		assert.Greater(t, seen.SeenShare, 0.6)
	}
}

func TestASpotForAWallIsNearEnoughToSeeIt(t *testing.T) {
	const step = 0.01 // so that the wall is too thinly sampled from 12 m
	house := world.House()
	v := walk(t, house.Site, 1, step, geom.XY{-9, -8}, geom.XY{-7.9, 8.5})
	south := house.Walls[0].Face()
	before, err := v.asSite().Cover(v.inFrame(south))
	require.NoError(t, err)
	require.False(t, before.Covered)
	for _, from := range []int{0, 1} {
		plan, err := v.asSite().NextFor(v.inputs[from].ScanID, v.scanners[from].View(), v.inFrame(south))
		require.NoError(t, err)
		if len(plan.Candidates) == 0 {
			require.Equal(t, 1, from, "only the far station may have no spot: %s", plan.Reason)
			continue
		}
		spot := v.fromTruth().Inverse().Motion().XY(*plan.Candidates[0].ProjectXY)
		first := station.Placed{Station: v.inputs[0].Station, Pose: v.scanners[0].Pose}
		there := sitetest.Placed(t, house.Site, 3, sitetest.Tripod(house.Site, spot, step, 3))
		after, err := wall.Cover(south, []station.Placed{first, there})
		require.NoError(t, err)
		assert.Greater(t, after.SeenShare, before.SeenShare+0.1, "from station %d, at %v", from+1, spot)
	}
}
