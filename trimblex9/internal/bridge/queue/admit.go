// Package queue admits scans, holds them for approval, and runs them one at a time.
package queue

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Queue is the only thing that makes the scanner move.
type Queue struct {
	DB        *store.DB
	Workers   *lifetime.Group
	Scanner   *instrument.Instrument
	Catalogue *catalogue.Catalogue
	Jobs      *job.Runner
	Rules     api.Rules
	Poll      time.Duration
	// Filed is part of the change that records a new scan.
	Filed func(tx *store.Tx, scan api.Scan) error

	recovered atomic.Bool
	counted   atomic.Pointer[tally]
	acting    sync.Mutex                // a launch or a delete
	leftovers map[string]*scanner.Watch // by job id; only the queue's goroutine uses it
}

// Check returns the problem that a request would meet, and starts nothing.
func (q *Queue) Check(ctx context.Context, request api.ScanRequest) error {
	if _, err := q.admit(ctx, request); err != nil {
		return err
	}
	return q.checkRoom(q.DB)
}

// Request queues a scan, or holds it for approval if an agent asks and no grant covers it.
func (q *Queue) Request(ctx context.Context, origin job.Origin, request api.ScanRequest) (api.Job, error) {
	project, err := q.admit(ctx, request)
	if err != nil {
		return api.Job{}, err
	}
	return store.Change(q.DB, func(tx *store.Tx) (api.Job, error) {
		here, err := catalogue.Here(tx)
		err = cmp.Or(err, q.checkRoom(tx))
		if err != nil {
			return api.Job{}, err
		}
		r := job.Record{WaitingSince: time.Now(), Moves: here.Moves, Job: api.Job{
			Kind:        api.ScanJob,
			State:       api.AwaitingApproval,
			ProjectID:   project.ProjectID,
			ProjectName: project.Name,
			Request:     &request,
		}}
		if !origin.Hold && !origin.Caller.IsPerson() {
			r.GrantID, err = grant.Charge(tx, request, origin.RunID)
			if err != nil {
				return api.Job{}, err
			}
		}
		outcome := "it waits for approval"
		if r.GrantID != "" || origin.Caller.IsPerson() && !origin.Hold {
			r.State = api.Queued
			outcome = "it is queued"
		}
		r, err = origin.Add(tx, r)
		r.Entry(fieldlog.Scan, r.RequestedBy).Write(tx, "Requested %s; %s", describe(request), outcome)
		return r.Job, err
	})
}

func describe(r api.ScanRequest) string {
	text := "a full dome in " + r.Mode
	if r.Kind == api.Area {
		text = "an area scan in " + r.Mode
	}
	if r.Color {
		text += ", with colour"
	}
	if r.Note != "" {
		text += " (" + r.Note + ")"
	}
	return text
}

func (q *Queue) admit(ctx context.Context, request api.ScanRequest) (project api.Project, err error) {
	if err := request.Check(); err != nil {
		return project, err
	}
	if err := q.Scanner.CheckModes(ctx, request.Mode); err != nil {
		return project, err
	}
	project, err = q.Catalogue.Project(ctx, request.ProjectID)
	if err != nil {
		return project, err
	}
	_, err = q.ready(ctx, request)
	return project, err
}

// ready checks the scanner's own state, at the request and again at the launch.
func (q *Queue) ready(ctx context.Context, request api.ScanRequest) (api.Readings, error) {
	r, err := q.Scanner.Readings(ctx)
	switch {
	case err != nil:
	case r.BatteryPct != nil && *r.BatteryPct < q.Rules.MinBatteryPct && !r.OnACPower:
		err = api.BatteryLow.Errorf("battery %g%% is below %g%%", *r.BatteryPct, q.Rules.MinBatteryPct).
			WithHint("Change the battery or connect mains power.")
	case r.StorageFreeBytes != nil && *r.StorageFreeBytes < q.Rules.MinStorageBytes:
		free, needed := gigabytes(*r.StorageFreeBytes), gigabytes(q.Rules.MinStorageBytes)
		err = api.StorageLow.Errorf("%s are free, and a scan needs %s", free, needed).
			WithHint("Copy old scans off the scanner and delete them, or change its card.")
	case request.Kind == api.Area && r.MovedSinceLastScan:
		err = catalogue.Moved("the window's angles no longer point at the same place")
	}
	return r, err
}

func gigabytes(bytes int64) string { return fmt.Sprintf("%.2f GB", float64(bytes)/1e9) }

func (q *Queue) checkRoom(r store.Reader) error {
	waiting, _, err := length(r)
	if waiting >= q.Rules.MaxQueueLength {
		return api.Conflict.Errorf("the queue is full (%d jobs)", q.Rules.MaxQueueLength)
	}
	return err
}

// Delete removes a scan, unless one is running: the scanner's numbers shift with every delete.
func (q *Queue) Delete(ctx context.Context, by api.Caller, scanID string) error {
	q.acting.Lock()
	defer q.acting.Unlock()
	_, running, err := length(q.DB)
	if err != nil {
		return err
	}
	if running != nil {
		return api.ScannerBusy.Errorf("the scan job %s is running", *running).WithHint("Wait for it, or cancel it.")
	}
	return q.Catalogue.Delete(ctx, by, scanID)
}
