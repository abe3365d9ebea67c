//go:build unix

package kwin

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// The protocols that need the desktop entry, from plasma-wayland-protocols.
const (
	inputProtocol    = "org_kde_kwin_fake_input"
	keyStateProtocol = "org_kde_kwin_keystate"
)

// The requests of inputProtocol.
const (
	authenticate = 0
	button       = 2
	axis         = 3
	moveTo       = 9
	key          = 10
)

// keyboard follows the person's keymap and lock keys, which our keys go through.
type keyboard struct {
	object, states uint32

	mu      sync.Mutex
	keymap  string
	layouts map[int]seat.Layout // by group
	state   map[uint32]uint32   // by keyStateProtocol's number of a key
}

func (k *kwin) followKeyboard() error {
	const getKeyboard, statesVersion = 1, 5
	k.board.state = map[uint32]uint32{}
	k.board.states = k.Conn.Bind(keyStateProtocol, statesVersion, k.board.onState)
	if k.board.states == 0 {
		return errNotGranted
	}
	k.board.object = k.Conn.Create(wire.To(k.Object, getKeyboard, wire.NewID{}), k.board.onKeymap)
	return nil
}

func (k *kwin) Plug(_ context.Context, g *seat.Gate) (err error) {
	const inputVersion = 4
	k.input = g.Conn.Bind(inputProtocol, inputVersion, nil)
	if k.input == 0 {
		return errNotGranted
	}
	g.Conn.Send(wire.To(k.input, authenticate, "hands-mcp", "to work the desktop for an agent"))
	k.latch = nil
	k.gateBrush, err = k.newBrush(g.Conn)
	return err
}

func (b *keyboard) onKeymap(e *wire.Event) {
	const keymap = 0
	if e.Opcode != keymap {
		return
	}
	e.Uint() // the format, of which there is one
	file := e.File()
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, int64(e.Uint())))
	b.mu.Lock()
	defer b.mu.Unlock()
	b.keymap = string(text)
	b.layouts = map[int]seat.Layout{}
}

func (b *keyboard) onState(e *wire.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	which := e.Uint()
	b.state[which] = e.Uint()
}

func (k *kwin) Keyboard(ctx context.Context, _ []uint32) (seat.Keyboard, error) {
	const fetchStates = 0
	const capsLock, numLock, alt, meta, locked, pressed = 0, 1, 3, 6, 2, 3
	var group uint32
	asked := k.script.object("/Layouts").CallWithContext(ctx, "org.kde.KeyboardLayouts.getLayout", 0)
	if err := asked.Store(&group); err != nil && !isAbsent(err) { // as it is with a single layout
		return seat.Keyboard{}, err
	}
	k.Conn.Send(wire.To(k.board.states, fetchStates))
	if err := k.Conn.Sync(ctx); err != nil {
		return seat.Keyboard{}, err
	}
	b := &k.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.keymap == "" {
		return seat.Keyboard{}, errors.New("KWin has no keyboard layout")
	}
	if b.layouts[int(group)] == nil {
		b.layouts[int(group)] = seat.ParseLayout(b.keymap, int(group))
	}
	now := seat.Keyboard{
		Layout:   b.layouts[int(group)],
		CapsLock: b.state[capsLock] == locked,
		NumLock:  b.state[numLock] == locked,
		Repeats:  true,
	}
	_, told := b.state[alt]
	now.ModifiersUnknown = !told
	for modifier := uint32(alt); modifier <= meta; modifier++ {
		now.ModifierDown = now.ModifierDown || b.state[modifier] == pressed
	}
	return now, nil
}

func (k *kwin) Key(code uint32, down bool, _ []uint32) []wire.Request {
	return []wire.Request{wire.To(k.input, key, code, down)}
}

func (k *kwin) ButtonEvent(code uint32, down bool) []wire.Request {
	return []wire.Request{wire.To(k.input, button, code, down)}
}

func (k *kwin) Aimed(ctx context.Context, aim wayland.Aim) (bool, error) {
	mode := k.mode(ctx)
	var focused bool
	if err := k.script.call(ctx, &focused, "aimed", aim.Window, aim.Grabbed); err != nil {
		return false, err
	}
	shell, _, err := mode()
	return focused && aim.Allows(shell), err
}

// Move goes in two steps. KWin tells an app only that the pointer has entered, and until it
// has also moved, GTK passes over a click in a menu's first half second.
func (k *kwin) Move(ctx context.Context, to desktop.Point) error {
	const hair = 1.0 / 16 // of a point
	return k.Inject(ctx,
		wire.To(k.input, moveTo, wire.Fixed(to.X+hair), wire.Fixed(to.Y)),
		wire.To(k.input, moveTo, wire.Fixed(to.X), wire.Fixed(to.Y)))
}

func (k *kwin) Scroll(ctx context.Context, left, up int) error {
	const notch = 10 // what toolkits take for one
	for direction, notches := range []int{up, left} {
		for range max(notches, -notches) {
			step := wire.Fixed(-notch * cmp.Compare(notches, 0))
			if err := k.Inject(ctx, wire.To(k.input, axis, direction, step)); err != nil {
				return err
			}
		}
	}
	return nil
}
