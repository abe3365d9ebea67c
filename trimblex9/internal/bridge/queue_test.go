package bridge_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filelock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

func (r *rig) inPhase(j api.Job, phase string) api.Job {
	r.t.Helper()
	j = until(r.viewer, "/jobs/"+j.JobID, func(j api.Job) bool { return j.Phase == phase || j.State.Final() })
	require.Equal(r.t, phase, j.Phase, "%s: %v", j.State, j.Problem)
	return j
}

func TestScanGoesThroughItsPhases(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	request := r.area()
	request.Color = true
	j, next := r.launch(request), r.request(r.person, r.area())
	status := get[api.Status](r.viewer, "/status")
	assert.Equal(t, &j.JobID, status.Scanner.CurrentJobID)
	r.assertNoSecret(string(r.viewer.ok("GET /status", nil)))

	r.scanner.holdAt(scannersim.Sweeping)
	sweeping := r.inPhase(j, "sweeping")
	r.scanner.holdAt(scannersim.Colouring)
	assert.Greater(t, *r.inPhase(j, "imaging").Progress, *sweeping.Progress)
	assert.Equal(t, api.Queued, get[api.Job](r.viewer, "/jobs/"+next.JobID).State)
	r.scanner.thaw()
	j = r.viewer.ended(j, api.Succeeded)
	assert.Equal(t, 1.0, *j.Progress)
	assert.Empty(t, j.Phase)
	next = r.viewer.ended(next, api.Succeeded)

	scans := get[[]api.Scan](r.viewer, "/scans?project_id="+r.project)
	require.Len(t, scans, 2)
	assert.Equal(t, []string{next.Result.ScanID, j.Result.ScanID}, []string{scans[0].ScanID, scans[1].ScanID})
	scan := scans[1]
	assert.True(t, scan.Color)
	assert.Equal(t, request.Window, scan.Window)
	assert.InDelta(t, scan.Timings.GeometryReadyS-scan.Timings.LevelingS, scan.Timings.SweepS, 1e-3)
	assert.Greater(t, scan.Timings.DoneS, scan.Timings.GeometryReadyS)
}

func TestCancelStopsTheScannerAndKeepsWhatItFiled(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	g := r.grant(nil)
	j := r.inPhase(r.request(r.agent, r.area()), "leveling")
	r.scanner.holdAt(scannersim.Sweeping)
	until(r.viewer, "/jobs/"+j.JobID, func(j api.Job) bool { return *j.Progress > 0.45 })
	r.scanner.sim.Set(func(c *scannersim.Conditions) { c.Speed = 0 }) // so that the cancelled task lingers
	r.agent.ok("POST /jobs/"+j.JobID+"/cancel", nil)
	r.agent.ended(j, api.Cancelled)
	assert.Positive(t, r.scanner.stops.Load())
	assert.Equal(
		t,
		g.ScansUsed+1,
		get[[]api.Grant](r.viewer, "/grants")[0].ScansUsed,
		"the scanner had it, so nothing is refunded",
	)

	next := r.inPhase(r.request(r.person, r.area()), "waiting")
	r.restart()
	r.scanner.thaw()
	whole := get[api.Scan](r.viewer, "/scans/"+r.viewer.ended(next, api.Succeeded).Result.ScanID)
	partial := get[api.Scan](r.viewer, "/scans/"+get[api.Job](r.viewer, "/jobs/"+j.JobID).PartialScanID)
	assert.Less(t, partial.PointCount, whole.PointCount)
	assert.Contains(t, r.viewer.log(), "it is partial, with 55% of its sweep")
	assert.True(t, partial.Partial)
	assert.False(t, whole.Partial)
}

func TestGarbledLaunchIsCancelled(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	r.scanner.on("POST /scans", func(w http.ResponseWriter, request *http.Request) {
		request.Body = io.NopCloser(strings.NewReader("garbage"))
		r.scanner.sim.ServeHTTP(w, request)
	})
	problem := r.viewer.ended(r.request(r.person, r.area()), api.Failed).Problem
	assert.Equal(t, api.Conflict, problem.Code)
	assert.Regexp(
		t,
		`^the scanner did not accept the request as sent \(.*scanType.*\); its task was cancelled$`,
		problem.Detail,
	)
	assert.Positive(t, r.scanner.stops.Load())
}

