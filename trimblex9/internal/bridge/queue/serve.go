package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Start takes up the queue. Until Recover has committed, it only follows a scan that is in flight.
func (q *Queue) Start() {
	q.leftovers = map[string]*scanner.Watch{}
	q.Workers.Go(q.serve)
	q.Workers.Go(q.expire)
}

// Handler returns the handler of scan jobs.
func (q *Queue) Handler() job.Handler {
	return job.Handler{Work: q.work, Finished: func(tx *store.Tx, r job.Record) error {
		if r.Launch == nil || !r.Launch.Cleared {
			return nil
		}
		return catalogue.LaunchEnded(tx)
	}}
}

// serve outlasts any fault in one turn, a panic included.
func (q *Queue) serve(ctx context.Context) {
	for ctx.Err() == nil {
		if rescue.Call(func() error { return q.turn(ctx) }) != nil {
			_ = clock.Sleep(ctx, q.Poll)
		}
	}
}

// turn runs the next scan, or looks once at what earlier ones left, or else waits for a change.
func (q *Queue) turn(ctx context.Context) error {
	changed := q.DB.Changed()
	live, err := job.Live(q.DB)
	if err != nil {
		return err
	}
	id, err := q.take(live)
	switch {
	case err != nil:
		return err
	case id != "":
		q.Jobs.Run(id)
	case slices.ContainsFunc(live, isLeftover):
		if _, err := q.clearLeftovers(ctx); err != nil {
			return err
		}
		return clock.Sleep(ctx, q.Poll)
	default:
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
	return nil
}

// take returns the scan that was running before a restart, or else starts the oldest that is queued.
func (q *Queue) take(live []job.Record) (id string, err error) {
	if !q.recovered.Load() {
		live = slices.DeleteFunc(slices.Clone(live), func(r job.Record) bool { return r.Launch == nil })
	}
	running := func(r job.Record) bool { return r.Kind == api.ScanJob && r.State == api.Running }
	if i := slices.IndexFunc(live, running); i >= 0 {
		return live[i].JobID, nil
	}
	i := slices.IndexFunc(live, func(r job.Record) bool { return r.State == api.Queued })
	if i < 0 {
		return "", nil
	}
	return store.Change(q.DB, func(tx *store.Tx) (string, error) {
		r, err := job.Get(tx, live[i].JobID)
		if err != nil || r.State != api.Queued {
			return "", err
		}
		r.State = api.Running
		r.StartedAt = new(api.Now())
		r.Progress = new(0.0)
		job.Save(tx, r)
		return r.JobID, nil
	})
}

// work runs one scan, or goes on following it after a restart.
func (q *Queue) work(ctx context.Context, task *job.Task) (job.Outcome, error) {
	if task.Launch != nil {
		task.Entry(fieldlog.Scan, "").Report(q.DB, "Picked up the scan that was in flight")
		return q.follow(ctx, task, pollsForLink)
	}
	if err := q.awaitIdle(ctx, task); err != nil {
		return nil, err
	}
	if err := q.launch(ctx, task); err != nil {
		return nil, err
	}
	return q.follow(ctx, task, failuresLimit)
}

// lingerLimit is how long a task that the bridge gave up on may take to clear.
const lingerLimit = time.Minute

// awaitIdle waits out what is left of the bridge's own earlier scans.
func (q *Queue) awaitIdle(ctx context.Context, task *job.Task) error {
	for began := time.Now(); ; {
		done, err := q.clearLeftovers(ctx)
		if done || err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if time.Since(began) > lingerLimit {
			return api.ScannerBusy.Errorf("an earlier task has not cleared after %v", lingerLimit)
		}
		task.Report("waiting", 0)
		if clock.Sleep(ctx, q.Poll) != nil {
			return ctx.Err()
		}
	}
}
