package svg

import (
	"fmt"
	"image/color"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// figure is a path placed in the document.
type figure struct {
	path    path
	matrix  geom.Matrix
	evenOdd bool
	clip    *clip
}

// clip shows what is inside any of its figures and inside the outer clip.
type clip struct {
	figures []figure
	outer   *clip
}

// item is one painted figure.
type item struct {
	figure
	traced   bool // its centre line is drawn
	caps     bool // so a line of no length is a dot
	outlined bool // the edge of its fill is drawn
	opaque   bool // its fill hides the items from floor on
	floor    int
	white    bool    // it is a white fill with no stroke, which shows only against another fill
	darkness float64 // of its fill, as seen on white
	dashing  dashing

	layer                *layerName
	lettering            bool
	lineColor, fillColor color.RGBA
}

// frame is what an element takes from those around it.
type frame struct {
	style
	matrix   geom.Matrix
	viewport geom.Point
	clip     *clip
	fade     float64 // the product of the groups' opacities
	floor    int     // where the innermost see-through group begins among the items
	clipping bool    // collecting a clip path, where paint does not count
	context  [2]paint
	layer    *layerName
}

func (f *frame) across() ruler { return ruler{f.viewport.X, f.fontSize} }
func (f *frame) down() ruler   { return ruler{f.viewport.Y, f.fontSize} }
func (f *frame) diagonal() ruler {
	return ruler{math.Hypot(f.viewport.X, f.viewport.Y) / math.Sqrt2, f.fontSize}
}

// seeThrough is the opacity under which a fill hides nothing.
const seeThrough = 0.9

// walker turns the tree into items, back to front.
type walker struct {
	face   Face
	ids    map[string]*node
	paints map[string]paint
	layers map[*node]*layerName
	open   []*node // the elements being drawn, to catch cycles
	items  []item
	warn   warnings
	work   int
}

// spend charges for work, and reports whether any may still be done.
func (w *walker) spend(work int) bool {
	w.work += work
	return w.work <= maxWalk
}

func (w *walker) byFragment(href string) *node {
	id, local := strings.CutPrefix(href, "#")
	if !local {
		return nil
	}
	if unescaped, err := url.PathUnescape(id); w.ids[id] == nil && err == nil {
		id = unescaped
	}
	return w.ids[id]
}

// referenced returns the element that a url(#id) names, or nil.
func (w *walker) referenced(value string) *node {
	_, inner, _ := strings.Cut(value, "(")
	inner, _, _ = strings.Cut(inner, ")")
	return w.byFragment(strings.Trim(inner, `"' `))
}

// enter marks an element as being drawn. It refuses one that is inside itself.
func (w *walker) enter(n *node) bool {
	if slices.Contains(w.open, n) {
		w.warn.leftOut("an element that refers to itself")
		return false
	}
	if len(w.open) > 2*maxDepth {
		w.spend(maxWalk)
	}
	if !w.spend(elementCost) {
		return false
	}
	w.open = append(w.open, n)
	return true
}

func (w *walker) leave() { w.open = w.open[:len(w.open)-1] }

// undrawn are the elements that show nothing where they stand.
var undrawn = []string{
	"", "defs", "symbol", "clipPath", "mask", "marker", "pattern", "linearGradient", "radialGradient", "filter", "style",
	"title", "desc", "metadata", "view", "cursor", "font", "font-face", "color-profile", "script", "link",
}

func (w *walker) children(n *node, f *frame) {
	for _, child := range n.children {
		w.element(child, f)
	}
}

func (w *walker) element(n *node, parent *frame) {
	if slices.Contains(undrawn, n.name) || !conditionsHold(n) || !w.enter(n) {
		return
	}
	defer w.leave()
	f := *parent
	f.style = w.styleOf(n, &parent.style)
	if w.place(n, &f) {
		w.content(n, &f)
	}
}

// place applies an element's transform, opacity and clip, and reports whether it can show.
func (w *walker) place(n *node, f *frame) bool {
	if f.display == "none" || !w.enterLayer(n, f) {
		return false
	}
	if f.transform != "" {
		box := geom.Rect{Max: f.viewport}
		if f.transformBox == "fill-box" {
			box = w.measure(n, *f)
		}
		size := box.Max.Sub(box.Min)
		m, ok := readTransform(f.transform, ruler{size.X, f.fontSize}, ruler{size.Y, f.fontSize})
		if !ok {
			w.warn.leftOut("a transform that is not understood")
		}
		f.matrix = f.matrix.After(m.About(readOrigin(f.origin, box, f.fontSize)))
	}
	if !f.clipping {
		f.fade *= f.opacity
		if f.opacity < seeThrough {
			f.floor = len(w.items)
		}
	}
	if f.fade == 0 || f.matrix.Collapses() {
		return false
	}
	if f.mask != "" && f.mask != "none" {
		w.warn.leftOut("a <mask>, so what it masks is drawn whole")
	}
	if f.filter != "" && f.filter != "none" {
		w.warn.leftOut("a <filter>, so what it changes is drawn plain")
	}
	w.clipTo(f.clipPath, n, f)
	return true
}

func (w *walker) content(n *node, f *frame) {
	if p, isShape := w.shape(n, f); isShape {
		w.paintShape(n, p, f)
		w.markers(n, p, f)
		w.noteAnimation(n)
		return
	}
	switch n.name {
	case "g", "a":
		w.children(n, f)
	case "switch":
		if i := slices.IndexFunc(n.children, func(c *node) bool {
			return !slices.Contains(undrawn, c.name) && c.name != "foreignObject" && conditionsHold(c)
		}); i >= 0 {
			w.element(n.children[i], f)
		} else {
			w.children(n, f) // for the warning
		}
	case "svg":
		w.viewport(n, n, f)
	case "use":
		w.use(n, f)
	case "text":
		w.text(n, f)
	case "image":
		w.warn.leftOut("an <image>; the trace and stipple producers draw pictures")
	default:
		w.warn.leftOut(fmt.Sprintf("<%.40s>", n.name))
	}
}

func (w *walker) noteAnimation(n *node) {
	if slices.ContainsFunc(
		n.children,
		func(c *node) bool { return c.name == "set" || strings.HasPrefix(c.name, "animate") },
	) {
		w.warn.leftOut("an animation")
	}
}

// conditionsHold answers as an English viewer with no extensions would.
func conditionsHold(n *node) bool {
	english := func(tag string) bool { tag, _, _ = strings.Cut(strings.TrimSpace(tag), "-"); return tag == "en" }
	return !n.has("requiredExtensions") &&
		(!n.has("systemLanguage") || slices.ContainsFunc(strings.Split(n.attr("systemLanguage"), ","), english))
}

func (w *walker) paintShape(n *node, p path, f *frame) {
	if len(p) == 0 || !f.visible() {
		return
	}
	it := item{figure: figure{p, f.matrix, f.fillRule == "evenodd", f.clip}, floor: f.floor, layer: f.layer}
	if f.clipping {
		it.evenOdd = f.clipRule == "evenodd"
		w.items = append(w.items, it)
		return
	}
	fill, stroke := f.resolve(f.fill, f.fillOpacity), f.resolve(f.stroke, f.strokeOpacity)
	if width, ok := f.diagonal().length(f.strokeWidth); ok && width <= 0 && stroke.kind == solid {
		stroke.kind = none
	}
	bare := f.fill.kind == unnamed && f.stroke.kind == unnamed
	it.fillColor, it.lineColor = fill.color, fill.color
	if stroke.kind == solid {
		it.lineColor = stroke.color
	}
	it.traced = stroke.kind == solid || bare
	it.caps = f.lineCap == "round" || f.lineCap == "square"
	if stroke.kind == solid {
		it.dashing = dashingOf(n, f)
	}
	if n.name != "line" && fill.kind != none {
		it.darkness = fill.darkness * fill.alpha * f.fade
		it.opaque = fill.kind == solid && fill.alpha >= seeThrough
		it.outlined = fill.darkness > nearWhite && (fill.kind == solid || !it.traced)
		it.white = !it.outlined && !it.traced
	}
	if it.traced || it.outlined || it.white {
		w.items = append(w.items, it)
	}
}

// resolve returns a paint as solid, none, or unnamed with the black that viewers give it.
func (f *frame) resolve(p paint, opacity float64) paint {
	switch p.kind {
	case unnamed:
		p.color, p.darkness, p.alpha = layer.Black, 1, 1
	case currentColor:
		p = f.color
	case contextFill, contextStroke:
		p = f.context[p.kind-contextFill]
	}
	p.alpha *= opacity
	if p.alpha == 0 {
		p.kind = none
	}
	return p
}
