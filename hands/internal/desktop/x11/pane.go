//go:build unix

package x11

import (
	"context"
	"image"
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
)

// panes lists the windows and pop-ups that a process has on screen, foremost first.
func (d *Driver) panes(ctx context.Context, pid int) ([]atspi.Pane, error) {
	return located(ctx, d, func(c *conn, l layout) (panes []atspi.Pane, _ error) {
		tree, err := xproto.QueryTree(c.x, c.root).Reply()
		if err != nil {
			return nil, err
		}
		asked := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
		for i, top := range tree.Children {
			asked[i] = xproto.GetWindowAttributes(c.x, top)
		}
		clients := c.clients()
		for i, top := range slices.Backward(tree.Children) {
			attributes, err := asked[i].Reply()
			if err != nil || attributes.MapState != xproto.MapStateViewable {
				continue
			}
			w := clients.within(top)
			if c.peerPID(w) == pid || int(c.number(w, "_NET_WM_PID")) == pid {
				pane := c.pane(client{window: w, top: top}, l)
				pane.Popup = attributes.OverrideRedirect && w == top
				pane.Tooltip = pane.Popup && c.lists(w, "_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_TYPE_TOOLTIP")
				panes = append(panes, pane)
			}
		}
		return panes, nil
	})
}

func (c *conn) pane(w client, l layout) atspi.Pane {
	frame, _ := c.geometry(w.top)
	content, _ := c.geometry(w.window)
	if at, err := xproto.TranslateCoordinates(c.x, w.window, c.root, 0, 0).Reply(); err == nil {
		content = content.Sub(content.Min).Add(image.Pt(int(at.DstX), int(at.DstY)))
	}
	solid := content
	if shadow := c.numbers(w.window, "_GTK_FRAME_EXTENTS"); len(shadow) == 4 { // left, right, top, bottom
		solid.Min = solid.Min.Add(image.Pt(int(shadow[0]), int(shadow[2])))
		solid.Max = solid.Max.Sub(image.Pt(int(shadow[1]), int(shadow[3])))
	}
	return atspi.Pane{
		Title:   string(c.property(w.window, "_NET_WM_NAME")),
		Frame:   l.region(frame),
		Content: l.region(content),
		Solid:   l.region(solid),
		Root:    desktop.Point{X: float64(-l.origin.X), Y: float64(-l.origin.Y)},
	}
}
