package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// ErrNoWorker reports that no worker is listed.
var ErrNoWorker = errors.New("no worker is listed")

const longestWork = 10 * time.Minute

// Pool hands registrations to the workers that have been heard from.
type Pool struct {
	version  string
	patience time.Duration

	mu     sync.Mutex
	heard  map[identity]time.Time
	offers []*offer
}

type identity struct {
	name  string
	token api.Caller
}

type offer struct {
	Assignment
	holder *identity
	report func(string, float64)
	done   chan ending // has room for the one ending
}

type ending struct {
	result Result
	err    error
}

// NewPool returns a pool that forgets a worker after a silence of patience, and waits two thirds of that for a claim.
func NewPool(version string, patience time.Duration) *Pool {
	return &Pool{version: version, patience: patience, heard: map[identity]time.Time{}}
}

// List returns the workers heard from lately, by name.
func (p *Pool) List() []api.WorkerStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	list := []api.WorkerStatus{}
	for who, at := range p.heard {
		if time.Since(at) > p.patience {
			delete(p.heard, who)
			continue
		}
		w := api.WorkerStatus{
			Worker:   who.name,
			Token:    who.token.Name,
			SeenSAgo: time.Since(at).Round(100 * time.Millisecond).Seconds(),
		}
		for _, o := range p.offers {
			if o.holder != nil && *o.holder == who {
				w.JobID, w.JobKind = &o.JobID, &o.Kind
			}
		}
		list = append(list, w)
	}
	slices.SortFunc(list, func(a, b api.WorkerStatus) int { return strings.Compare(a.Worker, b.Worker) })
	return list
}

// Offer waits for a worker to do the assignment. On any error it is withdrawn, and the caller is to do it.
func (p *Pool) Offer(ctx context.Context, a Assignment, report func(string, float64)) (Result, error) {
	if len(p.List()) == 0 {
		return Result{}, ErrNoWorker
	}
	o := &offer{Assignment: a, report: report, done: make(chan ending, 1)}
	report("waiting for a worker", 0)
	p.mu.Lock()
	p.offers = append(p.offers, o)
	p.mu.Unlock()
	defer p.end(o, ending{})
	began := time.Now()
	for {
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case e := <-o.done:
			return e.result, e.err
		case <-time.After(p.patience / 30):
			if err := p.overdue(o, time.Since(began)); err != nil {
				p.end(o, ending{err: err})
			}
		}
	}
}

func (p *Pool) overdue(o *offer, age time.Duration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case o.holder == nil && age >= p.patience*2/3:
		return errors.New("no worker claimed the job")
	case o.holder != nil && time.Since(p.heard[*o.holder]) > p.patience:
		return fmt.Errorf("the worker %s went silent", o.holder.name)
	case age > longestWork:
		return errors.New("the worker took more than 10 minutes")
	}
	return nil
}

// end withdraws an offer. Only the first ending counts.
func (p *Pool) end(o *offer, e ending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.offers, o); i >= 0 {
		p.offers = slices.Delete(p.offers, i, i+1)
		o.done <- e
	}
}

// Claim lists a worker, and gives it the oldest open assignment, or nil.
func (p *Pool) Claim(by api.Caller, claim Claim) (*Assignment, error) {
	if err := api.CheckName("worker", claim.Worker, "-_."); err != nil {
		return nil, err
	}
	if claim.Version != "" && claim.Version != p.version {
		return nil, api.Conflict.Errorf("the worker is version %.64s and the bridge %s", claim.Version, p.version).
			WithHint("Install the same version on both computers.")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	who := identity{claim.Worker, by}
	p.heard[who] = time.Now()
	for _, o := range p.offers {
		if o.holder != nil && *o.holder == who { // it was restarted
			return &o.Assignment, nil
		}
	}
	for _, o := range p.offers {
		if o.holder == nil {
			o.holder = &who
			return &o.Assignment, nil
		}
	}
	return nil, nil
}

// held returns the offer that a token has claimed.
func (p *Pool) held(by api.Caller, jobID string) (*offer, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, o := range p.offers {
		if o.JobID == jobID && o.holder != nil && o.holder.token == by {
			p.heard[*o.holder] = time.Now()
			return o, nil
		}
	}
	return nil, api.Conflict.Errorf("this token has not claimed that job, or the bridge has taken it back")
}

// CheckStation refuses all but a station of an assignment that the token has claimed.
func (p *Pool) CheckStation(by api.Caller, jobID, scanID string) error {
	o, err := p.held(by, jobID)
	if err == nil && !o.has(scanID) {
		return api.NoSuch("station in this job", scanID)
	}
	return err
}

// Progress passes on a worker's progress.
func (p *Pool) Progress(by api.Caller, jobID string, progress Progress) error {
	o, err := p.held(by, jobID)
	if err == nil {
		o.report(fmt.Sprintf("%.80s on %s", progress.Phase, o.holder.name), min(max(progress.Progress, 0), 0.9))
	}
	return err
}

// Finish takes a worker's result. An unsound one counts as a failure.
func (p *Pool) Finish(by api.Caller, jobID string, result Result) error {
	o, err := p.held(by, jobID)
	if err != nil {
		return err
	}
	result.Worker = o.holder.name
	err = o.check(result)
	p.end(o, ending{result, err})
	if err != nil {
		return api.InvalidRequest.Errorf("%v", err)
	}
	return nil
}

// Fail takes back an assignment that a worker could not do.
func (p *Pool) Fail(by api.Caller, jobID string, failure Failure) error {
	o, err := p.held(by, jobID)
	if err == nil {
		p.end(o, ending{err: fmt.Errorf("the worker %s failed: %.300s", o.holder.name, failure.Error)})
	}
	return err
}
