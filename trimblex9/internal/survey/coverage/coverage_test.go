package coverage_test

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/coverage"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func TestClassesFollowRangeTimesStep(t *testing.T) {
	c, _, err := coverage.Assess(t.Context(), station.Points([]geom.Vec{{X: 3}, {Y: 10}, {X: -20}, {Y: -30}}), 0.001)
	require.NoError(t, err)
	for _, class := range c.Classes {
		assert.Equal(t, 0.25, class.Share, class.Name)
	}
	assert.InDelta(t, 10, c.SpacingMM.P50, 0.1)
	assert.Equal(t, 0.25, c.Plan.BeyondRadiusShare)
	assert.False(t, c.Plan.ShadowsAssessed)
	assert.Nil(t, c.Plan.ShadowM2)
}

func TestGroundBehindALowWallIsInShadow(t *testing.T) {
	var site world.Site
	site.Block(geom.XY{0, 3}, 0, geom.XY{2, 0.1}, 0, 0.75) // hides the ground from 3 to 6 m
	sc := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{Z: 1.5}}, Step: 0.006}
	c, img, err := coverage.Assess(t.Context(), sitetest.Dome(site, sc), sc.Step)
	require.NoError(t, err)
	assert.True(t, c.Plan.ShadowsAssessed)
	assert.Equal(t, color.Color(diagram.Red), img.At(250, 250-45))
	assert.Equal(t, color.Color(diagram.SpacingClasses[2].Color), img.At(250, 250+30))
}
