package focus

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Sight is where the focus was when the agent looked. The zero Sight is none.
type Sight struct {
	desktop.Target
	valid bool
}

// See returns the focus now, once the system has dealt with the input so far.
func (t *Tracker) See(ctx context.Context) (Sight, error) {
	target, err := t.driver.Target(ctx)
	if errors.Is(err, desktop.ErrUnknownOwner) {
		err = nil
	}
	return Sight{target, err == nil}, err
}

// Show notes that the agent has been shown a sight.
func (t *Tracker) Show(s Sight) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.valid {
		t.seen = s
	}
}

// Follow lets the agent's knowledge follow a focus that has moved without the
// person, as when a dialog that it waited for has opened.
func (t *Tracker) Follow(s Sight) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.valid && (!t.seen.valid || s.Activity == t.seen.Activity) {
		t.seen = s
	}
}

// IsNews reports whether a sight differs from what the agent knows.
func (t *Tracker) IsNews(s Sight) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return s.valid && t.seen.valid && !knows(t.seen.Target, s.Target)
}

// Vacated reports whether the focus has left the app that the agent saw, and has yet
// to reach another window.
func (t *Tracker) Vacated(now desktop.Target) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return now.App == nil && t.seen.App != nil
}

// Excuse leaves out of account what the person did to answer a question.
func (t *Tracker) Excuse(before, after desktop.Activity) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen.Activity.Keys += after.Keys - before.Keys
	t.seen.Activity.Clicks += after.Clicks - before.Clicks
	t.seen.Activity.Moves += after.Moves - before.Moves
}

// Expected reports whether a call that began at that time can know that its keys go
// to now. After a no, the agent must be told, and then knows; calls that it made
// before it could read that get a no too.
func (t *Tracker) Expected(now desktop.Target, began time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen.valid && !knows(t.seen.Target, now) {
		t.seen = Sight{now, true}
		t.refused = time.Now()
		return false
	}
	return !began.Before(t.refused)
}

// knows reports whether someone who saw was can foresee that keys go to now.
func knows(was, now desktop.Target) bool {
	switch {
	case was.Activity.Keys != now.Activity.Keys, was.Activity.Clicks != now.Activity.Clicks:
		return false // that may have moved the focus within a window too
	case was.Same(now):
		return true
	case was.Activity != now.Activity:
		return false // the focus may follow the pointer
	}
	return was.App == nil || was.SameApp(now) // an app's own dialog, or the first app to open
}
