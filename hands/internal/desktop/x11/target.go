//go:build unix

package x11

import (
	"context"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
)

// Target implements desktop.Keyboard.
func (d *Driver) Target(ctx context.Context) (desktop.Target, error) {
	return use(ctx, d, func(c *conn) (desktop.Target, error) {
		if err := c.awaitManager(ctx); err != nil {
			return desktop.Target{}, err
		}
		return c.target()
	})
}

// SecureInput implements desktop.Keyboard. X has no such mode, but terminals do.
func (d *Driver) SecureInput(ctx context.Context) (desktop.Secrecy, error) {
	app, err := d.Focused(ctx)
	if app == nil {
		return desktop.MaybeSecret, err
	}
	return proc.Secrecy(app.PID), nil
}

func (c *conn) target() (t desktop.Target, err error) {
	t.Activity, err = c.activity()
	if err != nil {
		return t, err
	}
	top, err := c.focusedTop()
	if err != nil {
		return t, err
	}
	w, app, err := c.occupant(top)
	if app != nil {
		t.App = app
		t.Window = desktop.WindowRef(app.PID, uint32(w))
	}
	t.Grabbed = grabbed(c.probeGrab()) && !c.showsMenu(app, w)
	return t, err
}

// probeGrab asks for the keyboard on behalf of an unmapped window. That can never
// succeed, so no app notices, but the refusal says whether someone else has it.
func (c *conn) probeGrab() xproto.GrabKeyboardCookie {
	return xproto.GrabKeyboard(c.x, false, c.own, xproto.TimeCurrentTime, xproto.GrabModeAsync, xproto.GrabModeAsync)
}

func grabbed(probe xproto.GrabKeyboardCookie) bool {
	reply, err := probe.Reply()
	return err != nil || reply.Status != xproto.GrabStatusNotViewable
}

// showsMenu reports whether the foremost thing on screen is a pop-up of the app
// that has window w. X does not say who holds a grab; it is then taken for that menu's.
func (c *conn) showsMenu(app *desktop.App, w xproto.Window) bool {
	tree, err := xproto.QueryTree(c.x, c.root).Reply()
	if err != nil || app == nil {
		return false
	}
	for _, top := range slices.Backward(tree.Children) {
		a, err := xproto.GetWindowAttributes(c.x, top).Reply()
		if err != nil || a.MapState != xproto.MapStateViewable || a.Class != xproto.WindowClassInputOutput {
			continue
		}
		if c.lists(top, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_TOOLTIP") ||
			c.lists(top, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_NOTIFICATION") {
			continue
		}
		return a.OverrideRedirect && (c.sameClient(top, w) || app.PID != 0 && c.peerPID(top) == app.PID)
	}
	return false
}

// aim is a target, and what makes it quick to confirm before each key.
type aim struct {
	desktop.Target
	focus xproto.Window // the X focus when it last held
}

var errAstray = desktop.Errorf(desktop.ErrAstray, "the keyboard no longer leads where it did")

// whileAimed runs send only if the target holds. The server serves no other client
// from the check until the keys are delivered, so nothing can move the focus between.
func (c *conn) whileAimed(a *aim, send func() error) error {
	xproto.GrabServer(c.x)
	defer xproto.UngrabServer(c.x)
	asked, probe := xproto.GetInputFocus(c.x), c.probeGrab()
	activity, err := c.activity()
	if err != nil {
		return err
	}
	focus, err := asked.Reply()
	if err != nil {
		return err
	}
	if activity != a.Activity {
		return errAstray
	}
	followsPointer := focus.Focus <= xproto.InputFocusPointerRoot || focus.Focus == c.root
	isGrabbed := grabbed(probe)
	if isGrabbed {
		c.metPopup.Store(true)
	}
	if isGrabbed || focus.Focus != a.focus || followsPointer {
		now, err := c.target()
		if err != nil || !now.Same(a.Target) || now.Grabbed && !a.Grabbed {
			return errAstray
		}
		a.focus = focus.Focus
	}
	return send()
}
