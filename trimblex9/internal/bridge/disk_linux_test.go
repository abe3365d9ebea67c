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
