package bridge_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

const closeUpStep = `
[[steps]]
kind = "action"
operation = "startScan"
arguments.kind = "area"
arguments.mode = "STD_L0"
arguments.window = { start_ha = 1, delta_ha = 0.3, start_va = 1.4, delta_va = 0.3 }
`

const questions = `
[[inputs]]
name = "room"
choices = ["hall", "attic"]

[[steps]]
id = "guess"
kind = "person"
instructions = "Guess the width."
needs = ["width"]
review = "final"

[[steps]]
id = "confirm"
kind = "person"
instructions = "Is it right?"
needs = ["width"]
propose_from = "guess"

[[steps]]
id = "note"
kind = "action"
operation = "addLogNote"
arguments = { text = "The {{input.room}} is {{steps.confirm.width}} wide" }
`

// recipe installs steps as the recipe "test", and returns a request to run it.
func (r *rig) recipe(steps string) api.RunRequest {
	dir := r.config.Settings.RecipeDir()
	require.NoError(r.t, os.MkdirAll(dir, 0o700))
	require.NoError(
		r.t,
		os.WriteFile(filepath.Join(dir, "test.toml"), []byte("id = 'test'\ntitle = 'Test'\nversion = 1\n"+steps), 0o600),
	)
	return api.RunRequest{RecipeID: "test", ProjectID: r.project, Inputs: api.Object{"room": "hall"}}
}

// at waits until a run waits at a step. With no step, it waits for the end.
func (c client) at(run api.Run, stepID string) api.Run {
	c.t.Helper()
	run = until(c, "/runs/"+run.RunID, func(r api.Run) bool {
		return r.State.Final() || r.State == api.WaitingForPerson && *r.CurrentStepID == stepID
	})
	require.Equal(c.t, stepID == "", run.State.Final(), "%s: %v", run.State, run.Problem)
	return run
}

func answer(stepID string, input api.Object) api.StepAnswer {
	return api.StepAnswer{StepID: stepID, Input: input}
}

func TestOnlyAPersonAnswersAPersonsStep(t *testing.T) {
	r := newRig(t)
	request := r.recipe(questions)
	r.agent.refused(
		"POST /runs/check",
		api.RunRequest{RecipeID: "test", ProjectID: r.project},
		api.InvalidRequest,
		"missing input: room",
	)
	r.agent.refused(
		"POST /runs",
		api.RunRequest{RecipeID: "test", Inputs: api.Object{"room": "shed"}},
		api.InvalidRequest,
		`["hall","attic"]`,
	)
	run := r.agent.at(call[api.Run](r.agent, "POST /runs", request), "guess")
	advance, propose := "POST /runs/"+run.RunID+"/advance", "POST /runs/"+run.RunID+"/propose"
	r.recipe(closeUpStep + "id = 'other'") // the run keeps the recipe that it began with

	r.agent.refused(advance, answer("confirm", api.Object{"width": 1}), api.Conflict, "not waiting")
	r.agent.refused(advance, answer("nothing", api.Object{}), api.NotFound, "No such step")
	r.agent.refused(advance, answer("guess", api.Object{"width": nil}), api.InvalidRequest, "missing: width")
	r.otherAgent.refused(advance, answer("guess", api.Object{"width": 1}), api.Forbidden, "another's run")
	r.agent.ok(advance, answer("guess", api.Object{"width": 900, "why": "by eye", "confirmed_via": "asked in the chat"}))

	run = r.agent.at(run, "confirm")
	assert.Equal(t, api.Object{"width": 900.0, "why": "by eye"}, run.Steps[0].Output)
	assert.Equal(t, api.Self, run.Steps[1].Proposal.By)
	r.agent.refused(advance, answer("confirm", api.Object{"width": 900}), api.Forbidden, "answer a person's step")
	r.agent.ok(propose, answer("confirm", api.Object{"width": 910}))

	r.restart()
	r.person.ok(
		advance,
		`{"step_id": "confirm", "input": {"width": 912.5, "confirmed_via": "relayed by the agent: “912.5”"}}`,
	)
	run = r.agent.at(run, "")
	assert.Equal(t, api.Succeeded, run.State)
	assert.Nil(t, run.CurrentStepID)
	assert.Equal(t, false, run.Steps[1].Output["proposal_accepted"])
	assert.Equal(t, api.Interventions{Total: 1, Corrected: 1, Relayed: 1, Corrections: []api.Correction{
		{StepID: "confirm", Field: "width", Proposed: 910.0, Given: 912.5, Delta: new(2.5), By: "operator"},
	}}, run.Interventions)
	assert.Contains(t, r.viewer.log(), "agent: The hall is 912.5 wide (operator corrected width from 910 to 912.5)\n")
	assert.Contains(t, r.viewer.log(), "operator: operator corrected width from 910 to 912.5\n")
}

