package windows

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// scale is pixels per point. It is the main display's, on every display: a scale
// for each would leave gaps and overlaps between them.
type scale float64

const plainDPI = 96

func (d *Driver) scale() scale {
	for _, m := range d.sys.Monitors() {
		if m.Primary && m.DPI > 0 {
			return scale(m.DPI) / plainDPI
		}
	}
	return 1
}

func (s scale) pixel(p desktop.Point) image.Point {
	return image.Pt(int(math.Round(p.X*float64(s))), int(math.Round(p.Y*float64(s))))
}

func (s scale) point(p image.Point) desktop.Point {
	return desktop.Point{X: float64(p.X) / float64(s), Y: float64(p.Y) / float64(s)}
}

func (s scale) pixels(r desktop.Region) image.Rectangle {
	return image.Rectangle{
		Min: s.pixel(desktop.Point{X: r.X, Y: r.Y}),
		Max: s.pixel(desktop.Point{X: r.X + r.Width, Y: r.Y + r.Height}),
	}
}

// exact gives the region of r; region rounds its edges to whole points.
func (s scale) exact(r image.Rectangle) desktop.Region {
	corner, size := s.point(r.Min), s.point(r.Size())
	return desktop.Region{X: corner.X, Y: corner.Y, Width: size.X, Height: size.Y}
}

func (s scale) region(r image.Rectangle) desktop.Region {
	low, high := s.point(r.Min), s.point(r.Max)
	x, y := math.Round(low.X), math.Round(low.Y)
	return desktop.Region{X: x, Y: y, Width: math.Round(high.X) - x, Height: math.Round(high.Y) - y}
}

// Displays implements desktop.Screen.
func (d *Driver) Displays(context.Context) ([]desktop.Display, error) {
	s := d.scale()
	var displays []desktop.Display
	for i, m := range d.sys.Monitors() {
		display := desktop.Display{ID: i + 1, Bounds: s.region(m.Bounds), Scale: float64(s), Main: m.Primary}
		if m.Primary {
			displays = slices.Insert(displays, 0, display)
		} else {
			displays = append(displays, display)
		}
	}
	if displays == nil {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "this session has no display").
			WithFix("Start the server in a signed-in session, not as a service or over SSH.")
	}
	return displays, nil
}

// Capture implements desktop.Screen.
func (d *Driver) Capture(ctx context.Context, region desktop.Region, hide desktop.Filter) (desktop.Frame, error) {
	displays, err := d.Displays(ctx)
	if err != nil {
		return desktop.Frame{}, err
	}
	bounds, err := desktop.Visible(region, displays)
	if err != nil {
		return desktop.Frame{}, err
	}
	// A window may move during the grab, so it is blanked where it was and where it is.
	before, err := d.surfaces(hide)
	if err != nil {
		return desktop.Frame{}, err
	}
	img, err := d.sys.Grab(d.scale().pixels(bounds))
	if err != nil {
		return desktop.Frame{}, err
	}
	after, err := d.surfaces(hide)
	if err != nil {
		return desktop.Frame{}, err
	}
	frame := desktop.Frame{Image: img, Bounds: bounds}
	frame.Blank(before, hide)
	frame.Blank(after, hide)
	return frame, nil
}

// previewers are the classes of Task View, Alt+Tab and the taskbar's previews,
// which draw other windows outside their own rectangles.
var previewers = []string{
	"MultitaskingViewFrame", "XamlExplorerHostIslandWindow", "TaskSwitcherWnd", "TaskListThumbnailWnd",
}

var errPreviews = desktop.Errorf(desktop.ErrUnavailable,
	"Task View, Alt+Tab or a taskbar preview is showing, and could show a denied app").
	WithFix("Press Escape or move the pointer off the taskbar, then look again.")

// surfaces lists what shows, from front to back.
func (d *Driver) surfaces(hide desktop.Filter) ([]desktop.Surface, error) {
	if err := d.unlocked(); err != nil || hide == nil {
		return nil, err
	}
	s := d.scale()
	owners := d.newOwners()
	var surfaces []desktop.Surface
	previews, anyHidden := false, false
	for _, w := range d.topLevels() {
		if !w.Visible || isDesktop(w) {
			continue
		}
		app := owners.of(w)
		anyHidden = anyHidden || isOrdinary(w) && hide(app)
		if !showing(w) {
			continue
		}
		// Windows 10's Task View has the class of any Store app.
		previews = previews || slices.Contains(previewers, w.Class) || w.Class == storeWindow && app.Is("explorer")
		surfaces = append(surfaces, desktop.Surface{Bounds: s.exact(w.Frame), App: app, Opaque: !w.Clear})
	}
	if previews && anyHidden {
		return nil, errPreviews
	}
	return surfaces, nil
}
