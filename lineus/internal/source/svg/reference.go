package svg

import (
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
		inner.style = w.styleOf(target, &f.style)
		if target.name == "symbol" {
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
		f.clipToBox(geom.Rect{Max: size})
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
