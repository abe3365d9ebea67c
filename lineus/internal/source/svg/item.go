package svg

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// figure is a path placed in the document. It stands for the path's inside, or with a band for its stroke's.
type figure struct {
	path    path
	matrix  geom.Matrix
	evenOdd bool
	band    *band
	clip    *clip
	hole    bool // in a clip, it takes away from the figures before it
}

// band is the shape of a stroke, in its path's units.
type band struct {
	width     float64
	cap, join string
	dashing   dashing
	halo      float64 // how much wider a letter's white outline is
}

// capped reports whether a line of no length is a dot.
func (b *band) capped() bool { return b.cap == "round" || b.cap == "square" }

// clip shows what is inside its figures and inside the outer clip.
type clip struct {
	figures []figure
	outer   *clip
}

// item is one painted figure.
type item struct {
	figure
	fill, stroke paint // each solid or none; or for a fill, unnamed
	line         *band // the stroke's shape
	bare         bool  // no paint is named, so its path is drawn as a line

	fade   float64 // the product of its groups' opacities
	floor  int     // the first item that it can hide
	blends bool    // it only darkens what is beneath

	layer    *layerName
	capital  float64  // if it is a letter, its capitals' height in its path's units
	picture  *picture // which fills it
	quiet    bool     // it is white, and only erases
	backdrop bool     // it is the canvas's own colour, and has no edge
	matched  bool     // all its paint has the colour of an earlier fill, on which it would not show
}

// Shares of full ink.
const (
	nearWhite  = 0.02 // passes for paper
	faint      = 0.06 // is left out, since a pen has no half measures
	palest     = 0.08 // is the lightest fill that is hatched
	pale       = 0.15 // veils what is beneath as white does
	seeThrough = 0.9  // is the opacity under which a fill hides nothing
)

func (it *item) whiteFill() bool { return it.fill.kind == solid && it.fill.depth <= nearWhite }

func (it *item) whiteStroke() bool { return it.stroke.kind == solid && it.stroke.depth < faint }

// traced reports whether the item's path is drawn in ink.
func (it *item) traced() bool { return it.bare || it.stroke.kind == solid && !it.whiteStroke() }

// outlined reports whether the edge of its fill is drawn, wherever that shows.
func (it *item) outlined() bool {
	return !it.whiteFill() && !it.backdrop && (it.fill.kind == solid || it.fill.kind == unnamed && !it.traced())
}

func (it *item) inked() bool { return it.traced() || it.outlined() || it.picture != nil || it.backdrop }

// hides reports whether a paint of the item hides the items from its floor on.
func (it *item) hides(p paint) bool { return p.kind == solid && p.alpha >= seeThrough && !it.blends }

// plainStroke reports whether its stroke is opaque, and any fill is no different.
func (it *item) plainStroke() bool {
	opaque := it.stroke.kind == solid && it.stroke.alpha*it.fade == 1 && !it.stroke.varies && !it.blends
	unfilled := it.fill.kind == none || it.fill.kind == unnamed && !it.path.closed()
	return opaque && (unfilled || it.flat() && it.fill.color == it.stroke.color)
}

// flat reports whether its fill looks the same all over, whatever is beneath.
func (it *item) flat() bool {
	return it.hides(it.fill) && it.fill.alpha*it.fade == 1 && !it.fill.varies
}

// darkness is that of its fill, as seen on white.
func (it *item) darkness() float64 {
	if it.fill.kind == none || it.backdrop {
		return 0
	}
	return it.fill.darkness * it.fill.alpha * it.fade
}

// stroked returns the figure that its stroke covers.
func (it *item) stroked() figure {
	f := it.figure
	f.band = it.line
	f.evenOdd = false
	return f
}

func (it *item) bounds() geom.Rect {
	var hull geom.Extent
	it.path.hull(it.matrix, &hull)
	return hull.Rect
}

// hasFlatBox reports whether its bounding box has no area.
func (p path) hasFlatBox() bool {
	var hull geom.Extent
	p.hull(geom.Identity, &hull)
	return hull.Min.X == hull.Max.X || hull.Min.Y == hull.Max.Y
}

// closed reports whether every subpath ends where it began.
func (p path) closed() bool {
	return !slices.ContainsFunc(p, func(s subpath) bool { return s.end() != s.start })
}

