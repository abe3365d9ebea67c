//go:build unix

package sway

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// The requests of a virtual pointer.
const (
	moveTo     = 1
	button     = 2
	frame      = 4
	axisSource = 5
	axisSteps  = 7
)

// pointer remembers where it was last known to be, since sway does not say.
type pointer struct {
	object uint32

	mu       sync.Mutex
	at       desktop.Point
	known    bool
	activity desktop.Activity // then
}

func (p *pointer) note(at desktop.Point, activity desktop.Activity) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.at = at
	p.known = true
	p.activity = activity
}

func (p *pointer) recall(activity desktop.Activity) (_ desktop.Point, current bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.at, p.known && p.activity == activity
}

func (p *pointer) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.known = false
}

// now is the time of an event, in the milliseconds that real devices use.
func now() uint32 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // which every system has
	return uint32(time.Duration(t.Nano()).Milliseconds())
}

// Cursor raises the shield only if it must, since the app under it sees the pointer leave.
func (s *sway) Cursor(ctx context.Context) (desktop.Point, error) {
	activity, err := s.Activity(ctx)
	at, current := s.pointer.recall(activity)
	if current || err != nil {
		return at, err
	}
	found, err := s.sense(ctx)
	if found == nil { // a drag keeps the pointer to its app
		return at, err
	}
	s.pointer.note(*found, activity)
	return *found, err
}

func (s *sway) Move(ctx context.Context, to desktop.Point) error {
	const steps = 16 // to the point
	scene, err := s.Survey(ctx)
	if err != nil {
		return err
	}
	var all desktop.Region
	for _, m := range scene.Monitors {
		all = all.Union(m.Bounds)
	}
	x, y := int((to.X-all.X)*steps), int((to.Y-all.Y)*steps)
	move := wire.To(s.pointer.object, moveTo, now(), max(0, x), max(0, y), int(all.Width*steps), int(all.Height*steps))
	s.pointer.note(to, scene.Activity)
	return s.Inject(ctx, move, wire.To(s.pointer.object, frame))
}

// reassert puts the pointer where it is believed to be, and so was judged.
func (s *sway) reassert(ctx context.Context) error {
	at, _ := s.pointer.recall(desktop.Activity{})
	return s.Move(ctx, at)
}

func (s *sway) Button(ctx context.Context, which desktop.Button) error {
	if err := s.reassert(ctx); err != nil {
		return err
	}
	return s.Seat.Button(ctx, which)
}

func (s *sway) ButtonEvent(code uint32, down bool) []wire.Request {
	return []wire.Request{wire.To(s.pointer.object, button, now(), code, down), wire.To(s.pointer.object, frame)}
}

func (s *sway) Scroll(ctx context.Context, left, up int) error {
	const wheel, degreesPerNotch = 0, 15
	if err := s.reassert(ctx); err != nil {
		return err
	}
	for direction, notches := range []int{up, left} {
		for range max(notches, -notches) {
			step := -cmp.Compare(notches, 0)
			err := s.Inject(ctx,
				wire.To(s.pointer.object, axisSteps, now(), direction, wire.Fixed(step*degreesPerNotch), step),
				wire.To(s.pointer.object, axisSource, wheel),
				wire.To(s.pointer.object, frame))
			if err != nil {
				return err
			}
		}
	}
	return nil
}
