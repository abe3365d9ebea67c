package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
)

func (r *rig) grant(change func(*api.GrantRequest)) api.Grant {
	request := api.GrantRequest{ProjectID: r.project, ExpiresAt: time.Now().Add(time.Hour), Note: "asked in the chat"}
	if change != nil {
		change(&request)
	}
	return call[api.Grant](r.person, "POST /grants", request)
}

func TestHeldScanMovesNothingUntilApproved(t *testing.T) {
	r := newRig(t)
	held, denied := r.request(r.agent, r.area()), r.request(r.agent, r.area())
	assert.Equal(t, api.AwaitingApproval, held.State)
	assert.Equal(t, "site", held.ProjectName)
	assert.Equal(t, 2, get[api.Status](r.viewer, "/status").Bridge.QueueLength)

	r.restart()
	r.otherAgent.refused("POST /jobs/"+denied.JobID+"/cancel", nil, api.Forbidden, "another's job")
	denied = call[api.Job](r.person, "POST /jobs/"+denied.JobID+"/cancel", nil)
	assert.Equal(t, api.Cancelled, denied.State)
	assert.Equal(t, "operator denied it", denied.CancelReason)
	r.person.refused("POST /jobs/"+denied.JobID+"/approve", nil, api.Conflict, "job is cancelled, not awaiting approval")
	assert.Zero(t, r.scanner.launches.Load())

	r.person.ok("POST /jobs/"+held.JobID+"/approve", nil)
	done := r.agent.ended(held, api.Succeeded)
	assert.Equal(t, "operator", done.ApprovedBy)
	assert.Equal(t, done, call[api.Job](r.agent, "POST /jobs/"+held.JobID+"/cancel", nil), "a finished job stays as it is")
	assert.EqualValues(t, 1, r.scanner.launches.Load())
}

func TestWhatAGrantCovers(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	r.launch(r.area()) // keeps the others queued
	elsewhere := call[api.Project](r.agent, "POST /projects", api.ProjectRequest{Name: "elsewhere"})
	colour := r.dome()
	colour.Color = true

	r.grant(func(g *api.GrantRequest) { g.ProjectID, g.AllowColor = elsewhere.ProjectID, true })
	r.grant(func(g *api.GrantRequest) { g.RunID, g.AllowColor = new("run_other"), true })
	r.grant(func(g *api.GrantRequest) { g.AllowedModes, g.AllowColor = []string{"STD_L2"}, true })
	assert.Equal(t, api.AwaitingApproval, r.request(r.agent, r.dome()).State)

	once, open := r.grant(func(g *api.GrantRequest) { g.MaxScans = new(1) }), r.grant(nil)
	assert.Equal(t, api.AwaitingApproval, r.request(r.agent, colour).State)
	first, second := r.request(r.agent, r.dome()), r.request(r.agent, r.dome())
	assert.Equal(t, []string{once.GrantID, open.GrantID}, []string{first.GrantID, second.GrantID}, "the oldest is charged")
	assert.Equal(t, 1, get[[]api.Grant](r.viewer, "/grants")[3].ScansUsed, "a used-up grant stays listed")

	r.agent.ok("POST /jobs/"+first.JobID+"/cancel", nil)
	assert.Zero(t, get[[]api.Grant](r.viewer, "/grants")[3].ScansUsed)

	r.person.ok("DELETE /grants/"+open.GrantID, nil)
	assert.Equal(t, "operator revoked its grant", r.agent.ended(second, api.Cancelled).CancelReason)
	assert.Len(t, get[[]api.Grant](r.viewer, "/grants"), 4)
	r.person.refused("DELETE /grants/"+open.GrantID, nil, api.NotFound, "No such grant")
	assert.EqualValues(t, 1, r.scanner.launches.Load())

	soon := time.Now().Add(time.Hour)
	r.person.refused(
		"POST /grants",
		api.GrantRequest{ProjectID: r.project, ExpiresAt: time.Now()},
		api.InvalidRequest,
		"in the future",
	)
	r.person.refused("POST /grants", api.GrantRequest{ProjectID: "abc", ExpiresAt: soon}, api.NotFound, "No such project")
	r.person.refused(
		"POST /grants",
		api.GrantRequest{ProjectID: r.project, ExpiresAt: soon, AllowedModes: []string{"L9"}},
		api.InvalidRequest,
		"unknown mode",
	)
}

func TestGrantThatExpiresInTheQueueStartsNothing(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	r.launch(r.area())
	r.grant(func(g *api.GrantRequest) { g.ExpiresAt = time.Now().Add(2 * time.Second) })
	queued := r.request(r.agent, r.area())
	require.Equal(t, api.Queued, queued.State)
	until(r.viewer, "/grants", func(g []api.Grant) bool { return len(g) == 0 })
	r.scanner.thaw()
	assert.Contains(t, r.agent.ended(queued, api.Failed).Problem.Detail, "expired")
	assert.EqualValues(t, 1, r.scanner.launches.Load())
}

