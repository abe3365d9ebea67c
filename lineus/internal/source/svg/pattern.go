package svg

import (
	"math"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// More tiles than these in one fill, or items from them in a file, would only make a tone on paper.
const maxTiles, maxTiledItems = 4000, 40_000

// tile fills a figure with copies of a pattern, each clipped to its tile. It reports false if they are too many.
func (w *walker) tile(n, pattern *node, shape figure, f *frame) bool {
	attr, content := w.inheritedPattern(pattern)
	box := sync.OnceValue(func() geom.Rect { return w.measure(n, *f) })
	first := regionOf(attr, attr("patternUnits"), box, f, geom.Rect{})
	size := first.Size()
	own, _ := readTransform(strings.ToLower(attr("patternTransform")), f.across(), f.down())
	if usable := size.X > 0 && size.Y > 0 && content != nil && !own.Collapses(); !usable || !w.enter(pattern) {
		return true // viewers paint nothing
	}
	defer w.leave()

	toTiles := geom.Scaling(1/size.X, 1/size.Y).After(geom.Translation(first.Min.Scale(-1))).After(own.Inverse())
	span := toTiles.Bounds(w.onCanvas(box(), f.matrix))
	from := geom.Point{X: math.Floor(span.Min.X), Y: math.Floor(span.Min.Y)}
	columns, rows := max(math.Ceil(span.Max.X)-from.X, 0), max(math.Ceil(span.Max.Y)-from.Y, 0)
	if few := max(columns, 1)*max(rows, 1) <= maxTiles; !few {
		return false
	}

	view := geom.Identity
	if attr("viewBox") != "" {
		viewed := &node{attrs: []pair{{"viewBox", attr("viewBox")}, {"preserveAspectRatio", attr("preserveAspectRatio")}}}
		view, _ = viewOf(viewed, size)
	} else if attr("patternContentUnits") == "objectBoundingBox" {
		view = geom.Scaling(box().Size().X, box().Size().Y)
	}
	inner := *f
	inner.style = w.styleInPlace(content)
	inner.fade *= f.fillOpacity
	shape.clip = nil
	inner.clip = &clip{[]figure{shape}, f.clip}
	before, tiledBefore := len(w.items), w.tiled
	for i := range int(rows * columns) {
		at := from.Add(geom.Point{X: float64(i % int(columns)), Y: float64(i / int(columns))})
		one := inner
		one.matrix = f.matrix.After(own).
			After(geom.Translation(first.Min.Add(geom.Point{X: at.X * size.X, Y: at.Y * size.Y})))
		one.clipToBox(geom.Rect{Max: size})
		one.matrix = one.matrix.After(view)
		w.children(content, &one)
		w.tiled = tiledBefore + len(w.items) - before
		if w.tiled > maxTiledItems {
			w.items = w.items[:before]
			return false
		}
	}
	return true
}

// onCanvas returns the part of a box, in the units that m takes to the document's, that can be on the canvas.
func (w *walker) onCanvas(box geom.Rect, m geom.Matrix) geom.Rect {
	if w.canvas == nil {
		return box
	}
	box = box.Intersect(m.Inverse().Bounds(*w.canvas))
	box.Max = geom.Point{X: max(box.Min.X, box.Max.X), Y: max(box.Min.Y, box.Max.Y)}
	return box
}

// inheritedPattern follows a pattern's references, for its attributes and for the element that holds its content.
func (w *walker) inheritedPattern(pattern *node) (attr func(string) string, content *node) {
	var chain []*node
	for n := pattern; n != nil && n.name == "pattern" && len(chain) < maxEntityDepth; n = w.byFragment(n.attr("href")) {
		chain = append(chain, n)
		if content == nil && len(n.children) > 0 {
			content = n
		}
	}
	return func(name string) string {
		for _, n := range chain {
			if n.has(name) {
				return n.attr(name)
			}
		}
		return ""
	}, content
}
