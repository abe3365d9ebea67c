package bridge_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// The file is as the first release cached it, for the middle of a bare room 4.1 m by 3.1 m. It is never rewritten.
func TestAStationOfTheFirstFormatServesUntilItsScanCanBeRead(t *testing.T) {
	packed, err := os.Open("testdata/format1.station.gz")
	require.NoError(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	require.NoError(t, err)
	stored, err := io.ReadAll(unpacked)
	require.NoError(t, err)

	r := newRig(t)
	id := r.scan(r.dome())
	r.registered(1)
	cached := r.cached(id + ".station")[0]
	require.NoError(t, os.WriteFile(cached, stored, 0o600))
	require.NoError(t, os.Remove(filepath.Join(filepath.Dir(cached), "seals", id+".station")))
	require.NoError(t, os.Remove(r.cached(id + ".tzf")[0]))
	endWall := func() report.FaceCoverage {
		r.restart()
		face := api.FaceRequest{From: []float64{2.05, -1.5}, To: []float64{2.05, 1.5}}
		return call[report.FaceCoverage](r.viewer, "POST /projects/"+r.project+"/registration/face", face)
	}

	r.scanner.offline.Store(true)
	assert.True(t, endWall().Covered)
	r.scanner.offline.Store(false)
	assert.False(t, endWall().Covered, "the scan itself is of another room")
}
