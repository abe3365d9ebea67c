package svg

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// frame is what an element takes from those around it.
type frame struct {
	style
	matrix   geom.Matrix
	viewport geom.Point
	clip     *clip
	fade     float64 // the product of the groups' opacities
	floor    int     // where the innermost see-through group begins among the items
	blends   bool    // within a group that only darkens what is beneath
	context  [2]paint
	layer    *layerName

	rise      float64 // of text above its line
	highlight paint   // behind a label's text

	clipping  bool // collecting a clip path or a box, where paint does not count
	measuring bool // it is a box
	masking   bool // collecting a mask, where no paint is too faint
}

func (f *frame) across() ruler { return ruler{f.viewport.X, f.fontSize} }
func (f *frame) down() ruler   { return ruler{f.viewport.Y, f.fontSize} }
func (f *frame) diagonal() ruler {
	return ruler{math.Hypot(f.viewport.X, f.viewport.Y) / math.Sqrt2, f.fontSize}
}

// walker turns the tree into items, back to front.
type walker struct {
	names
	face   Face
	layers map[*node]*layerName
	canvas *geom.Rect
	pixel  float64 // in the document's units
	open   []*node // the elements being drawn, to catch cycles
	items  []item
	warn   warnings
	work   int

	pictures     map[*node]*picture
	pictureReads int
	tiled        int // items that patterns have made
}

// names is what references mean within one document.
type names struct {
	ids    map[string]*node
	paints map[string]paint
}

func namesIn(root *node) names {
	all := names{ids: map[string]*node{}, paints: map[string]paint{}}
	root.each(func(n *node) {
		if id := n.attr("id"); id != "" && all.ids[id] == nil {
			all.ids[id] = n
		}
	})
	return all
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
	"title", "desc", "metadata", "view", "cursor", "font", "font-face", "color-profile", "link",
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
	f := spareFrames.Get().(*frame)
	defer spareFrames.Put(f)
	*f = *parent
	f.style = w.styleOf(n, &parent.style)
	if w.place(n, f) {
		w.content(n, f)
	}
}

// spareFrames saves a kilobyte of garbage for each element. No item keeps its frame.
var spareFrames = sync.Pool{New: func() any { return new(frame) }}

// place applies an element's transform, opacity and clip, and reports whether it can show.
func (w *walker) place(n *node, f *frame) bool {
	// "contents" shows only an element's children, and a shape has none.
	hidden := f.display == "none" || f.display == "contents" && !slices.Contains([]string{"g", "use", "svg"}, n.name)
	if hidden || !w.enterLayer(n, f) {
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
	w.effects(n, f)
	w.clipTo(f.clipPath, n, f)
	w.maskTo(n, f)
	return true
}

// effects takes in how an element is mixed with what is beneath, and warns of what a pen cannot follow.
func (w *walker) effects(n *node, f *frame) {
	if f.filter != "" && f.filter != "none" {
		w.warn.leftOut("a <filter>, so what it changes is drawn plain")
	}
	for _, d := range n.css {
		switch {
		case d.value == "none" || d.value == "normal":
		case d.name == "mix-blend-mode" && (d.value == "multiply" || d.value == "darken"):
			f.blends = true
		case d.name == "animation" || d.name == "animation-name":
			w.warn.leftOut("an animation")
		case slices.Contains(unreadProperties, d.name):
			w.warn.leftOut(fmt.Sprintf("the CSS property %s: %.30s", d.name, d.value))
		}
	}
}

// unreadProperties change what a viewer shows, and nothing here.
var unreadProperties = []string{
	"mix-blend-mode",
	"rotate",
	"scale",
	"translate",
	"offset-path",
	"mask-image",
	"-webkit-mask",
	"-webkit-mask-image",
	"zoom",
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
			return !slices.Contains(undrawn, c.name) && conditionsHold(c)
		}); i >= 0 {
			w.element(n.children[i], f)
		}
	case "svg":
		w.viewport(n, n, f)
	case "use":
		w.use(n, f)
	case "text":
		w.text(n, f)
	case "image":
		w.image(n, f)
	case "foreignObject":
		w.foreignObject(n, f)
	case "script":
		w.warn.leftOut("whatever a <script> would draw")
	default:
		w.warn.leftOut(fmt.Sprintf("<%.40s>", n.name))
	}
}

func (w *walker) noteAnimation(n *node) {
	animates := func(c *node) bool { return c.name == "set" || strings.HasPrefix(c.name, "animate") }
	if slices.ContainsFunc(n.children, animates) {
		w.warn.leftOut("an animation")
	}
}

// conditionsHold answers as an English browser would.
func conditionsHold(n *node) bool {
	english := func(tag string) bool {
		language, _, _ := strings.Cut(strings.TrimSpace(tag), "-")
		return language == "en"
	}
	if n.has("requiredExtensions") && n.attr("requiredExtensions") != htmlSpace {
		return false
	}
	return !n.has("systemLanguage") || slices.ContainsFunc(strings.Split(n.attr("systemLanguage"), ","), english)
}
