//go:build unix

package sway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/keysym"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// keyboard is a virtual one with a keymap of its own, so the person's layout and lock
// keys do not matter. Apps also go by a key's code, so that keymap is the US one, and
// other characters are added with AltGr as they are needed.
type keyboard struct {
	object atomic.Uint32
	layout seat.Layout
	spare  []seat.Place
	usedAt time.Time
}

// Rows of characters, plain and shifted, by the evdev code of their first key.
var rows = map[uint32][2]string{
	2:  {"1234567890-=", "!@#$%^&*()_+"},
	16: {"qwertyuiop[]", "QWERTYUIOP{}"},
	30: {"asdfghjkl;'`", `ASDFGHJKL:"~`},
	43: {`\zxcvbnm,./`, "|ZXCVBNM<>?"},
}

// Rows of other keys, likewise.
var namedRows = map[uint32]string{
	1:   "Escape",
	14:  "BackSpace Tab",
	28:  "Return Control_L",
	42:  "Shift_L",
	55:  "KP_Multiply Alt_L space",
	59:  "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10",
	71:  "KP_7 KP_8 KP_9 KP_Subtract KP_4 KP_5 KP_6 KP_Add KP_1 KP_2 KP_3 KP_0 KP_Decimal ISO_Level3_Shift",
	87:  "F11 F12",
	96:  "KP_Enter",
	98:  "KP_Divide Print",
	102: "Home Up Prior Left Right End Down Next Insert Delete",
	125: "Super_L",
	127: "Menu",
	183: "F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24",
}

// modifiers are the keys that set one, by evdev code.
var modifiers = map[uint32]struct {
	name string
	mask uint32
}{42: {"Shift", 1}, 29: {"Control", 4}, 56: {"Mod1", 8}, 125: {"Mod4", 64}, 84: {"Mod5", 128}}

// keymap writes the US layout, and what added has with AltGr.
func keymap(added seat.Layout) string {
	const tab = 15
	levels := map[uint32][]string{}
	for first, names := range namedRows {
		for i, name := range strings.Fields(names) {
			levels[first+uint32(i)] = []string{name}
		}
	}
	levels[tab] = append(levels[tab], "ISO_Left_Tab")
	for first, row := range rows {
		for i := range len(row[0]) {
			levels[first+uint32(i)] = []string{fmt.Sprintf("%#x", row[0][i]), fmt.Sprintf("%#x", row[1][i]), "NoSymbol"}
		}
	}
	for symbol, place := range added {
		if place.Level == altGrLevel {
			levels[place.Code][altGrLevel] = fmt.Sprintf("%#x", symbol)
		}
	}
	var codes, symbols strings.Builder
	for _, code := range slices.Sorted(maps.Keys(levels)) {
		kind := []string{"ONE_LEVEL", "TWO_LEVEL", "FOUR_LEVEL"}[len(levels[code])-1]
		fmt.Fprintf(&codes, "<K%d> = %d;\n", code, code+seat.XKBOffset)
		fmt.Fprintf(
			&symbols,
			"key <K%d> { type = %q, symbols[Group1] = [ %s ] };\n",
			code,
			kind,
			strings.Join(levels[code], ", "),
		)
		if modifier, is := modifiers[code]; is {
			fmt.Fprintf(&symbols, "modifier_map %s { <K%d> };\n", modifier.name, code)
		}
	}
	return "xkb_keymap {\nxkb_keycodes {\nminimum = 8;\nmaximum = 255;\n" + codes.String() + "};\n" +
		"xkb_types { include \"complete\" };\nxkb_compatibility { include \"complete\" };\n" +
		"xkb_symbols {\n" + symbols.String() + "};\n};\n\x00"
}

const altGrLevel = 2

// reset takes the added characters off.
func (k *keyboard) reset() {
	k.layout = seat.ParseLayout(keymap(nil), 0)
	k.spare = nil
	for first, row := range rows {
		for i := range len(row[0]) {
			k.spare = append(k.spare, seat.Place{Code: first + uint32(i), Level: altGrLevel})
		}
	}
}

