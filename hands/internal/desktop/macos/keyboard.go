//go:build unix

package macos

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

var modifierKeys = map[desktop.Modifiers]struct {
	code uint16
	flag uint64
}{
	desktop.Cmd: {55, 0x100000}, desktop.Super: {55, 0x100000},
	desktop.Shift: {56, 0x20000}, desktop.Alt: {58, 0x80000}, desktop.Ctrl: {59, 0x40000},
}

var namedKeys = map[desktop.Key]uint16{
	desktop.Return:        36,
	desktop.KeypadEnter:   76,
	desktop.Tab:           48,
	desktop.Space:         49,
	desktop.Backspace:     51,
	desktop.ForwardDelete: 117,
	desktop.Escape:        53,
	desktop.Left:          123,
	desktop.Right:         124,
	desktop.Down:          125,
	desktop.Up:            126,
	desktop.Home:          115,
	desktop.End:           119,
	desktop.PageUp:        116,
	desktop.PageDown:      121,

	"Keypad0": 82, "Keypad1": 83, "Keypad2": 84, "Keypad3": 85, "Keypad4": 86,
	"Keypad5": 87, "Keypad6": 88, "Keypad7": 89, "Keypad8": 91, "Keypad9": 92,
	"KeypadAdd": 69, "KeypadSubtract": 78, "KeypadMultiply": 67, "KeypadDivide": 75, "KeypadDecimal": 65,
}

var functionKeys = []uint16{122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90}

// heldKey is a key that is down.
type heldKey struct {
	code  uint16
	text  []uint16          // what it enters in place of its own character
	after desktop.Modifiers // those in force once it is released
	is    desktop.Modifiers // for a modifier that is struck alone
}

// ownFlags are those that a real keyboard sets for the key itself. Shortcuts of
// the system, such as ctrl+Left, do not match without them.
func (k heldKey) ownFlags() uint64 {
	const fn, numericPad = 0x800000, 0x200000
	is := func(keys ...desktop.Key) bool {
		return slices.ContainsFunc(keys, func(key desktop.Key) bool { return namedKeys[key] == k.code })
	}
	const firstKeypad, lastKeypad = 65, 92
	switch {
	case is(desktop.Left, desktop.Right, desktop.Up, desktop.Down):
		return fn | numericPad
	case is(desktop.Home, desktop.End, desktop.PageUp, desktop.PageDown, desktop.ForwardDelete),
		slices.Contains(functionKeys, k.code):
		return fn
	case k.code >= firstKeypad && k.code <= lastKeypad:
		return numericPad
	}
	return 0
}

func (s *scope) postKey(k heldKey, down bool, modifiers desktop.Modifiers) error {
	event := s.CGEventCreateKeyboardEvent(0, k.code, down)
	return s.post(event, flagsOf(modifiers)|k.ownFlags(), func() {
		if len(k.text) > 0 {
			s.CGEventKeyboardSetUnicodeString(event, uint64(len(k.text)), &k.text[0])
		}
	})
}

// hold presses a key, with the modifiers that are then in force.
func (d *Driver) hold(s *scope, k heldKey, modifiers desktop.Modifiers) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := s.postKey(k, true, modifiers)
	if err == nil {
		d.keys = append(d.keys, k)
	}
	return err
}

// releaseKeys releases all but the first n, newest first. d.mu must be held.
func (d *Driver) releaseKeys(s *scope, n int) error {
	for ; len(d.keys) > n; d.keys = d.keys[:len(d.keys)-1] {
		k := d.keys[len(d.keys)-1]
		if err := s.postKey(k, false, k.after); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) strike(s *scope, k heldKey) error {
	if err := d.hold(s, k, k.after|k.is); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.releaseKeys(s, max(0, len(d.keys)-1))
}

const (
	// maxUnits is the most UTF-16 units that one event delivers.
	maxUnits = 20
	// keyGap keeps apps from dropping events that come back to back.
	keyGap = 2 * time.Millisecond
)

// Type implements desktop.Keyboard.
func (d *Driver) Type(ctx context.Context, _ desktop.Target, text string) (typed int, err error) {
	if err := desktop.CheckText(text); err != nil {
		return 0, err
	}
	err = d.do(ctx, func(s *scope) error {
		for runes := []rune(text); typed < len(runes); {
			k, n := nextKey(runes[typed:])
			if err := d.strike(s, k); err != nil {
				return err
			}
			typed += n
			if err := clock.Sleep(ctx, keyGap); err != nil {
				return err
			}
		}
		return nil
	})
	return typed, err
}

// nextKey returns the key that enters the start of text, and how much that is.
func nextKey(text []rune) (k heldKey, n int) {
	switch text[0] {
	case '\n':
		return heldKey{code: namedKeys[desktop.Return]}, 1
	case '\t':
		return heldKey{code: namedKeys[desktop.Tab]}, 1
	}
	for ; n < len(text) && text[n] != '\n' && text[n] != '\t' && len(k.text)+utf16.RuneLen(text[n]) <= maxUnits; n++ {
		k.text = utf16.AppendRune(k.text, text[n])
	}
	return k, n
}

// Press implements desktop.Keyboard.
func (d *Driver) Press(ctx context.Context, _ desktop.Target, chord desktop.Chord, again func() bool) error {
	return d.underModifiers(ctx, chord, func(s *scope, k heldKey) error {
		for {
			if err := d.strike(s, k); err != nil || again == nil || !again() {
				return err
			}
		}
	})
}

// Hold implements desktop.Keyboard. The system does not repeat a posted key.
func (d *Driver) Hold(ctx context.Context, _ desktop.Target, chord desktop.Chord, meanwhile func()) error {
	return d.underModifiers(ctx, chord, func(s *scope, k heldKey) error {
		err := d.hold(s, k, k.after|k.is)
		if err == nil {
			meanwhile()
		}
		return err
	})
}

// underModifiers passes use the chord's key while its modifiers are down, and then
// releases everything.
func (d *Driver) underModifiers(ctx context.Context, chord desktop.Chord, use func(*scope, heldKey) error) error {
	if chord.Modifiers&desktop.Super != 0 {
		chord.Modifiers = chord.Modifiers&^desktop.Super | desktop.Cmd
	}
	return d.do(ctx, func(s *scope) (err error) {
		k, err := s.resolve(chord)
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, d.Halt()) }()
		var held desktop.Modifiers
		for _, one := range k.after.Each() {
			if err := d.hold(s, heldKey{code: modifierKeys[one].code, after: held}, held|one); err != nil {
				return err
			}
			held |= one
		}
		return use(s, k)
	})
}

