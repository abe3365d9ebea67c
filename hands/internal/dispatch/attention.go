package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Sees says what a tool's result tells the agent of the keyboard focus. Keys are
// refused once where the agent cannot know that they would go.
type Sees int

// What a tool can see.
const (
	SeesChanges Sees = iota // enough to follow what its own actions led to
	SeesFocus               // where the focus is, whoever put it there
	SeesNothing
)

// vigil is the person's activity when an action began. Any more ends the action,
// with all its steps.
type vigil = atomic.Pointer[desktop.Activity]

func (c *Call) keepVigil(ctx context.Context) error {
	if c.parent != nil && c.parent.vigil != nil {
		c.vigil = c.parent.vigil
		return nil
	}
	now, err := c.d.driver.Activity(ctx)
	c.vigil = new(vigil)
	c.vigil.Store(&now)
	return err
}

// look runs a call that only reads, and notes what it showed of the focus.
func (c *Call) look(ctx context.Context) (Result, error) {
	if c.tool.Sees == SeesNothing {
		return c.work(ctx)
	}
	var before focus.Sight // if the person acts meanwhile, the result may not show it
	if c.tool.Sees == SeesFocus {
		before = c.d.glance(ctx)
	}
	if c.d.focus.IsNews(before) {
		c.d.Observer.Expire()
	}
	result, err := c.work(ctx)
	if err == nil {
		c.d.focus.Show(before)
		c.d.FollowFocus(ctx)
	}
	return result, err
}

// FollowFocus notes that the agent has waited for, or seen, what its actions led to.
func (d *Dispatcher) FollowFocus(ctx context.Context) { d.focus.Follow(d.glance(ctx)) }

// glance gives no sight rather than hold a read up.
func (d *Dispatcher) glance(ctx context.Context) focus.Sight {
	const limit = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	sight, _ := d.focus.See(ctx)
	return sight
}

// conclude waits until the system has dealt with an action's input. Where the
// action put the focus, the agent knows.
func (c *Call) conclude(ctx context.Context) error {
	if !c.touched.Load() {
		return nil
	}
	sight, err := c.d.focus.See(ctx)
	if c.steered {
		sight.Activity = *c.vigil.Load()
		c.d.focus.Show(sight)
	}
	return err
}

// AwaitReaction returns when the focused app has dealt with the input so far and
// has had time to draw, or has stayed busy for too long.
func (d *Dispatcher) AwaitReaction(ctx context.Context) {
	const idle, limit = 200 * time.Millisecond, 3 * time.Second
	d.focus.AwaitIdle(ctx, idle, limit)
}

// AwaitClosing returns when what the latest input has closed is out of the way.
func (d *Dispatcher) AwaitClosing(ctx context.Context) { d.focus.AwaitClosing(ctx) }

// excuseAnswer keeps the person's answer from counting as an interruption. It
// first waits for their hand to come to rest.
func (c *Call) excuseAnswer(ctx context.Context, before desktop.Activity) {
	const still, rounds = 300 * time.Millisecond, 10
	last := before
	for range rounds {
		now, err := c.d.driver.Activity(ctx)
		if err != nil || now == last || clock.Sleep(ctx, still) != nil {
			break
		}
		last = now
	}
	c.d.focus.Excuse(before, last)
	for call := c; call != nil; call = call.parent {
		if call.vigil != nil {
			call.vigil.Store(&last)
		}
	}
}

// withFocus adds to an error where the focus is.
func (d *Dispatcher) withFocus(ctx context.Context, e *fault.Error) *fault.Error {
	w := d.focusedWindow(ctx)
	if w.Ref == "" {
		e.Message += ". No window has the focus"
		return e
	}
	e.Message += fmt.Sprintf(". The focus is in %.80q", cmp.Or(w.Title, w.AppName))
	e.Details.Focus = &fault.Candidate{Ref: w.Ref, Title: w.Title, App: w.AppName}
	return e
}

// onScreen errs on the side of yes.
func (d *Dispatcher) onScreen(ctx context.Context, ref string) bool {
	windows, err := d.driver.Windows(ctx)
	return err != nil || slices.ContainsFunc(windows, func(w desktop.Window) bool { return w.Ref == ref && !w.Minimized })
}
