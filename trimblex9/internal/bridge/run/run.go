// Package run carries out recipes. Every step is on disk before the next begins, so a run goes on after a restart.
package run

import (
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/export"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/queue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
)

// Runs starts and steers runs.
type Runs struct {
	DB           *store.DB
	Workers      *lifetime.Group
	Book         *recipe.Book
	Catalogue    *catalogue.Catalogue
	Jobs         *job.Runner
	Queue        *queue.Queue
	Exports      *export.Exports
	Measurements *measure.Measurements
}

type record struct {
	api.Run
	Recipe    api.Recipe `json:"recipe"` // as it was at the start
	Starter   api.Caller `json:"starter"`
	Jobs      []string   `json:"jobs"`           // of the current step, in order
	Approved  []string   `json:"approved"`       // the jobs whose approval has been counted
	Hold      bool       `json:"hold,omitempty"` // the next scan waits for approval
	UpdatedAt time.Time  `json:"updated_at"`
}

var table = store.Table[record]{Name: "runs", Thing: "run", Key: func(r *record) store.Key {
	return store.Key{ID: r.RunID, Owner: r.ProjectID, Live: !r.State.Final(), At: r.CreatedAt}
}}

func (r *record) save(tx *store.Tx) {
	r.UpdatedAt = api.Now()
	table.Put(tx, *r)
	tx.Announce("run", r.Run)
}

func (r *record) entry(kind api.LogKind, author string) fieldlog.Entry {
	return fieldlog.Entry{Kind: kind, Author: author, ProjectID: r.ProjectID, Refs: api.Refs{RunID: r.RunID}}
}

// index returns the position of a step, or -1.
func (r *record) index(stepID string) int {
	return slices.IndexFunc(r.Steps, func(s api.RunStep) bool { return s.StepID == stepID })
}

// current returns the step that an unfinished run is at, and its definition.
func (r *record) current() (*api.RunStep, api.RecipeStep) {
	i := r.index(*r.CurrentStepID)
	return &r.Steps[i], r.Recipe.Steps[i]
}

func (r *record) waitFor(what api.Wait) { r.State, r.WaitingFor = api.WaitingForPerson, &what }

func (r *record) goOn() { r.State, r.WaitingFor = api.Running, nil }

func (r *record) end(state api.State) {
	r.State = state
	r.WaitingFor = nil
	r.FinishedAt = new(api.Now())
}

// Get returns a run, and its recipe as it was at the start.
func Get(r store.Reader, id string) (api.Run, api.Recipe, error) {
	found, err := table.Get(r, id)
	return found.Run, found.Recipe, err
}

// List returns runs, newest first.
func List(r store.Reader, projectID string, limit int) ([]api.Run, error) {
	records, err := table.List(r, store.Filter{Owner: projectID, NewestFirst: true, Limit: limit})
	return api.Views(records, func(r record) api.Run { return r.Run }), err
}

// Check returns the problem that a run would meet at its start or, if it opens with a scan, at that scan.
func (s *Runs) Check(ctx context.Context, by api.Caller, request api.RunRequest) error {
	r, err := s.plan(ctx, by, request)
	if err != nil || r.Recipe.Steps[0].OperationID != recipe.StartScan {
		return err
	}
	scan, err := scanRequest(r)
	if err != nil {
		return err
	}
	return s.Queue.Check(ctx, scan)
}

func (s *Runs) plan(ctx context.Context, by api.Caller, request api.RunRequest) (record, error) {
	definition, err := s.Book.Get(request.RecipeID)
	if err != nil {
		return record{}, err
	}
	if err := recipe.CheckInputs(definition, request.Inputs); err != nil {
		return record{}, err
	}
	if _, err := s.Catalogue.Project(ctx, request.ProjectID); err != nil {
		return record{}, err
	}
	if request.Inputs == nil {
		request.Inputs = api.Object{}
	}
	return record{Recipe: definition, Starter: by, Run: api.Run{
		RunID:         api.NewID("run"),
		RecipeID:      definition.RecipeID,
		RecipeVersion: definition.Version,
		ProjectID:     request.ProjectID,
		Inputs:        request.Inputs,
		State:         api.Running,
		CurrentStepID: &definition.Steps[0].StepID,
		StartedBy:     by.Name,
		CreatedAt:     api.Now(),
		Steps: api.Views(
			definition.Steps,
			func(s api.RecipeStep) api.RunStep { return api.RunStep{StepID: s.StepID, State: api.StepPending} },
		),
		AuthorizedBy:  []api.Authorization{},
		Interventions: api.Interventions{Corrections: []api.Correction{}},
	}}, nil
}

