//go:build unix

package x11

import (
	"context"
	"image"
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

// Seized reports whether a pop-up that is not the focused app's has the keyboard, as dmenu does.
func (x *Xwayland) Seized(ctx context.Context) (bool, error) {
	return askBeside(ctx, x, (*conn).seized)
}

// Popup is a menu or tooltip, which the compositor does not manage.
type Popup struct {
	PID    int
	Image  *image.RGBA
	Corner image.Point
	// ScreenWidth is that of all monitors together, in its pixels.
	ScreenWidth int
}

// Popups lists them from back to front.
func (x *Xwayland) Popups(ctx context.Context) ([]Popup, error) {
	return askBeside(ctx, x, (*conn).popups)
}

// askBeside gives the zero answer where Xwayland cannot be reached.
func askBeside[T any](ctx context.Context, x *Xwayland, question func(*conn) T) (none T, _ error) {
	answer := make(chan T, 1)
	rescue.Go(func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.c != nil && x.c.lost() {
			x.c = nil
		}
		if x.c == nil && hasClients(x.Session.Display()) {
			x.c, _ = dialBeside(x.Session)
		}
		if x.c == nil {
			close(answer)
			return
		}
		answer <- question(x.c)
	})
	select {
	case v := <-answer:
		return v, nil
	case <-ctx.Done():
		return none, ctx.Err()
	}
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

// unmanaged lists the windows on screen that bypass the window manager, from back to front.
func (c *conn) unmanaged() (shown []xproto.Window) {
	tree, err := xproto.QueryTree(c.x, c.root).Reply()
	if err != nil {
		return nil
	}
	for _, top := range tree.Children {
		a, err := xproto.GetWindowAttributes(c.x, top).Reply()
		if err == nil && a.OverrideRedirect && a.MapState == xproto.MapStateViewable &&
			a.Class == xproto.WindowClassInputOutput {
			shown = append(shown, top)
		}
	}
	return shown
}

func (c *conn) seized() bool {
	if !grabbed(c.probeGrab()) {
		return false
	}
	shown := c.unmanaged()
	focus, err := xproto.GetInputFocus(c.x).Reply()
	if err != nil || len(shown) == 0 {
		return false
	}
	// dmenu also makes itself the focus, which no app's menu is.
	return slices.Contains(shown, focus.Focus) || c.peerPID(shown[len(shown)-1]) != c.peerPID(focus.Focus)
}

func (c *conn) popups() (all []Popup) {
	const withAlpha, allPlanes = 32, 1<<32 - 1
	screen, err := xproto.GetGeometry(c.x, xproto.Drawable(c.root)).Reply()
	if err != nil {
		return nil
	}
	for _, w := range c.unmanaged() {
		g, err := xproto.GetGeometry(c.x, xproto.Drawable(w)).Reply()
		if err != nil { // it has closed
			continue
		}
		got, err := xproto.GetImage(c.x, xproto.ImageFormatZPixmap, xproto.Drawable(w), 0, 0, g.Width, g.Height,
			allPlanes).Reply()
		img := image.NewRGBA(image.Rect(0, 0, int(g.Width), int(g.Height)))
		if err != nil || len(got.Data) != len(img.Pix) {
			continue
		}
		for i := 0; i < len(img.Pix); i += 4 {
			img.Pix[i], img.Pix[i+1], img.Pix[i+2], img.Pix[i+3] = got.Data[i+2], got.Data[i+1], got.Data[i], 0xff
			if g.Depth == withAlpha {
				img.Pix[i+3] = got.Data[i+3]
			}
		}
		corner := image.Pt(int(g.X)+int(g.BorderWidth), int(g.Y)+int(g.BorderWidth))
		all = append(all, Popup{PID: c.peerPID(w), Image: img, Corner: corner, ScreenWidth: int(screen.Width)})
	}
	return all
}
