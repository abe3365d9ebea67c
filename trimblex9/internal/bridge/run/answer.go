package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
)

// Fields of a step's output that say how it was answered. An agent can set neither.
const (
	confirmedVia     = "confirmed_via"
	proposalAccepted = "proposal_accepted"
)

// Advance answers the step that a run waits at. An agent may answer only a step whose review is final.
func (s *Runs) Advance(ctx context.Context, by api.Caller, id string, answer api.StepAnswer) (api.Run, error) {
	if err := s.tryAim(ctx, by, id, answer); api.InvalidRequest.Is(err) {
		return api.Run{}, err
	}
	return s.steer(by, id, func(tx *store.Tx, r *record) error {
		step, definition, err := r.waitingAt(answer)
		if err != nil {
			return err
		}
		if !by.IsPerson() && definition.Review != api.ReviewFinal {
			return api.Cannot("answer a person's step").WithHint("Propose an answer, and ask the person to sign it off.")
		}
		output := plainInput(answer.Input)
		var corrections []api.Correction
		if step.Proposal != nil {
			corrections = compare(by.Name, step.StepID, step.Proposal.Input, output)
			output[proposalAccepted] = len(corrections) == 0
		}
		if by.IsPerson() {
			via, _ := answer.Input[confirmedVia].(string)
			if via != "" {
				output[confirmedVia] = fmt.Sprintf("%.300s", via)
			}
			count(&r.Interventions, step.Proposal != nil, corrections, via)
			for _, c := range corrections {
				r.entry(fieldlog.Approval, by.Name).Write(tx, "%s", c)
			}
			if err := s.correctMeasurement(tx, r, by.Name, output); err != nil {
				return err
			}
		}
		tx.After(func() { s.launch(id) })
		return r.complete(tx, by.Name, output)
	})
}

// tryAim does the aiming that would follow an answer, so that a bad box is refused while it can still be put right.
func (s *Runs) tryAim(ctx context.Context, by api.Caller, id string, answer api.StepAnswer) error {
	r, err := table.Get(s.DB, id)
	if err != nil || !by.Steers(r.StartedBy) {
		return err
	}
	step, _, err := r.waitingAt(answer)
	next := r.index(answer.StepID) + 1
	if err != nil || next == len(r.Steps) || r.Recipe.Steps[next].OperationID != recipe.AimFromPreview {
		return nil
	}
	step.Output = answer.Input
	r.CurrentStepID = &r.Steps[next].StepID
	_, err = (&action{Runs: s, run: r}).aim(ctx)
	return err
}

// Propose suggests an answer, in place of any earlier one, and leaves the step waiting.
func (s *Runs) Propose(by api.Caller, id string, answer api.StepAnswer) (api.Run, error) {
	if err := api.CheckText("note", answer.Note, 0, 2000); err != nil {
		return api.Run{}, err
	}
	return s.steer(by, id, func(tx *store.Tx, r *record) error {
		step, definition, err := r.waitingAt(answer)
		if err == nil {
			step.Proposal = &api.Proposal{Input: plainInput(answer.Input), By: by.Name, At: api.Now(), Note: answer.Note}
			r.entry(fieldlog.Run, by.Name).Write(tx, "Proposed an answer: %s", title(definition))
		}
		return err
	})
}

func plainInput(input api.Object) api.Object {
	plain := maps.Clone(input)
	delete(plain, confirmedVia)
	delete(plain, proposalAccepted)
	return plain
}

// waitingAt returns the step that an answer fits.
func (r *record) waitingAt(answer api.StepAnswer) (*api.RunStep, api.RecipeStep, error) {
	i := r.index(answer.StepID)
	if i < 0 {
		return nil, api.RecipeStep{}, api.NoSuch("step", answer.StepID)
	}
	step := &r.Steps[i]
	definition := r.Recipe.Steps[i]
	if step.State != api.StepWaiting {
		return nil, definition, api.Conflict.Errorf("step %s is %s, not waiting", step.StepID, step.State)
	}
	return step, definition, cmp.Or(checkNeeds(definition, answer.Input), r.checkValues(definition, answer.Input))
}

func checkNeeds(step api.RecipeStep, input api.Object) error {
	if input == nil {
		return api.InvalidRequest.Errorf("input must be an object")
	}
	missing := slices.DeleteFunc(slices.Clone(step.Needs), func(field string) bool { return input[field] != nil })
	if len(missing) > 0 {
		return api.InvalidRequest.Errorf("missing: %s", strings.Join(missing, ", "))
	}
	return nil
}

// compare returns the proposed values that were given differently.
func compare(by, stepID string, proposed, given api.Object) (corrections []api.Correction) {
	for _, field := range slices.Sorted(maps.Keys(proposed)) {
		if given[field] == nil || reflect.DeepEqual(proposed[field], given[field]) {
			continue
		}
		c := api.Correction{StepID: stepID, Field: field, Proposed: proposed[field], Given: given[field], By: by}
		from, wasNumber := c.Proposed.(float64)
		if to, isNumber := c.Given.(float64); wasNumber && isNumber {
			c.Delta = new(to - from)
		}
		corrections = append(corrections, c)
	}
	return corrections
}

func count(n *api.Interventions, proposed bool, corrections []api.Correction, via string) {
	n.Total++
	n.Corrections = append(n.Corrections, corrections...)
	switch {
	case !proposed:
		n.Answered++
	case len(corrections) > 0:
		n.Corrected++
	default:
		n.Confirmed++
	}
	if strings.HasPrefix(via, "relayed") {
		n.Relayed++
	}
}