func TestStaleRequestsLapse(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	inFlight := r.launch(r.area())
	queued := r.request(r.person, r.area())
	r.stop()
	r.config.Settings.ApprovalTimeoutS = 0.1
	time.Sleep(100 * time.Millisecond)
	r.start()
	r.scanner.thaw()
	r.viewer.ended(inFlight, api.Succeeded)
	assert.Contains(t, r.viewer.ended(queued, api.Cancelled).CancelReason, "waited too long")
	assert.Contains(t, r.viewer.ended(r.request(r.agent, r.area()), api.Cancelled).CancelReason, "nobody approved it")
	assert.EqualValues(t, 1, r.scanner.launches.Load())
}

func TestAdmission(t *testing.T) {
	r := newRig(t, func(c *bridge.Config) { c.Settings.MaxQueue = 1 })
	refused := func(change func(*api.ScanRequest), code api.Code, words string) {
		t.Helper()
		request := r.area()
		change(&request)
		r.agent.refused("POST /scans/check", request, code, words)
		r.person.refused("POST /scans", request, code, words)
	}
	refused(func(s *api.ScanRequest) { s.Kind = "" }, api.InvalidRequest, "unknown kind")
	refused(func(s *api.ScanRequest) { s.Window, s.Mode = nil, "L9" }, api.InvalidRequest, "needs a window")
	refused(func(s *api.ScanRequest) { s.Kind = api.FullDome }, api.InvalidRequest, "must have none")
	refused(func(s *api.ScanRequest) { s.Window.StartHA = 6.3 }, api.InvalidRequest, "start_ha")
	refused(func(s *api.ScanRequest) { s.Window.DeltaHA = 0 }, api.InvalidRequest, "delta_ha")
	refused(func(s *api.ScanRequest) { s.Window.DeltaVA = 3 }, api.InvalidRequest, "start_va + delta_va")
	refused(
		func(s *api.ScanRequest) { s.Mode, s.ProjectID = "L9", "abc" },
		api.InvalidRequest,
		`unknown mode "L9"; valid: STD_L0`,
	)
	refused(func(s *api.ScanRequest) { s.ProjectID = "abc" }, api.NotFound, "No such project")
	refused(func(s *api.ScanRequest) { s.ProjectID = "site" }, api.NotFound, "not its name or number")

	asIs := func(*api.ScanRequest) {}
	r.scanner.reports(`{"batteryLevel": 9, "storage": {"availableSize": 5}}`)
	refused(asIs, api.BatteryLow, "battery 9% is below 15%")
	r.scanner.reports(`{"batteryLevel": 9, "pluggedToAC": true, "storage": {"availableSize": 1999000000}}`)
	refused(asIs, api.StorageLow, "")
	r.scanner.reports(`{"instrumentMovedSinceLastScan": true}`)
	refused(asIs, api.InstrumentMoved, "new overview")
	r.scanner.reports(`{}`)
	r.agent.ok("POST /scans/check", r.area())
	assert.Empty(t, get[[]api.Job](r.viewer, "/jobs"))

	held := r.request(r.agent, r.area())
	refused(asIs, api.Conflict, "the queue is full (1 jobs)")
	r.scanner.reports(`{"batteryLevel": 9}`)
	r.person.ok("POST /jobs/"+held.JobID+"/approve", nil)
	assert.Equal(t, api.BatteryLow, r.agent.ended(held, api.Failed).Problem.Code, "it is checked again at the launch")
	assert.Zero(t, r.scanner.launches.Load())
}

func TestStopEndsEveryScanAndPausesTheGrants(t *testing.T) {
	r := newRig(t)
	r.grant(nil)
	r.scanner.freeze()
	launches := func(n int) func() bool { return func() bool { return int(r.scanner.launches.Load()) == n } }
	own := r.request(r.agent, r.area())
	require.Eventually(t, launches(1), patience, poll)
	r.agent.ok("POST /jobs/"+own.JobID+"/cancel", nil)

	running := r.request(r.agent, r.area())
	queued := r.request(r.agent, r.area())
	require.Equal(t, api.Queued, running.State, "an agent that stops its own scan keeps its permission")
	require.Eventually(t, launches(2), patience, poll)
	assert.Len(t, call[[]api.Job](r.person, "POST /scans/stop", nil), 2)
	r.viewer.ended(running, api.Cancelled)
	assert.Nil(t, r.viewer.ended(queued, api.Cancelled).StartedAt)

	r.scanner.thaw()
	r.restart()
	held := r.request(r.agent, r.area())
	require.Equal(t, api.AwaitingApproval, held.State)
	assert.Contains(t, r.viewer.log(), "the next scan needs approval")
	r.person.ok("POST /jobs/"+held.JobID+"/approve", nil)
	assert.Equal(t, api.Queued, r.request(r.agent, r.area()).State)
}
