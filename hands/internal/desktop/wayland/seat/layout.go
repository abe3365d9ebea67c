//go:build unix

package seat

import (
	"regexp"
	"strconv"
	"strings"
)

// Layout says where each keysym is.
type Layout map[uint32]Place

// Place is a key by its evdev code, and the level on it: 0 plain, 1 with Shift,
// 2 with AltGr, 3 with both.
type Place struct {
	Code  uint32
	Level int
}

// The keysyms of keys that change what others give.
const (
	Shift    = 0xffe1
	AltGr    = 0xfe03
	capsLock = 0xffe5
	numLock  = 0xff7f
)

func isModifier(symbol uint32) bool {
	const lastModifier = 0xffee
	return symbol >= Shift && symbol <= lastModifier
}

// XKBOffset is how far a keymap's codes are above evdev's.
const XKBOffset = 8

var levelModifiers = [][]uint32{nil, {Shift}, {AltGr}, {Shift, AltGr}}

var (
	codePattern    = regexp.MustCompile(`(<[^<>\s]+>)\s*=\s*(\d+);`)
	keyPattern     = regexp.MustCompile(`key\s+(<[^<>\s]+>)\s*\{([^;]*);`)
	symbolsPattern = regexp.MustCompile(`(?:^|symbols\[\w+\]\s*=)\s*\[([^\[\]]*)\]`)
)

// ParseLayout reads one group, counted from 0, of a keymap as libxkbcommon writes it.
// It knows the symbols of ASCII and the named keys.
func ParseLayout(keymap string, group int) Layout {
	codes := map[string]int{}
	for _, found := range codePattern.FindAllStringSubmatch(keymap, -1) {
		codes[found[1]], _ = strconv.Atoi(found[2])
	}
	layout := Layout{}
	for _, key := range keyPattern.FindAllStringSubmatch(keymap, -1) {
		const lastOfX11 = 255
		groups := symbolsPattern.FindAllStringSubmatch(key[2], -1)
		code := codes[key[1]]
		if len(groups) == 0 || code <= XKBOffset || code > lastOfX11 {
			continue
		}
		for level, name := range strings.Split(groups[group%len(groups)][1], ",") {
			layout.add(symbolNamed(strings.TrimSpace(name)), Place{uint32(code - XKBOffset), level})
		}
	}
	return layout
}

// add prefers the lowest level. Characters count only in the main block, where the
// levels mean what Place says and apps expect them.
func (l Layout) add(symbol uint32, p Place) {
	const lastOfMainBlock, beside = 57, 86 // the space bar, and the key beside the left Shift
	const keypadStar, firstFunction = 55, 0xfe00
	inMainBlock := p.Code <= lastOfMainBlock && p.Code != keypadStar || p.Code == beside
	reachable := inMainBlock && p.Level < len(levelModifiers)
	if symbol >= firstFunction {
		reachable = p.Level == 0
	}
	if known, has := l[symbol]; symbol != 0 && reachable && (!has || p.Level < known.Level) {
		l[symbol] = p
	}
}

// symbolNamed is 0 for a name that it does not know.
func symbolNamed(name string) uint32 {
	const f1, lastF = 0xffbe, 35
	if len(name) == 1 {
		return uint32(name[0])
	}
	if n, err := strconv.ParseUint(name, 0, 32); err == nil {
		return uint32(n)
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(name, "F")); err == nil && n >= 1 && n <= lastF {
		return uint32(f1 + n - 1)
	}
	return symbolNames[name]
}

var symbolNames = map[string]uint32{
	"space": ' ', "exclam": '!', "quotedbl": '"', "numbersign": '#', "dollar": '$', "percent": '%',
	"ampersand": '&', "apostrophe": '\'', "parenleft": '(', "parenright": ')', "asterisk": '*', "plus": '+',
	"comma": ',', "minus": '-', "period": '.', "slash": '/', "colon": ':', "semicolon": ';', "less": '<',
	"equal": '=', "greater": '>', "question": '?', "at": '@', "bracketleft": '[', "backslash": '\\',
	"bracketright": ']', "asciicircum": '^', "underscore": '_', "grave": '`', "braceleft": '{', "bar": '|',
	"braceright": '}', "asciitilde": '~',

	"BackSpace": 0xff08, "Tab": 0xff09, "Return": 0xff0d, "Escape": 0xff1b, "Home": 0xff50, "Left": 0xff51,
	"Up": 0xff52, "Right": 0xff53, "Down": 0xff54, "Prior": 0xff55, "Next": 0xff56, "End": 0xff57,
	"Print": 0xff61, "Insert": 0xff63, "Menu": 0xff67, "KP_Enter": 0xff8d, "Delete": 0xffff,

	"Shift_L": Shift, "Control_L": 0xffe3, "Alt_L": 0xffe9, "Super_L": 0xffeb,
	"ISO_Level3_Shift": AltGr, "Caps_Lock": capsLock, "Num_Lock": numLock,
}
