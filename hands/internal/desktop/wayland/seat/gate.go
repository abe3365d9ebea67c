//go:build unix

package seat

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// No protocol says "send this key if the focus is still there", but one can be made of
// three facts. A compositor numbers each click, key, change of focus and configure event
// from one counter. It ends a connection that acknowledges a configure event which it has
// not sent. And it deals with one write of a client's without doing anything in between.
//
// So keys go in one write behind a latch: requests that provoke a configure event, and
// acknowledge the number which that gets if nothing else has been numbered since we
// looked at the focus. If anything has, the connection ends before the keys are read.
// All input therefore has a connection of its own, which is then made anew.

// Gate is the connection for input.
type Gate struct {
	Conn   *wire.Conn
	Object uint32 // the wl_seat

	ours     atomic.Bool // the events now arriving answer our own input
	watchdog watchdog
}

// Latch makes the compositor configure a layer surface.
type Latch struct {
	Layer   uint32
	Provoke []wire.Request
	Tidy    []wire.Request // follow the acknowledgement
}

// Gate is the current one. It changes only while keys are sent.
func (s *Seat) Gate() *Gate { return s.gate.Load() }

// Open makes a gate, in place of any before it, and has the devices plugged into it.
func (s *Seat) Open(ctx context.Context) error {
	conn, err := wire.Dial(ctx, s.session)
	if err != nil {
		return err
	}
	g := &Gate{Conn: conn, Object: conn.Bind("wl_seat", 1, nil)}
	newIdleClock(conn, g.Object).onWaking(func() { s.noteWaking(g) })
	s.gate.Swap(g).close()
	return s.Devices.Plug(ctx, g)
}

func (g *Gate) close() {
	if g != nil {
		g.watchdog.close()
		g.Conn.Close()
	}
}

// send returns when the compositor has dealt with the requests that build gives.
func (g *Gate) send(ctx context.Context, build func(wire.Maker) []wire.Request) error {
	done := make(chan struct{})
	g.Conn.Compose(func(create wire.Maker) []wire.Request {
		begin := wire.Callback(create(func(*wire.Event) { g.ours.Store(true) }))
		requests := build(create)
		end := wire.Callback(create(func(*wire.Event) {
			g.ours.Store(false)
			close(done)
		}))
		return slices.Concat([]wire.Request{begin}, requests, []wire.Request{end})
	})
	return g.Conn.Await(ctx, done)
}

// SendInput sends requests to the gate's devices, and returns when the compositor has dealt with them.
func (s *Seat) SendInput(ctx context.Context, requests ...wire.Request) error {
	return s.Gate().send(ctx, func(wire.Maker) []wire.Request { return requests })
}

var errNoLatch = errors.New("the compositor cannot be made to hold back a key that would miss its window")

// foretell returns the number that the next latch will get if nothing happens, from how
// far apart two in a row are.
func (s *Seat) foretell(ctx context.Context) (uint32, error) {
	if err := s.Devices.Arm(ctx); err != nil {
		return 0, err
	}
	var numbers []uint32 // the first of each latch, which may provoke several
	var due bool
	note := func(number uint32) {
		if due {
			numbers = append(numbers, number)
		}
		due = false
	}
	const latches = 2
	err := s.Gate().send(ctx, func(create wire.Maker) (requests []wire.Request) {
		expect := func(next bool) wire.Request { return wire.Callback(create(func(*wire.Event) { due = next })) }
		for range latches {
			requests = append(requests, expect(true))
			latch := s.Devices.Latch(create, note)
			requests = slices.Concat(requests, latch.Provoke, latch.Tidy)
		}
		return append(requests, expect(false))
	})
	if err != nil {
		return 0, err
	}
	if len(numbers) < latches {
		return 0, errNoLatch
	}
	return numbers[1] + (numbers[1] - numbers[0]), nil
}

// strike sends the keys that build gives, unless aim has ceased to hold by the time that
// the compositor reads them.
func (s *Seat) strike(ctx context.Context, aim wayland.Aim, build func() []wire.Request) error {
	const mostTries = 8 // each is spoilt by any event on the desktop, such as a tooltip
	for range mostTries {
		if err := s.Conn.Sync(ctx); err != nil { // for the wakings by our keys so far
			return err
		}
		number, err := s.foretell(ctx)
		if err != nil {
			return err
		}
		if err := s.check(ctx, aim); err != nil {
			return err
		}
		if passed, err := s.pass(ctx, number, build); passed || err != nil {
			return err
		}
	}
	return wayland.ErrAstray
}

// pass outlasts ctx, since the caller must know whether the keys went.
func (s *Seat) pass(ctx context.Context, number uint32, build func() []wire.Request) (passed bool, err error) {
	ctx, cancel := wayland.Outlasting(ctx)
	defer cancel()
	held, wakings := slices.Clone(s.keys), s.wakings.Load()
	keys := build()
	s.entrust()
	err = s.Gate().send(ctx, func(create wire.Maker) []wire.Request {
		latch := s.Devices.Latch(create, func(uint32) {})
		return slices.Concat(latch.Provoke, []wire.Request{wire.To(latch.Layer, acknowledge, number)}, latch.Tidy, keys)
	})
	if err == nil {
		return true, nil
	}
	if errors.Is(err, wire.ErrRefused) {
		err = s.reopen(ctx, held, wakings)
	}
	if err != nil { // the driver connects anew
		s.Gate().close()
		s.Conn.Close()
	}
	return false, err
}

// reopen follows a latch that has shut. held were down before it, and wakings were counted.
func (s *Seat) reopen(ctx context.Context, held []uint32, wakings int64) error {
	const patience = 10 * time.Second // also of a cancelled call, which must leave no key down
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := s.Open(ctx); err != nil {
		return err
	}
	if err := s.Conn.Sync(ctx); err != nil {
		return err
	}
	// The person may have acted while there was no gate to notice it. But so does a compositor that lets go of our keys.
	if s.wakings.Load() > wakings+int64(len(held)) {
		s.touches.Add(1)
	}
	s.keys = held
	release := s.up(0) // KWin 5 has kept them down, and the others have let go
	return s.hold(ctx, append(release, s.down(held...)...))
}
