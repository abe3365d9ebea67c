package jobs

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// saveEvery bounds what is drawn twice after a process is killed.
const saveEvery = 200 * time.Millisecond

var (
	errAborted     = errors.New("aborted")
	errInterrupted = errors.New("interrupted")
)

// run is a job in this process.
type run struct {
	id      string
	program motion.Program
	ctx     context.Context
	stop    context.CancelCauseFunc
	ended   chan struct{}

	mu      sync.Mutex
	job     Job
	started time.Time
}

func newRun(job Job, program motion.Program) *run {
	ctx, stop := context.WithCancelCause(context.Background())
	return &run{id: job.ID, program: program, ctx: ctx, stop: stop, ended: make(chan struct{}), job: job}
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

func (r *run) progress(drawn int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job.State == Queued {
		r.job.State, r.started = Running, time.Now()
	}
	r.job.Drawn = drawn
}

// do plots the job after those ahead of it. The saving is done beside the
// plot, so that a slow disk never holds the pen still on the paper.
func (r *run) do(s store, plotter Plotter, ahead []*run) {
	defer r.stop(nil)
	saved := r.snapshot()
	result := make(chan error)
	go func() {
		result <- rescue.Call(func() error {
			for _, other := range ahead {
				select {
				case <-other.ended:
				case <-r.ctx.Done():
				}
			}
			if s.has(r.id, abortFile) {
				r.stop(errAborted)
			}
			if r.ctx.Err() != nil {
				return r.ctx.Err()
			}
			return plotter.Plot(r.ctx, r.program, r.snapshot().Drawn, r.progress)
		})
	}()
	save := func(job Job) {
		if err := s.save(job); err != nil {
			slog.Error("a job's progress could not be saved", "job", r.id, "error", err)
		}
		saved = job
	}
	tick := time.NewTicker(saveEvery)
	defer tick.Stop()
	for {
		select {
		case err := <-result:
			save(r.outcome(err))
			return
		case <-tick.C:
			if s.has(r.id, abortFile) {
				r.stop(errAborted)
			}
			if job := r.snapshot(); job.Drawn != saved.Drawn || job.State != saved.State {
				save(job)
			}
		}
	}
}

// outcome returns the job as the plot's error leaves it.
func (r *run) outcome(err error) Job {
	job := r.snapshot()
	switch cause := context.Cause(r.ctx); {
	case err == nil:
		job.State = Done
	case errors.Is(cause, errAborted):
		job.State = Aborted
	case errors.Is(cause, errInterrupted):
		job.State = Interrupted
	default:
		job.State, job.Error = Failed, strings.ReplaceAll(err.Error(), "\n", "; ")
	}
	if job.Error == "" && errors.Is(err, driver.ErrPenInDoubt) {
		job.Error = driver.ErrPenInDoubt.Error()
	}
	return job
}
