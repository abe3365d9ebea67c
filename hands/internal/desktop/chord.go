package desktop

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Modifiers is a set of modifier keys.
type Modifiers uint8

// The modifiers, in the order they are pressed.
const (
	Cmd Modifiers = 1 << iota // Command on macOS, Control elsewhere
	Shift
	Alt
	Ctrl
	Super // Command on macOS, the logo key elsewhere
)

var modifierNames = map[string]Modifiers{
	"cmd": Cmd, "command": Cmd, "shift": Shift, "alt": Alt, "option": Alt,
	"ctrl": Ctrl, "control": Ctrl, "super": Super,
}

// Each lists the members of m in the order they are pressed.
func (m Modifiers) Each() []Modifiers {
	var each []Modifiers
	for one := Cmd; one <= Super; one <<= 1 {
		if m&one != 0 {
			each = append(each, one)
		}
	}
	return each
}

// String joins the members' names with "+".
func (m Modifiers) String() string {
	short := map[Modifiers]string{Cmd: "cmd", Shift: "shift", Alt: "alt", Ctrl: "ctrl", Super: "super"}
	var names []string
	for _, one := range m.Each() {
		names = append(names, short[one])
	}
	return strings.Join(names, "+")
}

// ParseModifiers reads modifier names in any case.
func ParseModifiers(names []string) (Modifiers, error) {
	var set Modifiers
	for _, name := range names {
		one, ok := modifierNames[strings.ToLower(strings.TrimSpace(name))]
		if !ok {
			known := slices.Sorted(maps.Keys(modifierNames))
			err := Errorf(ErrInvalid, "unknown modifier; the modifiers are %s", strings.Join(known, ", "))
			err.Known = known
			return 0, err
		}
		set |= one
	}
	return set, nil
}

// Chord is a key struck while modifiers are held.
type Chord struct {
	Modifiers Modifiers
	Key       Key
}

// ParseChord reads names joined by "+", the key last: "Return", "cmd+shift+p",
// "ctrl++". Case does not matter, and "cmd+S" adds no shift. One modifier alone
// is that key.
func ParseChord(text string) (Chord, error) {
	if alone, ok := modifierNames[strings.ToLower(strings.TrimSpace(text))]; ok {
		return Chord{Key: modifierKeys[alone]}, nil
	}
	var names []string
	for piece := range strings.SplitSeq(text, "+") {
		piece = strings.TrimSpace(piece)
		if piece != "" {
			names = append(names, piece)
		}
	}
	if tight := strings.ReplaceAll(text, " ", ""); tight == "+" || strings.HasSuffix(tight, "++") {
		names = append(names, "+")
	}
	if len(names) == 0 {
		return Chord{}, Errorf(ErrInvalid, "the chord names no key").WithFix(chordFix)
	}
	last := len(names) - 1
	modifiers, err := ParseModifiers(names[:last])
	if err != nil {
		return Chord{}, err
	}
	key, err := parseKey(names[last])
	return Chord{modifiers, key}, err
}

const chordFix = "End the chord with one character or a key's name, as in cmd+s or Return. " +
	"To enter text, use keyboard_type."

// String gives the form that ParseChord reads.
func (c Chord) String() string {
	if c.Modifiers == 0 {
		return string(c.Key)
	}
	return c.Modifiers.String() + "+" + string(c.Key)
}

// MayEnter reports whether the chord may put text into a field, or copy it out.
func (c Chord) MayEnter() bool {
	char, isChar := c.Key.Char()
	commands := c.Modifiers & (Cmd | Ctrl | Super)
	switch {
	case c.Key == Insert, c.Key == ForwardDelete && c.Modifiers == Shift: // the older copy, paste and cut
		return true
	case c.Key == Menu, c == Chord{Shift, "F10"}: // the context menu has both
		return true
	case !c.Key.Printable():
		return false
	case commands == 0: // Option types characters on a Mac; elsewhere Alt is for menus
		return c.Modifiers&Alt == 0 || runtime.GOOS == "darwin"
	}
	// ctrl+y yanks. A letter of another script may sit on the key of any of these.
	return isChar && (strings.ContainsRune("cvxy", char) || char > unicode.MaxASCII)
}

// Copies reports whether the chord is one of the usual ones that copy or cut.
func (c Chord) Copies() bool {
	commands := c.Modifiers&(Cmd|Ctrl|Super) != 0
	return commands && (c.Key == "c" || c.Key == "x" || c.Key == Insert)
}

// Pastes reports whether the chord is one of the usual ones that paste.
func (c Chord) Pastes() bool {
	return c.Modifiers&(Cmd|Ctrl|Super) != 0 && c.Key == "v" || c.Modifiers&Shift != 0 && c.Key == Insert
}

// Interrupts reports whether the chord is the one that gives up a terminal's
// password prompt. Windows does not tell of those prompts, and there it only copies.
func (c Chord) Interrupts() bool { return c == Chord{Ctrl, "c"} && runtime.GOOS != "windows" }

// PasteChord is the shortcut that pastes, which differs in the terminals of Linux.
func PasteChord(terminal bool) Chord {
	if terminal && runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return Chord{Cmd | Shift, "v"}
	}
	return Chord{Cmd, "v"}
}

func parseKey(name string) (Key, error) {
	lower := strings.ToLower(name)
	if r, size := utf8.DecodeRuneInString(lower); size == len(lower) && r != utf8.RuneError && unicode.IsGraphic(r) {
		return Key(lower), nil
	}
	if _, ok := modifierNames[lower]; ok {
		return "", Errorf(ErrInvalid, "the chord ends in a modifier").WithFix(chordFix)
	}
	lower = strings.NewReplacer("_", "", " ", "").Replace(lower)
	for _, prefix := range []string{"kp", "numpad"} {
		if rest, ok := strings.CutPrefix(lower, prefix); ok {
			lower = "keypad" + rest
		}
	}
	for _, key := range NamedKeys {
		if strings.EqualFold(string(key), lower) {
			return key, nil
		}
	}
	if key, ok := keyAliases[lower]; ok {
		return key, nil
	}
	err := Errorf(ErrInvalid, "unknown key").WithFix(chordFix)
	var names []string
	for _, key := range NamedKeys {
		names = append(names, string(key))
	}
	err.Near = suggest.Nearest(lower, names, 3)
	return "", err
}