func TestApprovingARunAllowsItsOwnScansOnly(t *testing.T) {
	r := newRig(t)
	run := r.agent.at(call[api.Run](r.agent, "POST /runs", r.recipe(closeUpStep+"id = 'a'"+closeUpStep+"id = 'b'")), "a")
	assert.Equal(t, api.ForApproval, *run.WaitingFor)
	assert.Equal(t, api.Running, run.Steps[0].State)
	r.restart()
	r.person.ok("POST /jobs/"+*run.Steps[0].JobID+"/approve", api.Approval{Run: true})
	assert.Equal(t, api.AwaitingApproval, r.request(r.agent, r.area()).State)

	run = r.agent.at(run, "")
	assert.Equal(t, api.Succeeded, run.State)
	assert.Equal(t, api.Interventions{Total: 1, Approvals: 1, Corrections: []api.Correction{}}, run.Interventions)
	g := get[[]api.Grant](r.viewer, "/grants")[0]
	assert.Equal(t, []int{1, 1}, []int{*g.MaxScans, g.ScansUsed})
	assert.Equal(t, []api.Authorization{{GrantID: g.GrantID, GrantedBy: "operator", Note: g.Note}}, run.AuthorizedBy)
	assert.EqualValues(t, 2, r.scanner.launches.Load())
}

func TestRunsEnd(t *testing.T) {
	r := newRig(t)
	request := r.recipe(closeUpStep + "id = 'a'\n[[steps]]\nid = 'b'\nkind = 'check'\nof = 'a'\nexpect = ['sharp']")
	states := func(run api.Run) []api.State { return []api.State{run.State, run.Steps[0].State, run.Steps[1].State} }

	denied := r.agent.at(call[api.Run](r.agent, "POST /runs", request), "a")
	r.person.ok("POST /jobs/"+*denied.Steps[0].JobID+"/cancel", nil)
	denied = r.agent.at(denied, "")
	assert.Equal(t, []api.State{api.Cancelled, api.StepSkipped, api.StepPending}, states(denied))
	assert.Equal(t, "operator denied it", denied.CancelReason)
	assert.Nil(t, denied.Problem)

	dropped := r.agent.at(call[api.Run](r.agent, "POST /runs", request), "a")
	r.agent.ok("POST /jobs/"+*dropped.Steps[0].JobID+"/cancel", nil)
	dropped = r.agent.at(dropped, "")
	assert.Equal(t, []api.State{api.Failed, api.Failed, api.StepPending}, states(dropped))
	assert.Equal(t, api.Conflict, dropped.Problem.Code)

	checked := r.person.at(call[api.Run](r.person, "POST /runs", request), "")
	assert.Equal(t, []api.State{api.Failed, api.StepDone, api.Failed}, states(checked))
	assert.Equal(t, api.CheckFailed.Errorf("step a: sharp (missing)"), checked.Problem)

	r.scanner.freeze()
	cancelled := until(
		r.viewer,
		"/runs/"+call[api.Run](r.person, "POST /runs", request).RunID,
		func(r api.Run) bool { return r.Steps[0].JobID != nil },
	)
	j := r.inPhase(api.Job{JobID: *cancelled.Steps[0].JobID}, "leveling")
	r.agent.refused("POST /runs/"+cancelled.RunID+"/cancel", nil, api.Forbidden, "another's run")
	r.person.ok("POST /runs/"+cancelled.RunID+"/cancel", nil)
	r.viewer.ended(j, api.Cancelled)
	cancelled = r.person.at(cancelled, "")
	assert.Equal(t, []api.State{api.Cancelled, api.StepSkipped, api.StepPending}, states(cancelled))
	assert.Nil(t, cancelled.Problem)
	assert.Positive(t, r.scanner.stops.Load())
}

func TestRunLeftOvernightAsksBeforeItScansAgain(t *testing.T) {
	r := newRig(t)
	r.scanner.freeze()
	run := call[api.Run](r.person, "POST /runs", r.recipe(closeUpStep+"id = 'a'"+closeUpStep+"id = 'b'"))
	run = until(r.viewer, "/runs/"+run.RunID, func(r api.Run) bool { return r.Steps[0].JobID != nil })
	r.inPhase(api.Job{JobID: *run.Steps[0].JobID}, "leveling")
	r.stop()
	r.config.Settings.ApprovalTimeoutS = 0.1
	time.Sleep(100 * time.Millisecond)
	r.scanner.thaw()
	r.start()
	run = r.person.at(run, "")
	assert.Equal(t, api.StepDone, run.Steps[0].State)
	assert.Contains(t, run.Problem.Detail, "nobody approved it")
	assert.EqualValues(t, 1, r.scanner.launches.Load())
}

func TestTheManualsRecipe(t *testing.T) {
	r := newRig(t)
	page, err := os.ReadFile("../../docs/recipes.md")
	require.NoError(t, err)
	steps := regexp.MustCompile("(?s)\\[\\[inputs]].*?\n```").Find(page)
	run := r.person.at(call[api.Run](r.person, "POST /runs", r.recipe(string(steps[:len(steps)-3]))), "look")
	assert.Equal(t, "las", run.Steps[1].Output["format"])
	r.person.ok("POST /runs/"+run.RunID+"/advance", answer("look", api.Object{"complete": true}))
	assert.Equal(t, 1, r.person.at(run, "").Interventions.Answered)
}
