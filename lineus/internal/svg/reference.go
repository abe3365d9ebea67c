package svg

import (
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func corner(n *node, f *frame) geom.Point {
	x, _ := lengthOf(n, f.across(), "x")
	y, _ := lengthOf(n, f.down(), "y")
	return geom.Point{X: x, Y: y}
}

// copies counts the elements that n stands for, so that a file which multiplies
// itself is refused before any copy is made. It stops counting at maxWalk.
func (w *walker) copies(n *node, known map[*node]int, depth int) int {
	if depth > 2*maxDepth {
		return maxWalk
	}
	count := 1
	for _, child := range n.children {
		count = min(count+w.copies(child, known, depth+1), maxWalk)
	}
	if target := w.byFragment(n.attr("href")); n.name == "use" && target != nil {
		if _, begun := known[target]; !begun {
			known[target] = 0 // a cycle adds nothing
			known[target] = w.copies(target, known, depth+1)
		}
		count += known[target]
	}
	return count
}

func (w *walker) use(n *node, f *frame) {
	target := w.byFragment(n.attr("href"))
	if target == nil {
		w.warn.leftOut("a <use> of something that is not in the file")
		return
	}
	for around := n; around != nil; around = around.parent {
		if around == target {
			w.warn.leftOut("an element that refers to itself")
			return
		}
	}
	f.matrix = f.matrix.After(geom.Translation(corner(n, f)))
	f.context = [2]paint{f.resolve(f.fill, 1), f.resolve(f.stroke, 1)}
	if target.name != "symbol" && target.name != "svg" {
		w.element(target, f)
	} else if w.enter(target) {
		defer w.leave()
		inner := *f
		if inner.style = w.styleOf(target, &f.style); target.name == "symbol" {
			inner.display = ""
		}
		if w.place(target, &inner) {
			w.viewport(target, n, &inner)
		}
	}
}

// viewport draws an <svg> or <symbol>, whose size sizer may override.
func (w *walker) viewport(n, sizer *node, f *frame) {
	side := func(r ruler, name string) float64 {
		for _, from := range []*node{sizer, n} {
			if value, given := lengthOf(from, r, name); given {
				return value
			}
		}
		return r.percentOf
	}
	size := geom.Point{X: side(f.across(), "width"), Y: side(f.down(), "height")}
	if size.X <= 0 || size.Y <= 0 {
		return
	}
	f.matrix = f.matrix.After(geom.Translation(corner(n, f)))
	w.inside(n, size, f)
}

// inside draws an element's children in a viewport of this size at the origin.
func (w *walker) inside(n *node, size geom.Point, f *frame) {
	if f.overflow != "visible" && f.overflow != "auto" {
		f.clip = &clip{[]figure{{path: rectangle(geom.Point{}, size, geom.Point{}), matrix: f.matrix}}, f.clip}
	}
	view, inner := viewOf(n, size)
	f.matrix, f.viewport = f.matrix.After(view), inner
	w.children(n, f)
}

// styleInPlace computes the style of an element that inherits from where it
// is written, not from where it is used.
func (w *walker) styleInPlace(n *node) style {
	if n == nil {
		return initialStyle()
	}
	parent := w.styleInPlace(n.parent)
	return w.styleOf(n, &parent)
}

// collect returns the items that draw makes, and keeps them out of the picture.
func (w *walker) collect(draw func()) []item {
	from := len(w.items)
	draw()
	made := slices.Clone(w.items[from:])
	w.items = w.items[:from]
	return made
}

// measure returns the box round an element's geometry, in its own units.
func (w *walker) measure(n *node, f frame) geom.Rect {
	f.matrix, f.clip, f.clipping = geom.Identity, nil, true
	var box geom.Extent
	for _, it := range w.collect(func() { w.content(n, &f) }) {
		var hull geom.Extent
		it.path.hull(geom.Identity, &hull)
		for _, s := range it.path {
			for _, p := range s.flatten(hull.Min.Dist(hull.Max) / 1e4) {
				box.Add(it.matrix.Apply(p))
				w.spend(1)
			}
		}
	}
	return box.Rect
}

// clipTo narrows f by the clip-path value of the element n.
func (w *walker) clipTo(value string, n *node, f *frame) {
	if value == "" || value == "none" {
		return
	}
	source := w.referenced(value)
	if source == nil || source.name != "clipPath" {
		w.warn.leftOut("a clip-path that is no <clipPath> in the file, so what it clips is drawn whole")
		return
	}
	m := geom.Identity
	if source.attr("clipPathUnits") == "objectBoundingBox" {
		box := w.measure(n, *f)
		m = geom.Translation(box.Min).After(geom.Scaling(box.Max.X-box.Min.X, box.Max.Y-box.Min.Y))
	}
	if !w.enter(source) {
		return
	}
	defer w.leave()
	inner := frame{style: w.styleInPlace(source), viewport: f.viewport, fade: 1, clipping: true}
	own, _ := readTransform(inner.transform, f.across(), f.down())
	inner.matrix = f.matrix.After(own).After(m)
	w.clipTo(inner.clipPath, n, f)
	f.clip = &clip{outer: f.clip}
	for _, it := range w.collect(func() { w.children(source, &inner) }) {
		f.clip.figures = append(f.clip.figures, it.figure)
	}
}

// vertex is where a marker can stand, with the path's direction on either side.
type vertex struct{ at, in, out geom.Point }

func vertices(p path) (all []vertex) {
	for _, s := range p {
		first, from := len(all), s.start
		all = append(all, vertex{at: from})
		begins := true
		for _, c := range s.segments {
			// A control point that sits on its end says nothing; the next one does.
			direction := func(options ...geom.Point) geom.Point {
				return options[max(0, slices.IndexFunc(options, func(d geom.Point) bool { return d != geom.Point{} }))]
			}
			if begins {
				all[len(all)-1].out = direction(c.c1.Sub(from), c.c2.Sub(from), c.to.Sub(from))
			}
			if begins = !c.inArc; begins {
				all = append(all, vertex{at: c.to, in: direction(c.to.Sub(c.c2), c.to.Sub(c.c1), c.to.Sub(from))})
			}
			from = c.to
		}
		if last := len(all) - 1; s.closed {
			all[first].in, all[last].out = all[last].in, all[first].out
		}
	}
	return all
}

// heading returns the angle half way between the directions in and out.
func (v vertex) heading() float64 {
	in, out := math.Atan2(v.in.Y, v.in.X), math.Atan2(v.out.Y, v.out.X)
	switch (geom.Point{}) {
	case v.in:
		return out
	case v.out:
		return in
	}
	return in + math.Remainder(out-in, 2*math.Pi)/2
}

func (w *walker) markers(n *node, p path, f *frame) {
	if f.markers == [3]string{} || f.clipping || !f.visible() || n.name != "path" && n.name != "line" && !strings.HasPrefix(n.name, "poly") {
		return
	}
	all := vertices(p)
	for i, v := range all {
		for place, here := range [3]bool{i == 0, i > 0 && i < len(all)-1, i == len(all)-1} {
			if marker := w.referenced(f.markers[place]); here && marker != nil && marker.name == "marker" {
				w.marker(marker, v, place == 0, *f)
			}
		}
	}
}

func (w *walker) marker(n *node, v vertex, atStart bool, f frame) {
	if !w.enter(n) {
		return
	}
	defer w.leave()
	get := func(r ruler, name string, otherwise float64) float64 {
		if value, given := lengthOf(n, r, name); given {
			return value
		}
		return otherwise
	}
	size := geom.Point{X: get(f.across(), "markerWidth", 3), Y: get(f.down(), "markerHeight", 3)}
	scale := 1.0
	if width, ok := f.diagonal().length(f.strokeWidth); ok && n.attr("markerUnits") != "userSpaceOnUse" {
		scale = width
	}
	turn, fixed := (&scanner{n.attr("orient")}).angle()
	switch orient := n.attr("orient"); {
	case orient == "auto-start-reverse" && atStart:
		turn = v.heading() + math.Pi
	case strings.HasPrefix(orient, "auto"):
		turn = v.heading()
	case !fixed:
		turn = 0
	}
	view, _ := viewOf(n, size)
	pin := view.Apply(geom.Point{X: get(f.across(), "refX", 0), Y: get(f.down(), "refY", 0)})
	f.matrix = f.matrix.After(geom.Translation(v.at)).After(geom.Rotation(turn)).After(geom.Scaling(scale, scale)).After(geom.Translation(pin.Scale(-1)))
	f.context = [2]paint{f.resolve(f.fill, 1), f.resolve(f.stroke, 1)}
	if f.style = w.styleInPlace(n); size.X > 0 && size.Y > 0 && scale > 0 {
		w.inside(n, size, &f)
	}
}
