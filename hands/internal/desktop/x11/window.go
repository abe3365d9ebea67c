//go:build unix

package x11

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

type window struct {
	desktop.Window
	client
}

func (c *conn) windows(l layout) (list []window, err error) {
	focus, err := c.focusedTop()
	all := c.clients()
	for _, cl := range all {
		if !c.ordinary(cl.window) {
			continue
		}
		app := c.appOf(cl.window, all)
		title := cmp.Or(
			strings.ToValidUTF8(string(c.property(cl.window, "_NET_WM_NAME")), "\uFFFD"),
			latin1(c.property(cl.window, "WM_NAME")),
		)
		if box, _ := c.geometry(cl.top); !box.Empty() {
			list = append(list, window{desktop.Window{
				Ref: desktop.WindowRef(app.PID, uint32(cl.window)), App: app, Title: title,
				Bounds: l.region(box), Focused: cl.top == focus, Minimized: !c.onScreen(cl.window),
				Dialog: c.isDialog(cl.window),
			}, cl})
		}
	}
	return list, cmp.Or(err, c.sync())
}

// ordinary is false for the desktop itself, panels and splash screens.
func (c *conn) ordinary(w xproto.Window) bool {
	types := c.numbers(w, "_NET_WM_WINDOW_TYPE")
	return !slices.ContainsFunc([]string{"DESKTOP", "DOCK", "SPLASH"}, func(name string) bool {
		return slices.Contains(types, uint32(c.atom("_NET_WM_WINDOW_TYPE_"+name)))
	})
}

