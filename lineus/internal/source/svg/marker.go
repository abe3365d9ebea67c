package svg

import (
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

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
			begins = !c.inArc
			if begins {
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
	if f.markers == [3]string{} || f.clipping || !f.visible() ||
		n.name != "path" && n.name != "line" && !strings.HasPrefix(n.name, "poly") {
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
	f.matrix = f.matrix.After(geom.Translation(v.at)).
		After(geom.Rotation(turn)).
		After(geom.Scaling(scale, scale)).
		After(geom.Translation(pin.Scale(-1)))
	f.context = [2]paint{f.resolve(f.fill, 1), f.resolve(f.stroke, 1)}
	f.style = w.styleInPlace(n)
	if size.X > 0 && size.Y > 0 && scale > 0 {
		w.inside(n, size, &f)
	}
}
