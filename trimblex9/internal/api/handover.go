package api

import "time"

// HandoverRequest says how a handover is drawn.
type HandoverRequest struct {
	Imperial bool `json:"imperial,omitempty"` // the plans are in feet and inches
}

// Handover is the files that were last made for a project's client.
type Handover struct {
	HandoverRequest
	HandoverID string    `json:"handover_id"`
	ProjectID  string    `json:"project_id"`
	MadeBy     string    `json:"made_by"`
	MadeAt     time.Time `json:"made_at"`
	// Current says that the files are all there, and that nothing which they show has changed since.
	Current  bool           `json:"current"`
	Files    []HandoverFile `json:"files"`
	Warnings []string       `json:"warnings,omitempty"` // those that head its report
}

// HandoverFile is one file of a handover.
type HandoverFile struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}
