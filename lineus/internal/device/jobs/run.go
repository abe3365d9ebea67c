package jobs

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// pollEvery is how often processes save their jobs and look at each other's.
const pollEvery = 200 * time.Millisecond

var (
	errAborted     = errors.New("aborted")
	errInterrupted = errors.New("interrupted")
)

// run is a job in this process, from being queued until it ends or waits.
type run struct {
	queue *Queue
	id    string
	work  Work
	ahead []Job
	ctx   context.Context
	stop  context.CancelCauseFunc
	ended chan struct{}

	mu      sync.Mutex
	job     Job
	started time.Time
}

func newRun(q *Queue, job Job, work Work, ahead []Job) *run {
	r := &run{queue: q, id: job.ID, work: work, ahead: ahead, ended: make(chan struct{}), job: job}
	r.ctx, r.stop = context.WithCancelCause(context.Background())
	return r
}

func (r *run) snapshot() Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	job := r.job
	if job.State == Running {
		job.ElapsedS += time.Since(r.started).Seconds()
	}
	return job
}

func (r *run) progress(drawn, sent int) {
	r.queue.store.tally(r.id, drawn, sent)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job.State == Queued {
		r.job.State = Running
		r.started = time.Now()
	}
	r.job.Drawn = drawn
	r.job.Sent = sent
}

// do plots the job's next pass. The saving is done beside the plot, so that a
// slow disk never holds the pen still on the paper.
func (r *run) do() {
	defer r.stop(nil)
	store := r.queue.store
	saved := r.snapshot()
	result := make(chan error)
	go func() { result <- rescue.Call(r.plot) }()
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for {
		select {
		case err := <-result:
			r.heedAbort()
			store.conclude(r.outcome(err))
			return
		case <-tick.C:
			r.heedAbort()
			if job := r.snapshot(); job.Drawn != saved.Drawn || job.State != saved.State {
				_ = store.save(job) // the tallies have what matters, and conclude reports a failure
				saved = job
			}
		}
	}
}

func (r *run) heedAbort() {
	if r.queue.store.has(r.id, abortFile) {
		r.stop(errAborted)
	}
}

// plot draws up to the next wait, which may be no distance at all.
func (r *run) plot() error {
	clearAhead := r.awaitTurn()
	r.heedAbort()
	job := r.snapshot()
	if r.ctx.Err() != nil || !clearAhead || job.Drawn == job.Until {
		return r.ctx.Err()
	}
	i, start := r.work.passAt(job.Drawn)
	plotter := r.queue.plotter
	progress := func(drawn, sent int) { r.progress(start+drawn, max(start+sent, job.Sent)) }
	err := plotter.Plot(r.ctx, r.work[i].Program, job.Drawn-start, progress)
	if err != nil || job.Until == job.Points {
		return err
	}
	// Paper is changed with the arm at home, out of the way.
	if wait := r.work.waitAt(job.Until); !wait.Paper {
		if err := plotter.FitPen(r.ctx, false); err != nil && r.ctx.Err() == nil {
			slog.Warn("the arm stays at home for the change of pen", "job", r.id, "error", err)
		}
	}
	return nil
}

// awaitTurn waits for the jobs ahead. It reports whether they have left the
// paper and pen that this job was queued for: none has a wait still to come.
func (r *run) awaitTurn() bool {
	for _, other := range r.ahead {
		job, err := r.queue.Wait(r.ctx, other.ID, func(Job) {})
		if err == nil && (job.State == Waiting || job.Until < job.Points) {
			return false
		}
	}
	return true
}

// outcome returns the job as the plot's error leaves it.
func (r *run) outcome(err error) Job {
	job := r.snapshot()
	switch cause := context.Cause(r.ctx); {
	case err == nil && job.Drawn == job.Points:
		job.State = Done
	case errors.Is(cause, errAborted):
		job.State = Aborted
	case err == nil, errors.Is(cause, errInterrupted) && job.State == Queued && job.Drawn == job.Until:
		job.wait(r.work)
	case errors.Is(cause, errInterrupted):
		job.State = Interrupted
	default:
		job.State = Failed
		job.Error = strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	if job.Error == "" && errors.Is(err, driver.ErrPenInDoubt) {
		job.Error = driver.ErrPenInDoubt.Error()
	}
	return job
}
