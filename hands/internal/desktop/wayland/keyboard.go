//go:build unix

package wayland

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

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
	target := desktop.Target{Grabbed: s.Shell != "", Activity: s.Activity}
	if w, ok := s.window(s.Focus); ok {
		target.Window = ref(w)
	}
	target.App, err = d.ownerOf(s, s.Focus)
	return target, err
}

func aimAt(t desktop.Target) Aim {
	_, number, _ := strings.Cut(t.Window, ":")
	id, _ := strconv.ParseUint(number, 10, 32) // 0 for no window
	return Aim{Window: uint32(id), Grabbed: t.Grabbed, Activity: t.Activity}
}

func (d *driver) SecureInput(ctx context.Context) (desktop.Secrecy, error) {
	app, err := d.Focused(ctx)
	if app == nil {
		return desktop.MaybeSecret, err
	}
	return proc.Secrecy(app.PID), nil
}

func (d *driver) Activity(ctx context.Context) (desktop.Activity, error) {
	return d.compositor.Activity(ctx)
}

func (d *driver) Busy(_ context.Context, app desktop.App) []int { return proc.Busy(app.PID) }

// AwaitApp goes by the app's main process, since only the compositor can ping it.
func (d *driver) AwaitApp(ctx context.Context) error {
	const limit = 2 * time.Second
	app, _ := d.Focused(ctx)
	if app == nil {
		return ctx.Err()
	}
	_, err := desktop.Poll(ctx, limit, func() (bool, error) { return !slices.Contains(proc.Busy(app.PID), app.PID), nil })
	return err
}

// maxBurst bounds what is typed before the context is looked at again.
const maxBurst = 16

func (d *driver) Type(ctx context.Context, into desktop.Target, text string) (typed int, err error) {
	if err := desktop.CheckText(text); err != nil {
		return 0, err
	}
	for runes := []rune(text); typed < len(runes); {
		if err := ctx.Err(); err != nil {
			return typed, err
		}
		burst := runes[typed:min(len(runes), typed+maxBurst)]
		n, err := d.compositor.Type(ctx, aimAt(into), string(burst))
		typed += n
		if err != nil {
			return typed, err
		}
		if n == len(burst) {
			continue
		}
		// The rest of the line goes the same way as the character that has no key.
		rest := runes[typed:]
		if end := slices.IndexFunc(rest, unicode.IsControl); end >= 0 {
			rest = rest[:end]
		}
		if err := d.insert(ctx, into, string(rest)); err != nil {
			return typed, err
		}
		typed += len(rest)
	}
	return typed, nil
}

// insert enters text without keys: as an input method would or, where the app takes
// none, through the clipboard. Apps handle both apart from keys, so the keys before
// must have been dealt with, and this before the next.
func (d *driver) insert(ctx context.Context, into desktop.Target, text string) error {
	if text == "" {
		return errors.New("the keyboard layout has no Return or Tab key")
	}
	const moment = 20 * time.Millisecond
	caughtUp := func() error { return cmp.Or(clock.Sleep(ctx, moment), d.AwaitApp(ctx)) }
	if err := caughtUp(); err != nil {
		return err
	}
	taken, err := d.compositor.Commit(ctx, aimAt(into), text)
	if err != nil {
		return err
	}
	if taken {
		return caughtUp()
	}
	loan, err := d.LendClipboard(ctx, text)
	if err != nil {
		return err
	}
	err = cmp.Or(d.paste(ctx, into, loan), caughtUp())
	return cmp.Or(err, loan.Restore(context.WithoutCancel(ctx)))
}

func (d *driver) paste(ctx context.Context, into desktop.Target, loan desktop.Loan) error {
	const fetchTime = 5 * time.Second
	terminal := into.App != nil && proc.Secrecy(into.App.PID) != desktop.MaybeSecret
	if err := d.Press(ctx, into, desktop.PasteChord(terminal), nil); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	if loan.AwaitFetch(waiting) != nil {
		return cmp.Or(ctx.Err(), errors.New("the keyboard layout lacks a character, and the app takes it in no other way"))
	}
	return nil
}

func (d *driver) Press(ctx context.Context, into desktop.Target, chord desktop.Chord, again func() bool) (err error) {
	aim := aimAt(into)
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
	aim := aimAt(into)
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
	found, err := d.compositor.Press(ctx, aim, key, hold)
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