// moved returns a transformed copy.
func (p path) moved(m geom.Matrix) path {
	p = slices.Clone(p)
	for i := range p {
		p[i].start = m.Apply(p[i].start)
		p[i].segments = slices.Clone(p[i].segments)
		for j := range p[i].segments {
			s := &p[i].segments[j]
			s.c1, s.c2, s.to = m.Apply(s.c1), m.Apply(s.c2), m.Apply(s.to)
		}
	}
	return p
}

// item returns an unpainted item in this frame.
func (f *frame) item(p path) item {
	return item{
		figure: figure{path: p, matrix: f.matrix, clip: f.clip},
		fill:   paint{kind: none},
		stroke: paint{kind: none},
		line:   noBand,
		fade:   f.fade,
		floor:  f.floor,
		blends: f.blends,
		layer:  f.layer,
	}
}

var noBand = &band{}

func (w *walker) paintShape(n *node, p path, f *frame) {
	if len(p) == 0 || !f.visible() {
		return
	}
	it := f.item(p)
	if f.clipping {
		it.evenOdd = f.clipRule == "evenodd"
		w.add(it, f)
		return
	}
	it.evenOdd = f.fillRule == "evenodd"
	it.bare = f.fill.kind == unnamed && f.stroke.kind == unnamed && !f.masking
	if n.name != "line" {
		it.fill = f.resolve(f.fill, f.fillOpacity)
	}
	if it.fill.pattern != nil {
		if w.tile(n, it.fill.pattern, it.figure, f) {
			it.fill = paint{kind: none}
		} else {
			w.warn.leftOut("the tiles of a <pattern> that has too many, so it counts as pale grey")
		}
	}
	w.strokeShape(&it, n, f)
	w.add(it, f)
}

func (f *frame) lineWidth() float64 {
	width, given := f.diagonal().length(f.strokeWidth)
	if !given || width < 0 {
		return 1
	}
	return width
}

func (w *walker) strokeShape(it *item, n *node, f *frame) {
	stroke := f.resolve(f.stroke, f.strokeOpacity)
	width := f.lineWidth()
	if stroke.kind != solid || width == 0 {
		if it.bare && f.lineCap != "" {
			it.line = &band{cap: f.lineCap}
		}
		return
	}
	if stroke.boxed && it.path.hasFlatBox() {
		w.warn.leftOut("a level or upright line with a gradient, which browsers do not show")
		return
	}
	it.stroke = stroke
	it.line = w.shared(band{width: width, cap: f.lineCap, join: f.lineJoin, dashing: dashingOf(n, f)})
	if n.property("vector-effect") == "non-scaling-stroke" { // its width and dashes are in pixels
		it.path = it.path.moved(geom.Scaling(1/w.pixel, 1/w.pixel).After(it.matrix))
		it.matrix = geom.Scaling(w.pixel, w.pixel)
	}
}

// shared returns the last item's band if that is the same solid one, as it mostly is.
func (w *walker) shared(b band) *band {
	if len(w.items) > 0 {
		last := w.items[len(w.items)-1].line
		solid := len(b.dashing.lengths)+len(last.dashing.lengths) == 0
		if solid && last.width == b.width && last.cap == b.cap && last.join == b.join && last.halo == b.halo {
			return last
		}
	}
	return new(b)
}

// add adds an item, less any paint of it that is too faint to see.
func (w *walker) add(it item, f *frame) {
	if f.clipping {
		w.items = append(w.items, it)
		return
	}
	for _, p := range []*paint{&it.fill, &it.stroke} {
		opacity := p.alpha * it.fade
		tinted := p.depth > nearWhite
		if p.kind == none || opacity == 1 || f.masking || !tinted && p == &it.fill || opacity*p.depth >= faint {
			continue
		}
		if p.depth >= faint || opacity < faint {
			if opacity > 0 && (p == &it.stroke || it.stroke.kind == none) {
				w.warn.leftOut("a shape that is too faint to see")
			}
			*p = paint{kind: none}
			it.bare = false
		}
	}
	if it.bare || it.fill.kind != none || it.stroke.kind != none {
		w.items = append(w.items, it)
	}
}

// resolve returns a paint as solid, none, or unnamed with the black that viewers give it.
func (f *frame) resolve(p paint, opacity float64) paint {
	switch p.kind {
	case unnamed:
		p = black
		p.kind = unnamed
	case currentColor:
		p = f.color
	case contextFill, contextStroke:
		p = f.context[p.kind-contextFill]
	}
	p.alpha *= opacity
	p.brightest *= opacity
	if p.alpha == 0 {
		return paint{kind: none}
	}
	return p
}
