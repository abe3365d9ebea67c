//go:build unix

package x11

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// stroke is a key or a button, named by the event that presses it.
type stroke struct{ press, detail byte }

func key(code xproto.Keycode) stroke { return stroke{xproto.KeyPress, byte(code)} }

// press sends a press, which the bystander must not take for the person's.
func (c *conn) press(s stroke) {
	c.stake(nil)
	c.bystander.announce(s.press)
	xtest.FakeInput(c.x, s.press, s.detail, 0, 0, 0, 0, 0)
}

func (c *conn) release(s stroke) { xtest.FakeInput(c.x, s.press+1, s.detail, 0, 0, 0, 0, 0) }

// down presses keys and buttons in order, and remembers them for releaseAll.
func (c *conn) down(strokes ...stroke) error {
	c.heldMu.Lock()
	defer c.heldMu.Unlock()
	for _, s := range strokes {
		c.held = append(c.held, s)
		c.press(s)
	}
	return c.sync()
}

func (c *conn) holdsInput() bool {
	c.heldMu.Lock()
	defer c.heldMu.Unlock()
	return len(c.held) > 0
}

// releaseAll releases what is held, newest first.
func (c *conn) releaseAll() error {
	c.heldMu.Lock()
	defer c.heldMu.Unlock()
	for _, s := range slices.Backward(c.held) {
		c.release(s)
	}
	c.held = nil
	return c.sync()
}

// tap presses and releases each group in turn, and leaves held what was held before.
func (c *conn) tap(groups ...[]stroke) error {
	for _, together := range groups {
		for _, s := range together {
			c.press(s)
		}
		for _, s := range slices.Backward(together) {
			c.release(s)
		}
	}
	return c.sync()
}

// pointer returns where the pointer is, in X's coordinates.
func (c *conn) pointer() (image.Point, error) {
	reply, err := xproto.QueryPointer(c.x, c.root).Reply()
	if err != nil {
		return image.Point{}, err
	}
	return image.Pt(int(reply.RootX), int(reply.RootY)), nil
}

// Cursor implements desktop.Pointer.
func (d *Driver) Cursor(ctx context.Context) (desktop.Point, error) {
	return located(ctx, d, func(c *conn, l layout) (desktop.Point, error) {
		at, err := c.pointer()
		at = at.Sub(l.origin)
		return desktop.Point{X: float64(at.X), Y: float64(at.Y)}, err
	})
}

// Move implements desktop.Pointer.
func (d *Driver) Move(ctx context.Context, to desktop.Point) error {
	return d.do(ctx, func(c *conn) error {
		l, err := c.layout()
		if err != nil {
			return err
		}
		at := l.pixel(to.X, to.Y)
		wasOverPopup := c.overPopup()
		if err := c.move(at); err != nil || c.holdsInput() {
			return err
		}
		if crosses := c.metPopup.Swap(false) || !wasOverPopup && c.overPopup(); !crosses {
			return nil
		}
		if err := c.approach(ctx, at); err != nil {
			return err
		}
		return c.move(at)
	})
}

func (d *Driver) nudge(ctx context.Context, at desktop.Point) error {
	due, err := use(ctx, d, func(c *conn) (bool, error) { return c.metPopup.Load(), nil })
	if !due {
		return err
	}
	return d.Move(ctx, at)
}

// approach moves next to a point, and gives the app a frame in which to notice. After a
// popover has opened or closed, GTK 4 loses a click that follows a single motion, and it
// takes the motions within one frame for one.
func (c *conn) approach(ctx context.Context, to image.Point) error {
	const frameTime = 40 * time.Millisecond
	if err := c.move(image.Pt(to.X^1, to.Y)); err != nil {
		return err
	}
	for range 2 { // for it to read the motion, and then to draw
		_, _ = c.pingApp(ctx) // a hung app must not keep the pointer
		if err := clock.Sleep(ctx, frameTime); err != nil {
			return err
		}
	}
	return nil
}

// overPopup reports whether the pointer is on a window that the manager does not handle.
func (c *conn) overPopup() bool {
	pointer, err := xproto.QueryPointer(c.x, c.root).Reply()
	if err != nil || pointer.Child == 0 {
		return false
	}
	attributes, err := xproto.GetWindowAttributes(c.x, pointer.Child).Reply()
	return err == nil && attributes.OverrideRedirect
}

func (c *conn) move(to image.Point) (err error) {
	b := &c.bystander
	b.pointing.Lock()
	defer b.pointing.Unlock()
	xtest.FakeInput(c.x, xproto.MotionNotify, 0, 0, c.root, int16(to.X), int16(to.Y), 0)
	b.known = true
	b.sentTo = to
	b.seenAt, err = c.pointer()
	return err
}

// modifierKeys finds the keys to hold during a click or a scroll.
func (c *conn) modifierKeys(set desktop.Modifiers) ([]stroke, error) {
	if set == 0 {
		return nil, nil
	}
	keys, err := c.readKeymap()
	if err != nil {
		return nil, err
	}
	return keys.modifiers(set)
}

var buttonNumbers = map[desktop.Button]byte{desktop.LeftButton: 1, desktop.MiddleButton: 2, desktop.RightButton: 3}

// button returns the stroke that apps see as a logical button, which differs
// where the buttons are swapped for the left hand.
func (c *conn) button(logical byte) stroke {
	if mapping, err := xproto.GetPointerMapping(c.x).Reply(); err == nil && slices.Contains(mapping.Map, logical) {
		logical = byte(slices.Index(mapping.Map, logical) + 1)
	}
	return stroke{xproto.ButtonPress, logical}
}

// Button implements desktop.Pointer. X has no flags on events, so modifiers are
// real keys, and apps count clicks themselves.
func (d *Driver) Button(ctx context.Context, e desktop.ButtonEvent) error {
	return d.do(ctx, func(c *conn) error {
		if !e.Down {
			return c.letGo(ctx, e)
		}
		modifiers, err := c.modifierKeys(e.Modifiers)
		if err != nil {
			return err
		}
		c.metPopup.Store(c.overPopup() || grabbed(c.probeGrab()))
		return c.down(append(modifiers, c.button(buttonNumbers[e.Button]))...)
	})
}

// letGo releases the button and then its modifiers. A window manager freezes the
// pointer, but not the keyboard, until it has seen a click; the modifiers wait for that.
func (c *conn) letGo(ctx context.Context, e desktop.ButtonEvent) error {
	if e.Modifiers == 0 {
		return c.releaseAll()
	}
	c.release(c.button(buttonNumbers[e.Button]))
	return errors.Join(c.awaitManager(ctx), c.releaseAll())
}

// Scroll implements desktop.Pointer. X knows only notches of the wheel.
func (d *Driver) Scroll(ctx context.Context, by desktop.Scroll) error {
	const up, left = 4, 6 // the button after each is its opposite
	dx, dy := by.Notches()
	return d.do(ctx, func(c *conn) error {
		modifiers, err := c.modifierKeys(by.Modifiers)
		if err != nil {
			return err
		}
		return errors.Join(
			c.down(modifiers...),
			c.turn(up, dy),
			c.turn(left, dx),
			c.awaitManager(ctx), // it may hold the notches back, and then the modifiers must still be down
			c.releaseAll(),
		)
	})
}

func (c *conn) turn(button byte, amount int) error {
	if amount < 0 {
		button, amount = button+1, -amount
	}
	return c.tap(slices.Repeat([][]stroke{{c.button(button)}}, amount)...)
}
