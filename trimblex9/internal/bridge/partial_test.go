package bridge_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

// halfSwept returns a job whose sweep is held at half way.
func (r *rig) halfSwept(request api.ScanRequest) api.Job {
	r.scanner.holdAt(scannersim.Sweeping)
	j := r.request(r.person, request)
	return until(r.viewer, "/jobs/"+j.JobID, func(j api.Job) bool { return j.Progress != nil && *j.Progress > 0.45 })
}

func (r *rig) awaitIdleScanner() {
	require.Eventually(r.t, func() bool { return r.scanner.sim.Phase() == "" }, patience, poll)
}

func TestSweepStoppedAtTheScannerIsNoSuccess(t *testing.T) {
	r := newRig(t)
	j := r.halfSwept(r.area())
	r.scanner.direct("DELETE /tasks/1", "")
	j = r.viewer.ended(j, api.Failed)
	assert.Regexp(t, `^the sweep was stopped at 5\d%`, j.Problem.Detail)
	assert.True(t, get[api.Scan](r.viewer, "/scans/"+j.PartialScanID).Partial)
}

func TestDomeStoppedWhileTheBridgeIsDownIsPartialEverywhere(t *testing.T) {
	r := newRig(t)
	j := r.halfSwept(r.dome())
	r.stop()
	r.scanner.direct("DELETE /tasks/1", "")
	r.awaitIdleScanner()
	r.start()

	id := r.viewer.ended(j, api.Failed).PartialScanID
	listed := get[[]api.Scan](r.viewer, "/scans")[0]
	require.True(t, listed.Partial)
	assert.InDelta(t, 0.55, *listed.SweptShare, 0.03)
	assert.Contains(t, r.registered(1).Summary, "Station 1 is a partial scan")
	assert.True(t, get[api.Sweep](r.viewer, "/scans/"+id+"/coverage").Partial)
	r.agent.job("POST /scans/"+id+"/exports", nil)
	assert.Contains(t, r.viewer.log(), "The check sweep failed")
	m := r.setMission(`{"target_id": "a", "name": "Hall", "status": "covered", "stations": ["` + id + `"]}`)
	assert.Equal(t, []api.Result{{TargetID: "a", Text: "Hall: it rests on a partial scan of station 1."}}, m.Results)
}

func TestAnotherClientsPartialScanIsMarkedOnceRead(t *testing.T) {
	r := newRig(t)
	r.scanner.holdAt(scannersim.Sweeping)
	r.scanner.direct("POST /scans", "{}")
	require.Eventually(t, func() bool { return r.scanner.sim.Phase() == scannersim.Sweeping }, patience, poll)
	r.scanner.direct("DELETE /tasks/1", "")
	r.awaitIdleScanner()
	scan := get[[]api.Scan](r.viewer, "/scans")[0]
	assert.Nil(t, scan.SweptShare, "nothing is claimed of a file that has not been read")
	r.viewer.ok("GET /scans/"+scan.ScanID+"/tzf", nil)
	assert.True(t, get[api.Scan](r.viewer, "/scans/"+scan.ScanID).Partial)
}

func TestSweepThatEndsUnseenIsJudgedByItsFile(t *testing.T) {
	r := newRig(t)
	unseen := func() api.Job {
		r.scanner.freeze()
		j := r.launch(r.area())
		r.stop()
		r.scanner.thaw()
		r.awaitIdleScanner()
		r.start()
		return r.viewer.ended(j, api.Succeeded)
	}
	whole := unseen().Result
	assert.Empty(t, whole.Note)
	assert.Equal(t, api.Sweep{SweptShare: new(1.0)}, get[api.Scan](r.viewer, "/scans/"+whole.ScanID).Sweep)

	r.scanner.on("GET /tzfs/", http.NotFound)
	doubted := unseen()
	assert.Contains(t, doubted.Result.Note, "may have been stopped early")

	r.scanner.on("", nil)
	r.viewer.ok("GET /scans/"+doubted.Result.ScanID+"/tzf", nil)
	assert.Empty(t, get[api.Job](r.viewer, "/jobs/"+doubted.JobID).Result.Note, "the file has since been read")
}
