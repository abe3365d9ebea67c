package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// lostScan returns an agent's job that failed when the link dropped. The link is still down, and the scanner busy.
func (r *rig) lostScan() api.Job {
	r.grant(nil)
	r.scanner.freeze()
	j := r.inPhase(r.request(r.agent, r.area()), "leveling")
	r.scanner.offline.Store(true)
	return r.viewer.ended(j, api.Failed)
}

func TestStopReachesAScanThatWasLostFromSight(t *testing.T) {
	t.Run("once the link is back", func(t *testing.T) {
		r := newRig(t)
		j := r.lostScan()
		r.scanner.offline.Store(false)
		status := until(r.viewer, "/status", func(s api.Status) bool { return s.Scanner.Connected })
		assert.Equal(t, &j.JobID, status.Scanner.CurrentJobID, "which is what shows Stop on the page")
		require.Zero(t, r.scanner.stops.Load())

		stopped := call[[]api.Job](r.person, "POST /scans/stop", nil)
		require.Len(t, stopped, 1)
		assert.Equal(t, "operator", stopped[0].CancelledBy)
		r.awaitIdleScanner()
	})
	t.Run("while the link is down, and across a restart", func(t *testing.T) {
		r := newRig(t)
		j := r.lostScan()
		require.Equal(t, "operator", call[api.Job](r.person, "POST /jobs/"+j.JobID+"/cancel", nil).CancelledBy)
		r.restart()
		r.scanner.offline.Store(false)
		r.awaitIdleScanner()
		assert.Equal(t, api.AwaitingApproval, r.request(r.agent, r.area()).State)
	})
}

func TestStopThatArrivesBetweenScansHoldsTheNext(t *testing.T) {
	r := newRig(t)
	r.grant(nil)
	r.agent.job("POST /scans", r.area())
	assert.Empty(t, call[[]api.Job](r.person, "POST /scans/stop", nil))
	assert.Equal(t, api.AwaitingApproval, r.request(r.agent, r.area()).State)
}
