//go:build unix

package macos

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// buttons has each button's number and its three types of event.
var buttons = map[desktop.Button]struct{ number, down, up, dragged uint32 }{
	desktop.LeftButton: {0, 1, 2, 6}, desktop.RightButton: {1, 3, 4, 7}, desktop.MiddleButton: {2, 25, 26, 27},
}

const (
	mouseMoved      = 5
	clickCountField = 1
	hidTap          = 0
)

// post sends and releases a new event. Flags are set even when there are none,
// or the event would inherit leftovers.
func (s *scope) post(event Ref, flags uint64, adjust func()) error {
	if event == 0 {
		return errors.New("the system made no event")
	}
	defer s.CFRelease(event)
	if adjust != nil {
		adjust()
	}
	s.CGEventSetFlags(event, flags)
	s.CGEventPost(hidTap, event)
	s.posted = time.Now()
	return nil
}

func flagsOf(modifiers desktop.Modifiers) (flags uint64) {
	for _, one := range modifiers.Each() {
		flags |= modifierKeys[one].flag
	}
	return flags
}

func (s *scope) postMouse(kind uint32, e desktop.ButtonEvent) error {
	event := s.CGEventCreateMouseEvent(0, kind, Point(e.At), buttons[e.Button].number)
	return s.post(
		event,
		flagsOf(e.Modifiers),
		func() { s.CGEventSetIntegerValueField(event, clickCountField, int64(e.Count)) },
	)
}

// Cursor implements desktop.Pointer.
func (d *Driver) Cursor(ctx context.Context) (desktop.Point, error) {
	return use(ctx, d, func(s *scope) (desktop.Point, error) {
		event := s.own(s.CGEventCreate(0))
		if event == 0 {
			return desktop.Point{}, errors.New("the system made no event")
		}
		return desktop.Point(s.CGEventGetLocation(event)), nil
	})
}

// Move implements desktop.Pointer.
func (d *Driver) Move(ctx context.Context, to desktop.Point) error {
	return d.do(ctx, func(s *scope) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.button == nil {
			return s.postMouse(mouseMoved, desktop.ButtonEvent{At: to})
		}
		d.button.At = to
		return s.postMouse(buttons[d.button.Button].dragged, *d.button)
	})
}

// Button implements desktop.Pointer.
func (d *Driver) Button(ctx context.Context, e desktop.ButtonEvent) error {
	return d.do(ctx, func(s *scope) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.button = &e
		if e.Down {
			return s.postMouse(buttons[e.Button].down, e)
		}
		return d.releaseButton(s)
	})
}

func (d *Driver) releaseButton(s *scope) (err error) {
	if d.button != nil {
		err = s.postMouse(buttons[d.button.Button].up, *d.button)
	}
	if err == nil {
		d.button = nil
	}
	return err
}

// Scroll implements desktop.Pointer.
func (d *Driver) Scroll(ctx context.Context, by desktop.Scroll) error {
	const pixelUnit, lineUnit, wheels = 0, 1, 2
	unit := uint32(lineUnit)
	if by.Pixels {
		unit = pixelUnit
	}
	return d.do(ctx, func(s *scope) error {
		event := s.CGEventCreateScrollWheelEvent2(0, unit, wheels, int32(by.DY), int32(by.DX), 0)
		// A new event has the cursor's place, which our move may not have reached yet.
		return s.post(event, flagsOf(by.Modifiers), func() { s.CGEventSetLocation(event, Point(by.At)) })
	})
}

// Halt implements desktop.Link.
func (d *Driver) Halt() error {
	if !d.used.Load() {
		return nil
	}
	_, err := use(context.Background(), d, func(s *scope) (struct{}, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		return struct{}{}, errors.Join(d.releaseButton(s), d.releaseKeys(s, 0))
	})
	return err
}
