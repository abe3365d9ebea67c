package windows

import (
	"cmp"
	"context"
	"slices"
	"time"
	"unicode/utf16"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Target implements desktop.Keyboard.
func (d *Driver) Target(context.Context) (t desktop.Target, err error) {
	t.Activity, err = d.sys.Activity()
	if err != nil {
		return t, err
	}
	app, w, err := d.ownerOf(d.sys.Foreground())
	if app != nil {
		t.App = app
		t.Window = refOf(*app, w)
	}
	return t, err
}

// SecureInput implements desktop.Keyboard.
func (d *Driver) SecureInput(context.Context) (desktop.Secrecy, error) {
	if d.focusedControl().Password {
		return desktop.Secret, nil
	}
	return desktop.MaybeSecret, nil
}

func (d *Driver) focusedControl() Window {
	control, _ := d.sys.Describe(d.sys.FocusedControl())
	return control
}

var errAstray = desktop.Errorf(desktop.ErrAstray, "the focus has moved")

// aim judges the foreground window, and returns a quick check that it still holds.
func (d *Driver) aim(ctx context.Context, into desktop.Target) (holds func() error, err error) {
	if err := d.awaitFreeKeyboard(ctx); err != nil {
		return nil, err
	}
	front := d.sys.Foreground()
	if err := d.reachable(front); err != nil {
		return nil, err
	}
	now, err := d.Target(ctx)
	if err != nil || !now.Same(into) {
		return nil, cmp.Or[error](err, errAstray)
	}
	holds = func() error {
		activity, err := d.sys.Activity()
		if err == nil && (d.sys.Foreground() != front || activity != into.Activity) {
			return errAstray
		}
		return cmp.Or(err, context.Cause(ctx))
	}
	return holds, holds()
}

// awaitFreeKeyboard waits a moment for the person to let go of modifiers, which
// would turn our keys and clicks into other commands.
func (d *Driver) awaitFreeKeyboard(ctx context.Context) error {
	const patience = 300 * time.Millisecond
	ours := d.held.list()
	isTheirs := func(key VirtualKey) bool {
		return d.sys.IsDown(key) && !slices.ContainsFunc(ours, func(e Event) bool { return e.Key == key })
	}
	modifiers := []VirtualKey{abi.VK_SHIFT, abi.VK_CONTROL, abi.VK_MENU, abi.VK_LWIN, abi.VK_RWIN}
	free, err := desktop.Poll(ctx, patience, func() (bool, error) {
		return !slices.ContainsFunc(modifiers, isTheirs), nil
	})
	if err == nil && !free {
		return desktop.Errorf(desktop.ErrUnavailable, "the person is holding Shift, Ctrl, Alt or the Windows key").
			WithFix("Wait until they let go. If it is stuck, they can press it once.")
	}
	return err
}

// The editor of Windows 11's Notepad garbles characters that come quickly.
const (
	slowEditor = "RichEditD2DPT"
	slowPace   = 35 * time.Millisecond
)

// Type implements desktop.Keyboard.
func (d *Driver) Type(ctx context.Context, into desktop.Target, text string) (typed int, err error) {
	if err := desktop.CheckText(text); err != nil {
		return 0, err
	}
	holds, err := d.aim(ctx, into)
	if err != nil {
		return 0, err
	}
	for _, char := range text {
		control := d.focusedControl()
		if control.Password {
			return typed, errAstray
		}
		if err := holds(); err != nil {
			return typed, err
		}
		if err := d.sys.Strike(into.Activity, strokes(char)...); err != nil {
			return typed, err
		}
		typed++
		if control.Class == slowEditor {
			_ = clock.Sleep(ctx, slowPace) // holds reports a context that has ended
		}
	}
	return typed, nil
}

func strokes(char rune) (events []Event) {
	switch char {
	case '\n':
		return strike(namedKeys[desktop.Return])
	case '\t':
		return strike(namedKeys[desktop.Tab])
	}
	for _, unit := range utf16.Encode([]rune{char}) {
		events = append(events, strike(Event{Unit: unit})...)
	}
	return events
}

func strike(press Event) []Event { return append([]Event{press}, releases([]Event{press})...) }

// Press implements desktop.Keyboard.
func (d *Driver) Press(ctx context.Context, into desktop.Target, chord desktop.Chord, again func() bool) error {
	key, modifiers, err := d.spell(chord)
	if err != nil {
		return err
	}
	holds, err := d.aim(ctx, into)
	if err != nil {
		return err
	}
	return d.holding(modifiers, func() error {
		for {
			if err := d.sys.Strike(into.Activity, strike(key)...); err != nil || again == nil || !again() {
				return err
			}
			switching := chord.Key == desktop.Tab && chord.Modifiers&desktop.Alt != 0 // the switcher is in front
			if err := holds(); err != nil && !switching {
				return err
			}
		}
	})
}

// Hold implements desktop.Keyboard. Windows does not repeat a key that a program holds.
func (d *Driver) Hold(ctx context.Context, into desktop.Target, chord desktop.Chord, meanwhile func()) error {
	key, modifiers, err := d.spell(chord)
	if err != nil {
		return err
	}
	if _, err := d.aim(ctx, into); err != nil {
		return err
	}
	return d.holding(append(modifiers, key), func() error {
		meanwhile()
		return nil
	})
}
