//go:build unix

package x11

import (
	"context"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Xwayland tells what a Wayland compositor does not of its X11 apps.
type Xwayland struct {
	Session desktop.Session

	mu sync.Mutex
	c  *conn
}

// Popups is what X11 apps show past the compositor's window management.
type Popups struct {
	Count int
	// Seized says that one which is not the focused app's has the keyboard, as dmenu does.
	Seized bool
}

// Popups gives none where Xwayland cannot be reached.
func (x *Xwayland) Popups(ctx context.Context) (Popups, error) {
	found := make(chan Popups, 1)
	rescue.Go(func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		found <- x.look()
	})
	select {
	case p := <-found:
		return p, nil
	case <-ctx.Done():
		return Popups{}, ctx.Err()
	}
}

func (x *Xwayland) look() Popups {
	if x.c != nil && x.c.lost() {
		x.c = nil
	}
	if x.c == nil && hasClients(x.Session.Display()) {
		x.c, _ = dialBeside(x.Session)
	}
	if x.c == nil {
		return Popups{}
	}
	return x.c.popups()
}

// Close disconnects, without waiting for an X server that is frozen.
func (x *Xwayland) Close() {
	rescue.Go(func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.c != nil && !x.c.lost() {
			x.c.close()
		}
	})
}

// hasClients looks for a connected socket, since a connection of ours would make the
// compositor start Xwayland.
func hasClients(display string) bool {
	parts := displayName.FindStringSubmatch(display)
	if parts == nil {
		return false
	}
	sockets, _ := os.ReadFile("/proc/net/unix")
	return regexp.MustCompile(` 03 +\d+ @?/tmp/\.X11-unix/X` + parts[2] + `\n`).Match(sockets)
}

// dialBeside returns a connection that only asks.
func dialBeside(session desktop.Session) (*conn, error) {
	silence()
	x, err := connect(session, func([]byte) {})
	if err != nil {
		return nil, err
	}
	c := &conn{x: x, root: xproto.Setup(x).DefaultScreen(x).Root, gone: make(chan struct{})}
	rescue.Go(func() {
		defer close(c.gone)
		for {
			if event, err := x.WaitForEvent(); event == nil && err == nil {
				return
			}
		}
	})
	c.xres = c.opcode("X-Resource")
	c.own, _ = xproto.NewWindowId(x) // a failed connection shows as lost
	xproto.CreateWindow(x, 0, c.own, c.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	return c, nil
}

func (c *conn) popups() (p Popups) {
	probe, askedFocus := c.probeGrab(), xproto.GetInputFocus(c.x)
	tree, treeErr := xproto.QueryTree(c.x, c.root).Reply()
	focus, focusErr := askedFocus.Reply()
	if treeErr != nil || focusErr != nil {
		return p
	}
	var asked []xproto.GetWindowAttributesCookie
	for _, top := range tree.Children {
		asked = append(asked, xproto.GetWindowAttributes(c.x, top))
	}
	var shown []xproto.Window
	for i, top := range tree.Children {
		a, err := asked[i].Reply()
		if err == nil && a.OverrideRedirect && a.MapState == xproto.MapStateViewable &&
			a.Class == xproto.WindowClassInputOutput {
			shown = append(shown, top)
		}
	}
	p.Count = len(shown)
	if !grabbed(probe) || len(shown) == 0 {
		return p
	}
	// dmenu also makes itself the focus, which no app's menu is.
	foremost := shown[len(shown)-1]
	p.Seized = slices.Contains(shown, focus.Focus) || c.peerPID(foremost) != c.peerPID(focus.Focus)
	return p
}
