package jobs

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// MaxQueued is the most jobs in an arm's line.
const MaxQueued = 32

// stopTime is how long an aborted job may take to lift the pen and go home.
const stopTime = 25 * time.Second

// Paper says which sheet a drawing is for.
type Paper string

// The choices.
const (
	AnyPaper  Paper = ""     // the present sheet, unless that would spoil a drawing
	SamePaper Paper = "same" // the present sheet, whatever is on it
	NewPaper  Paper = "new"  // a fresh sheet, which the job waits for
)

// holdLine keeps every process from changing the line, and returns it. It first
// lets jobs that were aborted come to rest.
func (q *Queue) holdLine(ctx context.Context) (line []Job, release func(), err error) {
	deadline := time.Now().Add(stopTime)
	for {
		release, err := q.store.admissions.Enter(ctx)
		if err != nil && ctx.Err() == nil {
			err = unsaved(err)
		}
		if err != nil {
			return nil, nil, err
		}
		line := q.line()
		if !q.inFlux(line) || time.Now().After(deadline) {
			return line, release, nil
		}
		release()
		if err := clock.Sleep(ctx, pollEvery/4); err != nil {
			return nil, nil, err
		}
	}
}

// inFlux reports whether a live job is about to stop: it was aborted, or its turn has come behind one that waits.
func (q *Queue) inFlux(line []Job) bool {
	for _, job := range line {
		if !job.State.Live() {
			continue
		}
		r := q.find(job.ID)
		if r != nil && r.ctx.Err() != nil || q.store.has(job.ID, abortFile) {
			return true
		}
	}
	first, found := firstLive(line)
	return found && first.State == Queued && line[0].State == Waiting
}

// AtRest returns an error that names the job, if one is queued or running. It waits for those that were aborted.
func (q *Queue) AtRest(ctx context.Context) error {
	// This takes no lock, so that the arm can be sent home from a full disk.
	for deadline := time.Now().Add(stopTime); ; {
		line := q.line()
		if !q.inFlux(line) || time.Now().After(deadline) {
			return atRest(line)
		}
		if err := clock.Sleep(ctx, pollEvery/4); err != nil {
			return err
		}
	}
}

func atRest(line []Job) error {
	if job, found := firstLive(line); found {
		return fmt.Errorf("job %s is still %s; wait for it with get_job, or call abort", job.ID, job.State)
	}
	return nil
}

// Submit saves some work and queues it. It refuses what the arm cannot draw
// and, for AnyPaper, what would cross the ink of a job ahead of it.
func (q *Queue) Submit(ctx context.Context, work Work, order string, paper Paper) (Job, error) {
	work = slices.DeleteFunc(slices.Clone(work), func(pass Pass) bool { return pass.Program.Points() == 0 })
	if err := work.check(q.arm); err != nil {
		return Job{}, err
	}
	line, leave, err := q.holdLine(ctx)
	if err != nil {
		return Job{}, err
	}
	defer leave()
	job := Job{ID: q.newID(), Order: order, Points: work.Points(), Until: work.passEnd(0), Place: lastPlace(line)}
	switch {
	case paper == AnyPaper:
		if err := q.checkOverprint(work, line); err != nil {
			return Job{}, err
		}
	case paper == NewPaper && (len(line) > 0 || !q.sheetIsFresh()):
		job.Until = 0
	}
	release, err := q.store.own(job.ID)
	if err != nil {
		return Job{}, unsaved(err)
	}
	err = unsaved(q.store.saveWork(job.ID, work))
	if err == nil {
		job, err = q.enqueue(job, work, line, release)
	}
	if err != nil {
		release()
		q.store.remove(job.ID)
		return Job{}, err
	}
	q.store.prune()
	return job, nil
}

// lastPlace returns a place behind the whole line, even if the clock has been set back.
func lastPlace(line []Job) time.Time {
	now := time.Now().UTC()
	if len(line) > 0 && !now.After(line[len(line)-1].Place) {
		return line[len(line)-1].Place.Add(time.Microsecond)
	}
	return now
}

func unsaved(err error) error {
	if err == nil {
		return nil
	}
	const advice = "free some space or set LINEUS_STATE_DIR"
	return fmt.Errorf("the job could not be saved, so it was not started (%w); %s", err, advice)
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

// enqueue saves a job that this process owns and starts its run, which then releases it.
func (q *Queue) enqueue(job Job, work Work, line []Job, release func()) (Job, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	ahead := before(line, job)
	switch {
	case q.closed:
		return job, errors.New("the server is shutting down")
	case len(ahead) >= MaxQueued:
		return job, fmt.Errorf("%d jobs are in line already; let some finish, or call abort", MaxQueued)
	case len(ahead) > 0:
		job.Spell = ahead[len(ahead)-1].Spell
	case job.State != Waiting:
		job.Spell = job.ID
	}
	job.Arm = q.address
	job.State = Queued
	job.Error = ""
	job.Wait = Wait{}
	job.Queued = time.Now().UTC()
	job.drawOn(q.store.sheet().id)

	_, busy := firstLive(ahead)
	if !busy && (len(ahead) > 0 || job.Drawn == job.Until) {
		job.wait(work)
	}
	if err := q.store.begin(job); err != nil {
		return job, unsaved(err)
	}
	if job.State == Waiting {
		if len(ahead) > 0 {
			job.Behind = ahead[0].ID
		}
		release()
		return job, nil
	}
	r := newRun(q, job, work, ahead)
	q.runs = append(q.runs, r)
	go func() {
		r.do()
		q.mu.Lock()
		release()
		q.runs = slices.DeleteFunc(q.runs, func(other *run) bool { return other == r })
		q.mu.Unlock()
		close(r.ended)
	}()
	return job, nil
}

// wait makes the job wait where it is.
func (job *Job) wait(work Work) {
	job.State = Waiting
	if job.Drawn == job.Until {
		job.Wait = work.waitAt(job.Drawn)
	}
}
