//go:build !race

package bridge_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// fine is a density at which the room registers.
const fine = 0.2

func (r *rig) stationAt(spot int) string {
	r.scanner.moveTo(spot)
	return r.scan(r.dome())
}

// fromWorld returns the pose that takes the world's true frame into a scan's.
func (r *rig) fromWorld(scanID string) geom.Pose {
	tripod, _ := r.scanner.sim.TripodOf(scanID)
	return tripod.Pose.Inverse()
}

func (r *rig) assertTrue(g report.Registration) {
	r.t.Helper()
	for _, s := range g.Stations {
		truth := r.fromWorld(g.Stations[0].ScanID).Mul(r.fromWorld(s.ScanID).Inverse())
		assert.True(
			r.t,
			s.Verdict.Trusted() && s.Pose().Near(truth, 0.005, 0.05*geom.Degree),
			"station %d: %s %v",
			s.Station,
			s.Verdict,
			s.Reasons,
		)
	}
}

func faceTarget(id string, face report.Face) string {
	text, _ := json.Marshal(face)
	return `{"target_id": "` + id + `", "name": "` + id + `", "face": ` + string(text) + `}`
}

func TestFacesFollowTheFrame(t *testing.T) {
	room := world.Room()
	r := newRigIn(t, room, fine)
	project := "/projects/" + r.project
	assert.Regexp(t, "^Not registered yet", get[report.Registration](r.viewer, project+"/registration").Summary)
	r.viewer.refused(
		"POST "+project+"/registration/face",
		api.FaceRequest{WallID: "w1"},
		api.Conflict,
		"the project is not registered yet",
	)
	r.viewer.refused("GET "+project+"/registration/plan", nil, api.NotFound, "No such registration")
	assert.Contains(t, string(r.viewer.ok("GET "+project+"/minimap?format=svg", nil)), "<svg")

	first, second := r.stationAt(0), r.stationAt(1)
	r.assertTrue(r.registered(2))
	r.viewer.refused(
		"POST "+project+"/registration/face",
		api.FaceRequest{WallID: "w99"},
		api.InvalidRequest,
		"unknown wall_id",
	)
	inside := room.Walls[2].Face()
	outside := report.Face{From: inside.To, To: inside.From, Side: inside.Side}
	m := r.setMission(
		faceTarget("in", inside.Moved(r.fromWorld(first))) + "," + faceTarget("out", outside.Moved(r.fromWorld(first))),
	)
	assert.Equal(
		t,
		[]api.TargetStatus{api.Covered, api.Open},
		[]api.TargetStatus{m.Targets[0].Status, m.Targets[1].Status},
	)
	assert.Equal(t, []string{first, second}, m.Targets[0].Stations)
	r.agent.refused(
		"POST "+r.missionPath()+"/targets",
		`{"targets": [{"target_id": "out", "status": "covered", "stations": ["`+first+`"]}]}`,
		api.InvalidRequest,
		"0% of its face",
	)

	require.NotNil(t, m.Targets[0].Face.ZM, "a face with no height is on the latest station's storey")
	upstairs := *m.Targets[0].Face
	upstairs.ZM = new(*upstairs.ZM + 3.3)
	r.agent.ok("POST "+r.missionPath()+"/targets", `{"targets": [`+faceTarget("upstairs", upstairs)+`]}`)
	assert.Equal(t, api.Open, get[api.Mission](r.viewer, r.missionPath()).Targets[2].Status, "nobody has been upstairs")

	_, _, points := r.export(second, api.ExportRequest{Format: "las", Frame: api.ProjectFrame})
	toWorld, farthest := r.fromWorld(first).Inverse().Motion(), 0.0
	for _, p := range points {
		farthest = max(farthest, math.Abs(toWorld.Point(geom.Vec{X: p.X, Y: p.Y, Z: p.Z}).X))
	}
	assert.InDelta(t, 4.5, farthest, 0.02, "in the project frame, station 2's points lie on the room's true end walls")

	r.person.ok("DELETE /scans/"+first, nil, "X-Confirm", first)
	r.registered(1)
	carried := get[api.Mission](r.viewer, r.missionPath()).Targets[0]
	assert.Less(t, carried.Face.From.Dist(inside.Moved(r.fromWorld(second)).From), 0.01)
	assert.Equal(t, []string{second}, carried.Stations)

	r.person.ok("DELETE /scans/"+second, nil, "X-Confirm", second)
	r.registered(0)
	lost := get[api.Mission](r.viewer, r.missionPath()).Targets[0]
	assert.Nil(t, lost.Face, "with no link to any later frame, it would name another wall")
	assert.Equal(t, api.Open, lost.Status)
}

