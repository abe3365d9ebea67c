package svg

import (
	"image/color"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// survey decides what only the whole document can tell.
func (d *Document) survey(warn *warnings) (notes []string) {
	d.takeUnnamedAsBlack()
	if !slices.ContainsFunc(d.items, func(it item) bool { return it.inked() }) && d.darkenPaper() {
		notes = append(notes, "All of the SVG is white, so it is drawn as it would look on dark paper.")
	}
	d.firstInk = slices.IndexFunc(d.items, func(it item) bool { return it.inked() })
	if d.firstInk < 0 {
		d.firstInk = len(d.items)
		return notes
	}
	first := &d.items[d.firstInk]
	d.darkGround = first.fill.darkness > 0.5 && first.fill.kind == solid && d.coversCanvas(first)
	tintedPaper := first.flat() && first.fill.depth < pale && !first.traced() && first.clip == nil && d.coversCanvas(first)
	if tintedPaper && d.firstInk < len(d.items)-1 {
		first.backdrop = true
		d.paper = first.fill.color
	}

	seen := map[color.RGBA]bool{}
	for i := range d.items {
		it := &d.items[i]
		it.matched = it.plainStroke() && seen[it.stroke.color]
		d.repeatsColors = d.repeatsColors || it.matched
		if it.flat() && !it.whiteFill() {
			d.repeatsColors = d.repeatsColors || seen[it.fill.color] && !it.traced()
			seen[it.fill.color] = true
		}
	}
	if d.hasStrayWhite() {
		warn.leftOut("white shapes that lie on white paper; give them a colour to draw them")
	}
	return notes
}

// takeUnnamedAsBlack fills the closed shapes that name no paint, as viewers do, if other shapes
// are filled in colour. Where none is, the file is line work whose maker never thought of fills.
func (d *Document) takeUnnamedAsBlack() {
	if !slices.ContainsFunc(d.items, func(it item) bool { return it.fill.kind == solid && !it.whiteFill() }) {
		return
	}
	for i := range d.items {
		if it := &d.items[i]; it.fill.kind == unnamed && it.stroke.kind == none && it.path.closed() {
			it.fill.kind = solid
			it.bare = false
		}
	}
}

func (d *Document) isPaper(c color.RGBA) bool { return d.paper.A != 0 && c == d.paper }

func (d *Document) coversCanvas(it *item) bool {
	const slack = 0.01 // of the canvas
	return d.canvas != nil && it.bounds().Grow(slack*d.canvas.Size().X).Holds(*d.canvas) &&
		len(it.path) == 1 && !slices.ContainsFunc(it.path[0].segments, func(s segment) bool { return s.curved }) &&
		len(it.path[0].segments) <= 4
}

// darkenPaper turns white paint into ink, but for a background. It reports whether there was any.
func (d *Document) darkenPaper() (found bool) {
	for i := range d.items {
		it := &d.items[i]
		if d.coversCanvas(it) && it.clip == nil {
			continue
		}
		for _, p := range []*paint{&it.fill, &it.stroke} {
			if p.kind == solid {
				p.darkness, p.depth = 1, 1
				found = true
			}
		}
	}
	return found
}

// hasStrayWhite looks for white that neither erases anything nor lies behind it, as in a logo for dark pages.
func (d *Document) hasStrayWhite() bool {
	const mostLooks = 100
	var white []geom.Rect
	for i := range d.items {
		if it := &d.items[i]; !it.inked() && len(white) < mostLooks {
			white = append(white, it.bounds().Grow(it.line.width*it.matrix.Stretch()))
		}
	}
	white = slices.DeleteFunc(white, func(box geom.Rect) bool { return !d.visible().Meets(box.Min, box.Max) })
	for i := 0; i < len(d.items) && len(white) > 0; i++ {
		if it := &d.items[i]; it.inked() {
			ink := it.bounds()
			white = slices.DeleteFunc(white, func(box geom.Rect) bool { return ink.Meets(box.Min, box.Max) })
		}
	}
	return len(white) > 0
}

// whyBlank explains a drawing with no lines, of which nothing was left out.
func (d *Document) whyBlank() string {
	canvas, _ := d.Canvas()
	onCanvas := func(it item) bool { return canvas.Meets(it.bounds().Min, it.bounds().Max) }
	switch {
	case len(d.items) == 0:
		return "The SVG shows no shape: it has none outside <defs>, or each is hidden, unpainted, transparent or of no size."
	case d.firstInk == len(d.items):
		return "The SVG shows only a white background."
	case !slices.ContainsFunc(d.items[d.firstInk:], onCanvas):
		return "Every shape of the SVG lies outside its canvas; correct its viewBox, width and height."
	}
	return "Every shape of the SVG is clipped or masked away, covered by white, or of no length."
}
