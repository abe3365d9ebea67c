package recipe

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// Fill returns a step's arguments with the values of a run in place of the placeholders.
// A value is never searched for further placeholders.
func Fill(arguments api.Object, run api.Run) (any, error) {
	steps := api.Object{}
	for _, step := range run.Steps {
		if step.Output != nil {
			steps[step.StepID] = step.Output
		}
	}
	scope := api.Object{"project_id": run.ProjectID, "input": run.Inputs, "steps": steps}
	return expand(arguments, func(path string) (any, error) {
		var value any = scope
		for name := range strings.SplitSeq(path, ".") {
			object, _ := value.(api.Object)
			value = object[name]
			if value == nil {
				return nil, api.InvalidRequest.Errorf("{{%s}} has no value", path)
			}
		}
		return value, nil
	})
}

type resolver func(path string) (any, error)

func expand(value any, resolve resolver) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return expandText(value, resolve)
	case api.Object:
		filled := make(api.Object, len(value))
		for key, item := range value {
			filled[key], err = expand(item, resolve)
			if err != nil {
				return nil, err
			}
		}
		return filled, nil
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i], err = expand(item, resolve)
			if err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return value, nil
}

// expandText keeps the type of a value whose placeholder stands alone.
func expandText(text string, resolve resolver) (_ any, failure error) {
	if match := placeholder.FindStringSubmatch(text); match != nil && match[0] == text {
		return resolve(match[1])
	}
	filled := placeholder.ReplaceAllStringFunc(text, func(match string) string {
		value, err := resolve(placeholder.FindStringSubmatch(match)[1])
		failure = cmp.Or(failure, err)
		if s, ok := value.(string); ok {
			return s
		}
		return asJSON(value)
	})
	return filled, failure
}

func asJSON(value any) string {
	data, _ := json.Marshal(value) // the value came from JSON
	return string(data)
}
