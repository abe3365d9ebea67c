package desktop

import (
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Key is one of NamedKeys, a modifier, or one lower-case character, which stands for
// whichever key gives that character in the current layout.
type Key string

// The named keys, besides "F1" to "F20", the keypad's and the modifiers.
const (
	Return        Key = "Return"
	KeypadEnter   Key = "KeypadEnter"
	Tab           Key = "Tab"
	Space         Key = "Space"
	Backspace     Key = "Backspace" // also named Delete, as on a Mac
	ForwardDelete Key = "ForwardDelete"
	Escape        Key = "Escape"
	Left          Key = "Left"
	Right         Key = "Right"
	Up            Key = "Up"
	Down          Key = "Down"
	Home          Key = "Home"
	End           Key = "End"
	PageUp        Key = "PageUp"
	PageDown      Key = "PageDown"
	Insert        Key = "Insert" // not on macOS
	Menu          Key = "Menu"   // not on macOS
	Print         Key = "Print"  // not on macOS
)

// modifierKeys are the modifiers when they are struck alone.
var modifierKeys = map[Modifiers]Key{Cmd: "Cmd", Shift: "Shift", Alt: "Alt", Ctrl: "Ctrl", Super: "Super"}

// keypad gives the character on each key of the numeric keypad.
var keypad = map[Key]rune{
	"Keypad0": '0', "Keypad1": '1', "Keypad2": '2', "Keypad3": '3', "Keypad4": '4',
	"Keypad5": '5', "Keypad6": '6', "Keypad7": '7', "Keypad8": '8', "Keypad9": '9',
	"KeypadAdd": '+', "KeypadSubtract": '-', "KeypadMultiply": '*', "KeypadDivide": '/', "KeypadDecimal": '.',
}

// NamedKeys lists every key that is neither a character nor a modifier.
var NamedKeys = append([]Key{
	Return, KeypadEnter, Tab, Space, Backspace, ForwardDelete, Escape,
	Left, Right, Up, Down, Home, End, PageUp, PageDown, Insert, Menu, Print,
	"F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10",
	"F11", "F12", "F13", "F14", "F15", "F16", "F17", "F18", "F19", "F20",
}, slices.Sorted(maps.Keys(keypad))...)

var keyAliases = map[string]Key{
	"enter": Return, "printscreen": Print, "prtsc": Print, "contextmenu": Menu,
	"spacebar": Space, "esc": Escape,
	"delete": Backspace, "del": ForwardDelete, "ins": Insert,
	"arrowleft": Left, "arrowright": Right, "arrowup": Up, "arrowdown": Down,
	"pgup": PageUp, "pgdn": PageDown,
	"plus": "+", "minus": "-", "equal": "=", "equals": "=", "comma": ",", "period": ".",
	"slash": "/", "backslash": `\`, "semicolon": ";", "quote": "'", "apostrophe": "'",
	"grave": "`", "backtick": "`", "bracketleft": "[", "bracketright": "]",
}

// Char gives the character that k stands for, if it is not a named key.
func (k Key) Char() (rune, bool) {
	r, size := utf8.DecodeRuneInString(string(k))
	return r, size > 0 && size == len(k)
}

// Keypad gives the character on k, if it is a key of the numeric keypad.
func (k Key) Keypad() (rune, bool) {
	char, ok := keypad[k]
	return char, ok
}

// Modifier gives the modifier that k is, or 0.
func (k Key) Modifier() Modifiers {
	for modifier, key := range modifierKeys {
		if key == k {
			return modifier
		}
	}
	return 0
}

// Printable reports whether k, struck alone, enters a character.
func (k Key) Printable() bool {
	_, isChar := k.Char()
	_, onKeypad := k.Keypad()
	return isChar || onKeypad || k == Space
}

// Leads reports whether k is one of the keys that lead on to another field or window.
func (k Key) Leads() bool { return k == Tab || k == Return || k == KeypadEnter || k == Escape }

// CheckText refuses text that no keyboard can enter: bytes that are not UTF-8,
// and control characters other than newline and tab.
func CheckText(text string) error {
	if !utf8.ValidString(text) {
		return Errorf(ErrInvalid, "the text is not valid UTF-8")
	}
	for i, r := range []rune(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return Errorf(ErrInvalid, "character %d of the text is a control character", i+1).
				WithFix("Use key_press for keys such as Backspace and Escape.")
		}
	}
	return nil
}
