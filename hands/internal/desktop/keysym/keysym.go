// Package keysym has the numbers by which X11 and Wayland name what is on a key.
package keysym

import (
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

var modifierSymbols = map[desktop.Modifiers]uint32{
	desktop.Shift: 0xffe1, desktop.Ctrl: 0xffe3, desktop.Cmd: 0xffe3, desktop.Alt: 0xffe9, desktop.Super: 0xffeb,
}

// OfModifier gives the left key of one modifier.
func OfModifier(one desktop.Modifiers) uint32 { return modifierSymbols[one] }

var namedSymbols = map[desktop.Key]uint32{
	desktop.Return: 0xff0d, desktop.KeypadEnter: 0xff8d, desktop.Tab: 0xff09, desktop.Space: ' ',
	desktop.Backspace: 0xff08, desktop.ForwardDelete: 0xffff, desktop.Escape: 0xff1b,
	desktop.Home: 0xff50, desktop.Left: 0xff51, desktop.Up: 0xff52, desktop.Right: 0xff53, desktop.Down: 0xff54,
	desktop.PageUp: 0xff55, desktop.PageDown: 0xff56, desktop.End: 0xff57, desktop.Insert: 0xff63, desktop.Menu: 0xff67,
	desktop.Print: 0xff61,
}

// OfKey gives a key's symbol.
func OfKey(k desktop.Key) uint32 {
	const f1, keypadBase = 0xffbe, 0xff80
	if char, ok := k.Keypad(); ok {
		return uint32(keypadBase + char)
	}
	if modifier := k.Modifier(); modifier != 0 {
		return modifierSymbols[modifier]
	}
	if char, ok := k.Char(); ok {
		return OfChar(char)
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(string(k), "F")); err == nil {
		return uint32(f1 + n - 1)
	}
	return namedSymbols[k]
}

// OfChar gives the symbol that enters a character.
func OfChar(r rune) uint32 {
	const unicodeBase = 0x01000000
	switch {
	case r == '\n':
		return namedSymbols[desktop.Return]
	case r == '\t':
		return namedSymbols[desktop.Tab]
	case r <= 0xff:
		return uint32(r)
	}
	return uint32(unicodeBase + r)
}

// OnKeypad reports whether a symbol is one of the keypad's digits or operators.
func OnKeypad(symbol uint32) bool {
	const multiply, divide, zero, nine = 0xffaa, 0xffaf, 0xffb0, 0xffb9
	return symbol >= multiply && symbol <= divide || symbol >= zero && symbol <= nine
}
