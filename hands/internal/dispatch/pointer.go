package dispatch

import (
	"cmp"
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Move takes the cursor through the points at an even pace, to arrive when the
// time is up. Only the last is judged: on the way it presses nothing.
func (in Input) Move(ctx context.Context, takes time.Duration, route ...desktop.Point) error {
	if err := in.allowAt(ctx, route[len(route)-1]); err != nil {
		return err
	}
	return in.glide(ctx, route, takes, func(p desktop.Point) error {
		if err := in.proceed(ctx); err != nil {
			return err
		}
		return in.moveTo(ctx, p)
	})
}

// Click clicks e.Count times at e.At, and first moves there if need be.
func (in Input) Click(ctx context.Context, e desktop.ButtonEvent) error {
	delay := in.d.Settings.Mouse.ClickDelay.Duration()
	if err := in.reach(ctx, e.At); err != nil {
		return err
	}
	for n := range max(1, e.Count) {
		e.Count = n + 1
		if err := in.buttonDown(ctx, e, false); err != nil {
			return err
		}
		if err := clock.Sleep(ctx, delay); err != nil {
			return err
		}
		if err := cmp.Or(in.buttonUp(ctx, e), clock.Sleep(ctx, delay)); err != nil {
			return err
		}
	}
	return nil
}

// Drag presses at e.At and releases at the end of the route. It judges each point
// before it goes there, so that even a drag that is cut short drops nothing on a denied app.
func (in Input) Drag(ctx context.Context, e desktop.ButtonEvent, route []desktop.Point, takes time.Duration) error {
	e.Count = 1
	if err := in.refuseDrop(ctx, route); err != nil {
		return err
	}
	if err := in.reach(ctx, e.At); err != nil {
		return err
	}
	if err := in.buttonDown(ctx, e, true); err != nil {
		return err
	}
	err := in.glide(ctx, route, takes, func(p desktop.Point) error {
		if err := in.allowAt(ctx, p); err != nil {
			return err
		}
		if err := in.d.driver.Move(ctx, p); err != nil {
			return err
		}
		e.At = p
		return nil
	})
	if err == nil {
		err = in.buttonUp(ctx, e)
	}
	if err == nil {
		return nil
	}
	cut := fault.From(err) // the pipeline releases the button
	cut.Details.ReleasedAt = &e.At
	return cut
}

// Scroll turns the wheel at a point, and first moves there if need be.
func (in Input) Scroll(ctx context.Context, at desktop.Point, by desktop.Scroll) error {
	if err := in.reach(ctx, at); err != nil {
		return err
	}
	if err := in.allowAt(ctx, at); err != nil {
		return err
	}
	in.c.touch()
	by.At = at
	return in.d.driver.Scroll(ctx, by)
}

func (in Input) reach(ctx context.Context, p desktop.Point) error {
	if err := in.proceed(ctx); err != nil {
		return err
	}
	cursor, err := in.d.driver.Cursor(ctx)
	switch {
	case err != nil:
		return err
	case cursor != p:
		return in.moveTo(ctx, p)
	case in.d.driver.Nudge != nil:
		return in.d.driver.Nudge(ctx, p)
	}
	return nil
}

func (in Input) moveTo(ctx context.Context, p desktop.Point) error {
	err := in.d.driver.Move(ctx, p)
	in.d.moved.Store(new(time.Now()))
	return err
}

// outwaitHover holds back a press that may meet a submenu which the pointer's arrival is
// opening. GTK begins that after 225 ms, and closes it at a click a second later.
func (in Input) outwaitHover(ctx context.Context) error {
	const (
		tooSoon = 120 * time.Millisecond // a sooner press is ahead of it, even after its last check
		begun   = 260 * time.Millisecond
		idle    = 30 * time.Millisecond
		limit   = 900 * time.Millisecond
	)
	moved := in.d.moved.Swap(nil)
	if !in.d.driver.StrictPopups || moved == nil {
		return nil
	}
	age := time.Since(*moved)
	if age < tooSoon || age > limit {
		return nil
	}
	if err := clock.Sleep(ctx, begun-age); err != nil {
		return err
	}
	in.d.focus.AwaitIdle(ctx, idle, limit-time.Since(*moved))
	return in.proceed(ctx)
}

func (in Input) allowAt(ctx context.Context, p desktop.Point) error {
	_, err := in.allowedAt(ctx, p)
	return err
}

func (in Input) allowedAt(ctx context.Context, p desktop.Point) (*desktop.App, error) {
	owner, err := in.d.driver.OwnerAt(ctx, p)
	if err != nil {
		return nil, err
	}
	return owner, in.allow(ctx, owner)
}

func (in Input) buttonDown(ctx context.Context, e desktop.ButtonEvent, drags bool) error {
	if err := in.guardSecrets(ctx, e, drags); err != nil {
		return err
	}
	if err := in.outwaitHover(ctx); err != nil {
		return err
	}
	if err := in.allowAt(ctx, e.At); err != nil { // again, since those took time
		return err
	}
	in.steer(focus.Stir{Click: &e.At})
	e.Down = true
	return in.d.driver.Button(ctx, e)
}

// guardSecrets fails for a press that could take a password out of its field, or put text into one.
func (in Input) guardSecrets(ctx context.Context, e desktop.ButtonEvent, drags bool) error {
	if e.Count > 1 {
		return nil
	}
	owner, err := in.allowedAt(ctx, e.At)
	if err != nil {
		return err
	}
	if err := in.raiseShield(ctx, owner, intent{pastes: e.Button.Pastes()}); err != nil {
		return err
	}
	if e.Button.Pastes() {
		if err := in.refuseSelection(ctx); err != nil {
			return err
		}
	}
	switch s := in.c.shield; {
	case s == nil:
	case drags && s.shows: // a page's selection can span its fields
		return fault.New(fault.PolicyDenied, "a password is shown in that app, and a drag could carry it off").
			Fix("Hide it again, or click in another field first.")
	case drags || e.Button != desktop.LeftButton:
		return refuseOnSecret(s.fields, e.At)
	}
	return nil
}

func (in Input) buttonUp(ctx context.Context, e desktop.ButtonEvent) error {
	e.Down = false
	return in.d.driver.Button(ctx, e)
}

// glide visits the points at an even pace, the last when the time is up.
func (in Input) glide(
	ctx context.Context,
	route []desktop.Point,
	takes time.Duration,
	visit func(desktop.Point) error,
) error {
	start := time.Now()
	for i, p := range route {
		due := takes * time.Duration(i+1) / time.Duration(len(route))
		if err := in.Pause(ctx, due-time.Since(start)); err != nil {
			return err
		}
		if err := visit(p); err != nil {
			return err
		}
	}
	return nil
}