// resolve finds a chord's key. Codes are positions, so a character is looked up
// in the live layout: on AZERTY, the US code of A is Q.
func (s *scope) resolve(chord desktop.Chord) (k heldKey, err error) {
	k.after = chord.Modifiers
	k.is = chord.Key.Modifier()
	if k.is != 0 {
		k.code = modifierKeys[k.is].code
		return k, nil
	}
	char, isChar := chord.Key.Char()
	if !isChar {
		if n, err := strconv.Atoi(strings.TrimPrefix(string(chord.Key), "F")); err == nil {
			k.code = functionKeys[n-1]
			return k, nil
		}
		code, known := namedKeys[chord.Key]
		if !known {
			return k, desktop.Errorf(desktop.ErrInvalid, "a Mac has no %s key", chord.Key)
		}
		k.code = code
		return k, nil
	}
	found := false
	s.OnMain(func() { // input sources trap on any other thread
		found = s.lookUp(s.TISCopyCurrentKeyboardLayoutInputSource, char, &k) ||
			chord.Modifiers&^desktop.Shift != 0 && s.lookUp(s.TISCopyCurrentASCIICapableKeyboardLayoutInputSource, char, &k)
	})
	switch {
	case found:
	case chord.Modifiers == 0:
		k.text = utf16.AppendRune(nil, char)
	default:
		err = desktop.Errorf(desktop.ErrInvalid, "the keyboard layout has no key for that character")
	}
	return k, err
}

// lookUp sets k's code, and adds Shift to it if the character needs that.
func (s *scope) lookUp(copySource func() Ref, char rune, k *heldKey) bool {
	const keyDown, noDeadKeys, withCmd, withShift, firstKeypad = 0, 1, 1, 2, 65
	source := copySource()
	if source == 0 {
		return false
	}
	defer s.CFRelease(source)
	layout := s.TISGetInputSourceProperty(source, s.Constant("kTISPropertyUnicodeKeyLayoutData"))
	if layout == 0 {
		return false
	}
	var cmd uint32
	if k.after&desktop.Cmd != 0 { // some layouts change under it
		cmd = withCmd
	}
	// Under Cmd, layouts ignore Shift, so a shifted character is also sought without.
	for _, modifiers := range []uint32{cmd, cmd | withShift, withShift} {
		for code := range uint16(firstKeypad) {
			var dead uint32
			var got uint64
			var out [4]uint16
			status := s.UCKeyTranslate(
				s.CFDataGetBytePtr(layout),
				code,
				keyDown,
				modifiers,
				uint32(s.LMGetKbdType()),
				noDeadKeys,
				&dead,
				uint64(len(out)),
				&got,
				&out[0],
			)
			if status != 0 || got != 1 || rune(out[0]) != char {
				continue
			}
			k.code = code
			if modifiers&withShift != 0 {
				k.after |= desktop.Shift
			}
			return true
		}
	}
	return false
}

// SecureInput implements desktop.Keyboard. Any process can hold it on.
func (d *Driver) SecureInput(ctx context.Context) (desktop.Secrecy, error) {
	return use(ctx, d, func(s *scope) (desktop.Secrecy, error) {
		if s.IsSecureEventInputEnabled() {
			return desktop.Secret, nil
		}
		return desktop.NotSecret, nil
	})
}
