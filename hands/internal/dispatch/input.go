package dispatch

import (
	"cmp"
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// View is the part of a driver that changes nothing. It is all that a tool has of
// the desktop, besides its call's Input.
type View interface {
	desktop.Screen
	desktop.Accessibility
	Cursor(ctx context.Context) (desktop.Point, error)
	Focused(ctx context.Context) (*desktop.App, error)
	OwnerAt(ctx context.Context, at desktop.Point) (*desktop.App, error)
	Windows(ctx context.Context) ([]desktop.Window, error)
	Apps(ctx context.Context) ([]desktop.App, error)
	FindApp(ctx context.Context, name string) (desktop.App, error)
	ReadClipboard(ctx context.Context) (desktop.Content, error)
}

// Input is a call's only way to act on the desktop. Before each piece of input it
// looks at the kill switch and the person, and judges the app that the piece would
// really reach. It then notes that the call has had an effect, and must not be repeated.
type Input struct {
	c *Call
	d *Dispatcher
}

// Input returns the guarded input of a call whose job is running.
func (c *Call) Input() Input { return Input{c, c.d} }

// On runs act, which works on an app or its windows as a whole.
func (in Input) On(ctx context.Context, app desktop.App, act func(desktop.Driver) error) error {
	if err := in.allow(ctx, &app); err != nil {
		return err
	}
	if app.PID != 0 {
		in.d.passwordsOf(ctx, app)
	}
	err := act(in.d.driver)
	if harmlessTwice := in.c.tool.Idempotent && in.c.class != policy.Sensitive; err == nil || !harmlessTwice {
		in.steer(focus.Stir{})
	}
	return err
}

// Perform asks an element for an operation.
func (in Input) Perform(ctx context.Context, e desktop.Located, op desktop.Operation, value string) error {
	if err := in.allow(ctx, &e.App); err != nil {
		return err
	}
	if err := in.raiseShield(ctx, &e.App, intent{}); err != nil {
		return err
	}
	defer in.steer(focus.Stir{})
	return in.d.driver.Perform(ctx, e.Ref, op, value)
}

// Delegate says that another program, such as a plugin, is about to act for the call.
func (in Input) Delegate(ctx context.Context) error {
	if err := in.proceed(ctx); err != nil {
		return err
	}
	in.c.touch()
	return nil
}

// Copy replaces the clipboard.
func (in Input) Copy(ctx context.Context, content desktop.Content) error {
	if err := in.proceed(ctx); err != nil {
		return err
	}
	return in.d.driver.WriteClipboard(ctx, content)
}

// Pause waits, but not beyond the person's first move.
func (in Input) Pause(ctx context.Context, length time.Duration) error {
	const lookEvery = 20 * time.Millisecond
	end := time.Now().Add(length)
	for time.Until(end) > lookEvery {
		if err := cmp.Or(clock.Sleep(ctx, lookEvery), in.proceed(ctx)); err != nil {
			return err
		}
	}
	return clock.Sleep(ctx, time.Until(end))
}

// proceed fails if the call must go no further, whatever its target.
func (in Input) proceed(ctx context.Context) error {
	if in.c.vigil == nil {
		return fault.New(fault.Internal, "%s is declared to only read, and cannot act", in.c.name)
	}
	if err := in.d.Stopped(ctx); err != nil {
		return err
	}
	now, err := in.d.driver.Activity(ctx)
	if err == nil && now != *in.c.vigil.Load() {
		stop := fault.New(fault.Interrupted, "the person used the keyboard or mouse, which ends an action")
		return in.d.withFocus(ctx, stop).Fix("They come first. Give them a moment, and look before you go on.")
	}
	return err
}

// allow fails unless the call may go on, and reach app.
func (in Input) allow(ctx context.Context, app *desktop.App) error {
	if err := in.proceed(ctx); err != nil {
		return err
	}
	return in.c.Permit(app)
}

// steer notes input by which the agent itself may move the focus.
func (in Input) steer(stir focus.Stir) {
	in.c.touch()
	in.c.steered = true
	in.d.focus.Stirred(stir)
}
