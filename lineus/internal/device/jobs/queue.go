package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

// Plotter is the arm. See driver.Driver for the contract.
type Plotter interface {
	Plot(ctx context.Context, program motion.Program, drawn int, progress func(drawn, sent int)) error
	FitPen(ctx context.Context, lower bool) error
}

// Queue runs the jobs of one arm in the order given. It is safe for concurrent use.
type Queue struct {
	store   *store
	arm     motion.Arm
	address string
	plotter Plotter

	mu     sync.Mutex
	runs   []*run // unfinished, oldest first
	closed bool
}

// New returns a queue that keeps its jobs in dir. address tells this arm's
// jobs from another's.
func New(dir, address string, arm motion.Arm, plotter Plotter) *Queue {
	return &Queue{store: newStore(dir), arm: arm, address: address, plotter: plotter}
}

func (q *Queue) unfinished() []*run {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.runs)
}

// find returns the latest run of a job in this process, or nil.
func (q *Queue) find(id string) *run {
	for _, r := range slices.Backward(q.unfinished()) {
		if r.id == id {
			return r
		}
	}
	return nil
}

// Get returns a job, whichever process made it.
func (q *Queue) Get(id string) (Job, error) {
	if r := q.find(id); r != nil {
		job := r.snapshot()
		job.ETA = eta(q.arm, r.work, job)
		return job, nil
	}
	job, err := q.store.current(id)
	if err != nil {
		return job, err
	}
	switch job.State {
	case Running:
		work, err := q.store.work(job)
		if err != nil {
			return job, err
		}
		job.ETA = eta(q.arm, work, job)
	case Waiting:
		if ahead := before(q.line(), job); len(ahead) > 0 {
			job.Behind = ahead[0].ID
		}
	}
	return job, nil
}

// Wait returns a job once it has ended or waits, or ctx has ended. Meanwhile watch sees it now and then.
func (q *Queue) Wait(ctx context.Context, id string, watch func(Job)) (Job, error) {
	for {
		var ended chan struct{}
		if r := q.find(id); r != nil {
			ended = r.ended
		}
		job, err := q.Get(id)
		if err != nil || !job.State.Live() || ctx.Err() != nil {
			return job, err
		}
		watch(job)
		select {
		case <-ended:
		case <-time.After(pollEvery):
		case <-ctx.Done():
		}
	}
}

// List returns the saved jobs, newest first and without an ETA.
func (q *Queue) List() []Job {
	all, _ := q.store.list()
	return all
}

// line returns this arm's queued, running and waiting jobs in every process, in their order.
func (q *Queue) line() []Job {
	line := slices.DeleteFunc(q.List(), func(job Job) bool { return !job.State.inLine() || job.Arm != q.address })
	slices.SortStableFunc(line, func(a, b Job) int { return a.Place.Compare(b.Place) })
	return line
}

// before returns the other jobs of a line that come before job.
func before(line []Job, job Job) []Job {
	return slices.DeleteFunc(slices.Clone(line), func(other Job) bool {
		return other.ID == job.ID || other.Place.After(job.Place)
	})
}

func firstLive(line []Job) (Job, bool) {
	for _, job := range line {
		if job.State.Live() {
			return job, true
		}
	}
	return Job{}, false
}

// Abort stops this arm's queued, running and waiting jobs, in other processes
// too, and returns their ids. underWay says that one was live; Abort does not
// wait for it to end.
func (q *Queue) Abort() (ids []string, underWay bool, err error) {
	// Last first, or one could start as the one ahead of it stops.
	for _, r := range slices.Backward(q.unfinished()) {
		r.stop(errAborted)
		ids = append(ids, r.id)
		underWay = true
	}
	for _, job := range slices.Backward(q.line()) {
		stopped := slices.Contains(ids, job.ID)
		if !stopped {
			ids = append(ids, job.ID)
		}
		switch {
		case job.State == Waiting:
			err = errors.Join(err, q.abortWaiting(job.ID))
		case !stopped:
			underWay = true
			err = errors.Join(err, q.store.askAbort(job.ID))
		}
	}
	return ids, underWay, err
}

func (q *Queue) abortWaiting(id string) error {
	release, err := q.store.own(id)
	if err != nil { // it has just been resumed
		return q.store.askAbort(id)
	}
	defer release()
	job, err := q.store.job(id)
	if err != nil || !job.State.inLine() { // with the lock free, a live state is one that its process left
		return err
	}
	job.State = Aborted
	job.Wait = Wait{}
	q.store.conclude(job)
	return nil
}

// Close interrupts this process's jobs and waits, until ctx ends, for the pen
// to lift. Waiting jobs go on waiting.
func (q *Queue) Close(ctx context.Context) error {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	runs := q.unfinished()
	for _, r := range slices.Backward(runs) {
		r.stop(errInterrupted)
	}
	for _, r := range runs {
		select {
		case <-r.ended:
		case <-ctx.Done():
			return fmt.Errorf("job %s was told to stop, but the arm has not confirmed that the pen is up", r.id)
		}
	}
	q.store.saveOverdue()
	return nil
}
