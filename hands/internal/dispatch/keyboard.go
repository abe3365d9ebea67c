package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// keys is a call's hold on the keyboard: the window that its keys are bound to.
type keys struct {
	Input
	focus.State
	intent
	commands   bool // the chord may be a shortcut of the desktop itself
	escapes    bool // the key is Escape, which may go to whatever has grabbed the keyboard
	inserts    bool // the chord is shift+Insert, with which some apps paste the selection
	interrupts bool // the chord may go to a password prompt, though not to a field, from which it copies
}

// bind judges where keys would go now, and binds them to that window.
func (k *keys) bind(ctx context.Context) error {
	now, err := k.read(ctx)
	if err != nil {
		return err
	}
	if err := k.allow(ctx, now.App); err != nil {
		return err
	}
	if !k.c.steered && !k.d.focus.Expected(now.Target, k.c.began) {
		moved := fault.New(fault.FocusMoved, "no key was sent: the focus may have moved since you last looked")
		return k.d.withFocus(ctx, moved).
			Fix("If the keys belong there, call again. Otherwise use window_focus or a click first.")
	}
	if k.enters && now.App == nil && !now.Grabbed && !k.commands {
		return errNoWindow
	}
	if err := k.raiseShield(ctx, now.App, k.intent); err != nil {
		return err
	}
	k.State = now
	if err := k.askIfUnchecked(ctx); err != nil {
		return err
	}
	return k.judge(ctx, k.State)
}

var errNoWindow = fault.New(fault.TargetNotFound, "no window has the focus, so the text would go nowhere").
	Fix("Use window_focus or app_open, or click in a window.")

// recheck judges the bound window again.
func (k *keys) recheck(ctx context.Context) error {
	now, err := k.read(ctx)
	if err != nil {
		return err
	}
	return k.judge(ctx, now)
}

// read waits a moment for a grab to end or to prove a menu's, which takes the
// keyboard before it shows, and for the focus to pass on from a window that has closed.
func (k *keys) read(ctx context.Context) (now focus.State, err error) {
	const menuTime = 500 * time.Millisecond
	_, err = desktop.Poll(ctx, menuTime, func() (_ bool, err error) {
		if k.enters {
			now, err = k.d.focus.AtRest(ctx)
		} else {
			k.d.focus.AwaitClosing(ctx)
			now.Target, err = k.d.driver.Target(ctx)
		}
		return (!now.Grabbed || k.escapes) && !k.d.focus.Vacated(now.Target), err
	})
	return now, err
}

var errGrabbed = fault.New(fault.PolicyDenied,
	"another program has grabbed the keyboard, so where keys would go is not known").
	Fix("If it is a menu or a launcher, Escape closes it. Leave a lock screen or a prompt to the person.")

// judge fails unless keys may go to now, which must still be the bound window.
func (k *keys) judge(ctx context.Context, now focus.State) error {
	if err := k.allow(ctx, now.App); err != nil {
		return err
	}
	if i := slices.IndexFunc(now.Floating, k.d.Policy.Hides); i >= 0 {
		return k.allow(ctx, &now.Floating[i])
	}
	switch {
	case now.Grabbed && !k.escapes:
		return errGrabbed
	case k.enters && now.Secrecy == desktop.Secret && (!k.interrupts || now.Field.Password):
		return errSecret(k.c.name)
	case k.inserts && now.Field.Tainted:
		return errTainted
	case !now.Same(k.Target):
		return k.errLeft(ctx)
	case k.unchecked(now):
		if err := k.c.permit(k.c.uncheckedRequest(now.App)); err != nil {
			return err
		}
	}
	k.State = now
	k.Activity = *k.c.vigil.Load()
	return nil
}

func (k *keys) errLeft(ctx context.Context) error {
	moved := fault.New(fault.FocusMoved, "the focus left the window where the keys began, so the rest was not sent")
	return k.d.withFocus(ctx, moved).
		Fix("Look, bring the right window back, and send what is left.")
}

// explain gives the reason for a key that the driver held back.
func (k *keys) explain(ctx context.Context, err error) error {
	if !errors.Is(err, desktop.ErrAstray) {
		return err
	}
	return cmp.Or(k.proceed(ctx), k.recheck(ctx), k.errLeft(ctx))
}

// unchecked reports whether text would go where a password field cannot be noticed,
// without the person having agreed to that.
func (k *keys) unchecked(now focus.State) bool {
	return k.enters && now.Secrecy == desktop.MaybeSecret && !k.d.isVouched(now.App)
}

