package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// The operations of an action step.
const (
	StartScan      = "startScan"
	AimFromPreview = "aimFromPreview"
	ExportPoints   = "exportPoints"
	MeasureOpening = "measureOpening"
	AddLogNote     = "addLogNote"
)

func validate(r api.Recipe) error {
	if err := api.CheckName("id", r.RecipeID, "-_"); err != nil {
		return plain(err)
	}
	if r.Title == "" || r.Version == "" || len(r.Steps) == 0 {
		return errors.New("a recipe needs a title, a version and at least one step")
	}
	known := names{inputs: map[string]bool{}, steps: map[string]bool{}}
	for _, input := range r.Inputs {
		if err := declare(known.inputs, "input", input.Name); err != nil {
			return plain(err)
		}
	}
	for i, step := range r.Steps {
		if err := cmp.Or(known.check(step, r.Steps[i+1:]), declare(known.steps, "id", step.StepID)); err != nil {
			return fmt.Errorf("step %d: %w", i+1, plain(err))
		}
	}
	return nil
}

// plain drops the heading of a problem, which speaks of a request.
func plain(err error) error {
	if p, ok := errors.AsType[*api.Problem](err); ok {
		return errors.New(p.Detail)
	}
	return err
}

func declare(seen map[string]bool, field, name string) error {
	if seen[name] {
		return fmt.Errorf("%s %q is used twice", field, name)
	}
	seen[name] = true
	return api.CheckName(field, name, "-_")
}

// names are what a step may refer to.
type names struct{ inputs, steps map[string]bool }

func (n names) check(step api.RecipeStep, later []api.RecipeStep) error {
	for _, id := range []string{step.Of, step.PreviewOf, step.ProposeFrom} {
		if id != "" && !n.steps[id] {
			return fmt.Errorf("%q is not an earlier step", id)
		}
	}
	switch step.Kind {
	case api.ActionStep:
		_, err := expand(step.Arguments, n.resolve)
		return cmp.Or(
			api.CheckChoice("operation", step.OperationID, StartScan, AimFromPreview, ExportPoints, MeasureOpening, AddLogNote),
			err,
		)
	case api.PersonStep:
		return checkPerson(step, later)
	case api.CheckStep:
		if step.Of == "" || len(step.Expect) == 0 {
			return errors.New("a check needs 'of' and 'expect'")
		}
	}
	return api.CheckChoice("kind", step.Kind, api.ActionStep, api.PersonStep, api.CheckStep)
}

func checkPerson(step api.RecipeStep, later []api.RecipeStep) error {
	reviewsNow := func(s api.RecipeStep) bool { return s.Kind == api.PersonStep && s.Review == api.ReviewNow }
	switch {
	case strings.TrimSpace(step.Instructions) == "":
		return errors.New("a person step needs instructions")
	case step.Review == api.ReviewFinal && !slices.ContainsFunc(later, reviewsNow):
		return errors.New(`review = "final" needs a later person step with review = "now"`)
	}
	return api.CheckChoice("review", step.Review, api.ReviewNow, api.ReviewFinal)
}

// resolve refuses a placeholder that can never have a value.
func (n names) resolve(path string) (any, error) {
	parts := strings.Split(path, ".")
	if path == "project_id" ||
		parts[0] == "input" && len(parts) > 1 && n.inputs[parts[1]] ||
		parts[0] == "steps" && len(parts) > 1 && n.steps[parts[1]] {
		return "", nil
	}
	return nil, fmt.Errorf("{{%s}} is not project_id, a declared input or an earlier step", path)
}

// CheckInputs refuses inputs that lack a declared one, or are not among its choices.
func CheckInputs(r api.Recipe, inputs api.Object) error {
	for _, input := range r.Inputs {
		value := inputs[input.Name]
		if value == nil {
			hint := input.Prompt
			if len(input.Choices) > 0 {
				hint = strings.TrimSpace(hint + " One of " + asJSON(input.Choices) + ".")
			}
			return api.InvalidRequest.Errorf("missing input: %s", input.Name).WithHint(hint)
		}
		if len(input.Choices) > 0 &&
			!slices.ContainsFunc(input.Choices, func(choice any) bool { return reflect.DeepEqual(choice, value) }) {
			return api.InvalidRequest.Errorf(
				"input %s is %.80s; it must be one of %s",
				input.Name,
				asJSON(value),
				asJSON(input.Choices),
			)
		}
	}
	return nil
}
