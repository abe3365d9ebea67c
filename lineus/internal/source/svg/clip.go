package svg

import (
	"cmp"
	"slices"
	"sync"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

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
	f.matrix, f.clip = geom.Identity, nil
	f.clipping, f.measuring = true, true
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
	m := unitsOf(source.attr("clipPathUnits"), func() geom.Rect { return w.measure(n, *f) })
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

// unitsOf returns the transform from a pattern's, mask's or clip's units, which may be shares of a box.
func unitsOf(units string, box func() geom.Rect) geom.Matrix {
	if units != "objectBoundingBox" {
		return geom.Identity
	}
	b := box()
	return geom.Translation(b.Min).After(geom.Scaling(b.Size().X, b.Size().Y))
}

// regionOf reads the x, y, width and height of a pattern or mask, whose defaults are given.
func regionOf(attr func(string) string, units string, box func() geom.Rect, f *frame, otherwise geom.Rect) geom.Rect {
	across, down := f.across(), f.down()
	units = cmp.Or(units, "objectBoundingBox")
	if units == "objectBoundingBox" {
		across.percentOf, down.percentOf = 1, 1
	}
	read := func(name string, r ruler, share float64) float64 {
		if value, given := r.length(attr(name)); given {
			return value
		}
		return share * r.percentOf
	}
	corner := geom.Point{X: read("x", across, otherwise.Min.X), Y: read("y", down, otherwise.Min.Y)}
	size := geom.Point{X: read("width", across, otherwise.Size().X), Y: read("height", down, otherwise.Size().Y)}
	m := unitsOf(units, box)
	return geom.Rect{Min: m.Apply(corner), Max: m.Apply(corner.Add(size))}
}

// clipToBox narrows f to a box in its units.
func (f *frame) clipToBox(box geom.Rect) {
	f.clip = &clip{[]figure{{path: rectangle(box.Min, box.Size(), geom.Point{}), matrix: f.matrix}}, f.clip}
}

// maskTo narrows f to where the mask of the element n lets it show. A pen cannot fade, so a mask is a clip.
func (w *walker) maskTo(n *node, f *frame) {
	if f.mask == "" || f.mask == "none" || f.clipping {
		return
	}
	source := w.referenced(f.mask)
	if source == nil || source.name != "mask" {
		w.warn.leftOut("a mask that is no <mask> in the file, so what it masks is drawn whole")
		return
	}
	box := sync.OnceValue(func() geom.Rect { return w.measure(n, *f) })
	area := regionOf(source.attr, source.attr("maskUnits"), box, f, geom.Rect{Max: geom.Point{X: 1, Y: 1}}.Grow(0.1))
	units := unitsOf(source.attr("maskContentUnits"), box)
	if !w.enter(source) {
		return
	}
	defer w.leave()
	inner := frame{style: w.styleInPlace(source), viewport: f.viewport, fade: 1, matrix: f.matrix.After(units)}
	inner.masking = true
	byAlpha := source.property("mask-type") == "alpha"
	f.clipToBox(area)
	f.clip = &clip{outer: f.clip}
	for _, it := range w.collect(func() { w.children(source, &inner) }) {
		f.clip.figures = w.addToMask(f.clip.figures, it.figure, it.fill, it.fade, byAlpha)
		f.clip.figures = w.addToMask(f.clip.figures, it.stroked(), it.stroke, it.fade, byAlpha)
	}
}

// addToMask adds a figure that shows, or that takes away if it is dark and opaque.
func (w *walker) addToMask(figures []figure, f figure, p paint, fade float64, byAlpha bool) []figure {
	const leastShown = 0.1
	if p.kind == none {
		return figures
	}
	if p.varies {
		w.warn.leftOut("the fading in a <mask>, so what it fades is drawn plain")
	}
	shows := p.brightest
	if byAlpha {
		shows = p.alpha
	}
	f.hole = shows*fade < leastShown
	if f.hole && p.alpha*fade < seeThrough {
		return figures
	}
	return append(figures, f)
}
