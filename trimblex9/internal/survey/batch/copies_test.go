//go:build !race

package batch_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestACopyInAnotherFormatIsNoSecondStation(t *testing.T) {
	t.Parallel()
	site, places := world.Furnished(1, 8, 6, 1)
	scanner := sitetest.Tripod(site, places[0], 0.02, 1)
	original := sitetest.Scan(sitetest.Dome(site, scanner))
	var thinned []cloud.Point
	random, turn := rand.New(rand.NewPCG(1, 1)), geom.Pose{Turn: 1}.Motion()
	require.NoError(t, sitetest.Dome(site, scanner)(t.Context(), func(points []geom.Vec) error {
		for _, p := range points {
			if p := turn.Point(p); random.IntN(2) == 0 {
				thinned = append(thinned, cloud.Point{X: geom.Round(p.X, 3), Y: geom.Round(p.Y, 3), Z: geom.Round(p.Z, 3)})
			}
		}
		return nil
	}))
	scanner.Seed++

	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("a.ply", original)
	f.write("sorted.copc.laz", original)
	f.write("turned and thinned.e57", cloud.Scan{Points: cloud.Of(thinned)})
	f.write("again.ply", sitetest.Scan(sitetest.Dome(site, scanner)))
	for _, name := range []string{"sorted.copc.laz", "turned and thinned.e57"} {
		_, err := f.survey("a.ply", name)
		assert.ErrorContains(t, err, "the same scan", name)
	}
	result, err := f.survey("a.ply", "again.ply")
	require.NoError(t, err, "a second scan from the same tripod")
	assert.True(t, result.Registration.Stations[1].Verdict.Trusted())
}
