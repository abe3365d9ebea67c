package api

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Object is a JSON object whose fields a recipe chooses.
type Object = map[string]any

// RecipeSummary is an entry of the list of recipes.
type RecipeSummary struct {
	RecipeID string  `json:"recipe_id"`
	Title    string  `json:"title"`
	Version  Version `json:"version"`
	Summary  string  `json:"summary"`
}

// Version is a recipe's version, which its author may write as a string or a number.
type Version string

// UnmarshalJSON reads either form.
func (v *Version) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*v = Version(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(v))
}

// Recipe is a procedure that the bridge carries out step by step.
type Recipe struct {
	RecipeSummary
	Inputs []RecipeInput `json:"inputs"`
	Steps  []RecipeStep  `json:"steps"`
}

// RecipeInput is a value that a run must be given.
type RecipeInput struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Choices []any  `json:"choices,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
}

// StepKind says who or what does a step.
type StepKind string

// The kinds of step.
const (
	ActionStep StepKind = "action"
	PersonStep StepKind = "person"
	CheckStep  StepKind = "check"
)

// Review says when a person sees the answer to a person step.
type Review string

// The reviews. The agent answers a ReviewFinal step itself.
const (
	ReviewNow   Review = "now"
	ReviewFinal Review = "final"
)

// RecipeStep has the fields of its kind only.
type RecipeStep struct {
	StepID string   `json:"step_id"`
	Kind   StepKind `json:"kind"`
	Title  string   `json:"title,omitempty"`

	OperationID string `json:"operation_id,omitempty"`
	Arguments   Object `json:"arguments,omitempty"`

	Instructions string   `json:"instructions,omitempty"`
	Needs        []string `json:"needs,omitempty"`
	PreviewOf    string   `json:"preview_of,omitempty"`
	ProposeFrom  string   `json:"propose_from,omitempty"`
	Review       Review   `json:"review,omitempty"`

	Of     string   `json:"of,omitempty"`
	Expect []string `json:"expect,omitempty"`
}

// RunRequest is the body of POST /runs and of POST /runs/check.
type RunRequest struct {
	RecipeID  string `json:"recipe_id"`
	ProjectID string `json:"project_id"`
	Inputs    Object `json:"inputs"`
}

// Wait is what holds a run up.
type Wait string

// What a run can wait for.
const (
	ForApproval Wait = "approval"
	ForInput    Wait = "input"
)

// Run is one carrying out of a recipe.
type Run struct {
	RunID         string          `json:"run_id"`
	RecipeID      string          `json:"recipe_id"`
	RecipeVersion Version         `json:"recipe_version"`
	ProjectID     string          `json:"project_id"`
	Inputs        Object          `json:"inputs"`
	State         State           `json:"state"`
	WaitingFor    *Wait           `json:"waiting_for"`
	CurrentStepID *string         `json:"current_step_id"`
	StartedBy     string          `json:"started_by"`
	CreatedAt     time.Time       `json:"created_at"`
	FinishedAt    *time.Time      `json:"finished_at"`
	Problem       *Problem        `json:"problem,omitempty"`
	CancelReason  string          `json:"cancel_reason,omitempty"`
	Steps         []RunStep       `json:"steps"`
	AuthorizedBy  []Authorization `json:"authorized_by"`
	Interventions Interventions   `json:"interventions"`
}

// RunStep is the progress of one step.
type RunStep struct {
	StepID   string    `json:"step_id"`
	State    State     `json:"state"`
	JobID    *string   `json:"job_id"`
	Output   Object    `json:"output,omitzero"`
	Proposal *Proposal `json:"proposal,omitempty"`
}

// Proposal is a suggested answer to a person step.
type Proposal struct {
	Input Object    `json:"input"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
	Note  string    `json:"note,omitempty"`
}

// Authorization is a grant that one of a run's scans was charged to.
type Authorization struct {
	GrantID   string `json:"grant_id"`
	GrantedBy string `json:"granted_by"`
	Note      string `json:"note,omitempty"`
}

// Interventions count what operators did for a run.
type Interventions struct {
	Total       int          `json:"total"`
	Approvals   int          `json:"approvals"`
	Confirmed   int          `json:"confirmed"`
	Corrected   int          `json:"corrected"`
	Answered    int          `json:"answered"`
	Relayed     int          `json:"relayed"`
	Corrections []Correction `json:"corrections"`
}

// Correction is a value that a person changed.
type Correction struct {
	StepID   string   `json:"step_id"`
	Field    string   `json:"field"`
	Proposed any      `json:"proposed"`
	Given    any      `json:"given"`
	Delta    *float64 `json:"delta,omitempty"`
	By       string   `json:"by,omitempty"`
}

func (c Correction) String() string {
	text := func(value any) []byte {
		data, _ := json.Marshal(value) // it came from JSON
		return data
	}
	field := strings.ReplaceAll(c.Field, "_", " ")
	return fmt.Sprintf("%s corrected %s from %s to %s", c.By, field, text(c.Proposed), text(c.Given))
}

// StepAnswer is the body of POST /runs/{id}/advance and, with an optional Note, of …/propose.
type StepAnswer struct {
	StepID string `json:"step_id"`
	Input  Object `json:"input"`
	Note   string `json:"note,omitempty"`
}
