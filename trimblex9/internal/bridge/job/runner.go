package job

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

const (
	atOnce  = 2   // exports and measurements, which bounds their memory
	maxLive = 200 // unfinished jobs
)

// ErrCancelled is the cause of a context that a cancellation ended.
var ErrCancelled = errors.New("the job was cancelled")

// Outcome saves what a job made, as part of the change that makes it succeed.
type Outcome func(tx *store.Tx, r Record) error

// Handler does one kind of job.
type Handler struct {
	// Work may be run again after a restart. Its context ends on cancellation and on shutdown.
	Work func(context.Context, *Task) (Outcome, error)
	// Finished, if set, is part of the change that ends a job in any state.
	Finished func(tx *store.Tx, r Record) error
}

// Runner runs jobs.
type Runner struct {
	db       *store.DB
	workers  *lifetime.Group
	handlers map[api.JobKind]Handler
	slots    chan struct{}
	running  sync.Map // job id to context.CancelCauseFunc
}

// NewRunner returns a runner that knows no kind of job yet.
func NewRunner(db *store.DB, c *lifetime.Group) *Runner {
	return &Runner{db: db, workers: c, handlers: map[api.JobKind]Handler{}, slots: make(chan struct{}, atOnce)}
}

// Handle sets the handler of a kind, before any job runs.
func (x *Runner) Handle(kind api.JobKind, h Handler) { x.handlers[kind] = h }

// Start adds a job that runs beside the scan queue.
func (x *Runner) Start(tx *store.Tx, origin Origin, r Record) (api.Job, error) {
	live, err := Live(tx)
	if err != nil {
		return api.Job{}, err
	}
	if len(live) >= maxLive && r.Kind != api.RegisterJob {
		return api.Job{}, api.Conflict.Errorf("%d jobs are unfinished", len(live)).WithHint("Wait for some to finish.")
	}
	r.State = api.Running
	r, err = origin.Add(tx, r)
	kind, name := r.topic()
	r.Entry(kind, r.RequestedBy).Write(tx, "%s started", name)
	tx.After(func() { x.workers.Go(func(context.Context) { x.Run(r.JobID) }) })
	return r.Job, err
}

// Resume takes up the jobs that were running beside the scan queue.
func (x *Runner) Resume() error {
	live, err := Live(x.db)
	for _, r := range slices.DeleteFunc(live, func(r Record) bool { return r.Kind == api.ScanJob }) {
		x.workers.Go(func(context.Context) { x.Run(r.JobID) })
	}
	return err
}

// Run does a running job and records how it ended. On shutdown it leaves the job running, for the next start.
func (x *Runner) Run(id string) {
	life := x.workers.Life()
	ctx, interrupt := context.WithCancelCause(life)
	defer interrupt(nil)
	x.running.Store(id, interrupt)
	defer x.running.Delete(id)

	task := &Task{db: x.db}
	var outcome Outcome
	failure := rescue.Call(func() (err error) {
		if task.Record, err = Get(x.db, id); err != nil {
			return err
		}
		if task.CancelReason != "" {
			interrupt(ErrCancelled)
		}
		outcome, err = x.work(ctx, task)
		return err
	})
	if failure != nil && life.Err() != nil {
		return
	}
	if errors.Is(failure, context.Canceled) {
		failure = context.Cause(ctx)
	}
	err := x.db.Insist(life, func(tx *store.Tx) error { return x.conclude(tx, id, task, outcome, failure) })
	if err != nil && life.Err() == nil { // the outcome was refused, as when its scan has been deleted
		err = x.db.Insist(life, func(tx *store.Tx) error { return x.conclude(tx, id, task, nil, err) })
	}
	if err != nil {
		slog.Error("could not record the end of a job", "job", id, "error", err)
	}
}

func (x *Runner) work(ctx context.Context, task *Task) (Outcome, error) {
	if task.Kind == api.ExportJob || task.Kind == api.MeasureJob {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case x.slots <- struct{}{}:
			defer func() { <-x.slots }()
		}
	}
	return x.handlers[task.Kind].Work(ctx, task)
}

func (x *Runner) conclude(tx *store.Tx, id string, task *Task, outcome Outcome, failure error) error {
	r, err := Get(tx, id)
	if err != nil {
		return err
	}
	if task.Launch != nil {
		r.Launch = task.Launch
		r.PartialScanID = task.PartialScanID
	}
	switch {
	case errors.Is(failure, ErrCancelled):
		return x.endCancelled(tx, r)
	case failure != nil:
		r.Problem = api.AsProblem(failure)
		_, name := r.topic()
		r.Entry(fieldlog.Error, "").Write(tx, "%s failed: %v", name, r.Problem)
		return x.end(tx, r, api.Failed)
	}
	r.Progress, r.Result, r.CancelReason = new(1.0), task.Result, ""
	if err := outcome(tx, r); err != nil {
		return err
	}
	return x.end(tx, r, api.Succeeded)
}

func (x *Runner) endCancelled(tx *store.Tx, r Record) error {
	if r.GrantID != "" && r.Launch == nil {
		if err := grant.Refund(tx, r.GrantID); err != nil {
			return err
		}
	}
	kind, name := r.topic()
	r.Entry(kind, "").Write(tx, "%s cancelled%s", name, strings.TrimSuffix(": "+r.CancelReason, ": "))
	return x.end(tx, r, api.Cancelled)
}

func (x *Runner) end(tx *store.Tx, r Record, state api.State) error {
	r.State, r.Phase, r.FinishedAt = state, "", new(api.Now())
	Save(tx, r)
	if finished := x.handlers[r.Kind].Finished; finished != nil {
		return finished(tx, r)
	}
	return nil
}

// Cancel stops a job for its owner or a person. A running job may still be running when it returns.
func (x *Runner) Cancel(by api.Caller, id string) (api.Job, error) {
	r, err := Get(x.db, id)
	if err != nil {
		return api.Job{}, err
	}
	if !by.Steers(r.RequestedBy) {
		return api.Job{}, api.Cannot("cancel another's job")
	}
	reason := by.Name + " cancelled it"
	if r.State == api.AwaitingApproval && by.Name != r.RequestedBy {
		reason = by.Name + " denied it"
	}
	// A running job stops even if the disk is too full to say so.
	if err := x.db.Update(func(tx *store.Tx) error { return x.Stop(tx, id, reason) }); err != nil && !x.interrupt(id) {
		return api.Job{}, err
	}
	r, err = Get(x.db, id)
	return r.Job, err
}

// Stop ends a waiting job at once and tells a running one to stop. It leaves a finished one alone.
func (x *Runner) Stop(tx *store.Tx, id, reason string) error {
	r, err := Get(tx, id)
	if err != nil || r.State.Final() || r.CancelReason != "" {
		return err
	}
	r.CancelReason = reason
	if r.State != api.Running {
		return x.endCancelled(tx, r)
	}
	Save(tx, r)
	tx.After(func() { x.interrupt(id) })
	return nil
}

func (x *Runner) interrupt(id string) bool {
	interrupt, running := x.running.Load(id)
	if running {
		interrupt.(context.CancelCauseFunc)(ErrCancelled)
	}
	return running
}
