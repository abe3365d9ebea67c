package bridge_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

// export returns a finished export, its file, and the points that the file holds.
func (r *rig) export(scanID string, request api.ExportRequest) (e api.Export, file []byte, points []cloud.Point) {
	r.t.Helper()
	e = get[api.Export](r.viewer, "/exports/"+r.agent.job("POST /scans/"+scanID+"/exports", request).ExportID)
	file = r.viewer.ok("GET /exports/"+e.ExportID+"/file", nil)
	contents, err := format.Read(bytes.NewReader(file), int64(len(file)))
	require.NoError(r.t, err)
	require.NoError(r.t, contents.Points(context.Background(), func(batch []cloud.Point) error {
		points = append(points, batch...)
		return nil
	}))
	return e, file, points
}

func TestExports(t *testing.T) {
	r := newRig(t)
	scan := get[api.Scan](r.viewer, "/scans/"+r.scan(r.dome()))
	n := int(scan.PointCount)
	for _, kind := range format.Written() {
		e, file, points := r.export(scan.ScanID, api.ExportRequest{Format: kind})
		require.Len(t, points, n, kind)
		assert.Equal(t, []int64{scan.PointCount, int64(len(file))}, []int64{e.PointCount, e.Bytes})
		assert.InDelta(t, 3, e.BoundsM.Max[2]-e.BoundsM.Min[2], 0.02, "a levelled room is as high as its ceiling")
		for _, check := range e.Checks {
			assert.True(t, check.OK, check.Name)
		}
		switch kind {
		case "ply":
			_, body, _ := bytes.Cut(file, []byte("end_header\n"))
			assert.Len(t, body, 15*n)
		case "las":
			assert.Len(t, file, 227+20*n)
			var offsets [3]float64
			_, err := binary.Decode(file[155:], binary.LittleEndian, &offsets)
			require.NoError(t, err)
			assert.Equal(t, e.BoundsM.Min, offsets)
		}
	}
	greys := func(intensity string) map[uint16]bool {
		_, _, points := r.export(scan.ScanID, api.ExportRequest{Format: "las", Intensity: intensity})
		seen := map[uint16]bool{}
		for _, p := range points {
			seen[p.Intensity] = true
		}
		return seen
	}
	assert.Equal(t, map[uint16]bool{128 * 257: true}, greys("none"))
	assert.Greater(t, len(greys("auto")), 10)
	r.agent.refused(
		"POST /scans/"+scan.ScanID+"/exports",
		api.ExportRequest{Format: "dwg"},
		api.InvalidRequest,
		`unknown format "dwg"; valid: `,
	)

	view := r.viewer.ok("GET /scans/"+scan.ScanID+"/view?max_points=10000", nil)
	assert.Equal(t, "X9V1", string(view[:4]))
	assert.Len(t, view, 16+14*int(binary.LittleEndian.Uint32(view[4:])))
}

func TestBadFilesAreNotKept(t *testing.T) {
	r := newRig(t)
	scan := get[api.Scan](r.viewer, "/scans/"+r.uncachedScan())
	failure := func(request api.ExportRequest) api.Code {
		return r.agent.ended(call[api.Job](r.agent, "POST /scans/"+scan.ScanID+"/exports", request), api.Failed).Problem.Code
	}
	bySize := map[int64]api.Code{scan.TZFBytes / 2: api.ScannerDisconnected, scan.TZFBytes: api.DecodeFailed}
	for size, want := range bySize {
		r.scanner.on("GET /tzfs/1/file", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) })
		assert.Equal(t, want, failure(api.ExportRequest{}))
		assert.Empty(t, r.cached(scan.ScanID))
		assert.Empty(t, r.cached("exp"))
	}
	r.scanner.on("GET /tzfs/1/preview", http.NotFound)
	assert.Equal(t, api.DecodeFailed, failure(api.ExportRequest{Intensity: "preview"}))
	r.export(scan.ScanID, api.ExportRequest{})

	box := api.MeasureRequest{Box: &api.Box{X1: 9999, Y1: 5}}
	r.scanner.on("", nil)
	assert.Equal(
		t,
		api.MeasureFailed,
		r.agent.ended(call[api.Job](r.agent, "POST /scans/"+scan.ScanID+"/measurements", box), api.Failed).Problem.Code,
	)
}

func TestCancelledExportLeavesNoFile(t *testing.T) {
	r := newRig(t)
	scan := r.uncachedScan()
	release := make(chan struct{})
	defer close(release)
	r.scanner.on("GET /tzfs/1/file", func(http.ResponseWriter, *http.Request) { <-release })
	j := r.inPhase(call[api.Job](r.agent, "POST /scans/"+scan+"/exports", nil), "downloading")
	r.agent.ok("POST /jobs/"+j.JobID+"/cancel", nil)
	r.agent.ended(j, api.Cancelled)
	assert.Empty(t, r.cached("exp"))
}

func TestCardOutLosesNothing(t *testing.T) {
	r := newRig(t)
	scan := r.scan(r.area())
	r.viewer.ok("GET /scans/"+scan+"/tzf", nil)
	r.scanner.on("GET /s", func(w http.ResponseWriter, request *http.Request) {
		_, _ = w.Write(
			[]byte(
				map[string]string{"/api/v1/scans": "[]", "/api/v1/status": `{"storage": {"isPresent": false}}`}[request.URL.Path],
			),
		)
	})
	r.viewer.ok("GET /scans/"+scan+"/tzf", nil)

	r.scanner.on("", nil)
	r.scanner.direct("DELETE /scans/0", "")
	r.viewer.refused("GET /scans/"+scan+"/tzf", nil, api.NotFound, "No such scan")
	assert.Empty(t, r.cached(scan), "a scan that has really gone takes its copy with it")
}
