// Package recipe reads recipes from TOML files and fills in their placeholders.
package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// file is a recipe as it is written: with the API's names, or the shorter ones beside them.
type file struct {
	api.RecipeSummary
	ID     string            `json:"id"`
	Inputs []api.RecipeInput `json:"inputs"`
	Steps  []struct {
		api.RecipeStep
		ID        string `json:"id"`
		Operation string `json:"operation"`
	} `json:"steps"`
}

// Parse reads and checks one recipe.
// An unknown key is an error, since a misspelt one would silently change the procedure.
func Parse(data []byte) (api.Recipe, error) {
	f, err := decode(data)
	if err != nil {
		return api.Recipe{}, err
	}
	r := api.Recipe{RecipeSummary: f.RecipeSummary, Inputs: append([]api.RecipeInput{}, f.Inputs...)}
	r.RecipeID = cmp.Or(f.ID, r.RecipeID)
	for _, written := range f.Steps {
		step := written.RecipeStep
		step.StepID = cmp.Or(written.ID, step.StepID)
		step.OperationID = cmp.Or(written.Operation, step.OperationID)
		if step.Kind == api.PersonStep {
			step.Review = cmp.Or(step.Review, api.ReviewNow)
		}
		r.Steps = append(r.Steps, step)
	}
	return r, validate(r)
}

// decode goes by way of JSON, so that arguments have the same types as every other value in a run.
func decode(data []byte) (f file, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return f, err
	}
	var document api.Object
	if err := toml.Unmarshal(data, &document); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			return f, fmt.Errorf("line %d: %w", line, err)
		}
		return f, err
	}
	data, err = json.Marshal(document)
	if err != nil {
		return f, errors.New("every number must be finite")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		return f, errors.New(api.Explain(err))
	}
	f.Title = strings.TrimSpace(f.Title)
	return f, nil
}