// Start begins a run, which acts as its starter throughout.
func (s *Runs) Start(ctx context.Context, by api.Caller, request api.RunRequest) (api.Run, error) {
	r, err := s.plan(ctx, by, request)
	if err != nil {
		return api.Run{}, err
	}
	return r.Run, s.DB.Update(func(tx *store.Tx) error {
		r.save(tx)
		r.entry(fieldlog.Run, by.Name).Write(tx, "Started the recipe %s (v%s)", r.Recipe.Title, r.RecipeVersion)
		tx.After(func() { s.launch(r.RunID) })
		return nil
	})
}

// Recover is part of the first change after a start. A run that has stood still for too long, or
// may have, needs approval for its next scan, since whoever allowed it may have left.
func (s *Runs) Recover(tx *store.Tx, clockInDoubt bool) error {
	live, err := table.List(tx, store.Filter{Live: true})
	for _, r := range live {
		if step, _ := r.current(); step.State == api.StepWaiting {
			continue
		}
		if clockInDoubt || time.Since(r.UpdatedAt) > s.Queue.Patience() {
			r.Hold = true
			r.save(tx)
		}
		tx.After(func() { s.launch(r.RunID) })
	}
	return err
}

// Cancel ends a run and stops its job. A finished run is returned as it is.
func (s *Runs) Cancel(by api.Caller, id string) (api.Run, error) {
	r, err := table.Get(s.DB, id)
	if err != nil || r.State.Final() && by.Steers(r.StartedBy) {
		return r.Run, err
	}
	if !by.Steers(r.StartedBy) {
		return api.Run{}, api.Cannot("steer another's run")
	}
	stopErr := s.DB.Stop(store.Stop{ID: id, By: by.Name})
	r, err = table.Get(s.DB, id)
	if err != nil || r.State.Final() {
		return r.Run, err
	}
	// The stop is owed. The scanner stops all the same.
	if step, _ := r.current(); step.JobID != nil {
		s.Jobs.Interrupt(*step.JobID)
	}
	r.end(api.Cancelled)
	return r.Run, stopErr
}

// WriteCancel records that somebody cancelled a run.
func (s *Runs) WriteCancel(tx *store.Tx, stop store.Stop) error {
	r, err := table.Get(tx, stop.ID)
	if err != nil || r.State.Final() {
		return err
	}
	step, _ := r.current()
	r.cancel(tx, stop.By, stop.By+" cancelled it")
	r.save(tx)
	if step.JobID == nil {
		return nil
	}
	return s.Jobs.Stop(tx, *step.JobID, stop.By, stop.By+" cancelled its run")
}

func (r *record) cancel(tx *store.Tx, by, reason string) {
	step, _ := r.current()
	step.State = api.StepSkipped
	r.CancelReason = reason
	r.end(api.Cancelled)
	r.entry(fieldlog.Run, by).Write(tx, "Cancelled the run of %s", r.Recipe.Title)
}

// steer changes a run for its starter or a person.
func (s *Runs) steer(by api.Caller, id string, change func(*store.Tx, *record) error) (api.Run, error) {
	return store.Change(s.DB, func(tx *store.Tx) (api.Run, error) {
		r, err := table.Get(tx, id)
		if err != nil {
			return api.Run{}, err
		}
		if !by.Steers(r.StartedBy) {
			return api.Run{}, api.Cannot("steer another's run")
		}
		err = change(tx, &r)
		r.save(tx)
		return r.Run, err
	})
}

// ScansLeft returns how many scans a run may still ask for after the one it is waiting on, rescans included,
// and whether any of them may be in colour.
func ScansLeft(reader store.Reader, id string) (scans int, color bool, err error) {
	r, err := table.Get(reader, id)
	if err != nil || r.State.Final() {
		return 0, false, err
	}
	for i, step := range r.Recipe.Steps[r.index(*r.CurrentStepID):] {
		switch {
		case step.OperationID == recipe.StartScan && i > 0:
			wanted, fixed := step.Arguments["color"].(bool)
			scans = scans + 1
			color = color || wanted || !fixed && step.Arguments["color"] != nil
		case step.OperationID == recipe.MeasureOpening:
			filled, _ := recipe.Fill(api.Object{"rescans": step.Arguments["rescans"]}, r.Run) // not known yet: none
			arguments, _ := filled.(api.Object)
			rescans, _ := arguments["rescans"].(float64)
			if i == 0 {
				rescans -= float64(len(r.Jobs) / 2) // its jobs alternate between measuring and scanning
			}
			scans += int(min(max(rescans, 0), maxRescans))
		}
	}
	return scans, color, nil
}
