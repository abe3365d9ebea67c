package x11

import (
	"context"
	"errors"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// stroke is a key or a button, named by the event that presses it.
type stroke struct{ press, detail byte }

func key(code xproto.Keycode) stroke { return stroke{xproto.KeyPress, byte(code)} }

// down presses keys and buttons in order, and remembers them for releaseAll.
func (c *conn) down(strokes ...stroke) error {
	c.heldMu.Lock()
	defer c.heldMu.Unlock()
	for _, s := range strokes {
		c.held = append(c.held, s)
		xtest.FakeInput(c.x, s.press, s.detail, 0, 0, 0, 0, 0)
	}
	return c.sync()
}

// releaseTo releases all but the first n of what is held, newest first.
func (c *conn) releaseTo(n int) error {
	c.heldMu.Lock()
	defer c.heldMu.Unlock()
	for ; len(c.held) > n; c.held = c.held[:len(c.held)-1] {
		s := c.held[len(c.held)-1]
		xtest.FakeInput(c.x, s.press+1, s.detail, 0, 0, 0, 0, 0)
	}
	return c.sync()
}

func (c *conn) releaseAll() error { return c.releaseTo(0) }

// tap presses and releases, and leaves held what was held before.
func (c *conn) tap(strokes ...stroke) error {
	for _, s := range strokes {
		xtest.FakeInput(c.x, s.press, s.detail, 0, 0, 0, 0, 0)
	}
	for _, s := range slices.Backward(strokes) {
		xtest.FakeInput(c.x, s.press+1, s.detail, 0, 0, 0, 0, 0)
	}
	return c.sync()
}

// Cursor implements desktop.Pointer.
func (d *Driver) Cursor(ctx context.Context) (desktop.Point, error) {
	return located(ctx, d, func(c *conn, l layout) (desktop.Point, error) {
		p, err := xproto.QueryPointer(c.x, c.root).Reply()
		if err != nil {
			return desktop.Point{}, err
		}
		return desktop.Point{X: float64(int(p.RootX) - l.origin.X), Y: float64(int(p.RootY) - l.origin.Y)}, nil
	})
}

// Move implements desktop.Pointer.
func (d *Driver) Move(ctx context.Context, to desktop.Point) error {
	return d.do(ctx, func(c *conn) error {
		l, err := c.layout()
		if err != nil {
			return err
		}
		p := l.pixel(to.X, to.Y)
		return xtest.FakeInputChecked(c.x, xproto.MotionNotify, 0, 0, c.root, int16(p.X), int16(p.Y), 0).Check()
	})
}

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
			return c.releaseAll()
		}
		var strokes []stroke
		if e.Modifiers != 0 {
			keys, err := c.readKeymap()
			if err == nil {
				strokes, err = keys.modifiers(e.Modifiers)
			}
			if err != nil {
				return err
			}
		}
		logical := map[desktop.Button]byte{desktop.LeftButton: 1, desktop.MiddleButton: 2, desktop.RightButton: 3}[e.Button]
		return c.down(append(strokes, c.button(logical))...)
	})
}

// pixelsPerNotch is about what toolkits scroll for one notch of the wheel.
const pixelsPerNotch = 40

// Scroll implements desktop.Pointer. X knows only notches of the wheel.
func (d *Driver) Scroll(ctx context.Context, by desktop.Scroll) error {
	const up, left = 4, 6 // the button after each is its opposite
	return d.do(ctx, func(c *conn) error {
		return errors.Join(c.turn(up, by.DY, by.Pixels), c.turn(left, by.DX, by.Pixels))
	})
}

func (c *conn) turn(button byte, amount int, pixels bool) (err error) {
	if amount < 0 {
		button, amount = button+1, -amount
	}
	if pixels {
		amount = (amount + pixelsPerNotch - 1) / pixelsPerNotch
	}
	for s := c.button(button); amount > 0 && err == nil; amount-- {
		err = c.tap(s)
	}
	return err
}
