// Package region cuts lines by areas: it clips, hides and hatches.
package region

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Rule says which points are inside.
type Rule int

// The rules.
const (
	EvenOdd Rule = iota
	NonZero
)

// edge runs from a corner of a ring to the next.
type edge struct {
	a, b         geom.Point
	ring, corner int32
}

// Region is an area whose edges are indexed in horizontal bands.
type Region struct {
	rule   Rule
	rings  []geom.Stroke
	bounds geom.Rect
	bands  [][]edge
	before []int   // edges in the bands before each
	perY   float64 // bands
}

// New returns the inside of some rings, each closed implicitly. The points must be finite.
func New(rings []geom.Stroke, rule Rule) *Region {
	r := &Region{rule: rule, bounds: geom.Bounds(rings)}
	var edges []edge
	rise := 0.0
	for _, ring := range rings {
		if len(ring) < 3 {
			continue
		}
		if ring[0] != ring.Last() {
			ring = append(slices.Clip(ring), ring[0])
		}
		r.rings = append(r.rings, ring)
		for i, a := range ring {
			if b := ring[(i+1)%len(ring)]; a != b {
				edges = append(edges, edge{a, b, int32(len(r.rings) - 1), int32(i)})
				rise += math.Abs(b.Y - a.Y)
			}
		}
	}
	bands := 1
	if height := r.bounds.Max.Y - r.bounds.Min.Y; rise > 0 {
		// So many that an edge is in about two.
		bands += int(float64(len(edges)) * height / rise)
		r.perY = float64(bands) / height
	}
	r.bands = make([][]edge, bands)
	for _, e := range edges {
		for i := r.band(min(e.a.Y, e.b.Y)); i <= r.band(max(e.a.Y, e.b.Y)); i++ {
			r.bands[i] = append(r.bands[i], e)
		}
	}
	r.before = make([]int, bands+1)
	for i, band := range r.bands {
		r.before[i+1] = r.before[i] + len(band)
	}
	return r
}

// cost returns how many edges a question about the line from p to q looks at.
func (r *Region) cost(p, q geom.Point) int {
	const overhead = 12
	return overhead + r.before[r.band(max(p.Y, q.Y))+1] - r.before[r.band(min(p.Y, q.Y))]
}

func (r *Region) band(y float64) int {
	return int(min(max((y-r.bounds.Min.Y)*r.perY, 0), float64(len(r.bands)-1)))
}

// Bounds returns the box round the rings.
func (r *Region) Bounds() geom.Rect { return r.bounds }

// Contains reports whether p is inside. A point on the edge may count either way.
func (r *Region) Contains(p geom.Point) bool {
	winding := 0
	for _, e := range r.bands[r.band(p.Y)] {
		if down := e.a.Y <= p.Y; down != (e.b.Y <= p.Y) && p.X < e.a.X+(p.Y-e.a.Y)/(e.b.Y-e.a.Y)*(e.b.X-e.a.X) {
			if down {
				winding++
			} else {
				winding--
			}
		}
	}
	return winding&1 == 1 || r.rule == NonZero && winding != 0
}

// Crossings appends each t between 0 and 1 at which the line from a to b meets an edge, in no order and perhaps twice.
func (r *Region) Crossings(a, b geom.Point, ts []float64) []float64 {
	const slack = 1e-9
	d := b.Sub(a)
	for _, band := range r.bands[r.band(min(a.Y, b.Y)) : r.band(max(a.Y, b.Y))+1] {
		for _, e := range band {
			along, from := e.b.Sub(e.a), e.a.Sub(a)
			det := d.Cross(along)
			if t := from.Cross(along) / det; t > 0 && t < 1 {
				if u := from.Cross(d) / det; u >= -slack && u <= 1+slack {
					ts = append(ts, t)
				}
			}
		}
	}
	return ts
}