func TestLostLaunchIsNeverSentAgain(t *testing.T) {
	for name, arrives := range map[string]bool{"reply lost": true, "request lost": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.scanner.on("POST /scans", func(_ http.ResponseWriter, request *http.Request) {
				if arrives {
					r.scanner.sim.ServeHTTP(httptest.NewRecorder(), request)
				}
				panic(http.ErrAbortHandler)
			})
			if j := r.request(r.person, r.area()); arrives {
				r.viewer.ended(j, api.Succeeded)
			} else {
				assert.Contains(t, r.viewer.ended(j, api.Failed).Problem.Detail, "no sign of this scan")
			}
			assert.EqualValues(t, 1, r.scanner.launches.Load())
		})
	}
}

func TestAnotherClientsTaskIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	r.scanner.direct("POST /scans", "{}")
	assert.Equal(t, api.ScannerBusy, r.viewer.ended(r.request(r.person, r.area()), api.Failed).Problem.Code)
	until(r.viewer, "/status", func(s api.Status) bool { return s.Scanner.Busy })
	assert.Zero(t, r.scanner.launches.Load()+r.scanner.stops.Load())
}

func TestScannerDropsOffMidScan(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	j := r.launch(r.dome())
	r.scanner.offline.Store(true)
	assert.Equal(t, api.ScannerDisconnected, r.viewer.ended(j, api.Failed).Problem.Code)
	until(r.viewer, "/status", func(s api.Status) bool { return !s.Scanner.Connected })
	assert.Contains(t, string(r.viewer.ok("GET /status", nil)), `"scanner":{"connected":false}`)
	r.person.refused("POST /scans", r.dome(), api.ScannerDisconnected, "")

	r.scanner.thaw()
	r.scanner.offline.Store(false)
	j = until(r.viewer, "/jobs/"+j.JobID, func(j api.Job) bool { return j.PartialScanID != "" })
	assert.Equal(t, j.PartialScanID, r.registered(1).Stations[0].ScanID, "the dome that it finished alone is registered")
	assert.EqualValues(t, 1, r.scanner.launches.Load())
}

func TestScanThatOverrunsIsStopped(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	j := r.launch(r.area())
	r.stop()
	db, err := store.Open(string(r.config.Settings.Data))
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *store.Tx) error {
		return job.Edit(tx, j.JobID, func(r *job.Record) { r.Launch.At = r.Launch.At.Add(-46 * time.Minute) })
	}))
	require.NoError(t, db.Close())
	r.start()
	assert.Contains(t, r.viewer.ended(j, api.Failed).Problem.Detail, "not over after 45m0s; its task was cancelled")
	assert.Positive(t, r.scanner.stops.Load())
}

func TestCancelThatDidNotArriveIsRepeated(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	j := r.launch(r.area())
	r.scanner.offline.Store(true)
	r.person.ok("POST /jobs/"+j.JobID+"/cancel", nil)
	r.viewer.ended(j, api.Failed) // not "cancelled": the scanner may still be moving
	r.scanner.offline.Store(false)
	require.Eventually(t, func() bool { return r.scanner.stops.Load() > 0 }, patience, poll)
}

func TestCachedScansOutliveTheLink(t *testing.T) {
	r := newRig(t)
	cached, unread := r.scan(r.area()), r.uncachedScan()
	file, preview := r.viewer.ok("GET /scans/"+cached+"/tzf", nil), r.viewer.ok("GET /scans/"+cached+"/preview", nil)
	scans := get[[]api.Scan](r.viewer, "/scans")

	r.scanner.offline.Store(true)
	r.restart()
	assert.Equal(t, scans, get[[]api.Scan](r.viewer, "/scans"))
	assert.True(t, bytes.Equal(file, r.viewer.ok("GET /scans/"+cached+"/tzf", nil)))
	assert.True(t, bytes.Equal(preview, r.viewer.ok("GET /scans/"+cached+"/preview", nil)))
	r.viewer.ok("GET /scans/"+cached+"/coverage/image", nil)
	r.agent.job("POST /scans/"+cached+"/exports", api.ExportRequest{Format: "las"})
	r.viewer.refused("GET /scans/"+unread+"/tzf", nil, api.ScannerDisconnected, "")
}

