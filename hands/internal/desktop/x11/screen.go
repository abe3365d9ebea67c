//go:build unix

package x11

import (
	"cmp"
	"context"
	"encoding/binary"
	"image"
	"image/draw"
	"math/bits"
	"slices"
	"strconv"

	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// layout is the monitors. X counts from the corner of the box around them all,
// and we from the main one's.
type layout struct {
	displays []desktop.Display
	origin   image.Point // the main display's corner, in X's coordinates
}

func (l layout) region(r image.Rectangle) desktop.Region {
	r = r.Sub(l.origin)
	return desktop.Region{X: float64(r.Min.X), Y: float64(r.Min.Y), Width: float64(r.Dx()), Height: float64(r.Dy())}
}

func (l layout) pixel(x, y float64) image.Point {
	return image.Pt(int(x+float64(l.origin.X)), int(y+float64(l.origin.Y)))
}

func rect(x, y int16, width, height uint16) image.Rectangle {
	return image.Rect(int(x), int(y), int(x)+int(width), int(y)+int(height))
}

func (c *conn) layout() (l layout, err error) {
	var monitors []randr.MonitorInfo
	if c.hasRandR {
		reply, err := randr.GetMonitors(c.x, c.root, true).Reply()
		if err != nil {
			return l, err
		}
		monitors = reply.Monitors
	}
	if len(monitors) == 0 {
		root, err := xproto.GetGeometry(c.x, xproto.Drawable(c.root)).Reply()
		if err != nil {
			return l, err
		}
		monitors = []randr.MonitorInfo{{Width: root.Width, Height: root.Height}}
	}
	primary := max(0, slices.IndexFunc(monitors, func(m randr.MonitorInfo) bool { return m.Primary }))
	monitors[0], monitors[primary] = monitors[primary], monitors[0]
	l.origin = image.Pt(int(monitors[0].X), int(monitors[0].Y))
	for i, m := range monitors {
		l.displays = append(
			l.displays,
			desktop.Display{ID: i + 1, Bounds: l.region(rect(m.X, m.Y, m.Width, m.Height)), Scale: 1, Main: i == 0},
		)
	}
	return l, nil
}

// located is use for work that needs the layout.
func located[T any](ctx context.Context, d *Driver, work func(*conn, layout) (T, error)) (T, error) {
	return use(ctx, d, func(c *conn) (none T, _ error) {
		l, err := c.layout()
		if err != nil {
			return none, err
		}
		return work(c, l)
	})
}

// Displays implements desktop.Screen.
func (d *Driver) Displays(ctx context.Context) ([]desktop.Display, error) {
	return located(ctx, d, func(_ *conn, l layout) ([]desktop.Display, error) { return l.displays, nil })
}

// Capture implements desktop.Screen.
func (d *Driver) Capture(ctx context.Context, region desktop.Region, hide desktop.Filter) (desktop.Frame, error) {
	return located(ctx, d, func(c *conn, l layout) (f desktop.Frame, err error) {
		f.Bounds, err = desktop.Visible(region, l.displays)
		if err != nil {
			return f, err
		}
		// A window may come, go or move around the grab, so both sides are blanked.
		before, beforeErr := c.surfaces(l)
		corner := l.pixel(f.Bounds.X, f.Bounds.Y)
		f.Image, err = c.grab(image.Rectangle{corner, corner.Add(image.Pt(int(f.Bounds.Width), int(f.Bounds.Height)))})
		after, afterErr := c.surfaces(l)
		if err := cmp.Or(beforeErr, err, afterErr, c.sync()); err != nil {
			return desktop.Frame{}, err
		}
		if c.mayPreview(hide) {
			return desktop.Frame{}, errPreview
		}
		f.Blank(before, hide)
		f.Blank(after, hide)
		blackenGaps(f, l.displays)
		return f, nil
	})
}

var errPreview = desktop.Errorf(desktop.ErrExposed,
	"no picture was taken: a window switcher or overview may be showing a denied app").
	WithFix("Escape closes it.")

// mayPreview reports whether a compositor may be drawing a hidden window somewhere else.
// Its switcher and its overview grab the keyboard.
func (c *conn) mayPreview(hide desktop.Filter) bool {
	screen := "_NET_WM_CM_S" + strconv.Itoa(c.x.DefaultScreen)
	compositor, err := xproto.GetSelectionOwner(c.x, c.atom(screen)).Reply()
	if hide == nil || err != nil || compositor.Owner == xproto.WindowNone {
		return false
	}
	if now, _ := c.target(); !now.Grabbed {
		return false
	}
	all := c.clients()
	return slices.ContainsFunc(all, func(cl client) bool { return hide(c.appOf(cl.window, all)) })
}

func blackenGaps(f desktop.Frame, displays []desktop.Display) {
	var shown []image.Rectangle
	for _, d := range displays {
		shown = append(shown, f.Pixels(d.Bounds))
	}
	for _, gap := range desktop.Subtract(f.Image.Rect, shown) {
		draw.Draw(f.Image, gap, image.Black, image.Point{}, draw.Src)
	}
}

func (c *conn) grab(r image.Rectangle) (*image.RGBA, error) {
	setup := xproto.Setup(c.x)
	if setup.DefaultScreen(c.x).RootDepth != 24 || setup.ImageByteOrder != xproto.ImageOrderLSBFirst {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "only screens of colour depth 24 can be captured").
			WithFix("Start the X server with that depth.")
	}
	img := image.NewRGBA(image.Rectangle{Max: r.Size()})
	if c.segment.grab(c, r, img.Pix) {
		return img, nil
	}
	reply, err := xproto.GetImage(c.x, xproto.ImageFormatZPixmap, xproto.Drawable(c.root),
		int16(r.Min.X), int16(r.Min.Y), uint16(r.Dx()), uint16(r.Dy()), ^uint32(0)).Reply()
	if err == nil {
		fromBGRX(img.Pix, reply.Data)
	}
	return img, err
}

func fromBGRX(rgba, bgrx []byte) {
	for ; len(rgba) >= 4 && len(bgrx) >= 4; rgba, bgrx = rgba[4:], bgrx[4:] {
		binary.LittleEndian.PutUint32(rgba, bits.ReverseBytes32(binary.LittleEndian.Uint32(bgrx))>>8|255<<24)
	}
}
