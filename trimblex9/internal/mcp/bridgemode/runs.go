package bridgemode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
)

func (t *tools) runTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		t.listed(
			reads("scanner_recipes", "Recipes", "The procedures that the bridge can carry out, such as window-measurement."),
			route.Recipes,
		),
		mcpserver.NewTool(
			reads("scanner_recipe", "One recipe", "A recipe's inputs and steps, with the exact call that answers each step."),
			t.recipe,
		),
		mcpserver.NewTool(writes(
			"scanner_start_run",
			"Start a run",
			"Starts a recipe, whose scans turn the scanner's head and fire its laser. "+
				"Unless the person has already allowed scanning in this project, it asks them first. "+
				"Follow the run with scanner_wait_for_run.",
		), t.startRun),
		mcpserver.NewTool(
			reads(
				"scanner_run",
				"One run",
				"A run's state, what it waits for, each step's output, and how often a person had to step in.",
			),
			func(ctx context.Context, in runArg) (json.RawMessage, error) {
				return t.runReply(ctx, to(route.Run, in.RunID), nil)
			},
		),
		mcpserver.NewTool(writes(
			"scanner_advance_run",
			"Answer your own step",
			"Answers a waiting step whose review is \"final\", such as the box round a window. "+
				"The run then goes on, and may scan. Any other step is the person's: use scanner_sign_off.",
		), t.advance),
		mcpserver.NewTool(
			writes(
				"scanner_propose",
				"Propose an answer",
				"Suggests an answer to a person's step, which goes on waiting. Then call scanner_sign_off.",
			),
			t.propose,
		),
		mcpserver.NewTool(writes(
			"scanner_sign_off",
			"Ask the person to confirm",
			"Asks the person to confirm or correct the proposal at a run's waiting step. "+
				"Show them the evidence picture (scanner_measurement) first. "+
				"Fill person_said only with words of agreement that they really said.",
		), t.signOff),
		mcpserver.NewTool(
			stops("scanner_cancel_run", "Cancel a run", "Stops one of your runs, and its scan if one is under way."),
			func(ctx context.Context, in runArg) (json.RawMessage, error) {
				return t.runReply(ctx, to(route.CancelRun, in.RunID), nil)
			},
		),
	}
}

type recipeArg struct {
	RecipeID string `json:"recipe_id" desc:"The recipe, from scanner_recipes."`
}

func (t *tools) recipe(ctx context.Context, in recipeArg) (document, error) {
	r, err := bridgeclient.Call[api.Recipe](ctx, t.agent, to(route.Recipe, in.RecipeID), nil)
	shown := parse(r.Raw)
	shown.each("steps", func(step document) {
		if d := definition(r.Value, step.text("step_id")); d.Kind == api.PersonStep {
			step["how"] = handling(d, "")
		}
	})
	return shown, err
}

// object and numbers are arguments whose fields a recipe chooses.
type (
	object  map[string]any
	numbers map[string]float64
)

func (object) JSONSchema() *schema.Schema {
	return &schema.Schema{Type: "object", Properties: schema.Properties{}}
}
func (numbers) JSONSchema() *schema.Schema { return object{}.JSONSchema() }

type startRunArgs struct {
	recipeArg
	projectArg
	Inputs object `json:"inputs,omitempty" desc:"A value for each of the recipe's inputs, such as {\"purpose\": \"blinds\"}."`
	saidArg
}

func (t *tools) startRun(ctx context.Context, in startRunArgs) (document, error) {
	request := api.RunRequest{RecipeID: in.RecipeID, ProjectID: in.ProjectID, Inputs: api.Object{}}
	maps.Copy(request.Inputs, in.Inputs)
	r, err := bridgeclient.Call[api.Recipe](ctx, t.agent, to(route.Recipe, in.RecipeID), nil)
	if err != nil {
		return nil, err
	}
	if err := recipe.CheckInputs(r.Value, request.Inputs); err != nil {
		return nil, err
	}
	permission := notAsked
	if wanted, scans := needOf(r.Value, request); scans {
		permission, err = t.permit(ctx, wanted, in.PersonSaid)
		if err != nil {
			return nil, err
		}
	}
	return t.start(ctx, to(route.StartRun), request, permission)
}

// needOf returns what a run's scans need, and whether it may take any. What only the run will decide counts as wanted.
func needOf(r api.Recipe, request api.RunRequest) (n need, scans bool) {
	n = need{projectID: request.ProjectID, check: to(route.CheckRun), request: request}
	for _, step := range r.Steps {
		if step.OperationID != recipe.StartScan &&
			(step.OperationID != recipe.MeasureOpening || step.Arguments["window"] == nil) {
			continue
		}
		filled, err := recipe.Fill(
			api.Object{"mode": cmp.Or(step.Arguments["mode"], "STD_L2"), "color": step.Arguments["color"]},
			api.Run{Inputs: request.Inputs},
		)
		arguments, _ := filled.(api.Object)
		mode, _ := arguments["mode"].(string)
		n.modes, scans = append(n.modes, mode), true
		n.color = n.color || arguments["color"] == true ||
			err != nil && step.Arguments["color"] != nil && step.Arguments["color"] != false
	}
	return n, scans
}

