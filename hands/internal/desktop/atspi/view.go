package atspi

import (
	"math"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Toolkits give places in units of their own: GTK, Qt and Firefox in scaled
// pixels, Chromium likewise but for its pages, and GTK 4 from the corner of the
// window. So each top-level element is laid over the real window that has its
// shape, and that fit places all that it holds.

// Pane is a window, menu or other pop-up as the window system has it, in points.
type Pane struct {
	Title   string
	Frame   desktop.Region // with the window manager's title bar and borders
	Content desktop.Region // what the app draws
	Solid   desktop.Region // Content, less the shadow that the app draws around it
	Popup   bool           // the window manager does not handle it
	Tooltip bool           // a pop-up that goes when the pointer comes
	// MenusUnlisted says that its menus are not among the panes.
	MenusUnlisted bool
	// Root is the point at which the window system's own coordinates begin.
	Root desktop.Point
	// Scale is the pixels in a point of a native Wayland window's display, and otherwise zero.
	Scale float64
}

// mapping takes a toolkit's units to points.
type mapping struct {
	scale float64
	shift desktop.Point
}

func (m mapping) region(r desktop.Region) desktop.Region {
	return desktop.Region{
		X:      math.Round(r.X*m.scale + m.shift.X),
		Y:      math.Round(r.Y*m.scale + m.shift.Y),
		Width:  math.Round(r.Width * m.scale),
		Height: math.Round(r.Height * m.scale),
	}
}

// units is the inverse of region, for a point.
func (m mapping) units(p desktop.Point) (x, y int32) {
	return int32((p.X - m.shift.X) / m.scale), int32((p.Y - m.shift.Y) / m.scale)
}

// view is what an element inherits from those above it.
type view struct {
	mapping
	// drawn is added to the places of what LibreOffice draws itself, which leave
	// out the height of its menu bar. Its GTK widgets are placed rightly.
	drawn   desktop.Point
	holder  desktop.Region  // the parent's place
	clip    *desktop.Region // what the scroll areas above let show
	pane    Pane            // zero if none fits
	popover Pane            // the one that holds the element, if any
	placed  bool            // mapping is known
	scrolls bool            // what does not show can be scrolled to
	inMenu  bool            // places count from the corner of popover
	inPage  bool
	inSheet bool
	inText  bool // the parent's value has given the text beside its children
	leaf    bool // the parent has said all that its children would
}

// Slack in a fit, in the toolkit's units. GTK 4 leaves out a border of 5 where
// nothing draws shadows.
const (
	maxSlack  = 12
	scaleStep = 0.25
)

// fit lays a top-level element over the pane that suits it best. Among panes of
// one size, the title and the place decide.
func fit(extents desktop.Region, title string, panes []Pane) (best view) {
	least := math.Inf(1)
	for _, pane := range panes {
		for _, box := range []desktop.Region{pane.Frame, pane.Content, pane.Solid, undecorated(extents, pane)} {
			m, slack := overlay(extents, box)
			if !(slack <= maxSlack) {
				continue
			}
			const otherTitle, elsewhere = 100, 50
			away := math.Hypot(m.shift.X-pane.Root.X, m.shift.Y-pane.Root.Y) / m.scale
			cost := slack
			if pane.Scale == 0 { // under Wayland an app does not know where it is
				cost += min(away, elsewhere)
			}
			// Qt adds the app's name to the title that it shows.
			if pane.Title != title && !strings.HasPrefix(pane.Title, title+" — ") {
				cost += otherTitle
			}
			if cost < least {
				least = cost
				best = view{mapping: m, pane: pane, placed: true}
			}
		}
	}
	return best
}

// undecorated is the pane without the title bar and the even border that Qt draws
// under Wayland, if those would explain the size of extents.
func undecorated(extents desktop.Region, pane Pane) desktop.Region {
	const maxBorder, maxTitleBar = 8, 64
	box := pane.Solid
	border := (box.Width - extents.Width) / 2
	titleBar := box.Height - extents.Height - border
	if pane.Popup || border < 0 || border > maxBorder || titleBar <= maxSlack || titleBar > maxTitleBar {
		return box
	}
	return desktop.Region{X: box.X + border, Y: box.Y + titleBar, Width: extents.Width, Height: extents.Height}
}

// overlay centres extents on box, at the scale that makes them most alike.
func overlay(extents, box desktop.Region) (m mapping, slack float64) {
	ratio := (box.Width + box.Height) / (extents.Width + extents.Height)
	m.scale = max(1, math.Round(ratio/scaleStep)*scaleStep)
	m.shift.X = box.Center().X - extents.Center().X*m.scale
	m.shift.Y = box.Center().Y - extents.Center().Y*m.scale
	return m, max(math.Abs(box.Width/m.scale-extents.Width), math.Abs(box.Height/m.scale-extents.Height))
}

// Values of AtspiCoordType.
const (
	onScreen uint32 = 0
	inWindow uint32 = 1
)

func (q *query) coordinates() uint32 {
	if q.toolkit == gtk4 {
		return inWindow
	}
	return onScreen
}

// extents is an element's place in its toolkit's units; empty if it has none.
func (q *query) extents(o object) desktop.Region { return q.extentsIn(o, q.coordinates()) }

func (q *query) extentsIn(o object, coordinates uint32) desktop.Region {
	const nowhere = -1 << 20
	box := ask[struct{ X, Y, Width, Height int32 }](q, o, component+".GetExtents", coordinates)
	if box.X < nowhere || box.Width <= 0 || box.Height <= 0 {
		return desktop.Region{}
	}
	return desktop.Region{X: float64(box.X), Y: float64(box.Y), Width: float64(box.Width), Height: float64(box.Height)}
}

// windowView is the view from a top-level element.
func (q *query) windowView(o object) view {
	extents := q.extents(o)
	if extents.Empty() {
		return view{}
	}
	if v := fit(extents, q.name(o), q.panes()); v.placed {
		return v
	}
	return q.fitInShadow(o, extents)
}

// place returns where all of an element is, and the view of its children.
func (q *query) place(o object, r role, v view) (whole desktop.Region, inside view) {
	coordinates := q.coordinates()
	if v.inMenu {
		coordinates = inWindow
	}
	extents := q.extentsIn(o, coordinates)
	if r == documentWeb && q.toolkit == chromium && !v.inPage {
		v.mapping = q.pageMapping(o, extents, v)
	}
	onWayland := v.pane.Scale != 0
	if q.toolkit == gtk4 && (r == menu || r.group()) || q.toolkit == qt && onWayland && r.is(popupMenu, list) {
		v = q.intoPopover(o, r, extents, v)
	}
	if v.placed && !extents.Empty() {
		whole = v.region(extents)
	}
	if q.toolkit == libreOffice && !whole.Empty() {
		// It fills the window below the menu bar, wherever it says that it is.
		if window := v.pane.Solid; r == rootPane && whole.Width == window.Width {
			v.drawn = desktop.Point{X: window.X - whole.X, Y: window.Y + window.Height - whole.Y - whole.Height}
		}
		if v.drawn != (desktop.Point{}) && (v.inSheet || !q.isWidget(o)) {
			whole.X += v.drawn.X
			whole.Y += v.drawn.Y
		}
	}
	if r == menu && q.usesGTK3() && onWayland {
		v = q.intoMenu(o, v)
	}
	return whole, q.narrow(v, r, whole)
}

// pageMapping is for a page of Chromium, which counts in the pixels that it draws. How
// many make a point shows in the view that the page fills.
func (q *query) pageMapping(page object, extents desktop.Region, v view) mapping {
	const steps = 120 // of a scale, as Wayland has them
	m := mapping{scale: 1, shift: v.pane.Root}
	if v.pane.Scale == 0 {
		return m
	}
	m.scale = 1 / v.pane.Scale
	if holder := q.extents(q.parent(page)); !holder.Empty() && !extents.Empty() {
		m.scale = steps / math.Round(steps*extents.Width/(holder.Width*v.scale))
	}
	return m
}

func (q *query) isWidget(o object) bool { return q.attributes(o)["toolkit"] == "gtk" }

// narrow returns the view inside an element whose place is whole.
func (q *query) narrow(v view, r role, whole desktop.Region) view {
	v.holder, v.inText = whole, false
	v.inPage = v.inPage || r == documentWeb
	v.inSheet = v.inSheet || r == documentSpreadsheet
	// A page's lists and tables do not clip, and Qt's scroll areas have no role of their own.
	clips := r.scrolls() && (!v.inPage || r.is(documentWeb, internalFrame, listBox)) || q.toolkit == qt && r.group()
	switch {
	case r.is(menuBar, menu, popupMenu, comboBox) && (!v.inPage || r == comboBox):
		v.clip, v.scrolls = nil, false // what it opens hangs over everything
	case clips && !whole.Empty():
		v.clip, v.scrolls = new(v.cut(whole)), true
	}
	return v
}

// cut returns the part of a place that shows.
func (v view) cut(whole desktop.Region) desktop.Region {
	if v.clip == nil {
		return whole
	}
	return whole.Intersect(*v.clip)
}

// maxAncestors bounds the climb from an element to its window.
const maxAncestors = 300

// lineage lists an element's window and all below that down to its parent. It is
// empty for a window, and not found for an element that hangs from none.
func (q *query) lineage(o object) (line []object, found bool) {
	for range maxAncestors {
		o = q.parent(o)
		if o.null() || o.Path == rootPath {
			return line, !o.null()
		}
		line = append([]object{o}, line...)
	}
	return nil, false
}

// viewOf works out an element's view as a walk from its window would have.
// It is not found if the element or something above it is hidden.
func (q *query) viewOf(o object) (v view, top object, found bool) {
	line, found := q.lineage(o)
	if len(line) == 0 {
		return q.windowView(o), o, found
	}
	v = q.windowView(line[0])
	for _, above := range each(q, line, q.sight) {
		if q.hidden(above, v) {
			return v, line[0], false
		}
		if q.toolkit != gtk3 && !q.toolkit.browser() || !above.role.group() || above.role.scrolls() {
			_, v = q.place(above.object, above.role, v)
		}
	}
	return v, line[0], found
}