func TestUnreadableStationIsShownAsSuch(t *testing.T) {
	r := newRigIn(t, world.Room(), fine)
	r.scanner.on("GET /tzfs/1/file", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, get[[]api.Scan](r.viewer, "/scans")[0].TZFBytes))
	})
	r.stationAt(0)
	g := r.registered(1)
	assert.Equal(t, report.Unplaced, g.Stations[0].Verdict)
	assert.Contains(t, g.Summary, "Station 1 could not be read")
	r.viewer.ok("GET /projects/"+r.project+"/minimap", nil)
	told := []api.Result{{Text: "Station 1 has no trusted place, so its points are left out.", Failed: true}}
	assert.Equal(t, told, r.setMission("").Results, "whoever signs is told")

	r.scanner.on("", nil)
	r.agent.job("POST /projects/"+r.project+"/registration", nil)
	assert.Equal(t, report.Frame, r.registered(1).Stations[0].Verdict)
}

func TestWorkerRegisters(t *testing.T) {
	r := newRigIn(t, world.Room(), fine)
	r.stationAt(0)
	r.registered(1)
	w := worker.Worker{
		Bridge: bridgeclient.New(
			*r.url.Load()+"/v1",
			r.secrets[api.Agent],
		),
		Name:    "laptop",
		Version: "test",
		Poll:    poll,
		Log:     slog.New(slog.DiscardHandler),
	}
	require.ErrorContains(t, w.Run(t.Context()), "forbidden")

	w.Bridge = bridgeclient.New(*r.url.Load()+"/v1", r.secrets[api.Worker])
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- w.Run(ctx) }()
	until(r.viewer, "/workers", func(w []api.WorkerStatus) bool { return len(w) == 1 })
	second := r.stationAt(1)
	r.assertTrue(r.registered(2))
	stop()
	require.NoError(t, <-stopped)
	assert.Regexp(t, "Registered on laptop", r.viewer.log())
	assert.Len(t, r.cached(second+".station"), 1, "the bridge holds what the worker prepared")
}

func TestWorkerVanishes(t *testing.T) {
	r := newRigIn(t, world.Room(), fine, func(c *bridge.Config) { c.WorkerPatience = 3 * time.Second })
	laptop := r.as(api.Worker)
	claimed := laptop.send("POST /work/claim", worker.Claim{Worker: "laptop"})
	r.request(r.person, r.dome())
	for began := time.Now(); claimed.status != http.StatusOK; time.Sleep(poll) {
		require.Less(t, time.Since(began), patience)
		claimed = laptop.send("POST /work/claim", worker.Claim{Worker: "laptop"})
	}
	var a worker.Assignment
	require.NoError(t, json.Unmarshal(claimed.body, &a))
	r.viewer.ended(api.Job{JobID: a.JobID}, api.Succeeded)
	assert.Contains(t, r.viewer.log(), "The bridge registers by itself: the worker laptop went silent")
	laptop.refused("POST /work/"+a.JobID+"/result", worker.Result{}, api.Conflict, "taken it back")
	assert.Equal(
		t,
		report.Frame,
		get[report.Registration](r.viewer, "/projects/"+r.project+"/registration").Stations[0].Verdict,
	)
}
