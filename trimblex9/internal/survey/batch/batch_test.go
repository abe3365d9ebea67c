package batch_test

import (
	"bytes"
	"encoding/json"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func TestRun(t *testing.T) {
	site, places := sitetest.Furnished(1, 8, 6, 2)
	scans := []batch.Scan{
		{Name: "door.tzf", Source: site.Dome(site.Tripod(places[0], 0.015, 1))},
		{Name: "window.tzf", Source: site.Dome(site.Tripod(places[1], 0.015, 2))},
	}
	var progress []float64
	result, err := batch.Run(t.Context(), scans, func(_ string, done float64) { progress = append(progress, done) })
	require.NoError(t, err)
	assert.True(t, slices.IsSorted(progress), progress)
	assert.Contains(t, result.String(), "Station 2 (window.tzf): single")

	var written report.Registration
	require.NoError(t, json.Unmarshal(result.Files[0].Data, &written))
	assert.InDelta(t, places[0].Dist(places[1]), written.Stations[1].Pose().Shift.XY().Len(), 0.001)
	_, err = png.Decode(bytes.NewReader(result.Files[3].Data))
	assert.NoError(t, err)

	_, err = batch.Run(t.Context(), []batch.Scan{scans[0], scans[0]}, nil)
	assert.ErrorContains(t, err, "door.tzf is given twice")
	_, err = batch.Run(t.Context(), []batch.Scan{{Name: "map.las", Source: station.Points([]geom.Vec{{Y: 5_400_000}})}}, nil)
	assert.ErrorContains(t, err, "map.las: the points do not lie round the origin")
}
