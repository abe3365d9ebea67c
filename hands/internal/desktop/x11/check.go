//go:build unix

package x11

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/tesseract"
)

// Check implements desktop.Link.
func (d *Driver) Check(ctx context.Context) []desktop.Finding {
	_, captureErr := d.Capture(ctx, desktop.Region{Width: 1, Height: 1}, nil)
	if _, err := d.Displays(ctx); err != nil {
		return []desktop.Finding{desktop.Found("desktop", "", err)}
	}
	return []desktop.Finding{
		desktop.Found(desktop.ScreenRecording, "X11 at "+d.session.Display()+" needs no grant", captureErr),
		desktop.Found(desktop.InputAccess, "X11 needs no grant to send input", nil),
		desktop.Found("window manager", "lists and moves windows", d.do(ctx, (*conn).checkManager)),
		desktop.Found(
			"elements",
			"AT-SPI answers; password fields are noticed only in apps that publish a tree, and typing is allowed in the others",
			d.a11y.Check(ctx),
		),
		desktop.Found("text recognition", "tesseract is installed", tesseract.Check()),
	}
}

func (c *conn) checkManager() error {
	if !c.lists(c.root, "_NET_SUPPORTED", "_NET_CLIENT_LIST") {
		return desktop.Errorf(desktop.ErrUnavailable, "no window manager lists its windows").
			WithFix("Run one that follows EWMH, such as openbox.")
	}
	return nil
}