func TestAimOnlyFromThePresentStation(t *testing.T) {
	r := newRig(t)
	aim := func(scanID string) api.AimRequest {
		return api.AimRequest{ReferenceScanID: scanID, Box: api.Box{X0: 10, Y0: 5, X1: 30, Y1: 15}}
	}
	first := r.scan(r.dome())
	window := call[api.Aim](r.viewer, "POST /aim", aim(first)).Window
	r.viewer.refused(
		"POST /aim",
		api.AimRequest{ReferenceScanID: first, Box: api.Box{X0: 5, X1: 5, Y1: 9}},
		api.InvalidRequest,
		"box has zero width",
	)
	closeUp := r.area()
	closeUp.Window = &window
	held := r.request(r.agent, closeUp)

	r.scanner.moveTo(1)
	r.viewer.refused("POST /aim", aim(first), api.InstrumentMoved, "new overview")
	second := r.scan(r.dome())
	r.viewer.ok("POST /aim", aim(second))
	r.person.ok("DELETE /scans/"+second, nil, "X-Confirm", second)
	r.viewer.refused("POST /aim", aim(first), api.InstrumentMoved, "earlier station")

	r.person.ok("POST /jobs/"+held.JobID+"/approve", nil)
	assert.Equal(t, api.InstrumentMoved, r.viewer.ended(held, api.Failed).Problem.Code)
}

func TestDeleteWaitsForADirectServersTurn(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "scanner.lock")
	r := newRig(t, func(c *bridge.Config) { c.LockPath = lock })
	doomed := r.scan(r.area())
	release, err := filelock.Try(lock)
	require.NoError(t, err)
	var released atomic.Bool
	time.AfterFunc(300*time.Millisecond, func() {
		released.Store(true)
		release()
	})
	r.person.ok("DELETE /scans/"+doomed, nil, "X-Confirm", doomed)
	assert.True(t, released.Load())
}

func TestDelete(t *testing.T) {
	r := newRig(t)
	doomed, kept := r.scan(r.area()), r.scan(r.area())
	made := r.agent.job("POST /scans/"+doomed+"/exports", nil)
	r.person.refused("DELETE /scans/"+doomed, nil, api.ConfirmMismatch, "X-Confirm")

	r.scanner.freeze()
	running := r.launch(r.area())
	assert.Contains(t, string(r.person.send("DELETE /scans/"+doomed, nil, "X-Confirm", doomed).body), "scanner_busy")
	r.scanner.thaw()
	r.viewer.ended(running, api.Succeeded)

	r.scanner.on("DELETE /scans/", func(http.ResponseWriter, *http.Request) {}) // says yes, and does nothing
	assert.Contains(t, string(r.person.send("DELETE /scans/"+doomed, nil, "X-Confirm", doomed).body), "not confirmed")
	r.viewer.ok("GET /exports/"+made.ExportID+"/file", nil)

	r.scanner.on("", nil)
	r.person.ok("DELETE /scans/"+doomed, nil, "X-Confirm", doomed)
	r.viewer.refused("GET /scans/"+doomed+"/tzf", nil, api.NotFound, "No such scan")
	r.viewer.refused("GET /exports/"+made.ExportID, nil, api.NotFound, "No such export")
	assert.Empty(t, r.cached(doomed))
	assert.Len(t, r.viewer.ok("GET /scans/"+kept+"/tzf", nil), int(get[api.Scan](r.viewer, "/scans/"+kept).TZFBytes))
}

func TestRefusedCancelIsNotCalledCancelled(t *testing.T) {
	r := newRig(t)
	r.scanner.sim.Set(func(c *scannersim.Conditions) { c.HoldAt, c.RefuseCancel = scannersim.Levelling, true })
	j := r.launch(r.area())
	r.person.ok("POST /jobs/"+j.JobID+"/cancel", nil)
	assert.Contains(
		t,
		r.viewer.ended(j, api.Failed).Problem.Error(),
		"(500) — it would not cancel the task, and may still be moving",
	)
}
