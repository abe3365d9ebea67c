package run

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var errOver = errors.New("the run is over")

// launch starts the one goroutine that drives a run. It ends when the run does, or needs an answer.
func (s *Runs) launch(id string) { s.Workers.Go(func(ctx context.Context) { s.drive(ctx, id) }) }

func (s *Runs) drive(ctx context.Context, id string) {
	var waiting bool
	var err error
	for !waiting && err == nil {
		err = rescue.Call(func() (err error) {
			waiting, err = s.step(ctx, id)
			return err
		})
	}
	if err != nil && ctx.Err() == nil {
		problem := api.AsProblem(err)
		decision, isDecision := errors.AsType[calledOff](err)
		err = s.edit(ctx, id, func(tx *store.Tx, r *record) error {
			if isDecision {
				r.cancel(tx, decision.job.CancelledBy, decision.job.CancelReason)
				return nil
			}
			step, definition := r.current()
			step.State = api.Failed
			r.Problem = problem
			r.end(api.Failed)
			r.entry(fieldlog.Error, "").Write(tx, "The run failed at %s: %v", title(definition), problem)
			return nil
		})
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, errOver) {
		slog.Error("could not record the end of a run", "run", id, "error", err)
	}
}

// edit changes a run that is not over.
func (s *Runs) edit(ctx context.Context, id string, change func(*store.Tx, *record) error) error {
	return s.DB.Insist(ctx, func(tx *store.Tx) error { return editIn(tx, id, change) })
}

func editIn(tx *store.Tx, id string, change func(*store.Tx, *record) error) error {
	r, err := table.Get(tx, id)
	if err != nil {
		return err
	}
	if r.State.Final() {
		return errOver
	}
	err = change(tx, &r)
	r.save(tx)
	return err
}

// step does the current step, and reports whether the run now waits for an answer.
func (s *Runs) step(ctx context.Context, id string) (waiting bool, err error) {
	var begun *record
	err = s.edit(ctx, id, func(tx *store.Tx, r *record) error {
		step, definition := r.current()
		begun, waiting = nil, false // the change may be tried again
		step.State = api.Running
		switch {
		case definition.Kind == api.PersonStep:
			waiting = true
			r.ask(tx)
		case definition.Kind == api.CheckStep:
			return r.check(tx)
		case definition.OperationID == recipe.AddLogNote:
			return r.note(tx)
		default:
			begun = r
		}
		return nil
	})
	if err != nil || begun == nil {
		return waiting, err
	}
	output, err := (&action{Runs: s, run: *begun}).perform(ctx)
	if err != nil {
		return false, err
	}
	return false, s.edit(ctx, id, func(tx *store.Tx, r *record) error { return r.complete(tx, "", output) })
}

func title(step api.RecipeStep) string { return cmp.Or(step.Title, step.StepID) }

// complete finishes the current step and moves to the next, or to the end.
func (r *record) complete(tx *store.Tx, author string, output any) (err error) {
	step, definition := r.current()
	step.Output, err = convert[api.Object](output)
	if err != nil {
		return err
	}
	step.State = api.StepDone
	r.Jobs = nil
	r.entry(fieldlog.Run, author).Write(tx, "Step done: %s", title(definition))
	if next := r.index(step.StepID) + 1; next < len(r.Steps) {
		r.CurrentStepID = &r.Steps[next].StepID
		r.goOn()
		return nil
	}
	r.CurrentStepID = nil
	r.end(api.Succeeded)
	r.entry(fieldlog.Run, "").Write(tx, "Finished the recipe %s; interventions: %d", r.Recipe.Title, r.Interventions.Total)
	return nil
}

// ask makes the current step wait, with the bridge's own proposal if the recipe names a source that has every value.
func (r *record) ask(tx *store.Tx) {
	step, definition := r.current()
	step.State = api.StepWaiting
	r.waitFor(api.ForInput)
	r.entry(fieldlog.Run, "").Write(tx, "Waiting for an answer: %s", title(definition))
	if definition.ProposeFrom == "" {
		return
	}
	source := r.sourceOf(definition)
	input := api.Object{}
	for _, field := range definition.Needs {
		input[field] = source[field]
	}
	if checkNeeds(definition, input) == nil {
		step.Proposal = &api.Proposal{Input: input, By: api.Self, At: api.Now()}
	}
}

func (r *record) check(tx *store.Tx) error {
	_, definition := r.current()
	checks, _ := convert[[]report.Check](r.Steps[r.index(definition.Of)].Output["checks"]) // anything else has no checks
	var failed []string
	for _, name := range definition.Expect {
		if i := slices.IndexFunc(checks, func(c report.Check) bool { return c.Name == name }); i < 0 {
			failed = append(failed, name+" (missing)")
		} else if !checks[i].OK {
			failed = append(failed, strings.TrimSuffix(name+" ("+checks[i].Detail+")", " ()"))
		}
	}
	if len(failed) > 0 {
		return api.CheckFailed.Errorf("step %s: %s", definition.Of, strings.Join(failed, "; "))
	}
	return r.complete(tx, "", api.Object{"ok": true, "checked": definition.Expect})
}

func (r *record) note(tx *store.Tx) error {
	request, err := arguments[api.NoteRequest](*r)
	if err != nil {
		return err
	}
	entry, err := r.entry(fieldlog.Note, r.StartedBy).AddNote(tx, r.credited(request.Text))
	if err != nil {
		return err
	}
	return r.complete(tx, "", api.Object{"entry_id": entry.EntryID})
}
