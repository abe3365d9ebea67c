package bridgemode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// handling says who does a step, and for one that waits for an answer, the exact calls. An empty runID is not yet
// known.
func handling(step api.RecipeStep, runID string) string {
	run := fmt.Sprintf(`"run_id": %q`, cmp.Or(runID, "RUN_ID"))
	answer := fmt.Sprintf(`{%s, "step_id": %q, "input": %s}`, run, step.StepID, inputForm(step))
	signOff := fmt.Sprintf("scanner_sign_off {%s}", run)
	needs := cmp.Or(strings.Join(step.Needs, ", "), "the answer")
	work := "work out " + needs
	if step.PreviewOf != "" {
		work += " from the preview of step " + step.PreviewOf
	}
	switch {
	case step.Kind == api.ActionStep:
		return "the bridge calls " + step.OperationID
	case step.Kind == api.CheckStep:
		return fmt.Sprintf("the bridge checks %s on step %s", strings.Join(step.Expect, ", "), step.Of)
	case step.Review == api.ReviewFinal:
		return fmt.Sprintf("%s, and answer it yourself with scanner_advance_run %s", work, answer)
	case step.ProposeFrom != "":
		return fmt.Sprintf(
			"review the %s that the bridge proposes from step %s, then call %s",
			needs,
			step.ProposeFrom,
			signOff,
		)
	}
	return fmt.Sprintf("%s, call scanner_propose %s, then %s", work, answer, signOff)
}

// inputForm is a step's input as JSON, with a word in capitals for each value.
func inputForm(step api.RecipeStep) string {
	var fields []string
	for _, need := range step.Needs {
		value := "VALUE"
		if need == "box" {
			value = `{"x0": LEFT, "y0": TOP, "x1": RIGHT, "y1": BOTTOM}`
		}
		fields = append(fields, fmt.Sprintf("%q: %s", need, value))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
