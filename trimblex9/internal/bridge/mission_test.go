package bridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

func (r *rig) missionPath() string { return "/projects/" + r.project + "/mission" }

func (r *rig) setMission(targets string) api.Mission {
	r.t.Helper()
	return call[api.Mission](r.agent, "PUT "+r.missionPath(),
		`{"goal": "Scan the house", "kind": "exterior", "done_when": "Every wall is seen", "targets": [`+targets+`]}`)
}

func (r *rig) update(targets string) api.Mission {
	r.t.Helper()
	return call[api.Mission](r.agent, "POST "+r.missionPath()+"/targets", `{"targets": [`+targets+`]}`)
}

func TestLedgerRules(t *testing.T) {
	r := newRig(t)
	r.viewer.refused("GET "+r.missionPath(), nil, api.NotFound, "No such mission")
	r.agent.refused(
		"PUT /projects/abc/mission",
		api.MissionRequest{Goal: "a", Kind: "room", DoneWhen: "b"},
		api.NotFound,
		"No such project",
	)
	elsewhere := r.area()
	elsewhere.ProjectID = call[api.Project](r.agent, "POST /projects", api.ProjectRequest{Name: "elsewhere"}).ProjectID
	scan, foreign := r.scan(r.area()), r.scan(elsewhere)
	before := r.setMission(`{"target_id": "door", "name": "Door", "note": "green"}`)
	const asked = `"face": {"from": [0, 0], "to": [5, 0]}, "question": "plumb"`
	for change, want := range map[string]string{
		`"target_id": "a b"`:                                   "1 to 64 letters",
		`"target_id": "new"`:                                   "name is required",
		`"status": "done"`:                                     "unknown status",
		`"status": "covered"`:                                  "names the stations",
		`"status": "declined", "note": ""`:                     "needs a note",
		`"status": "covered", "stations": ["` + foreign + `"]`: "not a scan of this project",
		`"status": "measured", "stations": ["` + scan + `"]`:   "needs a measurement_id",
		`"status": "measured", "stations": ["` + scan + `"], "measurement_id": "made-up"`: "not a measurement of this",
		`"question": "plumb"`:                                         "needs a face",
		`"question": "level"`:                                         "unknown question",
		`"face": {"from": [0, 0], "to": [0.1, 0]}`:                    "0.2 to 1000 m",
		`"tolerance": {"words": "w", "mm_per_m": 3}`:                  "only with a question",
		asked + `, "tolerance": {"words": "w", "mm_per_metre": 3}`:    "unknown field",
		asked + `, "tolerance": {"words": "w"}`:                       "exactly one of",
		asked + `, "status": "covered", "stations": ["` + scan + `"]`: "covered by its answer",
	} {
		batch := `{"targets": [{"target_id": "fine", "name": "Fine"}, {"target_id": "door", ` + change + `}]}`
		r.agent.refused("POST "+r.missionPath()+"/targets", batch, api.InvalidRequest, want)
	}
	r.agent.refused("POST "+r.missionPath()+"/targets/door/ask", nil, api.InvalidRequest, "no question")
	assert.Equal(t, before, get[api.Mission](r.viewer, r.missionPath()), "a refused batch changes nothing")

	const tolerance = `"tolerance": {"words": "w", "mm_per_m": 3}`
	door := r.update(`{"target_id": "door", "name": null, ` + asked + `, ` + tolerance + `}`).Targets[0]
	assert.Equal(t, []string{"Door", "green", "w"}, []string{door.Name, door.Note, door.Tolerance.Words})
	r.agent.refused("POST "+r.missionPath()+"/targets/door/ask", nil, api.Conflict, "not registered yet")
	assert.NotNil(t, r.update(`{"target_id": "door", "kind": "wall"}`).Targets[0].Tolerance)
	assert.Nil(t, r.update(`{"target_id": "door", "tolerance": null}`).Targets[0].Tolerance)

	r.update(`{"target_id": "door", "question": "", "status": "covered", "stations": ["` + scan + `"]}`)
	r.person.ok("DELETE /scans/"+scan, nil, "X-Confirm", scan)
	assert.Equal(t, api.Open, get[api.Mission](r.viewer, r.missionPath()).Targets[0].Status)
}

func TestSignOff(t *testing.T) {
	r := newRig(t)
	ready, sign := "POST "+r.missionPath()+"/ready", "POST "+r.missionPath()+"/sign-off"
	done := api.ReadyRequest{Summary: "Done"}
	r.setMission("")
	r.agent.refused(ready, done, api.Conflict, "the ledger is empty")
	r.setMission(`{"target_id": "a", "name": "Roof"}, {"target_id": "b", "name": "Cellar"}`)
	r.agent.refused(ready, done, api.Conflict, "2 targets are still open: Roof, Cellar")
	r.update(`{"target_id": "a", "status": "declined", "note": "too high"}`)
	r.agent.refused(ready, done, api.Conflict, "1 target is still open: Cellar")
	r.update(`{"target_id": "b", "status": "declined", "note": "no key"}`)
	assert.Empty(t, r.update(`{"target_id": "b", "status": "open"}`).Targets[1].Note, "the reason no longer holds")
	r.update(`{"target_id": "b", "status": "declined", "note": "locked"}`)
	r.person.refused(sign, nil, api.Conflict, "not ready")

	r.agent.ok(ready, done)
	changed := r.update(`{"target_id": "b", "note": "flooded"}`)
	assert.Equal(t, []any{api.Active, ""}, []any{changed.State, changed.ReadySummary})
	shown := call[api.Mission](r.agent, ready, done)
	again := call[api.Mission](r.agent, ready, api.ReadyRequest{Summary: "Nothing could be reached"})
	assert.Equal(t, "Nothing could be reached", again.ReadySummary)
	r.person.refused(sign, api.SignOff{Revision: shown.Revision}, api.Conflict, "changed since it was shown")
	signed := call[api.Mission](
		r.person,
		sign,
		api.SignOff{Revision: again.Revision, ConfirmedVia: strings.Repeat("é", 320)},
	)
	assert.Equal(
		t,
		[]any{api.SignedOff, "operator", strings.Repeat("é", 300)},
		[]any{signed.State, signed.SignedOffBy, signed.ConfirmedVia},
	)

	r.agent.refused(
		"POST "+r.missionPath()+"/targets",
		`{"targets": [{"target_id": "b", "note": "dry"}]}`,
		api.Conflict,
		"signed off",
	)
	r.agent.refused(ready, done, api.Conflict, "signed off")
	next := r.setMission("")
	require.Equal(t, []api.Mission{next, signed}, get[[]api.Mission](r.viewer, "/missions"))
}
