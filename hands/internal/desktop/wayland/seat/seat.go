//go:build unix

// Package seat is what the back ends for KWin and sway share: input through virtual
// devices, the person's activity, the monitors and the clipboard, all by Wayland protocols.
package seat

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// Devices is a compositor's own way to take input.
type Devices interface {
	// Plug makes the devices on a new gate. The requests below are for that.
	Plug(ctx context.Context, g *Gate) error
	// Keyboard readies the keyboard for some symbols, as far as it can.
	Keyboard(ctx context.Context, symbols []uint32) (Keyboard, error)
	// Key presses or releases a key by its evdev code, after which those held are down.
	Key(code uint32, down bool, held []uint32) []wire.Request
	ButtonEvent(code uint32, down bool) []wire.Request
	// Arm comes before the latches for some keys.
	Arm(ctx context.Context) error
	// Latch calls configured with the number of the configure event that it provokes.
	Latch(create wire.Maker, configured func(number uint32)) Latch
	// Aimed reports whether aim's window has the keyboard.
	Aimed(ctx context.Context, aim wayland.Aim) (bool, error)
}

// Seat is a connection to a compositor, with part of the methods of a wayland.Compositor.
type Seat struct {
	*Clipboard
	Conn    *wire.Conn
	Object  uint32 // the wl_seat
	Devices Devices

	session desktop.Session
	outputs outputs
	gate    atomic.Pointer[Gate]
	clock   idleClock
	wakings atomic.Int64 // by anyone's input
	touches atomic.Int64 // the person's
	repeat  atomic.Pointer[repeat]

	acting sync.Mutex // guards the next three
	keys   []uint32   // held, oldest first
	locks  []uint32   // lock keys to strike again
	button uint32     // held, or 0
}

// seatVersion is the first in which a wl_pointer can be released.
const seatVersion = 3

// Dial connects. The caller then sets Devices, and calls Open.
func Dial(ctx context.Context, session desktop.Session) (*Seat, error) {
	conn, err := wire.Dial(ctx, session)
	if err != nil {
		return nil, err
	}
	s := &Seat{Conn: conn, Object: conn.Bind("wl_seat", seatVersion, nil), session: session}
	s.Clipboard = newClipboard(conn, s.Object)
	s.clock = newIdleClock(conn, s.Object)
	if s.clock.start.Object == 0 {
		conn.Close()
		return nil, Lacks("ext_idle_notifier_v1")
	}
	s.clock.onWaking(func() { s.wakings.Add(1) })
	return s, nil
}

// Lacks is the error for a protocol that is not offered.
func Lacks(protocol string) error {
	return desktop.Errorf(desktop.ErrUnavailable, "the compositor does not offer this program %s", protocol).
		WithFix("Start the server outside any sandbox, or set HANDS_DESKTOP=private.")
}

// Lost implements wayland.Compositor.
func (s *Seat) Lost() bool { return s.Conn.Lost() }

// Close lets go of everything, and leaves the clipboard with a keeper if it is ours.
func (s *Seat) Close() {
	s.bequeath(s.session)
	s.Gate().close()
	s.Conn.Close()
}
