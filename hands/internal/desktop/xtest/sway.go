//go:build unix

package xtest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

const swayConfig = `swaybg_command -
bindsym Mod1+Tab focus left
exec sh announce
`

const usKeymap = `xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
xkb_compat { include "complete" }; xkb_symbols { include "pc+us" }; };` + "\x00"

// startSway binds the stop key as the server's setup advises.
func (d *Desktop) startSway(t testing.TB, w Wayland) {
	d.vars = append(d.vars, "XDG_CURRENT_DESKTOP=sway")
	config := swayConfig + regexp.MustCompile(`bindsym .*`).FindString(d.setUp(t, w)) + "\n"
	var left float64
	for i, m := range w.Monitors {
		config += fmt.Sprintf(
			"output HEADLESS-%d resolution %dx%d scale %g position %g 0\n",
			i+1,
			m.Width,
			m.Height,
			m.Scale,
			left,
		)
		left += float64(m.Width) / m.Scale
	}
	d.Write(t, "announce", "env > started.part; mv started.part started")
	command := []string{
		"env",
		"WLR_BACKENDS=headless",
		"WLR_RENDERER=pixman",
		"WLR_LIBINPUT_NO_DEVICES=1",
		fmt.Sprint(
			"WLR_HEADLESS_OUTPUTS=",
			len(w.Monitors),
		),
		testenv.Program(t, "sway"),
		"--config",
		d.Write(t, "sway", config),
	}
	if os.Geteuid() == 0 { // sway runs only without root's capabilities
		command = append([]string{"unshare", "--user", "--map-user=1000", "--map-group=1000"}, command...)
	}
	d.startCompositor(t, w, command...)
	d.awaitSession(t)
	d.person = d.virtualPerson(t)
}

func (d *Desktop) virtualPerson(t testing.TB) Person {
	const create, setKeymap, key, setModifiers, move, button, frame = 0, 0, 1, 2, 0, 2, 4
	const capsLock, lockMask = 58, 2
	masks := map[uint32]uint32{42: 1, 29: 4, 56: 8, 125: 64}
	conn := d.dialWayland(t)
	seat := conn.Bind("wl_seat", 1, nil)
	device := func(manager string) uint32 {
		return conn.Create(wire.To(conn.Bind(manager, 1, nil), create, seat, wire.NewID{}), nil)
	}
	keyboard, pointer := device("zwp_virtual_keyboard_manager_v1"), device("zwlr_virtual_pointer_manager_v1")
	keymap, err := os.Open(d.Write(t, "keymap", usKeymap))
	require.NoError(t, err)
	defer keymap.Close()
	conn.Send(wire.To(keyboard, setKeymap, 1, keymap, len(usKeymap)))
	require.NoError(t, conn.Sync(t.Context()))
	var held, locked uint32
	return wirePerson{
		conn: conn,
		key: func(code uint32, down bool) []wire.Request {
			held ^= masks[code]
			if code == capsLock && down {
				locked ^= lockMask
			}
			return []wire.Request{wire.To(keyboard, key, 0, code, down), wire.To(keyboard, setModifiers, held, 0, locked, 0)}
		},
		button: func(down bool) []wire.Request {
			return []wire.Request{wire.To(pointer, button, 0, leftButton, down), wire.To(pointer, frame)}
		},
		nudge: []wire.Request{wire.To(pointer, move, 0, wire.Fixed(3), wire.Fixed(0)), wire.To(pointer, frame)},
	}
}

func (d *Desktop) dialWayland(t testing.TB) *wire.Conn {
	conn, err := wire.Dial(t.Context(), desktop.Session{Env: d.Env()})
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// wirePerson works through a Wayland protocol.
type wirePerson struct {
	conn   *wire.Conn
	key    func(code uint32, down bool) []wire.Request
	button func(down bool) []wire.Request
	nudge  []wire.Request
}

func (p wirePerson) send(t testing.TB, requests []wire.Request) {
	p.conn.Send(requests...)
	require.NoError(t, p.conn.Sync(t.Context()))
}

func (p wirePerson) Click(t testing.TB) {
	p.send(t, p.button(true))
	p.send(t, p.button(false))
}

func (p wirePerson) Keys(t testing.TB, codes ...uint32) {
	for _, code := range codes {
		p.send(t, p.key(code, true))
	}
	for _, code := range slices.Backward(codes) {
		p.send(t, p.key(code, false))
	}
}

// Hold has the person at KWin or sway keep a key down, by its evdev code.
func (d *Desktop) Hold(t testing.TB, code uint32) (release func()) {
	p := d.person.(wirePerson)
	p.send(t, p.key(code, true))
	return func() { p.send(t, p.key(code, false)) }
}

func (p wirePerson) Nudge(t testing.TB) { p.send(t, p.nudge) }
