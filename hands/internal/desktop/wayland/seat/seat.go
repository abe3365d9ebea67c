//go:build unix

// Package seat is what the back ends for KWin and sway share: input through virtual
// devices, the person's activity, the monitors and the clipboard, all by Wayland protocols.
package seat

import (
	"context"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// Devices is a compositor's own way to take input.
type Devices interface {
	// Keyboard readies the keyboard for some symbols, as far as it can.
	Keyboard(ctx context.Context, symbols []uint32) (Keyboard, error)
	// Key presses or releases a key by its evdev code, after which those held are down.
	Key(code uint32, down bool, held []uint32) []wire.Request
	ButtonEvent(code uint32, down bool) []wire.Request
	// Steady fails with wayland.ErrAstray unless aim's window has the keyboard. As far
	// as the compositor allows, it then keeps the focus there until Relax.
	Steady(ctx context.Context, aim wayland.Aim) error
	Relax(ctx context.Context) error
}

// Seat is a connection to a compositor, with part of the methods of a wayland.Compositor.
type Seat struct {
	*Clipboard
	Conn    *wire.Conn
	Object  uint32 // the wl_seat
	Devices Devices

	session  desktop.Session
	outputs  outputs
	watchdog watchdog

	acting sync.Mutex // guards the next three
	keys   []uint32   // held, oldest first
	locks  []uint32   // lock keys to strike again
	button uint32     // held, or 0

	mu       sync.Mutex
	ours     int // how many wakings the input in flight can explain
	activity desktop.Activity
}

// Dial connects. The caller then sets Devices.
func Dial(ctx context.Context, session desktop.Session) (*Seat, error) {
	conn, err := wire.Dial(ctx, session)
	if err != nil {
		return nil, err
	}
	s := &Seat{Conn: conn, Object: conn.Bind("wl_seat", 1, nil), session: session}
	s.Clipboard = newClipboard(conn, s.Object)
	if !s.watchActivity() {
		conn.Close()
		return nil, Lacks("ext_idle_notifier_v1")
	}
	return s, nil
}

// Lacks is the error for a protocol that is not offered.
func Lacks(protocol string) error {
	return desktop.Errorf(desktop.ErrUnavailable, "the compositor does not offer this program %s", protocol).
		WithFix("Start the server outside any sandbox, or set HANDS_DESKTOP=private.")
}

// watchActivity notices the person. No client is told of input to another, but one that
// calls the seat idle after no time at all is woken by every event. What kind of event
// is not said, so each that ours cannot explain counts as the weightiest, a click.
func (s *Seat) watchActivity() bool {
	const resumed, getKDETimeout, getNotification, getInputNotification = 1, 0, 1, 2
	woken := func(e *wire.Event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch {
		case e.Opcode != resumed:
		case s.ours > 0:
			s.ours--
		default:
			s.activity.Clicks++
		}
	}
	if offered := s.Conn.Globals("ext_idle_notifier_v1"); len(offered) > 0 {
		g := offered[0]
		get := uint16(getNotification)
		if g.Version >= 2 { // which a playing video does not silence
			get = getInputNotification
		}
		s.Conn.Create(wire.To(s.Conn.BindGlobal(g, 2, nil), get, wire.NewID{}, 0, s.Object), woken)
		return true
	}
	older := s.Conn.Bind("org_kde_kwin_idle", 1, nil)
	if older != 0 {
		s.Conn.Create(wire.To(older, getKDETimeout, wire.NewID{}, s.Object, 0), woken)
	}
	return older != 0
}

// Activity implements wayland.Compositor.
func (s *Seat) Activity(ctx context.Context) (desktop.Activity, error) {
	err := s.Conn.Sync(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.activity, err
}

// Inject sends input, and returns when the compositor has dealt with it.
func (s *Seat) Inject(ctx context.Context, requests ...wire.Request) error {
	s.mu.Lock()
	s.ours += len(requests)
	s.mu.Unlock()
	s.Conn.Send(requests...)
	return s.Conn.SyncThen(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ours = 0
	})
}

// Lost implements wayland.Compositor.
func (s *Seat) Lost() bool { return s.Conn.Lost() }

// Close lets go of everything, and leaves the clipboard with a keeper if it is ours.
func (s *Seat) Close() {
	s.bequeath(s.session)
	s.watchdog.close()
	s.Conn.Close()
}
