//go:build !race

package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

// fillDisk makes every write of the bridge's fail, by a limit of 0 on the size of its files, until free is called.
func (p *processRig) fillDisk() (free func()) {
	limit := func(bytes uint64) {
		require.NoError(
			p.t,
			unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil),
		)
	}
	limit(0)
	return func() { limit(unix.RLIM_INFINITY) }
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	p := newProcessRig(t, world.Room(), fine, 10)
	idle := func() bool { return p.scanner.sim.Phase() == "" }
	p.scanner.freeze()
	inFlight, queued := p.launch(p.dome()), p.request(p.person, p.area())

	free := p.fillDisk()
	p.person.refused("POST /scans", p.dome(), api.CacheError, "free space")
	p.agent.refused("POST /log", api.NoteRequest{Text: "lost?"}, api.CacheError, "")
	p.scanner.thaw()
	require.Eventually(t, idle, patience, poll)
	time.Sleep(20 * poll)
	assert.EqualValues(t, 1, p.scanner.launches.Load(), "what cannot be recorded does not start")
	scans := get[[]api.Scan](p.viewer, "/scans")
	require.Len(t, scans, 1)
	p.viewer.refused("GET /scans/"+scans[0].ScanID+"/tzf", nil, api.CacheError, "")
	assert.True(t, get[api.Status](p.viewer, "/status").Scanner.Connected)

	free()
	assert.Equal(t, scans[0].ScanID, p.viewer.ended(inFlight, api.Succeeded).Result.ScanID)
	p.viewer.ended(queued, api.Succeeded)
	p.assertTrue(p.registered(1))

	p.scanner.freeze()
	running := p.launch(p.area())
	free = p.fillDisk()
	p.person.ok("POST /jobs/"+running.JobID+"/cancel", nil)
	require.Eventually(t, idle, patience, poll, "the scanner stops all the same")
	free()
	p.viewer.ended(running, api.Cancelled)
	p.restart()
	assert.NotContains(t, p.viewer.log(), "lost?")
	assert.Len(t, get[[]api.Job](p.viewer, "/jobs"), 4)
}

func TestStopsHoldOnAFullDisk(t *testing.T) {
	for name, killed := range map[string]bool{"freed": false, "killed, then freed": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProcessRig(t, world.Room(), 0.03, 10)
			p.scanner.freeze()
			inFlight := p.launch(p.area())
			cancelled := p.request(p.person, p.area())
			g := p.grant(nil)
			granted := p.request(p.agent, p.area())
			run := call[api.Run](p.person, "POST /runs", p.recipe(closeUpStep+"id = 'a'"))
			run = until(p.viewer, "/runs/"+run.RunID, func(r api.Run) bool { return r.Steps[0].JobID != nil })

			free := p.fillDisk()
			assert.Equal(t, api.Cancelled, call[api.Job](p.person, "POST /jobs/"+cancelled.JobID+"/cancel", nil).State)
			assert.Equal(t, api.Cancelled, call[api.Run](p.person, "POST /runs/"+run.RunID+"/cancel", nil).State)
			p.person.ok("DELETE /grants/"+g.GrantID, nil)
			assert.Empty(t, get[[]api.Grant](p.viewer, "/grants"))
			if killed {
				p.restart()
			} else {
				free()
			}
			p.scanner.thaw()
			p.viewer.ended(inFlight, api.Succeeded)
			for _, j := range []api.Job{cancelled, granted, {JobID: *run.Steps[0].JobID}} {
				assert.Equal(t, "operator", p.viewer.ended(j, api.Cancelled).CancelledBy)
			}
			assert.Empty(t, get[[]api.Grant](p.viewer, "/grants"))
			assert.EqualValues(t, 1, p.scanner.launches.Load())
		})
	}
}

func TestScanStoppedOnAFullDiskIsNoSuccessAfterARestart(t *testing.T) {
	t.Parallel()
	p := newProcessRig(t, world.Room(), 0.03, 10)
	j := p.halfSwept(p.area())
	p.fillDisk()
	p.person.ok("POST /scans/stop", nil)
	p.awaitIdleScanner()
	p.restart()
	assert.Equal(t, "operator", p.viewer.ended(j, api.Cancelled).CancelledBy)
	j = until(p.viewer, "/jobs/"+j.JobID, func(j api.Job) bool { return j.PartialScanID != "" })
	assert.True(t, get[api.Scan](p.viewer, "/scans/"+j.PartialScanID).Partial)
}