// add gives the symbols places, and reports whether any is new. Old ones keep theirs for
// as long as there is room, since X11 apps read a keymap later than its keys.
func (k *keyboard) add(symbols []uint32) (changed bool) {
	if k.layout == nil || len(k.spare) < len(symbols) {
		k.reset()
		changed = true
	}
	for _, symbol := range symbols {
		if _, has := k.layout[symbol]; !has && len(k.spare) > 0 && !keysym.OnKeypad(symbol) {
			k.layout[symbol] = k.spare[0]
			k.spare = k.spare[1:]
			changed = true
		}
	}
	return changed
}

// Keyboard sends the keymap again after a pause, since a reload of sway's settings replaces it.
func (s *sway) Keyboard(ctx context.Context, symbols []uint32) (seat.Keyboard, error) {
	k := &s.board
	stale := k.add(symbols) || time.Since(k.usedAt) > time.Second || k.object.Load() == 0
	k.usedAt = time.Now()
	ready := seat.Keyboard{Layout: k.layout, NumLock: true}
	if !stale {
		return ready, nil
	}
	return ready, s.sendKeymap(ctx)
}

// sendKeymap makes the keyboard if need be.
func (s *sway) sendKeymap(ctx context.Context) error {
	const create, setKeymap, textFormat = 0, 0, 1
	k, g := &s.board, s.Gate()
	text := keymap(k.layout)
	file, err := s.canvas.SharedFile(len(text))
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	isNew := k.object.Load() == 0
	if isNew {
		k.object.Store(g.Conn.Create(wire.To(s.keyboards, create, g.Object, wire.NewID{}), nil))
	}
	if err := s.SendInput(ctx, wire.To(k.object.Load(), setKeymap, textFormat, file, len(text))); err != nil || !isNew {
		return err
	}
	// On a machine without a keyboard, an app gets no keys until it has noticed ours.
	tree, err := s.survey(ctx)
	if i := slices.IndexFunc(tree.windows, func(w window) bool { return w.ID == tree.focus }); i >= 0 {
		return awaitAnswer(ctx, tree.windows[i].PID)
	}
	return err
}

// unplugKeyboard makes the person's keyboard the current one again. Without one, sway
// gives new apps no keymap, at which Chromium crashes. Any setting for keyboards does
// that, so it is one that means nothing to them.
func (s *sway) unplugKeyboard() {
	const destroy = 3
	object := s.board.object.Load()
	if object == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = s.Release(ctx) // while there is a keyboard to do it
	if s.SendInput(ctx, wire.To(object, destroy)) == nil {
		_ = s.ipc.run(ctx, "input type:keyboard scroll_factor 1")
	}
}

func (s *sway) Key(code uint32, down bool, held []uint32) []wire.Request {
	const key, setModifiers = 1, 2
	requests := []wire.Request{wire.To(s.board.object.Load(), key, now(), code, down)}
	if _, is := modifiers[code]; !is {
		return requests
	}
	var mask uint32
	for _, one := range held {
		mask |= modifiers[one].mask
	}
	return append(requests, wire.To(s.board.object.Load(), setModifiers, mask, 0, 0, 0))
}

func (s *sway) Arm(context.Context) error { return nil }

// Latch is a new surface each time, since sway configures all that there are whenever any changes.
func (s *sway) Latch(create wire.Maker, configured func(uint32)) seat.Latch {
	speck, making := s.gateCanvas.NewSpeck(create, configured)
	return seat.Latch{Layer: speck.Layer, Provoke: making, Tidy: speck.Destroy()}
}

func (s *sway) Aimed(ctx context.Context, aim wayland.Aim) (bool, error) {
	mode, err := s.mode(ctx)
	if err != nil || !aim.Allows(mode) {
		return false, err
	}
	return s.hasFocus(ctx, aim.Window)
}

// hasFocus asks the seats, whose answer is far shorter than the tree. But they name a
// workspace just as they do a window.
func (s *sway) hasFocus(ctx context.Context, window uint32) (bool, error) {
	if window == 0 {
		tree, err := s.survey(ctx)
		return tree.focused && tree.focus == 0, err
	}
	var seats []struct{ Focus uint32 }
	err := s.ipc.ask(ctx, getSeats, "", &seats)
	return len(seats) > 0 && !slices.ContainsFunc(seats, func(one struct{ Focus uint32 }) bool {
		return one.Focus != window
	}), err
}
