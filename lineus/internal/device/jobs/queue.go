package jobs

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

// MaxQueued is the most unfinished jobs that one process holds.
const MaxQueued = 32

// Plotter draws programs. See driver.Driver for the contract.
type Plotter interface {
	Plot(ctx context.Context, program motion.Program, drawn int, progress func(drawn int)) error
}

// Queue runs the jobs of one arm in the order given. It is safe for concurrent use.
type Queue struct {
	store   store
	arm     motion.Arm
	address string
	plotter Plotter

	mu     sync.Mutex
	runs   []*run // unfinished, oldest first
	closed bool
}

// New returns a queue that keeps its jobs in dir. address tells this arm's
// jobs from another's.
func New(dir, address string, a motion.Arm, plotter Plotter) *Queue {
	return &Queue{store: store(dir), arm: a, address: address, plotter: plotter}
}

// Submit saves a program and queues it. It refuses what the arm cannot draw.
func (q *Queue) Submit(program motion.Program, order string) (Job, error) {
	points := program.Points()
	switch {
	case points == 0:
		return Job{}, errors.New("there is nothing to draw")
	case points > motion.MaxPoints:
		return Job{}, fmt.Errorf(
			"the drawing has %d points, and a job may have %d; simplify it or draw it in parts",
			points,
			motion.MaxPoints,
		)
	}
	if err := q.arm.CheckReach(q.arm.OnPage(program)); err != nil {
		return Job{}, err
	}
	job := Job{Version: version, ID: q.newID(), Order: order, Points: points}
	release, err := q.store.own(job.ID)
	if err != nil {
		return Job{}, unsaved(err)
	}
	if err = unsaved(q.store.saveProgram(job.ID, program)); err == nil {
		job, err = q.enqueue(job, program, release)
	}
	if err != nil {
		release()
		q.store.remove(job.ID)
		return Job{}, err
	}
	q.store.prune()
	return job, nil
}

func unsaved(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf(
		"the job could not be saved, so it was not started (%w); free some space or set LINEUS_STATE_DIR",
		err,
	)
}

func (q *Queue) newID() string {
	for {
		var b [4]byte
		_, _ = rand.Read(b[:]) // it never fails
		if id := hex.EncodeToString(b[:]); !q.store.has(id, programFile) {
			return id
		}
	}
}

// Resume queues the rest of a job that did not finish, and returns that rest.
func (q *Queue) Resume(id string) (job Job, rest motion.Program, err error) {
	if job, err = q.Get(id); err != nil {
		return job, rest, err
	} else if job.State.Live() {
		return job, rest, fmt.Errorf("job %s is still %s; follow it with get_job", id, job.State)
	}
	release, err := q.store.own(id)
	if err != nil {
		return job, rest, err
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	if job, err = q.store.job(id); err != nil {
		return job, rest, err
	} else if job.State == Done {
		return job, rest, fmt.Errorf("job %s is done; to draw it again, send the drawing again", id)
	}
	program, err := q.store.program(job)
	if err != nil {
		return job, rest, err
	}
	rest = program.From(job.Drawn)
	if e := q.arm.CheckReach(q.arm.OnPage(rest)); e != nil {
		return job, rest, fmt.Errorf("with today's settings %w", e)
	}
	job, err = q.enqueue(job, program, release)
	return job, rest, err
}

func (q *Queue) enqueue(job Job, program motion.Program, release func()) (Job, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return job, errors.New("the server is shutting down")
	case len(q.runs) >= MaxQueued:
		return job, fmt.Errorf("%d jobs are waiting already; let some finish, or call abort", MaxQueued)
	}
	job.Arm, job.State, job.Error, job.Queued = q.address, Queued, "", time.Now().UTC()
	if err := q.store.save(job); err != nil {
		return job, unsaved(err)
	}
	r := newRun(job, program)
	ahead := slices.Clone(q.runs)
	q.runs = append(q.runs, r)
	go func() {
		r.do(q.store, q.plotter, ahead)
		release()
		q.mu.Lock()
		q.runs = slices.DeleteFunc(q.runs, func(other *run) bool { return other == r })
		q.mu.Unlock()
		close(r.ended)
	}()
	return job, nil
}

func (q *Queue) unfinished() []*run {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.runs)
}

func (q *Queue) find(id string) *run {
	for _, r := range q.unfinished() {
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
		job.ETA = eta(q.arm, r.program, job)
		return job, nil
	}
	job, err := q.store.current(id)
	if err == nil && job.State == Running {
		program, err := q.store.program(job)
		if err != nil {
			return job, err
		}
		job.ETA = eta(q.arm, program, job)
	}
	return job, err
}

// Wait returns a job once it has ended or ctx has. Meanwhile watch sees it now and then.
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
		case <-time.After(saveEvery):
		case <-ctx.Done():
		}
	}
}

// List returns the saved jobs, newest first and without an ETA.
func (q *Queue) List() []Job { return q.store.list() }

// Live returns this arm's unfinished jobs in every process.
func (q *Queue) Live() []Job {
	return slices.DeleteFunc(q.List(), func(job Job) bool { return !job.State.Live() || job.Arm != q.address })
}

// Abort stops this arm's queued and running jobs, in other processes too, and
// returns their ids. It does not wait for them to end.
func (q *Queue) Abort() (ids []string, err error) {
	// Last first, or one could start as the one ahead of it stops.
	for _, r := range slices.Backward(q.unfinished()) {
		r.stop(errAborted)
		ids = append(ids, r.id)
	}
	for _, job := range q.Live() {
		if !slices.Contains(ids, job.ID) {
			ids, err = append(ids, job.ID), errors.Join(err, q.store.askAbort(job.ID))
		}
	}
	return ids, err
}

// Close interrupts this process's jobs and waits, until ctx ends, for the pen to lift.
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
	return nil
}