// runAndRecipe returns a run and the recipe that it began with, or today's from a bridge that does not keep it.
func (t *tools) runAndRecipe(ctx context.Context, runID string) (api.Run, api.Recipe, error) {
	run, err := bridgeclient.Call[api.Run](ctx, t.agent, to(route.Run, runID), nil)
	if err != nil {
		return api.Run{}, api.Recipe{}, err
	}
	r, err := bridgeclient.Call[api.Recipe](ctx, t.agent, to(route.RunRecipe, runID), nil)
	if bridgeclient.IsUnknownRoute(err) {
		r, err = bridgeclient.Call[api.Recipe](ctx, t.agent, to(route.Recipe, run.Value.RecipeID), nil)
	}
	return run.Value, r.Value, err
}

func definition(r api.Recipe, stepID string) api.RecipeStep {
	if i := slices.IndexFunc(r.Steps, func(s api.RecipeStep) bool { return s.StepID == stepID }); i >= 0 {
		return r.Steps[i]
	}
	return api.RecipeStep{StepID: stepID}
}

func progress(run api.Run, stepID string) api.RunStep {
	if i := slices.IndexFunc(run.Steps, func(s api.RunStep) bool { return s.StepID == stepID }); i >= 0 {
		return run.Steps[i]
	}
	return api.RunStep{}
}

// scaleAt returns the scale of the preview that a step's pixels are on: the one that it names, or else the run's last
// before it.
func (t *tools) scaleAt(ctx context.Context, run api.Run, step api.RecipeStep) (scale, error) {
	var scanID string
	for _, earlier := range run.Steps {
		if earlier.StepID == step.StepID {
			break
		}
		if id, ok := earlier.Output["scan_id"].(string); ok && (step.PreviewOf == "" || step.PreviewOf == earlier.StepID) {
			scanID = id
		}
	}
	if scanID == "" {
		return scale{}, nil
	}
	return t.scale(ctx, scanID)
}

// runReply makes a request whose reply is a run.
func (t *tools) runReply(ctx context.Context, target bridgeclient.Route, body any) (json.RawMessage, error) {
	reply, err := t.slow.JSON(ctx, target, body)
	if err != nil {
		return nil, err
	}
	return t.shownRun(ctx, reply), nil
}

// shownRun gives a run's boxes in shown pixels. If the previews cannot be had, it says that they are the files'.
func (t *tools) shownRun(ctx context.Context, reply json.RawMessage) json.RawMessage {
	if !strings.Contains(string(reply), `"x0"`) {
		return reply
	}
	d := parse(reply)
	run, r, err := t.runAndRecipe(ctx, d.text("run_id"))
	d.each("steps", func(step document) {
		if err == nil && hasPixels(step) {
			var s scale
			s, err = t.scaleAt(ctx, run, definition(r, step.text("step_id")))
			s.convert(step, "output", "output.box", "proposal.input.box")
		}
	})
	if err != nil {
		d = parse(reply)
		d["pixels"] = "those of the full-size preview files"
	}
	text, _ := json.Marshal(d) // it came from JSON
	return text
}

func hasPixels(step document) (found bool) {
	for _, path := range []string{"output.box", "output.window", "proposal.input.box"} {
		step.each(path, func(document) { found = true })
	}
	return found
}

type answerArgs struct {
	runArg
	StepID string `json:"step_id" desc:"The waiting step."`
	Input  object `json:"input" desc:"A value for each of the step's needs. A box is {\"box\": {\"x0\", \"y0\", \"x1\", \"y1\"}}, in the pixels of scanner_preview."`
}

// answer sends an answer to a step, with any box in the file's pixels.
func (t *tools) answer(ctx context.Context, verb route.Pattern, in answerArgs, note string) (json.RawMessage, error) {
	run, r, err := t.runAndRecipe(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	step := definition(r, in.StepID)
	if verb == route.Advance && step.Kind == api.PersonStep && step.Review != api.ReviewFinal {
		return nil, fmt.Errorf(
			"step '%s' is the person's: propose an answer with scanner_propose if it has none, then call scanner_sign_off",
			in.StepID,
		)
	}
	var s scale
	if in.Input["box"] != nil {
		s, err = t.scaleAt(ctx, run, step)
		if err != nil {
			return nil, err
		}
	}
	reply, err := t.runReply(
		ctx,
		to(verb, in.RunID),
		api.StepAnswer{StepID: in.StepID, Input: s.back().convert(document(in.Input), "box"), Note: note},
	)
	return reply, s.explain(err)
}

func (t *tools) advance(ctx context.Context, in answerArgs) (json.RawMessage, error) {
	return t.answer(ctx, route.Advance, in, "")
}

func (t *tools) propose(ctx context.Context, in struct {
	answerArgs
	Note string `json:"note,omitempty" desc:"Why this is the answer, for the person; up to 2000 characters."`
}) (json.RawMessage, error) {
	return t.answer(ctx, route.Propose, in.answerArgs, in.Note)
}
