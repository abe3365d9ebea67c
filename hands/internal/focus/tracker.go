// Package focus follows where keys go: which window and field that is, whether it
// has come to rest after the latest input, whether the agent knows of it, and
// whether typed text has arrived there.
package focus

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Tracker follows the focus of one desktop. It is safe for concurrent use.
type Tracker struct {
	driver desktop.Driver

	mu      sync.Mutex
	pending *Stir // the latest input that may have yet to move the focus
	closing *Stir // the latest that may have yet to close a window
	seen    Sight // what the agent knows
	refused time.Time
}

// NewTracker returns a tracker that has seen nothing yet.
func NewTracker(driver desktop.Driver) *Tracker { return &Tracker{driver: driver} }

// State is the focus at one moment.
type State struct {
	desktop.Target
	Field desktop.Focus
	// Secrecy joins what the system and the app say. It is MaybeSecret only where
	// neither can tell.
	Secrecy desktop.Secrecy
}

// Read returns the focus as it is now, with up to back characters of its text.
func (t *Tracker) Read(ctx context.Context, back int) (s State, err error) {
	s.Target, err = t.driver.Target(ctx)
	if err != nil {
		return s, err
	}
	s.Secrecy, err = t.driver.SecureInput(ctx)
	if err != nil || s.Secrecy == desktop.Secret {
		return s, err
	}
	if s.App != nil {
		s.Field, err = t.driver.Focus(ctx, *s.App, back)
	}
	switch {
	case s.Field.Password, s.Field.Prompts:
		s.Secrecy = desktop.Secret
	case s.Field.Known, s.App == nil:
		s.Secrecy = desktop.NotSecret
	}
	return s, err
}

// Stir is input that may move the focus, with what would show that it has.
type Stir struct {
	From  *desktop.Focus // the field that a key was sent to, if that is certain
	Click *desktop.Point
	// Stays is set for a key that closes no window, such as an arrow.
	Stays bool

	at time.Time
}

// Stirred notes input that may move the focus, for AtRest to wait out.
func (t *Tracker) Stirred(s Stir) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending != nil { // the earlier one's effect could pass for this one's
		s.From = nil
	}
	s.at = time.Now()
	t.pending = &s
	if !s.Stays {
		t.closing = &s
	}
}

// landed reports whether the app has visibly dealt with the input.
func (s Stir) landed(now desktop.Focus) bool {
	switch {
	case now.Ref == "" || now.Role == "AXWebArea" || now.Terminal:
		return false
	case s.Click != nil:
		return (now.Editable || now.Password) && now.Region.Contains(*s.Click)
	case s.From == nil || !s.From.Known:
		return false
	}
	return now.Ref != s.From.Ref || now.Readable && now.Length > s.From.Length
}

// An app that shows no effect of some input has dealt with it once it has been idle
// for a while. A toolkit handles events in order on one thread. A web engine passes
// them to another process, and reports on a timer what became of them.
const (
	toolkitIdle = 30 * time.Millisecond
	webIdle     = 300 * time.Millisecond
	lateWebIdle = 80 * time.Millisecond // for input of long ago, which it may only just have finished

	toolkitLimit = time.Second
	webLimit     = 25 * time.Second
)

var errRestless = desktop.Errorf(desktop.ErrUnavailable,
	"the page has been busy for %v since the last input, so where the focus will go is not known", webLimit).
	WithFix("Look at the page, then call again.")

// AtRest is Read once the app has dealt with the latest Stir.
func (t *Tracker) AtRest(ctx context.Context) (State, error) {
	t.mu.Lock()
	stir := t.pending
	t.mu.Unlock()
	if stir == nil {
		return t.Read(ctx, 0)
	}
	if err := t.driver.AwaitApp(ctx); err != nil {
		return State{}, err
	}
	age := time.Since(stir.at)
	state, end, err := t.await(ctx, 0, func(now State) (done bool, idle, limit time.Duration) {
		if now.Field.Lags {
			return stir.landed(now.Field), max(webIdle-age, lateWebIdle), webLimit
		}
		return stir.landed(now.Field), toolkitIdle, toolkitLimit
	})
	if err != nil || end == disturbed {
		return state, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending == stir {
		t.pending = nil
	}
	if end == overdue && state.Field.Lags && state.Secrecy != desktop.Secret {
		return state, errRestless
	}
	return state, nil
}

// AwaitClosing returns when the app has dealt with recent input that may close a window
// or pop-up. A key or click sent sooner would go down with that.
func (t *Tracker) AwaitClosing(ctx context.Context) {
	const recent = 3 * time.Second
	t.mu.Lock()
	stir := t.closing
	t.closing = nil
	t.mu.Unlock()
	if stir != nil && time.Since(stir.at) < recent {
		t.AwaitIdle(ctx, toolkitIdle, recent) // a hung app must still get Escape
	}
}

// ending is why a wait ended.
type ending int

const (
	reached   ending = iota
	idled            // the app has nothing more to do
	overdue          // it stayed busy
	disturbed        // the person has acted
)

// goal judges one state: whether it is the one awaited and, if not, for how long
// the app must be idle, or at most busy, before that is given up.
type goal func(State) (done bool, idle, limit time.Duration)

// await reads the focus, with back characters of its text, until the goal is reached or
// given up. While that text grows, the app is taking in keys, and its time starts again.
func (t *Tracker) await(ctx context.Context, back int, judge goal) (State, ending, error) {
	watch := newIdleClock(t.driver)
	var first *State
	var caret int
	for {
		now, err := t.Read(ctx, back)
		if err != nil {
			return now, reached, err
		}
		if first == nil {
			first = &now
		} else if back > 0 && now.Field.Caret > caret {
			watch = newIdleClock(t.driver)
		}
		caret = now.Field.Caret
		done, idle, limit := judge(now)
		rested := func() bool { return watch.idle(now.Field.Lags) >= idle }
		switch {
		case done:
			return now, reached, nil
		case now.Activity != first.Activity:
			return now, disturbed, nil
		case now.App == nil, rested():
			return now, idled, nil
		case time.Since(watch.start) > limit:
			return now, overdue, nil
		}
		// Each reading costs the app time, so they grow rarer.
		const longestPause = 50 * time.Millisecond
		next := time.Now().Add(min(time.Since(watch.start)/4, longestPause))
		for waiting := true; waiting; waiting = time.Now().Before(next) && !rested() {
			if err := watch.tick(ctx, *now.App); err != nil {
				return now, reached, err
			}
		}
	}
}

// AwaitIdle returns when the focused app has read its input and then been idle for
// that long. It is false if that did not happen within limit.
func (t *Tracker) AwaitIdle(ctx context.Context, idle, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	target, _ := t.driver.Target(ctx)
	if target.App == nil { // one may be about to open
		return clock.Sleep(ctx, idle) == nil
	}
	if t.driver.AwaitApp(ctx) != nil {
		return false
	}
	field, _ := t.driver.Focus(ctx, *target.App, 0)
	for watch := newIdleClock(t.driver); watch.idle(field.Lags) < idle; {
		if watch.tick(ctx, *target.App) != nil {
			return false
		}
	}
	return true
}
