//go:build unix

package wayland

import (
	"context"
	"image"
	"image/draw"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/entry"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/tesseract"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// BackEnd is a kind of compositor.
type BackEnd struct {
	Name string
	Dial func(context.Context) (Compositor, error)
}

type driver struct {
	backEnd  BackEnd
	denied   desktop.Filter
	entries  entry.Index
	a11y     *atspi.Client
	xwayland x11.Xwayland
	dialling sync.Mutex
	link     atomic.Pointer[Compositor]
	keyed    atomic.Pointer[keyed]
	lent     atomic.Pointer[loan]
}

// New returns the driver for a session. It connects on first use, and again after the
// connection has ended.
func New(session desktop.Session, backEnd BackEnd, denied desktop.Filter) desktop.Driver {
	d := &driver{backEnd: backEnd, denied: denied, entries: entry.Index{Session: session}}
	d.xwayland.Session = session
	d.a11y = &atspi.Client{Session: session, Panes: d.panes}
	return desktop.Driver{
		Name:          "wayland",
		Session:       session,
		DropSelection: d.dropSelection,
		StrictPopups:  true, // a pop-up must quote the latest press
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

func (d *driver) connect(ctx context.Context) error {
	d.dialling.Lock()
	defer d.dialling.Unlock()
	old := d.link.Load()
	if old != nil && !(*old).Lost() {
		return nil
	}
	fresh, err := d.backEnd.Dial(ctx)
	if err != nil {
		return err
	}
	d.link.Store(&fresh)
	if old != nil {
		(*old).Close()
	}
	// Browsers publish their fields only if the bus was in use when they started.
	rescue.Go(func() { _ = d.a11y.Check(context.Background()) })
	return nil
}

// compositor is the latest connection. There is one once connect or scene has succeeded.
func (d *driver) compositor() Compositor { return *d.link.Load() }

func (d *driver) scene(ctx context.Context) (Scene, error) {
	if err := d.connect(ctx); err != nil {
		return Scene{}, err
	}
	return d.compositor().Scene(ctx)
}

func (d *driver) Check(ctx context.Context) []desktop.Finding {
	if _, err := d.scene(ctx); err != nil {
		return []desktop.Finding{desktop.Found("desktop", "", err)}
	}
	_, captureErr := d.Capture(ctx, desktop.Region{Width: 1, Height: 1}, nil)
	return []desktop.Finding{
		desktop.Found(desktop.ScreenRecording, "through "+d.backEnd.Name, captureErr),
		desktop.Found(desktop.InputAccess, "through "+d.backEnd.Name, nil),
		desktop.Found("elements", "AT-SPI answers", d.a11y.Check(ctx)),
		desktop.Found("text recognition", "tesseract is installed", tesseract.Check()),
	}
}

func (d *driver) Halt() error {
	const limit = 10 * time.Second
	if d.link.Load() == nil || d.compositor().Lost() { // all is let go when a connection ends
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return d.compositor().Release(ctx)
}

func (d *driver) Close() error {
	d.a11y.Close()
	d.xwayland.Close()
	if d.link.Load() != nil {
		d.compositor().Close() // which releases everything
	}
	return nil
}

func (d *driver) Displays(ctx context.Context) ([]desktop.Display, error) {
	s, err := d.scene(ctx)
	if err == nil && len(s.Monitors) == 0 {
		err = desktop.Errorf(desktop.ErrUnavailable, "no monitor is switched on")
	}
	return s.displays(), err
}

func (s Scene) displays() (all []desktop.Display) {
	for _, primary := range []bool{true, false} {
		for _, m := range s.Monitors {
			if m.Primary == primary {
				all = append(all, desktop.Display{ID: len(all) + 1, Bounds: s.points(m.Bounds), Scale: m.Scale, Main: primary})
			}
		}
	}
	return all
}

func (d *driver) Capture(ctx context.Context, region desktop.Region, hide desktop.Filter) (desktop.Frame, error) {
	return d.CaptureReduced(ctx, region, hide, func(full image.Point) int { return max(full.X, full.Y) })
}

func (d *driver) CaptureReduced(
	ctx context.Context,
	region desktop.Region,
	hide desktop.Filter,
	longest func(image.Point) int,
) (desktop.Frame, error) {
	s, err := d.scene(ctx)
	if err != nil {
		return desktop.Frame{}, err
	}
	bounds, err := desktop.Visible(region, s.displays())
	if err != nil {
		return desktop.Frame{}, err
	}
	var shown []uint32 // a window that opens meanwhile is not among them
	for _, w := range s.Windows {
		if hide == nil || !hide(d.appOf(s, w)) {
			shown = append(shown, w.ID)
		}
	}
	img, s, err := d.compositor().Capture(ctx, s.shot(s.nativeRegion(bounds), shown, longest))
	if err != nil {
		return desktop.Frame{}, err
	}
	f := desktop.Frame{Image: overBlack(img), Bounds: bounds}
	if s.Painted {
		return f, nil
	}
	// Hidden windows are out of the picture already. This only marks where they are.
	var surfaces []desktop.Surface
	for _, w := range slices.DeleteFunc(slices.Clone(s.Windows), func(w Window) bool { return w.Hidden }) {
		surfaces = append(surfaces, desktop.Surface{Bounds: s.points(w.Frame), App: d.appOf(s, w), Opaque: true})
	}
	f.Blank(surfaces, hide)
	return f, nil
}

// shot lets a compositor at most halve a picture, since it does so by blending only two pixels each way.
func (s Scene) shot(area desktop.Region, shown []uint32, longest func(image.Point) int) Shot {
	shot := Shot{Area: area, Shown: shown, Scale: s.scaleAt(area)}
	full := image.Pt(int(math.Round(area.Width*shot.Scale)), int(math.Round(area.Height*shot.Scale)))
	if side := longest(full); side < max(full.X, full.Y) {
		shot.Enough = max(float64(side)/max(area.Width, area.Height), shot.Scale/2)
	}
	return shot
}

// scaleAt is the largest of the monitors that an area touches, or 0.
func (s Scene) scaleAt(area desktop.Region) (scale float64) {
	for _, m := range s.Monitors {
		if !m.Bounds.Intersect(area).Empty() {
			scale = max(scale, m.Scale)
		}
	}
	return scale
}

// overBlack returns an opaque picture without gaps between its rows, and may use img for that.
func overBlack(img image.Image) *image.RGBA {
	flat, ok := img.(*image.RGBA)
	if !ok || flat.Stride != 4*flat.Rect.Dx() {
		flat = image.NewRGBA(img.Bounds())
		draw.Draw(flat, flat.Rect, img, flat.Rect.Min, draw.Src)
	}
	for alpha := 3; alpha < len(flat.Pix); alpha += 4 {
		flat.Pix[alpha] = 0xff
	}
	return flat
}

func (d *driver) Recognize(ctx context.Context, img *image.RGBA, _ float64, tags []string) ([]desktop.TextLine, error) {
	return tesseract.Recognize(ctx, img, tags)
}

// panes places a process's elements. A native window knows nothing of the screen, and
// counts from the corner of its own buffer.
func (d *driver) panes(ctx context.Context, pid int) (panes []atspi.Pane, err error) {
	s, err := d.scene(ctx)
	for _, w := range s.Windows {
		if w.PID != pid || w.Hidden {
			continue
		}
		frame, content := s.points(w.Frame), s.points(w.Buffer)
		pane := atspi.Pane{Title: w.Title, Frame: frame, Content: content, Popup: w.Popup}
		pane.Tooltip = w.Passive
		pane.MenusUnlisted = w.MenusUnlisted
		pane.Solid = frame.Intersect(s.points(w.Client))
		pane.Root = desktop.Point{X: content.X, Y: content.Y}
		pane.Scale = s.scaleAt(w.Frame)
		if w.X11 {
			pane.Scale = 0
			pane.Content = s.points(w.Client)
			pane.Root = desktop.Point{X: -s.origin().X, Y: -s.origin().Y}
		}
		panes = append(panes, pane)
	}
	return panes, err
}
