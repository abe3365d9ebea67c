package atspi

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Bits of AtspiStateType.
const (
	stateChecked   = 4
	stateDefunct   = 6
	stateEditable  = 7
	stateEnabled   = 8
	stateFocused   = 12
	stateSensitive = 24
	stateShowing   = 25
	stateVisible   = 30
)

const (
	appRole      = "AXApplication"
	passwordRole = "AXSecureTextField"
	// maxChildren is the most that are asked for; a spreadsheet claims billions.
	maxChildren = 5000
)

// roles has the macOS names that differ from "AX" and the AT-SPI name.
var roles = map[string]string{
	"frame":           "AXWindow",
	"dialog":          "AXWindow",
	"alert":           "AXWindow",
	"file chooser":    "AXWindow",
	"push button":     "AXButton",
	"toggle button":   "AXButton",
	"label":           "AXStaticText",
	"static":          "AXStaticText",
	"text":            "AXStaticText",
	"entry":           "AXTextField",
	"spin button":     "AXTextField",
	"password text":   passwordRole,
	"panel":           "AXGroup",
	"filler":          "AXGroup",
	"section":         "AXGroup",
	"viewport":        "AXGroup",
	"grouping":        "AXGroup",
	"generic":         "AXGroup",
	"scroll pane":     "AXScrollArea",
	"document web":    "AXWebArea",
	"icon":            "AXImage",
	"table cell":      "AXCell",
	"table row":       "AXRow",
	"check menu item": "AXMenuItem",
	"radio menu item": "AXMenuItem",
	"page tab list":   "AXTabGroup",
	"page tab":        "AXTab",
	"tool bar":        "AXToolbar",
	"":                "AXUnknown",
}

func roleOf(name string) string {
	role := "AX"
	for word := range strings.FieldsSeq(name) {
		role += strings.ToUpper(word[:1]) + word[1:]
	}
	return cmp.Or(roles[name], role)
}

// reader asks about one element. What the element refuses stays zero, and the
// first real failure is kept.
type reader struct {
	ctx context.Context
	bus bus
	o   object
	err error
}

func ask[T any](r *reader, method string, args ...any) (v T) {
	if r.err == nil {
		if err := r.bus.call(r.ctx, r.o, method, &v, args...); !refused(err) {
			r.err = err
		}
	}
	return v
}

func property[T any](r *reader, iface, name string) T {
	return ask[T](r, "org.freedesktop.DBus.Properties.Get", iface, name)
}

// node reads an element, with its place counted from origin.
func (b bus) node(ctx context.Context, o object, origin image.Point) (axtree.Node[object], error) {
	r, n := &reader{ctx: ctx, bus: b, o: o}, axtree.Node[object]{Handle: o}
	states := ask[[]uint32](r, accessible+".GetState")
	is := func(bit int) bool { return len(states) > 0 && states[0]&(1<<bit) != 0 }
	e := &n.Element
	e.Role, e.Focused = roleOf(ask[string](r, accessible+".GetRoleName")), is(stateFocused)
	inClosedMenu := !is(stateShowing) && slices.Contains([]string{"AXMenu", "AXMenuItem", "AXSeparator"}, e.Role)
	if n.Hidden = len(states) == 0 || is(stateDefunct) || inClosedMenu ||
		!is(stateVisible) && e.Role != appRole; n.Hidden {
		return n, r.err
	}
	if e.Role == "AXStaticText" && is(stateEditable) {
		e.Role = "AXTextField"
	}
	e.Title = axtree.Clip(strings.TrimSpace(property[string](r, accessible, "Name")))
	offers := ask[[]string](r, accessible+".GetInterfaces")
	if slices.Contains(offers, "org.a11y.atspi.Component") && is(stateShowing) {
		e.Region = r.region(origin)
	}
	if slices.Contains(offers, "org.a11y.atspi.Action") && e.Role != "AXGroup" && e.Role != "AXStaticText" &&
		property[int32](r, "org.a11y.atspi.Action", "NActions") > 0 {
		e.Actions = []string{"AXPress"}
	}
	e.Disabled = (e.Actions != nil || e.Role == "AXTextField") && e.Role != appRole && !is(stateEnabled) &&
		!is(stateSensitive)
	e.Value = r.value(*e, offers, is(stateChecked))
	count := property[int32](r, accessible, "ChildCount")
	if count > 0 && count <= maxChildren {
		n.Children = ask[[]object](r, accessible+".GetChildren")
	}
	n.Layout = e.Role == "AXGroup" && e.Title == "" && e.Value == "" && !e.Focused
	return n, r.err
}

func (r *reader) region(origin image.Point) desktop.Region {
	const screen, nowhere = uint32(0), -1 << 20
	box := ask[struct{ X, Y, Width, Height int32 }](r, "org.a11y.atspi.Component.GetExtents", screen)
	if box.X < nowhere || box.Width <= 0 || box.Height <= 0 {
		return desktop.Region{}
	}
	return desktop.Region{
		X:      float64(int(box.X) - origin.X),
		Y:      float64(int(box.Y) - origin.Y),
		Width:  float64(box.Width),
		Height: float64(box.Height),
	}
}

func (r *reader) value(e desktop.Element, offers []string, checked bool) string {
	switch {
	case e.Role == passwordRole:
	case checked:
		return "1"
	case e.Role == "AXCheckBox" || e.Role == "AXRadioButton":
		return "0"
	case slices.Contains(offers, "org.a11y.atspi.Text"):
		length := min(desktop.MaxValueLen, property[int32](r, "org.a11y.atspi.Text", "CharacterCount"))
		// U+FFFC stands where a child is.
		if text := strings.ReplaceAll(
			ask[string](r, "org.a11y.atspi.Text.GetText", int32(0), length),
			"\uFFFC",
			"",
		); strings.TrimSpace(text) != e.Title ||
			e.Title == "" {
			return text
		}
	case slices.Contains(offers, "org.a11y.atspi.Value"):
		return fmt.Sprint(property[float64](r, "org.a11y.atspi.Value", "CurrentValue"))
	}
	return ""
}
