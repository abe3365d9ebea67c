package scanner

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// Tracker keeps a Watch on the scanner's latest scan, whoever launched it, for any number of callers.
type Tracker struct {
	Client *Client
	// Second is how long a second of the scanner's lasts; a simulator's is shorter.
	Second time.Duration

	looking sync.Mutex // one look at a time, so that they count in order
	mu      sync.Mutex
	watch   *Watch
}

// Sight is what one look at the scanner showed.
type Sight struct {
	Tasks []Task
	// Idle is false while the follow-up task of a colour scan may yet appear.
	Idle bool
	// Share is how far the scan has come, from 0 to 1, colour included.
	Share float64
}

func (t *Tracker) takeUp(task Task, before []Scan) {
	t.watch = &Watch{Request: task.Adopted(), TaskUUID: task.UUID, Before: UUIDs(before), Second: t.Second}
}

// Launched takes up a scan that was just launched. follow looks at it twice a
// second until it is over or ctx ends.
func (t *Tracker) Launched(l *Launched) (follow func(ctx context.Context)) {
	t.looking.Lock()
	defer t.looking.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takeUp(l.Task, l.before)
	t.watch.Stopped = l.stopped
	return t.follow
}

func (t *Tracker) follow(ctx context.Context) {
	const patience = 1200 // looks that fail in a row
	failures := 0
	for failures < patience && clock.Sleep(ctx, t.Second/2) == nil {
		sight, err := t.Look(ctx)
		switch {
		case err != nil:
			failures++
		case sight.Idle:
			return
		default:
			failures = 0
		}
	}
}

func (t *Tracker) watches(uuid string) bool {
	return t.watch != nil && strings.EqualFold(t.watch.TaskUUID, uuid)
}

// Cancelled notes that we cancelled a task.
func (t *Tracker) Cancelled(uuid string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.watches(uuid) {
		t.watch.Stopped = true
	}
}

// Lingering reports whether the task is one that we cancelled.
func (t *Tracker) Lingering(task Task) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watches(task.UUID) && t.watch.Stopped
}

// Look reads the tasks. It takes up a scan that somebody else launched.
func (t *Tracker) Look(ctx context.Context) (Sight, error) {
	t.looking.Lock()
	defer t.looking.Unlock()
	look, err := t.Client.Look(ctx)
	if err != nil {
		return Sight{}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(look.Tasks, func(task Task) bool { return task.Type == "scan" })
	if i >= 0 && !t.watches(look.Tasks[i].UUID) {
		t.takeUp(look.Tasks[i], look.Scans)
	}
	if t.watch == nil {
		return Sight{Tasks: look.Tasks, Idle: len(look.Tasks) == 0}, nil
	}
	t.watch.Observe(look)
	return Sight{Tasks: look.Tasks, Idle: t.watch.Stage() == Over, Share: t.watch.Share()}, nil
}

// Outcome returns what became of the latest scan, once a look has found the scanner idle.
func (t *Tracker) Outcome() (Outcome, *Scan) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.watch == nil {
		return NoneSeen, nil
	}
	return t.watch.Outcome(), t.watch.Scan
}
