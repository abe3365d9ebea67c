// Package job records work that takes a while, runs it, and takes it up again after a restart.
package job

import (
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// Record is a job, and what is needed to take it up again.
type Record struct {
	api.Job
	ScanID   string              `json:"scan_id,omitempty"` // that an export or a measurement reads
	Export   *api.ExportRequest  `json:"export,omitempty"`
	Measure  *api.MeasureRequest `json:"measure,omitempty"`
	Handover api.HandoverRequest `json:"handover,omitzero"`
	Again    bool                `json:"again,omitempty"` // a dome landed during this registration

	WaitingSince time.Time `json:"waiting_since,omitzero"` // for approval, or for its turn
	Moves        int       `json:"moves,omitempty"`        // of the tripod, when the scan was requested
	Launch       *Launch   `json:"launch,omitempty"`
}

// Launch is on disk before a scan is sent to the scanner. A job that has one is never sent again.
type Launch struct {
	At       time.Time   `json:"at"`
	Before   []string    `json:"before"`              // the scanner's scans until then
	TaskUUID string      `json:"task_uuid,omitempty"` // once known
	ScanID   string      `json:"scan_id,omitempty"`   // once filed
	Timings  api.Timings `json:"timings"`
	// Stop says that the task must not go on, and Cleared that the scanner holds nothing more of this job.
	Stop    bool `json:"stop,omitempty"`
	Cleared bool `json:"settled,omitempty"`
}

// Clear notes that the scanner holds nothing more of the job.
func (l *Launch) Clear() {
	l.Cleared = true
	l.Before = nil
}

var table = store.Table[Record]{Name: "jobs", Thing: "job", Key: func(r *Record) store.Key {
	live := !r.State.Final() || r.Launch != nil && !r.Launch.Cleared
	return store.Key{ID: r.JobID, Owner: r.ProjectID, Live: live, At: r.CreatedAt}
}}

// Origin says who asks for a job.
type Origin struct {
	Caller api.Caller
	RunID  string
	// Attach, if set, notes the job elsewhere as part of the change that makes it. Its error undoes both.
	Attach func(tx *store.Tx, jobID string) error
	// Hold makes a scan wait for approval whoever asks.
	Hold bool
}

// Add saves a new job, whose kind, state and project are set.
func (o Origin) Add(tx *store.Tx, r Record) (Record, error) {
	r.JobID = api.NewID("job")
	r.RequestedBy = o.Caller.Name
	r.CreatedAt = api.Now()
	if r.State == api.Running {
		r.StartedAt = &r.CreatedAt
		r.Progress = new(0.0)
	}
	if o.RunID != "" {
		r.RunID = &o.RunID
	}
	Save(tx, r)
	if o.Attach == nil {
		return r, nil
	}
	return r, o.Attach(tx, r.JobID)
}

// Save stores a job and announces it.
func Save(tx *store.Tx, r Record) {
	table.Put(tx, r)
	tx.Announce("job", r.Job)
}

// Get returns one job.
func Get(r store.Reader, id string) (Record, error) { return table.Get(r, id) }

// Edit changes one job.
func Edit(tx *store.Tx, id string, change func(*Record)) error {
	r, err := Get(tx, id)
	if err == nil {
		change(&r)
		Save(tx, r)
	}
	return err
}

// Live returns the jobs that are unfinished or not yet cleared from the scanner, oldest first.
func Live(r store.Reader) ([]Record, error) { return table.List(r, store.Filter{Live: true}) }

// List returns jobs, newest first.
func List(r store.Reader, projectID string, limit int) ([]api.Job, error) {
	records, err := table.List(r, store.Filter{Owner: projectID, NewestFirst: true, Limit: limit})
	return api.Views(records, func(r Record) api.Job { return r.Job }), err
}

// Entry returns the heading of a log entry about the job.
func (r Record) Entry(kind api.LogKind, author string) fieldlog.Entry {
	refs := api.Refs{JobID: r.JobID, ScanID: r.ScanID, GrantID: r.GrantID}
	if r.RunID != nil {
		refs.RunID = *r.RunID
	}
	if r.Launch != nil {
		refs.ScanID = r.Launch.ScanID
	}
	if r.Result != nil {
		refs.ExportID = r.Result.ExportID
		refs.MeasurementID = r.Result.MeasurementID
	}
	return fieldlog.Entry{Kind: kind, Author: author, ProjectID: r.ProjectID, Refs: refs}
}

// topic returns the kind of the job's log entries, and what they call it.
func (r Record) topic() (kind api.LogKind, name string) {
	switch r.Kind {
	case api.ExportJob:
		return fieldlog.Export, "Export"
	case api.HandoverJob:
		return fieldlog.Export, "Handover"
	case api.MeasureJob:
		return fieldlog.Measure, "Measurement"
	case api.RegisterJob:
		return fieldlog.Scan, "Registration"
	}
	return fieldlog.Scan, "Scan"
}
