package run

import (
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// maxSizeM is beyond the scanner's range.
const maxSizeM = 300

// slipFactor is how many times a size may differ from the measured one. Beyond it lie a wrong unit and a lost or
// doubled digit, which make ten times or more; within it, one pane taken for a window of three.
const slipFactor = 5

// sizeUnits returns how many of a field's units make a metre, if its name says that it is the size of something.
func sizeUnits(field string) (perMetre float64, isSize bool) {
	words := strings.Split(field, "_")
	if len(words) < 2 || !slices.Contains([]string{"width", "height", "length", "depth"}, words[len(words)-2]) {
		return 0, false
	}
	perMetre, isSize = map[string]float64{"mm": 1000, "cm": 100, "m": 1}[words[len(words)-1]]
	return perMetre, isSize
}

// checkValues refuses what cannot be so: a size that is no size or is a slip of the hand,
// or anything but a number in place of one.
func (r *record) checkValues(step api.RecipeStep, input api.Object) error {
	for _, field := range step.Needs {
		given, isNumber := input[field].(float64)
		measured, wasNumber := r.sourceOf(step)[field].(float64)
		perMetre, isSize := sizeUnits(field)
		switch {
		case !isNumber && (isSize || wasNumber):
			return api.InvalidRequest.Errorf("%s must be a number", field)
		case isSize && (given <= 0 || given > maxSizeM*perMetre):
			return api.InvalidRequest.Errorf("%s is %g; it must be above 0 and at most %g", field, given, maxSizeM*perMetre)
		case isSize && measured > 0 && max(given/measured, measured/given) > slipFactor:
			return api.InvalidRequest.Errorf("%s is %g, where the scanner measured %g", field, given, measured).
				WithHint("Check the unit. If the wrong thing was measured, cancel the run.")
		}
	}
	return nil
}

// sourceOf returns the output that a step's proposal comes from, or nil.
func (r *record) sourceOf(step api.RecipeStep) api.Object {
	if step.ProposeFrom == "" {
		return nil
	}
	return r.Steps[r.index(step.ProposeFrom)].Output
}

// correctMeasurement enters a person's answer in the measurement that the step was proposed from, if it differs
// from what was measured. That is not always the proposal, which an agent may have replaced.
func (s *Runs) correctMeasurement(tx *store.Tx, r *record, by string, given api.Object) error {
	_, step := r.current()
	source := r.sourceOf(step)
	id, _ := source["measurement_id"].(string)
	corrections := compare(by, step.StepID, source, given)
	corrections = slices.DeleteFunc(
		corrections,
		func(c api.Correction) bool { return !slices.Contains(step.Needs, c.Field) },
	)
	if id == "" || len(corrections) == 0 {
		return nil
	}
	source["corrections"] = corrections
	if err := measure.Correct(tx, id, corrections); err != nil {
		return err
	}
	return mission.ResultsChanged(tx, r.ProjectID)
}

// credited ends a recipe's note with who corrected what, since the note goes under the name of the run's starter.
func (r *record) credited(note string) string {
	if len(r.Interventions.Corrections) == 0 {
		return note
	}
	return note + " (" + strings.Join(api.Views(r.Interventions.Corrections, api.Correction.String), "; ") + ")"
}
