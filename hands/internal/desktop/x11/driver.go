//go:build unix

// Package x11 drives an X11 desktop in pure Go: XTEST for input, XKB for the
// layout, MIT-SHM for capture, RandR for monitors, and ICCCM and EWMH for
// windows and the clipboard. A point is one pixel.
package x11

import (
	"context"
	"errors"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/entry"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/tesseract"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// ErrWayland says why a Wayland session is not driven through XWayland.
var ErrWayland = desktop.Errorf(desktop.ErrUnavailable,
	"this is a Wayland session, where X11 can see and reach only some windows").
	WithFix("Unset HANDS_DRIVER, and pass this server WAYLAND_DISPLAY. " +
		"To drive a separate X server such as Xvfb, set DISPLAY to it and " +
		"HANDS_DRIVER=x11.")

// Driver is the parts of a desktop.Driver. It connects on first use, and again after
// the X server has gone.
type Driver struct {
	session desktop.Session
	entries entry.Index
	a11y    *atspi.Client

	dialling sync.Mutex
	c        atomic.Pointer[conn]
}

// New returns the driver for a session's display.
func New(session desktop.Session) *Driver {
	d := &Driver{session: session, entries: entry.Index{Session: session}}
	d.a11y = &atspi.Client{Session: session, Panes: d.panes}
	return d
}

// Parts returns the driver as its callers use it.
func (d *Driver) Parts() desktop.Driver {
	return desktop.Driver{
		Name:          "x11",
		Session:       d.session,
		DropSelection: d.dropSelection,
		Nudge:         d.nudge,
		Link:          d,
		Screen:        d,
		Recognizer:    d,
		Pointer:       d,
		Keyboard:      d,
		Monitor:       d,
		Clipboard:     d,
		WindowManager: d,
		Launcher:      d,
		Accessibility: d.a11y,
		Controls:      d.a11y,
	}
}

func (d *Driver) connect() (*conn, error) {
	d.dialling.Lock()
	defer d.dialling.Unlock()
	if c := d.c.Load(); c != nil && !c.lost() {
		return c, nil
	}
	c, err := dial(d.session, &d.entries)
	d.c.Store(c)
	if err == nil {
		// Browsers publish their fields only if the bus was in use when they started.
		rescue.Go(func() { _ = d.a11y.Check(context.Background()) })
	}
	return c, err
}

// cleanUpTime is how long work may go on after its context has ended.
const cleanUpTime = 500 * time.Millisecond

// use runs work on the connection. It returns even if the X server is frozen.
func use[T any](ctx context.Context, d *Driver, work func(*conn) (T, error)) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var v T
	done := make(chan error, 1)
	go func() {
		done <- rescue.Call(func() error {
			c, err := d.connect()
			if err != nil {
				return err
			}
			v, err = work(c)
			if err != nil && c.sync() != nil {
				return desktop.Errorf(desktop.ErrUnavailable, "the X server at %s has gone away", d.session.Display()).
					WithFix(displayFix)
			}
			return err
		})
	}()
	select {
	case err := <-done:
		return v, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return v, err
	case <-time.After(cleanUpTime):
		return none, ctx.Err()
	}
}

// do is use for work with no result.
func (d *Driver) do(ctx context.Context, work func(*conn) error) error {
	_, err := use(ctx, d, func(c *conn) (struct{}, error) { return struct{}{}, work(c) })
	return err
}

// onWayOut runs work briefly, and only if there is a connection.
func (d *Driver) onWayOut(work func(*conn) error) error {
	if c := d.c.Load(); c == nil || c.lost() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return d.do(ctx, work)
}

// Halt implements desktop.Link.
func (d *Driver) Halt() error { return d.onWayOut((*conn).halt) }

// Close implements desktop.Link.
func (d *Driver) Close() error {
	d.a11y.Close()
	return d.onWayOut(func(c *conn) error {
		defer c.close()
		return errors.Join(c.halt(), c.bequeathClipboard(d.session))
	})
}

// Recognize implements desktop.Recognizer.
func (d *Driver) Recognize(
	ctx context.Context,
	img *image.RGBA,
	_ float64,
	languages []string,
) ([]desktop.TextLine, error) {
	return tesseract.Recognize(ctx, img, languages)
}
