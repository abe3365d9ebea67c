package sitetest

import (
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Seeds returns how many trials a test should make: quick, times SURVEY_SWEEP if that is set.
func Seeds(quick uint64) uint64 {
	times, _ := strconv.ParseUint(os.Getenv("SURVEY_SWEEP"), 10, 32)
	return quick * max(1, times)
}

// Between returns a function that draws evenly between two values, the same for the same seed.
func Between(seed uint64) func(low, high float64) float64 {
	random := rand.New(rand.NewPCG(seed, 5))
	return func(low, high float64) float64 { return low + (high-low)*random.Float64() }
}

// Placed scans a dome and prepares it, at its true pose.
func Placed(t testing.TB, site world.Site, number int, sc Scanner) station.Placed {
	t.Helper()
	prepared, err := station.Prepare(t.Context(), Dome(site, sc))
	require.NoError(t, err)
	return station.Placed{Station: prepared, Number: number, ScanID: strconv.Itoa(number), Pose: sc.Pose}
}

// Scan returns a source as the file writers take it.
func Scan(source station.Source) cloud.Scan {
	return cloud.Scan{Points: func(ctx context.Context, visit func([]cloud.Point) error) error {
		return source(ctx, func(batch []geom.Vec) error {
			points := make([]cloud.Point, len(batch))
			for i, p := range batch {
				points[i] = cloud.Point{X: p.X, Y: p.Y, Z: p.Z}
			}
			return cloud.Of(points)(ctx, visit)
		})
	}}
}
