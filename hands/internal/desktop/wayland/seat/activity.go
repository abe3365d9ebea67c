//go:build unix

package seat

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// idleClock notices the person. No client is told of input to another, but one that
// calls the seat idle after no time at all is woken by every event.
type idleClock struct {
	conn  *wire.Conn
	start wire.Request // of a timer; to object 0 if the compositor has none
	// stops says that an app which keeps the screen awake silences the timers.
	stops bool
}

// The events of a timer, in both protocols.
const (
	idled   = 0
	resumed = 1
)

func newIdleClock(conn *wire.Conn, seat uint32) idleClock {
	const getKDETimeout, getNotification, getInputNotification = 0, 1, 2
	offered := conn.Globals("ext_idle_notifier_v1")
	if len(offered) == 0 {
		older := conn.Bind("org_kde_kwin_idle", 1, nil)
		return idleClock{conn, wire.To(older, getKDETimeout, wire.NewID{}, seat, 0), true}
	}
	notifier := conn.BindGlobal(offered[0], 2, nil)
	if offered[0].Version < 2 {
		return idleClock{conn, wire.To(notifier, getNotification, wire.NewID{}, 0, seat), true}
	}
	return idleClock{conn, wire.To(notifier, getInputNotification, wire.NewID{}, 0, seat), false}
}

func (c idleClock) onWaking(woken func()) {
	c.conn.Create(c.start, func(e *wire.Event) {
		if e.Opcode == resumed {
			woken()
		}
	})
}

var errKeptAwake = desktop.Errorf(desktop.ErrUnavailable,
	"an app keeps the screen awake, as a playing video does, and meanwhile this desktop hides the person's own input").
	WithFix("Minimize that app's window with window_manage, or ask the person to pause it.")

// requireRunning fails unless a new timer runs out. One that has stopped says nothing.
func (c idleClock) requireRunning(ctx context.Context) error {
	const destroy = 0
	const usualTime, turns = 50 * time.Millisecond, 3 // the turns of its loop allow for a compositor that was held up
	if !c.stops {
		return nil
	}
	var ranOut atomic.Bool
	waiting, cancel := context.WithTimeout(ctx, usualTime)
	defer cancel()
	timer := c.conn.Create(c.start, func(e *wire.Event) {
		if e.Opcode == idled {
			ranOut.Store(true)
			cancel()
		}
	})
	defer c.conn.Send(wire.To(timer, destroy))
	<-waiting.Done()
	for turn := 0; !ranOut.Load(); turn++ {
		if turn == turns {
			return errKeptAwake
		}
		if err := c.conn.Sync(ctx); err != nil {
			return err
		}
	}
	return nil
}

// repeat is a held key, each repetition of which wakes the compositor but gets no number.
// Meanwhile a waking is the person's only if an event has been numbered, as their keys and clicks are.
type repeat struct {
	serial uint32
	woken  atomic.Bool
}

func (s *Seat) noteWaking(g *Gate) {
	switch r := s.repeat.Load(); {
	case g.ours.Load():
	case r != nil:
		r.woken.Store(true)
	default:
		s.touches.Add(1)
	}
}

func (s *Seat) expectRepeats(ctx context.Context) error {
	serial, err := s.Gate().Conn.Serial(ctx)
	s.repeat.Store(&repeat{serial: serial})
	return err
}

// Activity implements wayland.Compositor. The kind of an event is not said, so each counts
// as the weightiest, a click.
func (s *Seat) Activity(ctx context.Context) (desktop.Activity, error) {
	serial, err := s.Gate().Conn.Serial(ctx)
	if errors.Is(err, wire.ErrRefused) { // a new gate is being made
		err = nil
	}
	if r := s.repeat.Load(); r != nil && err == nil && r.woken.Swap(false) && serial != r.serial {
		s.touches.Add(1)
	}
	return desktop.Activity{Clicks: int(s.touches.Load())}, err
}

// Inject is SendInput for input that begins something, which needs the person to be noticed.
func (s *Seat) Inject(ctx context.Context, requests ...wire.Request) error {
	if err := s.clock.requireRunning(ctx); err != nil {
		return err
	}
	return s.SendInput(ctx, requests...)
}