// askIfUnchecked asks the person once for each running app.
func (k *keys) askIfUnchecked(ctx context.Context) error {
	if !k.unchecked(k.State) || k.Grabbed {
		return nil
	}
	given := len(k.c.consents)
	if err := k.c.obtain(ctx, k.c.uncheckedRequest(k.App)); err != nil || len(k.c.consents) == given {
		return err
	}
	k.d.vouch(k.App)
	k.d.focus.Stirred(focus.Stir{}) // by the dialog
	return k.recheck(ctx)
}

func (in Input) keysFor(chord desktop.Chord) *keys {
	return &keys{
		Input: in,
		intent: intent{
			enters: chord.MayEnter(),
			copies: chord.Copies(),
			pastes: chord.Pastes(),
		},
		commands:   chord.Modifiers&^desktop.Shift != 0 || !chord.Key.Printable(),
		escapes:    chord == desktop.Chord{Key: desktop.Escape},
		inserts:    chord.Key == desktop.Insert && chord.Modifiers&desktop.Shift != 0,
		interrupts: chord.Interrupts(),
	}
}

// Hold keeps a chord down in the focused window for a time. The key may repeat, so
// it is let go as soon as the focus leaves.
func (in Input) Hold(ctx context.Context, chord desktop.Chord, length time.Duration) error {
	k := in.keysFor(chord)
	if err := k.bind(ctx); err != nil {
		return err
	}
	return k.probing(ctx, "", func() error { return k.hold(ctx, chord, length) })
}

func (k *keys) hold(ctx context.Context, chord desktop.Chord, length time.Duration) error {
	const lookEvery = 5 * time.Millisecond
	var stopped error
	err := k.d.driver.Hold(ctx, k.Target, chord, func() {
		k.c.touch()
		for end := time.Now().Add(length); stopped == nil && time.Now().Before(end); {
			stopped = cmp.Or(clock.Sleep(ctx, min(lookEvery, time.Until(end))), k.stillHolds(ctx))
		}
	})
	if err == nil {
		k.steer(focus.Stir{})
	}
	return cmp.Or(stopped, k.explain(ctx, err))
}

// stillHolds is recheck without any waiting, for a key that is down.
func (k *keys) stillHolds(ctx context.Context) (err error) {
	var now focus.State
	if k.enters {
		now, err = k.d.focus.Read(ctx, 0)
	} else {
		now.Target, err = k.d.driver.Target(ctx)
		now.Grabbed = false // by the window manager, if the key is one of its own
	}
	if err != nil {
		return err
	}
	return k.judge(ctx, now)
}

// Press strikes a chord in the focused window, repeat times at the pace of the rate limit.
func (in Input) Press(ctx context.Context, chord desktop.Chord, repeat int) error {
	k := in.keysFor(chord)
	if err := k.bind(ctx); err != nil {
		return err
	}
	return k.probing(ctx, "", func() error { return k.press(ctx, chord, repeat) })
}

func (k *keys) press(ctx context.Context, chord desktop.Chord, repeat int) error {
	if chord.Modifiers != 0 {
		return k.strike(ctx, chord, repeat)
	}
	for range repeat - 1 {
		if err := k.strike(ctx, chord, 1); err != nil {
			return err
		}
		if err := k.d.limiter.Pace(ctx); err != nil {
			return err
		}
		if err := k.follow(ctx, chord.Key.Leads()); err != nil {
			return err
		}
	}
	return k.strike(ctx, chord, 1)
}

// strike keeps the modifiers down throughout, as alt+Tab needs.
func (k *keys) strike(ctx context.Context, chord desktop.Chord, repeat int) error {
	var stopped error
	struck := false
	err := k.d.driver.Press(ctx, k.Target, chord, func() bool {
		struck = true
		repeat--
		if repeat == 0 {
			return false
		}
		stopped = cmp.Or(k.d.limiter.Pace(ctx), k.proceed(ctx))
		if stopped == nil && chord.Key != desktop.Tab { // a window switcher has the keyboard meanwhile
			stopped = k.recheck(ctx)
		}
		return stopped == nil
	})
	if struck || !errors.Is(err, desktop.ErrAstray) {
		closes := chord.Modifiers&^desktop.Shift != 0 || chord.Key.Leads()
		k.steer(focus.Stir{Stays: !closes})
	}
	return cmp.Or(stopped, k.explain(ctx, err))
}

// follow is recheck after a key of the call's own. If that key leads on, as Tab and
// Return do, the keys are bound anew to a dialog that it opened, or to whatever lies
// behind a window that it closed. Another app that came up meanwhile is not followed.
func (k *keys) follow(ctx context.Context, leads bool) error {
	now, err := k.read(ctx)
	if err != nil {
		return err
	}
	if leads && !now.Same(k.Target) && (now.SameApp(k.Target) || !k.d.onScreen(ctx, k.Window)) {
		return k.bind(ctx)
	}
	return k.judge(ctx, now)
}
