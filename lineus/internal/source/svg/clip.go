package svg

import (
	"slices"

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
