package api

import "time"

// State is the state of a job, a run or a step.
type State string

// The states.
const (
	AwaitingApproval State = "awaiting_approval" // a job
	Queued           State = "queued"            // a job
	Running          State = "running"
	WaitingForPerson State = "waiting_for_person" // a run
	Succeeded        State = "succeeded"
	Failed           State = "failed"
	Cancelled        State = "cancelled"

	StepPending State = "pending"
	StepWaiting State = "waiting"
	StepDone    State = "done"
	StepSkipped State = "skipped"
)

// Final reports whether a job or run in this state is over.
func (s State) Final() bool { return s == Succeeded || s == Failed || s == Cancelled }

// JobKind says what a job does.
type JobKind string

// The kinds of job.
const (
	ScanJob     JobKind = "scan"
	ExportJob   JobKind = "export"
	MeasureJob  JobKind = "measure"
	RegisterJob JobKind = "register"
	HandoverJob JobKind = "handover"
)

// Job is work that takes a while.
type Job struct {
	JobID         string       `json:"job_id"`
	Kind          JobKind      `json:"kind"`
	State         State        `json:"state"`
	Phase         string       `json:"phase,omitempty"`
	Progress      *float64     `json:"progress,omitempty"` // 0 to 1
	RequestedBy   string       `json:"requested_by"`
	ProjectID     string       `json:"project_id"`
	RunID         *string      `json:"run_id"`
	CreatedAt     time.Time    `json:"created_at"`
	StartedAt     *time.Time   `json:"started_at"`
	FinishedAt    *time.Time   `json:"finished_at"`
	Result        *JobResult   `json:"result,omitempty"`
	Problem       *Problem     `json:"problem,omitempty"`
	CancelReason  string       `json:"cancel_reason,omitempty"`
	CancelledBy   string       `json:"cancelled_by,omitempty"` // absent if the bridge did it
	PartialScanID string       `json:"partial_scan_id,omitempty"`
	Request       *ScanRequest `json:"request,omitempty"`
	ProjectName   string       `json:"project_name,omitempty"`
	ApprovedBy    string       `json:"approved_by,omitempty"`
	GrantID       string       `json:"grant_id,omitempty"`
}

// JobResult names what a job made.
type JobResult struct {
	ScanID        string `json:"scan_id,omitempty"`
	ExportID      string `json:"export_id,omitempty"`
	MeasurementID string `json:"measurement_id,omitempty"`
	Note          string `json:"note,omitempty"` // a reason to doubt it
}

// Approval is the optional body of POST /jobs/{id}/approve.
type Approval struct {
	Run bool `json:"run"` // also allow the scans that the job's run may still need
}

// GrantRequest is the body of POST /grants.
type GrantRequest struct {
	ProjectID    string    `json:"project_id"`
	ExpiresAt    time.Time `json:"expires_at"`
	MaxScans     *int      `json:"max_scans"`
	AllowedModes []string  `json:"allowed_modes"` // empty allows all
	AllowColor   bool      `json:"allow_color"`
	RunID        *string   `json:"run_id"`
	Note         string    `json:"note,omitempty"`
}

// Grant lets agents scan without approval.
type Grant struct {
	GrantID string `json:"grant_id"`
	GrantRequest
	ScansUsed int    `json:"scans_used"`
	GrantedBy string `json:"granted_by"`
	PausedBy  string `json:"paused_by,omitempty"` // who stopped a scan; it covers nothing until one is approved
}

// LogKind says what a log entry is about: note, scan, export, measure, run, check, approval, rule or error.
type LogKind string

// LogEntry is a line of the field log.
type LogEntry struct {
	EntryID   string    `json:"entry_id"`
	At        time.Time `json:"at"`
	Kind      LogKind   `json:"kind"`
	Text      string    `json:"text"`
	Author    string    `json:"author"`
	ProjectID *string   `json:"project_id"`
	Refs      Refs      `json:"refs"`
}

// Refs are the ids that a log entry concerns.
type Refs struct {
	JobID         string `json:"job_id,omitempty"`
	ScanID        string `json:"scan_id,omitempty"`
	GrantID       string `json:"grant_id,omitempty"`
	RunID         string `json:"run_id,omitempty"`
	ExportID      string `json:"export_id,omitempty"`
	MeasurementID string `json:"measurement_id,omitempty"`
	MissionID     string `json:"mission_id,omitempty"`
}

// NoteRequest is the body of POST /log.
type NoteRequest struct {
	Text      string `json:"text"`
	ProjectID string `json:"project_id,omitempty"`
}

// WorkerStatus describes a computer that registers stations for the bridge.
type WorkerStatus struct {
	Worker   string   `json:"worker"`
	Token    string   `json:"token"` // the token's name
	SeenSAgo float64  `json:"seen_s_ago"`
	JobID    *string  `json:"job_id"`
	JobKind  *JobKind `json:"job_kind"`
}