func (c *conn) isDialog(w xproto.Window) bool {
	return c.number(w, "WM_TRANSIENT_FOR") != 0 || c.lists(w, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_DIALOG")
}

func (c *conn) onScreen(w xproto.Window) bool {
	attributes, err := xproto.GetWindowAttributes(c.x, w).Reply()
	return err == nil && attributes.MapState == xproto.MapStateViewable &&
		!c.lists(w, "_NET_WM_STATE", "_NET_WM_STATE_HIDDEN")
}

// Windows implements desktop.WindowManager.
func (d *Driver) Windows(ctx context.Context) ([]desktop.Window, error) {
	return located(ctx, d, func(c *conn, l layout) (list []desktop.Window, err error) {
		all, err := c.windows(l)
		for _, w := range all {
			list = append(list, w.Window)
		}
		return list, err
	})
}

// withWindows passes work the windows that fit, foremost first; there is at least one.
func (d *Driver) withWindows(
	ctx context.Context,
	fits func(window) bool,
	work func(*conn, layout, []window) error,
) error {
	_, err := located(ctx, d, func(c *conn, l layout) (found []window, _ error) {
		all, err := c.windows(l)
		for _, w := range all {
			if fits(w) {
				found = append(found, w)
			}
		}
		if err != nil || len(found) == 0 {
			return nil, cmp.Or[error](err, desktop.Errorf(desktop.ErrNotFound, "the window or app has gone"))
		}
		return nil, work(c, l, found)
	})
	return err
}

// Manage implements desktop.WindowManager.
func (d *Driver) Manage(ctx context.Context, ref string, action desktop.WindowAction, bounds desktop.Region) error {
	return d.withWindows(ctx, func(w window) bool { return w.Ref == ref }, func(c *conn, l layout, found []window) error {
		corner := l.pixel(bounds.X, bounds.Y)
		return c.manage(
			ctx,
			found[0].client,
			action,
			image.Rectangle{corner, corner.Add(image.Pt(int(bounds.Width), int(bounds.Height)))},
		)
	})
}

const (
	// effectTime bounds the wait for the window manager or the app to comply.
	effectTime = time.Second
	// fromPager marks a request as the person's own, which is not taken for focus stealing.
	fromPager = 2
)

func (c *conn) ask(w xproto.Window, kind string, data ...uint32) error {
	return c.message(c.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, w, kind, data...)
}

func (c *conn) manage(ctx context.Context, w client, action desktop.WindowAction, to image.Rectangle) (err error) {
	const iconic = 3
	box := func() image.Rectangle {
		box, _ := c.geometry(w.top)
		return box
	}
	var done func() bool
	switch action {
	case desktop.FocusWindow, desktop.UnminimizeWindow:
		return c.focus(ctx, w)
	case desktop.MinimizeWindow:
		err = c.ask(w.window, "WM_CHANGE_STATE", iconic)
		done = func() bool { return !c.onScreen(w.window) && !c.onScreen(w.top) }
	case desktop.CloseWindow:
		err = c.ask(w.window, "_NET_CLOSE_WINDOW", 0, fromPager)
		done = func() bool { return c.clients().within(w.top) == w.top && !c.onScreen(w.window) }
	case desktop.MaximizeWindow:
		was := box()
		err = c.setMaximized(w.window, true)
		done = func() bool { return box() != was }
	case desktop.MoveWindow:
		err = c.place(ctx, w, &to.Min, nil)
		done = func() bool { return box().Min == to.Min }
	case desktop.ResizeWindow:
		err = c.place(ctx, w, nil, new(to.Size()))
		done = func() bool { return box().Size() == to.Size() }
	}
	if err == nil {
		_, err = desktop.Poll(ctx, effectTime, func() (bool, error) { return done(), nil })
	}
	return err
}

func (c *conn) focus(ctx context.Context, w client) error {
	const everyWorkspace = ^uint32(0)
	space := c.numbers(w.window, "_NET_WM_DESKTOP")
	if len(space) > 0 && space[0] != everyWorkspace && space[0] != c.number(c.root, "_NET_CURRENT_DESKTOP") {
		_ = c.ask(c.root, "_NET_CURRENT_DESKTOP", space[0]) // the next request fails too, if this does
	}
	if err := c.ask(w.window, "_NET_ACTIVE_WINDOW", fromPager); err != nil {
		return err
	}
	focused, err := desktop.Poll(ctx, 3*effectTime, func() (bool, error) {
		top, err := c.focusedTop()
		// A window's modal dialog takes the focus in its place.
		return top == w.top || c.number(c.clients().within(top), "WM_TRANSIENT_FOR") == uint32(w.window), err
	})
	if err == nil && !focused {
		err = errors.New("the window manager did not give that window the focus")
	}
	return err
}

func (c *conn) setMaximized(w xproto.Window, on bool) error {
	var action uint32
	if on {
		action = 1
	}
	return c.ask(
		w,
		"_NET_WM_STATE",
		action,
		uint32(c.atom("_NET_WM_STATE_MAXIMIZED_VERT")),
		uint32(c.atom("_NET_WM_STATE_MAXIMIZED_HORZ")),
		fromPager,
	)
}

// place sets the corner or the size of a window's frame.
func (c *conn) place(ctx context.Context, w client, corner, size *image.Point) error {
	const northWest, withCorner, withSize = 1, 3 << 8, 3 << 10
	if err := c.setMaximized(w.window, false); err != nil {
		return err
	}
	if _, err := desktop.Poll(ctx, effectTime, func() (bool, error) {
		return !c.lists(w.window, "_NET_WM_STATE", "_NET_WM_STATE_MAXIMIZED_VERT"), nil
	}); err != nil {
		return err
	}
	const request, flags = "_NET_MOVERESIZE_WINDOW", northWest | fromPager<<12
	if corner != nil {
		return c.ask(w.window, request, flags|withCorner, uint32(corner.X), uint32(corner.Y))
	}
	outer, _ := c.geometry(w.top)
	inner, _ := c.geometry(w.window)
	wanted := size.Sub(outer.Size().Sub(inner.Size()))
	side := func(length int) uint32 { return uint32(min(max(1, length), maxSide)) }
	return c.ask(w.window, request, flags|withSize, 0, 0, side(wanted.X), side(wanted.Y))
}

// maxSide is the largest size that X can express.
const maxSide = 1<<15 - 1
