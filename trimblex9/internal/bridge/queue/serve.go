package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// Start takes up the queue. A scan that waited too long while the bridge was down is cancelled,
// so that switching the bridge on next day does not start the scanner.
func (q *Queue) Start() {
	q.leftovers = map[string]*scanner.Watch{}
	q.Workers.Go(func(ctx context.Context) {
		if q.DB.Insist(ctx, func(tx *store.Tx) error {
			return q.stopWhere(tx, "it had waited too long when the bridge came back", q.overdue)
		}) == nil {
			q.serve(ctx)
		}
	})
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

func (q *Queue) serve(ctx context.Context) {
	for ctx.Err() == nil {
		changed := q.DB.Changed()
		live, err := job.Live(q.DB)
		var id string
		if err == nil {
			id, err = q.take(live)
		}
		switch {
		case err != nil:
			_ = clock.Sleep(ctx, q.Poll)
		case id != "":
			q.Jobs.Run(id)
		case slices.ContainsFunc(live, isLeftover):
			_, _ = q.clearLeftovers(ctx) // tried again until the scanner answers
			_ = clock.Sleep(ctx, q.Poll)
		default:
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
	}
}

// take returns the scan that was running before a restart, or else starts the oldest that is queued.
func (q *Queue) take(live []job.Record) (id string, err error) {
	if i := slices.IndexFunc(
		live,
		func(r job.Record) bool { return r.Kind == api.ScanJob && r.State == api.Running },
	); i >= 0 {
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
		r.State, r.StartedAt, r.Progress = api.Running, new(api.Now()), new(0.0)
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
