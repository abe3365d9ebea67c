package api

import (
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// ChoiceRequest is the body of POST …/registration/choices. Its first fields are those of report.Choice.
type ChoiceRequest struct {
	Kind    report.ChoiceKind `json:"kind"`
	Station int               `json:"station"`
	Other   int               `json:"other,omitempty"`
	WithinM float64           `json:"within_m,omitempty"`
	Place   string            `json:"place,omitempty"`

	ConfirmedVia string `json:"confirmed_via,omitempty"` // kept only from a person
	// Seen is the updated_at of the registration that its maker saw. If given, a later one refuses the
	// choice, since a letter may by then mean another place.
	Seen *time.Time `json:"seen,omitempty"`
}

// Choice is a stored choice, which every later registration of its project follows.
type Choice struct {
	ChoiceID  string `json:"choice_id"`
	ProjectID string `json:"project_id"`
	report.Choice
	At           time.Time `json:"at"`
	ConfirmedVia string    `json:"confirmed_via,omitempty"`
}

// Steered is the reply to a choice, with the registration that will follow it.
type Steered struct {
	Choice Choice `json:"choice"`
	Job    Job    `json:"job"`
}

// ControlRequest is the body of PUT /projects/{id}/control. It gives either Points or CSV.
type ControlRequest struct {
	Points []control.Point `json:"points,omitempty"`
	CSV    string          `json:"csv,omitempty"` // the text of a control file
	CRS    string          `json:"crs,omitempty"`
}

// NotFitted is the verdict on control points that the registration cannot be fitted to yet.
const NotFitted report.ControlVerdict = "not_fitted"

// Control is a project's control points, fitted to its latest registration.
type Control struct {
	Verdict         report.ControlVerdict `json:"verdict"`
	Summary         string                `json:"summary"`
	GivenBy         string                `json:"given_by"`
	*report.Control                       // nil if NotFitted
}
