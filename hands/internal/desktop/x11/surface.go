//go:build unix

package x11

import (
	"image"
	"slices"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// surfaces lists what is on screen, from front to back.
func (c *conn) surfaces(l layout) (surfaces []desktop.Surface, err error) {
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
		if err != nil || attributes.MapState != xproto.MapStateViewable || attributes.Class != xproto.WindowClassInputOutput {
			continue
		}
		box, depth := c.geometry(top)
		w := clients.within(top)
		surface := desktop.Surface{Bounds: l.region(box), App: c.appOf(w, clients)}
		if solid := c.solid(top); solid && depth == 32 {
			for _, part := range c.opaqueParts(w) {
				surfaces = append(surfaces, desktop.Surface{Bounds: l.region(part.Intersect(box)), App: surface.App, Opaque: true})
			}
		} else {
			surface.Opaque = solid
		}
		surfaces = append(surfaces, surface)
	}
	return surfaces, nil
}

// solid reports whether a top-level window is neither faded nor cut to a shape.
func (c *conn) solid(top xproto.Window) bool {
	if opacity := c.numbers(top, "_NET_WM_WINDOW_OPACITY"); len(opacity) > 0 && opacity[0] != ^uint32(0) {
		return false
	}
	if !c.hasShape {
		return true
	}
	extents, err := shape.QueryExtents(c.x, top).Reply()
	return err == nil && !extents.BoundingShaped
}

// opaqueParts returns where a window with an alpha channel says that it is opaque.
func (c *conn) opaqueParts(w xproto.Window) (parts []image.Rectangle) {
	at, err := xproto.TranslateCoordinates(c.x, w, c.root, 0, 0).Reply()
	for n := c.numbers(w, "_NET_WM_OPAQUE_REGION"); len(n) >= 4 && err == nil; n = n[4:] {
		parts = append(parts, rect(at.DstX+int16(n[0]), at.DstY+int16(n[1]), uint16(n[2]), uint16(n[3])))
	}
	return parts
}

// geometry returns a top-level window's box with its border, or none if it has gone.
func (c *conn) geometry(top xproto.Window) (box image.Rectangle, depth byte) {
	g, err := xproto.GetGeometry(c.x, xproto.Drawable(top)).Reply()
	if err != nil {
		return box, 0
	}
	return rect(g.X, g.Y, g.Width+2*g.BorderWidth, g.Height+2*g.BorderWidth), g.Depth
}
