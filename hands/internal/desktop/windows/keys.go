package windows

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var namedKeys = map[desktop.Key]Event{
	desktop.Return:        {Key: abi.VK_RETURN},
	desktop.KeypadEnter:   {Key: abi.VK_RETURN, Extended: true},
	desktop.Tab:           {Key: abi.VK_TAB},
	desktop.Space:         {Key: abi.VK_SPACE},
	desktop.Backspace:     {Key: abi.VK_BACK},
	desktop.ForwardDelete: {Key: abi.VK_DELETE, Extended: true},
	desktop.Escape:        {Key: abi.VK_ESCAPE},
	desktop.Left:          {Key: abi.VK_LEFT, Extended: true},
	desktop.Right:         {Key: abi.VK_RIGHT, Extended: true},
	desktop.Up:            {Key: abi.VK_UP, Extended: true},
	desktop.Down:          {Key: abi.VK_DOWN, Extended: true},
	desktop.Home:          {Key: abi.VK_HOME, Extended: true},
	desktop.End:           {Key: abi.VK_END, Extended: true},
	desktop.PageUp:        {Key: abi.VK_PRIOR, Extended: true},
	desktop.PageDown:      {Key: abi.VK_NEXT, Extended: true},
	desktop.Insert:        {Key: abi.VK_INSERT, Extended: true},
	desktop.Menu:          {Key: abi.VK_APPS, Extended: true},
	desktop.Print:         {Key: abi.VK_SNAPSHOT, Extended: true},
	"KeypadAdd":           {Key: abi.VK_ADD},
	"KeypadSubtract":      {Key: abi.VK_SUBTRACT},
	"KeypadMultiply":      {Key: abi.VK_MULTIPLY},
	"KeypadDivide":        {Key: abi.VK_DIVIDE, Extended: true},
	"KeypadDecimal":       {Key: abi.VK_DECIMAL},
}

var modifierKeys = map[desktop.Modifiers]Event{
	desktop.Shift: {Key: abi.VK_SHIFT},
	desktop.Alt:   {Key: abi.VK_MENU},
	desktop.Ctrl:  {Key: abi.VK_CONTROL},
	desktop.Super: {Key: abi.VK_LWIN, Extended: true},
}

// modifierPresses takes Cmd for Ctrl.
func modifierPresses(set desktop.Modifiers) (presses []Event) {
	if set&desktop.Cmd != 0 {
		set = set&^desktop.Cmd | desktop.Ctrl
	}
	for _, one := range set.Each() {
		presses = append(presses, modifierKeys[one])
	}
	return presses
}

// spell gives a chord's key, and the modifiers that it and the layout call for.
func (d *Driver) spell(chord desktop.Chord) (key Event, modifiers []Event, err error) {
	char, isChar := chord.Key.Char()
	if !isChar {
		return named(chord.Key), modifierPresses(chord.Modifiers), nil
	}
	code, with, found := d.sys.KeyFor(char)
	isPlain := char >= 'a' && char <= 'z' || char >= '0' && char <= '9'
	switch {
	case isPlain && chord.Modifiers&^desktop.Shift != 0:
		// Shortcuts go by key, also where the layout has no such letter or shifts its digits.
		return Event{Key: VirtualKey(unicode.ToUpper(char))}, modifierPresses(chord.Modifiers), nil
	case found:
		return Event{Key: code}, modifierPresses(chord.Modifiers | with), nil
	}
	return key, nil, desktop.Errorf(desktop.ErrInvalid, "the keyboard layout has no key for that character").
		WithFix("Use keyboard_type to enter it.")
}

func named(key desktop.Key) Event {
	if modifier := key.Modifier(); modifier != 0 {
		return modifierPresses(modifier)[0]
	}
	if event, ok := namedKeys[key]; ok {
		return event
	}
	if digit, ok := key.Keypad(); ok {
		return Event{Key: abi.VK_NUMPAD0 + VirtualKey(digit-'0')}
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(string(key), "F")) // only F1 to F20 are left
	return Event{Key: abi.VK_F1 + VirtualKey(number-1)}
}
