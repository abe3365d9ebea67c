//go:build unix

package wayland

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/keysym"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
	"github.com/devicemcp/devicemcp/shared/clock"
)

func (d *driver) Target(ctx context.Context) (desktop.Target, error) {
	s, err := d.scene(ctx)
	if err != nil {
		return desktop.Target{}, err
	}
	seized, err := d.xwayland.Seized(ctx)
	if err != nil {
		return desktop.Target{}, err
	}
	target := desktop.Target{Grabbed: s.Shell != "" || seized, Activity: s.Activity}
	if w, ok := s.window(s.Focus); ok {
		target.Window = ref(w)
	}
	target.App, err = d.ownerOf(s, s.Focus)
	return target, err
}

func (d *driver) aimAt(t desktop.Target) Aim {
	_, number, _ := strings.Cut(t.Window, ":")
	id, _ := strconv.ParseUint(number, 10, 32) // 0 for no window
	unseized := func(ctx context.Context) error {
		seized, err := d.xwayland.Seized(ctx)
		if seized && !t.Grabbed {
			return ErrAstray
		}
		return err
	}
	return Aim{Window: uint32(id), Grabbed: t.Grabbed, Activity: t.Activity, Unseized: unseized}
}

func (d *driver) SecureInput(ctx context.Context) (desktop.Secrecy, error) {
	app, err := d.Focused(ctx)
	if app == nil {
		return desktop.MaybeSecret, err
	}
	return proc.Secrecy(app.PID), nil
}

func (d *driver) Activity(ctx context.Context) (desktop.Activity, error) {
	if err := d.connect(ctx); err != nil {
		return desktop.Activity{}, err
	}
	return d.compositor().Activity(ctx)
}

// Busy counts the compositor with the app. GTK leaves input in its queue, and sleeps,
// until its last picture has been drawn.
func (d *driver) Busy(_ context.Context, app desktop.App) []int {
	pids := proc.Busy(app.PID)
	if d.link.Load() != nil && proc.AnyThreadBusy(d.compositor().PID()) {
		pids = append(pids, d.compositor().PID())
	}
	return pids
}

// AwaitApp goes by the app's main process, since only the compositor can ping it.
func (d *driver) AwaitApp(ctx context.Context) error {
	const limit, frameTime = 2 * time.Second, 20 * time.Millisecond
	app, _ := d.Focused(ctx)
	if app == nil {
		return ctx.Err()
	}
	// An app that looks idle may be waiting for the next frame. That matters unless the
	// input was plain text, which moves no focus.
	if last := d.keyed.Load(); last == nil || strings.ContainsAny(last.text, "\t\n") {
		if err := clock.Sleep(ctx, frameTime); err != nil {
			return err
		}
	}
	_, err := desktop.Poll(ctx, limit, func() (bool, error) { return !slices.Contains(proc.Busy(app.PID), app.PID), nil })
	return err
}

func (d *driver) Press(ctx context.Context, into desktop.Target, chord desktop.Chord, again func() bool) (err error) {
	d.keyed.Store(nil)
	d.discountFetches()
	aim := d.aimAt(into)
	defer func() { err = cmp.Or(err, d.Halt()) }()
	if err := d.holdModifiers(ctx, &aim, chord.Modifiers); err != nil {
		return err
	}
	for {
		if err := d.press(ctx, &aim, keyOf(chord), false); err != nil || again == nil || !again() {
			return err
		}
		aim.Grabbed = aim.Grabbed || chord.Key == desktop.Tab && chord.Modifiers != 0 // by the switcher just opened
	}
}

func (d *driver) Hold(ctx context.Context, into desktop.Target, chord desktop.Chord, meanwhile func()) (err error) {
	aim := d.aimAt(into)
	defer func() { err = cmp.Or(err, d.Halt()) }()
	if err := d.holdModifiers(ctx, &aim, chord.Modifiers); err != nil {
		return err
	}
	if err := d.press(ctx, &aim, keyOf(chord), true); err != nil {
		return err
	}
	meanwhile()
	return nil
}

func (d *driver) holdModifiers(ctx context.Context, aim *Aim, set desktop.Modifiers) error {
	if set&desktop.Cmd != 0 {
		set &^= desktop.Ctrl
	}
	for _, one := range set.Each() {
		if err := d.press(ctx, aim, Key{Symbol: keysym.OfModifier(one)}, true); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) press(ctx context.Context, aim *Aim, key Key, hold bool) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	found, err := d.compositor().Press(ctx, aim, key, hold)
	if err == nil && !found {
		return desktop.Errorf(desktop.ErrInvalid, "the keyboard layout has no such key").
			WithFix("To enter a character, use keyboard_type.")
	}
	return err
}

// Rows of keys on a US keyboard, by the evdev code of their first.
var (
	letterRows = map[int]string{16: "qwertyuiop", 30: "asdfghjkl", 44: "zxcvbnm"}
	keypadRows = map[int]string{55: "*", 71: "789-456+1230.", 98: "/"}
)

// keyOf strikes a shortcut's letter, under a layout that has no Latin ones, where a US
// keyboard has it.
func keyOf(chord desktop.Chord) Key {
	key := Key{Symbol: keysym.OfKey(chord.Key)}
	if char, ok := chord.Key.Keypad(); ok {
		key.Code = codeIn(keypadRows, char)
	} else if char, ok := chord.Key.Char(); ok && chord.Modifiers&^desktop.Shift != 0 {
		key.Code = codeIn(letterRows, char)
	}
	return key
}

func codeIn(rows map[int]string, char rune) int {
	for first, row := range rows {
		if i := strings.IndexRune(row, char); i >= 0 {
			return first + i
		}
	}
	return 0
}
