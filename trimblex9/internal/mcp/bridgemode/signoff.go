package bridgemode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/consent"
)

// signing is the result of asking for a signature.
type signing struct {
	SignedOff bool               `json:"signed_off"`
	Asked     *bool              `json:"asked,omitempty"`
	Action    mcpserver.Action   `json:"action,omitempty"`
	Ready     bool               `json:"ready,omitempty"`
	Message   string             `json:"message,omitempty"`
	Relayed   bool               `json:"relayed,omitempty"`
	Corrected map[string]float64 `json:"corrected,omitzero"`
	Run       json.RawMessage    `json:"run,omitempty"`
	Mission   json.RawMessage    `json:"mission,omitempty"`
}

func (s signing) content(err error) (mcpserver.Content, error) {
	text, _ := json.Marshal(s) // its parts came from JSON
	return alone(json.RawMessage(text), err)
}

// unsigned explains an outcome that is not a yes.
func unsigned(o consent.Outcome, question, ifRefused string) signing {
	s := signing{Asked: new(o.Verdict == consent.Refused || o.Verdict == consent.Unanswered)}
	if o.Answer.Action != mcpserver.Accepted {
		s.Action = o.Answer.Action
	}
	switch o.Verdict {
	case consent.Refused:
		s.Message = ifRefused
	case consent.SaidNo:
		s.Message = notAYes
	default:
		s.Message = "Nothing was signed. " + advice(o, question)
	}
	return s
}

type signOffArgs struct {
	runArg
	Summary string `json:"summary" default:"" desc:"A line for the person on what was measured and how well."`
	saidArg
	Corrections numbers `json:"corrections,omitempty" desc:"With person_said only: the numbers that the person changed, by field name."`
}

// review is a proposal as it is put to the person.
type review struct {
	run      api.Run
	step     api.RecipeStep
	proposal api.Proposal
	numeric  []string // the fields that the person can change
}

func (t *tools) review(ctx context.Context, runID string) (r review, err error) {
	run, recipe, err := t.runAndRecipe(ctx, runID)
	if err != nil {
		return r, err
	}
	if waiting := *cmp.Or(run.WaitingFor, new(api.Wait("nothing"))); waiting != api.ForInput || run.CurrentStepID == nil {
		return r, fmt.Errorf("run %s is not waiting for a person (state %s, waiting for %s)", runID, run.State, waiting)
	}
	r.run, r.step = run, definition(recipe, *run.CurrentStepID)
	if r.step.Review == api.ReviewFinal {
		return r, fmt.Errorf("step '%s' is yours: answer it with scanner_advance_run", r.step.StepID)
	}
	proposal := progress(run, r.step.StepID).Proposal
	if proposal == nil || proposal.Input == nil {
		return r, errors.New("nothing to sign off yet: propose an answer first with scanner_propose")
	}
	r.proposal = *proposal
	for _, field := range r.step.Needs {
		if _, isNumber := proposal.Input[field].(float64); isNumber {
			r.numeric = append(r.numeric, field)
		}
	}
	return r, nil
}

func spoken(field string) string { return strings.ReplaceAll(field, "_", " ") }

// values words everything that the step needs, since the person signs all of it.
func (r review) values() string {
	if len(r.numeric) == 0 {
		text, _ := json.Marshal(r.proposal.Input) // it came from JSON
		return string(text)
	}
	var parts []string
	for _, field := range r.step.Needs {
		text, _ := json.Marshal(r.proposal.Input[field])
		parts = append(parts, spoken(field)+" "+string(text))
	}
	return strings.Join(parts, ", ")
}

func (r review) form(summary string) mcpserver.Form {
	parts := []string{cmp.Or(r.step.Title, r.step.StepID) + ": " + r.values() + ".", r.proposal.Note, summary}
	form := mcpserver.Form{
		Message: strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), " "),
		Fields:  []mcpserver.Field{mcpserver.Checkbox("confirm", "These are right, with any changes made below")},
	}
	for _, field := range r.numeric {
		proposed, _ := json.Marshal(r.proposal.Input[field]) // it came from JSON
		form.Fields = append(
			form.Fields,
			mcpserver.Field{Name: field, Schema: &schema.Schema{Type: "number", Description: spoken(field), Default: proposed}},
		)
	}
	return form
}

// changed returns the numbers that differ from the proposal.
func (r review) changed(given func(field string) (float64, bool)) map[string]float64 {
	changed := map[string]float64{}
	for _, field := range r.numeric {
		if n, ok := given(field); ok && n != r.proposal.Input[field] {
			changed[field] = n
		}
	}
	return changed
}

func (t *tools) signOff(ctx context.Context, in signOffArgs) (mcpserver.Content, error) {
	r, err := t.review(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	isNumeric := func(field string) bool { return slices.Contains(r.numeric, field) }
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(in.Corrections)), isNumeric)
	if len(others) > 0 {
		return nil, fmt.Errorf(
			"corrections can only change %s; not %s",
			cmp.Or(strings.Join(r.numeric, ", "), "numbers"),
			strings.Join(others, ", "),
		)
	}
	if t.PersonToken == "" {
		message := fmt.Sprintf("Ask the person to confirm %s in the %s, run %s.", r.values(), webUI, in.RunID)
		return signing{Asked: new(false), Message: message}.content(nil)
	}
	form := r.form(in.Summary)
	outcome := t.asker.Ask(ctx, consent.Question{
		ProjectID: r.run.ProjectID, Said: in.PersonSaid, Form: form,
		Agrees: func(a mcpserver.Answer) bool { return a.Ticked("confirm") },
	})
	if !outcome.Yes() {
		return unsigned(
			outcome,
			form.Message+" Is that right?",
			"The person did not confirm. Ask them what is wrong.",
		).content(nil)
	}
	s := signing{
		SignedOff: true,
		Relayed:   outcome.Verdict == consent.Relayed,
		Corrected: r.changed(func(field string) (float64, bool) {
			n, ok := outcome.Answer.Values[field].(float64)
			return n, ok
		}),
	}
	if s.Relayed {
		s.Corrected = r.changed(func(field string) (float64, bool) { n, ok := in.Corrections[field]; return n, ok })
	}
	input := maps.Clone(r.proposal.Input)
	for field, n := range s.Corrected {
		input[field] = n
	}
	input["confirmed_via"] = outcome.Via
	run, err := t.person.JSON(
		ctx,
		to(route.Advance, in.RunID),
		api.StepAnswer{StepID: r.step.StepID, Input: input},
	)
	s.Run = t.shownRun(ctx, run)
	return s.content(err)
}
