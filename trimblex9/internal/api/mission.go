package api

import (
	"encoding/json"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// MissionState says how near a mission is to its end.
type MissionState string

// The states of a mission.
const (
	Active    MissionState = "active"
	Ready     MissionState = "ready"
	SignedOff MissionState = "signed_off"
)

// TargetStatus says what has become of a target.
type TargetStatus string

// The statuses of a target.
const (
	Open     TargetStatus = "open"
	Covered  TargetStatus = "covered"
	Measured TargetStatus = "measured"
	Declined TargetStatus = "declined"
)

// Mission is what a person wants from a visit, with the ledger of what is done.
type Mission struct {
	MissionID    string       `json:"mission_id"`
	ProjectID    string       `json:"project_id"`
	Goal         string       `json:"goal"`
	Kind         string       `json:"kind"`
	DoneWhen     string       `json:"done_when"`
	State        MissionState `json:"state"`
	Revision     int          `json:"revision"` // rises with every change to the project's missions
	CreatedBy    string       `json:"created_by"`
	CreatedAt    time.Time    `json:"created_at"`
	Targets      []Target     `json:"targets"`
	Results      []Result     `json:"results,omitempty"`
	ReadySummary string       `json:"ready_summary,omitempty"`
	SignedOffBy  string       `json:"signed_off_by,omitempty"`
	SignedOffAt  *time.Time   `json:"signed_off_at,omitempty"`
	ConfirmedVia string       `json:"confirmed_via,omitempty"`
	// ResultsOutdated says that the control or a measurement has changed since the sign-off, whose Results stay.
	ResultsOutdated bool `json:"results_outdated,omitempty"`
}

// Result is the bridge's own wording of a finding that whoever signs must see. Failed ones come first.
type Result struct {
	TargetID string `json:"target_id,omitempty"` // absent for what concerns the whole site
	Text     string `json:"text"`
	Failed   bool   `json:"failed,omitempty"` // out of tolerance, or missing
}

// Target is one line of the ledger.
type Target struct {
	TargetID      string               `json:"target_id"`
	Name          string               `json:"name"`
	Kind          string               `json:"kind"`
	Status        TargetStatus         `json:"status"`
	Stations      []string             `json:"stations"` // scan ids
	MeasurementID string               `json:"measurement_id,omitempty"`
	Note          string               `json:"note"`
	Face          *report.Face         `json:"face,omitempty"`
	Geometry      *report.FaceCoverage `json:"geometry,omitempty"`
	Tolerance     *report.Tolerance    `json:"tolerance,omitempty"`
	UpdatedAt     time.Time            `json:"updated_at"`
	Question      *Question            `json:"question,omitempty"`
}

// Question is the latest judgement of a target's question.
type Question struct {
	Kind      string              `json:"kind"`
	Verdict   string              `json:"verdict,omitempty"`
	Reason    string              `json:"reason"`
	Asked     bool                `json:"asked"`
	SeenShare *float64            `json:"seen_share,omitempty"`
	Stations  []int               `json:"stations"`
	Answer    *report.PlumbAnswer `json:"answer,omitempty"`
	CheckedAt *time.Time          `json:"checked_at"`
}

// MissionRequest is the body of PUT /projects/{id}/mission.
type MissionRequest struct {
	Goal     string         `json:"goal"`
	Kind     string         `json:"kind"` // exterior, windows, room or custom
	DoneWhen string         `json:"done_when"`
	Targets  []TargetChange `json:"targets"`
}

// TargetsRequest is the body of POST …/mission/targets.
type TargetsRequest struct {
	Targets []TargetChange `json:"targets"`
}

// TargetChange adds or changes a target. A field that is absent or null keeps its value,
// except that a null Tolerance removes it.
type TargetChange struct {
	TargetID      string          `json:"target_id"`
	Name          *string         `json:"name,omitempty"`
	Kind          *string         `json:"kind,omitempty"`
	Status        *TargetStatus   `json:"status,omitempty"`
	Stations      []string        `json:"stations,omitzero"`
	MeasurementID *string         `json:"measurement_id,omitempty"`
	Note          *string         `json:"note,omitempty"`
	WallID        string          `json:"wall_id,omitempty"`
	Face          *FaceRequest    `json:"face,omitempty"`
	Question      *string         `json:"question,omitempty"` // "plumb", or "" to remove it
	Tolerance     json.RawMessage `json:"tolerance,omitempty"`
}

// FaceRequest names a wall, or the ends of a stretch as [x, y].
type FaceRequest struct {
	WallID string      `json:"wall_id,omitempty"`
	From   []float64   `json:"from,omitempty"`
	To     []float64   `json:"to,omitempty"`
	Side   report.Side `json:"side,omitempty"`
	ZM     *float64    `json:"z_m,omitempty"` // any height on it; if nil, it is on the latest station's storey
}

// Ends returns the face between From and To, if both are points.
func (r FaceRequest) Ends() (report.Face, bool) {
	if len(r.From) != 2 || len(r.To) != 2 {
		return report.Face{}, false
	}
	return report.Face{From: geom.XY(r.From), To: geom.XY(r.To), Side: r.Side, ZM: r.ZM}, true
}

// ReadyRequest is the body of POST …/mission/ready.
type ReadyRequest struct {
	Summary string `json:"summary"`
}

// SignOff is the optional body of POST …/mission/sign-off.
type SignOff struct {
	ConfirmedVia string `json:"confirmed_via,omitempty"`
	// Revision is the one that the person saw. If given, a mission that has changed since is not signed.
	Revision int `json:"revision,omitempty"`
}

// AskResult is the reply to a target's question.
type AskResult struct {
	TargetID string `json:"target_id"`
	Kind     string `json:"kind"`
	report.Plumb
	Seconds     float64 `json:"seconds"`
	EvidenceURL string  `json:"evidence_url,omitempty"`
}
