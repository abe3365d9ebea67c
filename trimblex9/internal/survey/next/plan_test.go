package next_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/next"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func TestASpotSeesBehindAPartitionUnlessAStationAlreadyDid(t *testing.T) {
	site := world.Hall(12, 8)
	site.Block(geom.XY{1, 1.5}, 0, geom.XY{0.2, 5}, 0, 3)
	site.Block(geom.XY{3, -3}, 0, geom.XY{0.3, 0.3}, 0, 3)
	sc := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{X: -3, Z: 1.5}}, Step: 0.012}
	here, view := sitetest.Placed(t, site, 1, sc).Station, sc.View()

	plan, err := next.Plan(here, nil, view, next.Subject{})
	require.NoError(t, err)
	require.NotEmpty(t, plan.Candidates, plan.Reason)
	best := plan.Candidates[0]
	assert.Greater(t, best.XY[0], 4.0, "past the partition")
	assert.GreaterOrEqual(t, best.DistanceM, plan.MinStepM)
	assert.GreaterOrEqual(t, best.SharedSurfaceM, 5.0)
	assert.Greater(t, best.SeesHiddenM2, 25.0, "the partition hides 28 m² of floor")
	require.NotNil(t, best.Landmark)
	assert.Equal(t, "post", best.Landmark.Shape)
	require.NotNil(t, best.PreviewPx)
	marked, ok := here.Ground(view.Direction(float64(best.PreviewPx[0])+0.5, float64(best.PreviewPx[1])+0.5))
	require.True(t, ok)
	assert.InDelta(t, 0, marked.XY().Dist(best.XY), 0.15)

	west, _, _ := view.Pixel(geom.Vec{X: -1})
	plan, err = next.Plan(here, nil, view, next.Subject{Columns: &[2]int{int(west) - 5, int(west) + 5}})
	require.NoError(t, err)
	assert.Empty(t, plan.Candidates, "nothing is hidden to the west")

	other := sitetest.Placed(t, site, 2, sitetest.Tripod(site, geom.XY{4, 0}, 0.012, 2))
	other.Pose = sc.Pose.To(other.Pose)
	plan, err = next.Plan(here, []station.Placed{other}, view, next.Subject{})
	require.NoError(t, err)
	assert.Empty(t, plan.Candidates)
	assert.Contains(t, plan.Reason, "nothing hidden")

	_, err = next.Plan(here, nil, view, next.Subject{Columns: &[2]int{0, 3000}})
	assert.ErrorContains(t, err, "subject")
	view.SpanHA = 1
	plan, err = next.Plan(here, nil, view, next.Subject{})
	require.NoError(t, err)
	assert.Contains(t, plan.Reason, "not a full dome")
}

func TestSteepGroundCanBeWalked(t *testing.T) {
	site := world.Site{Slope: geom.XY{0.2, 0}}
	site.Block(geom.XY{7, -2.5}, 0, geom.XY{4, 5}, -5, 6)
	for _, side := range []float64{-1, 1} { // a walled yard
		site.Block(geom.XY{6, 5 * side}, 0, geom.XY{20, 0.3}, -5, 6)
		site.Block(geom.XY{6 + 10*side, 0}, 0, geom.XY{0.3, 10}, -5, 6)
	}
	sc := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{Z: 1.5}}, Step: 0.008}
	plan, err := next.Plan(sitetest.Placed(t, site, 1, sc).Station, nil, sc.View(), next.Subject{})
	require.NoError(t, err)
	require.NotEmpty(t, plan.Candidates, plan.Reason)
	assert.Greater(t, plan.Candidates[0].XY[0], 9.0, "past the building, nearly 2 m uphill")
}
