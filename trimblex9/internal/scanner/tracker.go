package scanner

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// Tracker works out what became of a scan. The scanner never says: a task leaves
// the list alike whether it finished or was cancelled. The one sign is that a
// finished sweep is filed while its task is listed, and a cancelled one after.
type Tracker struct {
	Client *Client
	// Second is how long a second of the scanner's lasts; a simulator's is shorter.
	Second time.Duration

	looking sync.Mutex // one look at a time, so that they count in order
	mu      sync.Mutex
	scan    *tracked
}

// tracked is the latest scan task.
type tracked struct {
	last      Task
	before    []Scan
	seen      time.Time // when the last look that listed it began
	cleared   time.Time // when the first look that did not list it ended
	swept     bool
	cancelled bool
	quiet     time.Time // since when no task at all has been listed
}

// Sight is what one look at the scanner showed.
type Sight struct {
	Tasks []Task
	// Idle is false while the follow-up task of a colour scan may yet appear.
	Idle bool
	// Share is how far the scan has come, from 0 to 1, colour included.
	Share float64
}

// Launched takes up a scan that was just launched. follow looks at it twice a
// second until it is over or ctx ends.
func (t *Tracker) Launched(l *Launched) (follow func(ctx context.Context)) {
	t.looking.Lock()
	defer t.looking.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scan = &tracked{last: l.Task, before: l.before, cancelled: l.stopped, seen: time.Now()}
	return func(ctx context.Context) {
		const patience = 1200 // looks that fail in a row
		for failures := 0; failures < patience; failures++ {
			if clock.Sleep(ctx, t.Second/2) != nil {
				return
			}
			if sight, err := t.Look(ctx); sight.Idle {
				return
			} else if err == nil {
				failures = 0
			}
		}
	}
}

// Cancelled notes that we cancelled a task.
func (t *Tracker) Cancelled(uuid string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.scan != nil && strings.EqualFold(t.scan.last.UUID, uuid) {
		t.scan.cancelled = true
	}
}

// Lingering reports whether the task is one that we cancelled.
func (t *Tracker) Lingering(task Task) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.scan != nil && t.scan.cancelled && t.scan.last.UUID == task.UUID
}

// Look reads the tasks. It takes up a scan that somebody else launched.
func (t *Tracker) Look(ctx context.Context) (Sight, error) {
	t.looking.Lock()
	defer t.looking.Unlock()
	began := time.Now()
	// The scans come first: one that is there before the task is seen was filed while it was listed.
	scans, err := t.Client.Scans(ctx)
	if err != nil {
		return Sight{}, err
	}
	tasks, err := t.Client.Tasks(ctx)
	if err != nil {
		return Sight{}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(tasks, func(task Task) bool { return task.Type == "scan" })
	if i >= 0 && (t.scan == nil || t.scan.last.UUID != tasks[i].UUID) {
		t.scan = &tracked{before: scans}
	}
	s := t.scan
	switch {
	case s == nil:
		return Sight{Tasks: tasks, Idle: len(tasks) == 0}, nil
	case i >= 0:
		s.last, s.seen, s.cleared = tasks[i], began, time.Time{}
		s.swept = s.swept || !s.cancelled && (s.filed(scans) != nil || s.last.Share != nil && *s.last.Share >= 1)
	case s.cleared.IsZero():
		s.cleared = time.Now()
	}
	if len(tasks) > 0 || s.quiet.IsZero() {
		s.quiet = time.Now()
	}
	settled := s.last.Adopted().ColorMode != ColorOn || time.Since(s.quiet) > 3*t.Second
	return Sight{tasks, len(tasks) == 0 && settled, s.share()}, nil
}

func (s *tracked) share() float64 {
	const sweepPart = 0.4 // of a colour scan
	share := 0.0
	if s.last.Share != nil {
		share = *s.last.Share
	}
	switch {
	case !s.cleared.IsZero():
		return 1
	case s.last.Adopted().ColorMode != ColorOn:
		return share
	case s.last.File != "":
		return sweepPart + share*(1-sweepPart)
	}
	return share * sweepPart
}

// filed finds the task's scan, or nil.
func (s *tracked) filed(scans []Scan) *Scan {
	project := s.last.Adopted().ProjectName
	for _, scan := range slices.Backward(scans) {
		isNew := !slices.ContainsFunc(s.before, func(old Scan) bool { return old.UUID == scan.UUID })
		if s.last.File != "" && scan.File.Name == project+"/"+s.last.File || s.last.File == "" && isNew {
			return &scan
		}
	}
	return nil
}

// Outcome is what became of a scan.
type Outcome string

// The outcomes.
const (
	NoneSeen     Outcome = "no scan seen"
	NothingFiled Outcome = "nothing filed"
	Whole        Outcome = "whole"
	NoColour     Outcome = "colour cancelled" // the points are whole
	Partial      Outcome = "partial"
	Unconfirmed  Outcome = "unconfirmed" // filed, but its end was not seen
)

// Outcome returns what became of the latest scan, once the scanner is idle.
func (t *Tracker) Outcome(ctx context.Context) (Outcome, *Scan, error) {
	scans, err := t.Client.Scans(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil || t.scan == nil {
		return NoneSeen, nil, err
	}
	s := t.scan
	switch scan := s.filed(scans); {
	case scan == nil:
		return NothingFiled, nil, nil
	case s.swept && s.cancelled && s.last.Adopted().ColorMode == ColorOn:
		return NoColour, scan, nil
	case s.swept:
		return Whole, scan, nil
	case s.cancelled || !s.cleared.IsZero() && s.cleared.Sub(s.seen) < 2*t.Second:
		return Partial, scan, nil
	default:
		return Unconfirmed, scan, nil
	}
}
