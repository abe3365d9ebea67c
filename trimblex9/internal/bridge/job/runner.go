package job

import (
	"context"
	"errors"
	"log/slog"
	"slices"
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
	// Finished, if set, is part of the change that ends a job that has run, in any state.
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
		task.Record, err = Get(x.db, id)
		if err != nil {
			return err
		}
		if task.CancelReason != "" || x.stopIsOwed(task.Job) {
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
	x.record(life, id, task, outcome, failure)
}

// record ends a job. If its outcome is refused, as when its scan has been deleted, the job fails instead.
// If even that is refused, it fails without its handler, so that no job stays running for ever.
func (x *Runner) record(life context.Context, id string, task *Task, outcome Outcome, failure error) {
	finished := x.handlers[task.Kind].Finished
	conclude := func(failure error, finished Outcome) error {
		return x.db.Insist(life, func(tx *store.Tx) error {
			r, err := x.conclude(tx, id, task, outcome, failure)
			if err != nil || finished == nil {
				return err
			}
			return finished(tx, r)
		})
	}
	err := conclude(failure, finished)
	if err != nil && life.Err() == nil {
		err = conclude(err, finished)
	}
	if err != nil && life.Err() == nil {
		err = conclude(err, nil)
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

func (x *Runner) conclude(tx *store.Tx, id string, task *Task, outcome Outcome, failure error) (Record, error) {
	r, err := Get(tx, id)
	if err != nil {
		return r, err
	}
	if task.Launch != nil {
		r.Launch = task.Launch
		r.PartialScanID = task.PartialScanID
	}
	switch {
	case errors.Is(failure, ErrCancelled):
		return endCancelled(tx, r)
	case failure != nil:
		r.Problem = api.AsProblem(failure)
		_, name := r.topic()
		r.Entry(fieldlog.Error, "").Write(tx, "%s failed: %v", name, r.Problem)
		return end(tx, r, api.Failed), nil
	}
	r.Progress = new(1.0)
	r.Result = task.Result
	r.CancelReason, r.CancelledBy = "", "" // it came too late
	if err := outcome(tx, r); err != nil {
		return r, err
	}
	return end(tx, r, api.Succeeded), nil
}

func endCancelled(tx *store.Tx, r Record) (Record, error) {
	if r.GrantID != "" && r.Launch == nil {
		if err := grant.Refund(tx, r.GrantID); err != nil {
			return r, err
		}
	}
	kind, name := r.topic()
	r.Entry(kind, r.CancelledBy).Write(tx, "%s cancelled: %s", name, r.CancelReason)
	return end(tx, r, api.Cancelled), nil
}

func end(tx *store.Tx, r Record, state api.State) Record {
	r.State = state
	r.Phase = ""
	r.FinishedAt = new(api.Now())
	Save(tx, r)
	return r
}
