//go:build unix

package x11

import (
	"cmp"
	"context"
	"encoding/binary"
	"image"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// client is an app's window and the child of the root that holds it, which is
// usually the window manager's frame.
type client struct{ window, top xproto.Window }

// clients are the managed windows, from front to back.
type clients []client

// clients takes its order from the X server, since xfwm4 does not keep
// _NET_CLIENT_LIST_STACKING up to date.
func (c *conn) clients() (list clients) {
	asked := xproto.QueryTree(c.x, c.root)
	for _, id := range c.numbers(c.root, "_NET_CLIENT_LIST") {
		list = append(list, client{xproto.Window(id), xproto.Window(id)})
	}
	c.climb(list)
	if stack, err := asked.Reply(); err == nil {
		slices.SortStableFunc(list, func(a, b client) int {
			return slices.Index(stack.Children, b.top) - slices.Index(stack.Children, a.top)
		})
	}
	return slices.DeleteFunc(list, func(cl client) bool { return cl.top == 0 })
}

// climb moves each top up to the child of the root, or to 0 if the window has
// gone. It asks about all windows at once, so their number adds no round trips.
func (c *conn) climb(list clients) {
	for moved := true; moved; {
		moved = false
		asked := make([]xproto.QueryTreeCookie, len(list))
		for i, cl := range list {
			asked[i] = xproto.QueryTree(c.x, cl.top)
		}
		for i := range list {
			if tree, err := asked[i].Reply(); err != nil {
				list[i].top = 0
			} else if tree.Parent != c.root {
				list[i].top = tree.Parent
				moved = true
			}
		}
	}
}

// within returns the app's window in a child of the root, which for a menu is itself.
func (list clients) within(top xproto.Window) xproto.Window {
	if i := slices.IndexFunc(list, func(cl client) bool { return cl.top == top }); i >= 0 {
		return list[i].window
	}
	return top
}

// appOf returns the zero App for a window with neither a class nor a process.
func (c *conn) appOf(w xproto.Window, all clients) desktop.App {
	class := c.property(w, "WM_CLASS")
	for i := 0; len(class) == 0 && i < len(all); i++ { // a menu may leave it to the app's other windows
		if c.sameClient(all[i].window, w) {
			class = c.property(all[i].window, "WM_CLASS")
		}
	}
	names := append(strings.Split(latin1(class), "\x00"), "")
	return c.entries.AppOf(names[1], names[0], cmp.Or(c.peerPID(w), int(c.number(w, "_NET_WM_PID"))))
}

// peerPID asks the server which process created a window. It is 0 if not known.
func (c *conn) peerPID(w xproto.Window) int {
	const queryClientIDs, localPID, valueAt = 4, 2, 44
	if c.xres == 0 {
		return 0
	}
	body, _ := binary.Append(nil, binary.LittleEndian, []uint32{1, uint32(w), localPID})
	reply, err := c.request(c.xres, queryClientIDs, true, body...)
	if err != nil || len(reply) < valueAt+4 {
		return 0
	}
	return int(binary.LittleEndian.Uint32(reply[valueAt:]))
}

// occupant returns the app's window in a child of the root, and the app. A top of
// 0 is the bare desktop.
func (c *conn) occupant(top xproto.Window) (xproto.Window, *desktop.App, error) {
	if top == 0 {
		return 0, nil, nil
	}
	all := c.clients()
	w := all.within(top)
	if w == top { // a frame whose window is not listed yet must not pass for the window manager's own
		w = cmp.Or(c.framedWindow(top, 2), top)
	}
	if app := c.appOf(w, all); app.Name != "" {
		return w, &app, nil
	}
	return w, nil, desktop.Errorf(desktop.ErrUnknownOwner, "the window has neither a class nor a known process")
}

func (c *conn) ownerOf(top xproto.Window) (*desktop.App, error) {
	_, app, err := c.occupant(top)
	return app, err
}

// framedWindow returns a window of another client some levels inside w, or 0.
func (c *conn) framedWindow(w xproto.Window, levels int) xproto.Window {
	tree, err := xproto.QueryTree(c.x, w).Reply()
	if err != nil || levels == 0 {
		return 0
	}
	for _, child := range tree.Children {
		if !c.sameClient(child, w) {
			return child
		}
		if found := c.framedWindow(child, levels-1); found != 0 {
			return found
		}
	}
	return 0
}

// focusedTop returns the child of the root that keys go to, or 0.
func (c *conn) focusedTop() (xproto.Window, error) {
	focus, err := xproto.GetInputFocus(c.x).Reply()
	switch {
	case err != nil || focus.Focus == xproto.InputFocusNone:
		return 0, err
	case focus.Focus == xproto.InputFocusPointerRoot || focus.Focus == c.root:
		pointer, err := xproto.QueryPointer(c.x, c.root).Reply()
		if err != nil {
			return 0, err
		}
		return pointer.Child, nil
	case uint32(focus.Focus) == c.number(c.root, "_NET_SUPPORTING_WM_CHECK"):
		return 0, nil // where a window manager parks the focus
	}
	focused := clients{{top: focus.Focus}}
	c.climb(focused)
	return focused[0].top, nil
}

// Focused implements desktop.WindowManager.
func (d *Driver) Focused(ctx context.Context) (*desktop.App, error) {
	return use(ctx, d, func(c *conn) (*desktop.App, error) {
		top, err := c.focusedTop()
		if err != nil {
			return nil, err
		}
		return c.ownerOf(top)
	})
}

// OwnerAt implements desktop.WindowManager.
func (d *Driver) OwnerAt(ctx context.Context, at desktop.Point) (*desktop.App, error) {
	return located(ctx, d, func(c *conn, l layout) (*desktop.App, error) { return c.ownerAt(l.pixel(at.X, at.Y)) })
}

func (c *conn) ownerAt(p image.Point) (*desktop.App, error) {
	hit, err := xproto.TranslateCoordinates(c.x, c.root, c.root, int16(p.X), int16(p.Y)).Reply()
	if err != nil {
		return nil, err
	}
	return c.ownerOf(hit.Child)
}
