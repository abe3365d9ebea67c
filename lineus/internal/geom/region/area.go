package region

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Area is what lies inside any of its parts and inside the outer area. nil is the whole plane.
type Area struct {
	parts []Part
	outer *Area
	box   geom.Rect
	work  *int
}

// Part is the inside of some rings, as far as that lies Within an area.
type Part struct {
	*Region
	Within *Area
	Hole   bool // it takes away from the parts before it
}

// Area returns what lies inside any of the parts and inside outer. Tests against it count as the knife's work.
func (k *Knife) Area(outer *Area, parts ...Part) *Area {
	var box geom.Extent
	for _, p := range parts {
		box.Add(p.Bounds().Min, p.Bounds().Max)
	}
	if outer != nil {
		box.Rect = box.Intersect(outer.box)
	}
	return &Area{parts, outer, box.Rect, &k.Work}
}

// Contains reports whether p is inside.
func (a *Area) Contains(p geom.Point) bool {
	return a == nil || a.box.Meets(p, p) && a.partsContain(p) && a.outer.Contains(p)
}

func (a *Area) partsContain(p geom.Point) bool {
	*a.work += len(a.parts)
	for _, part := range slices.Backward(a.parts) {
		if !part.Bounds().Meets(p, p) {
			continue
		}
		*a.work += part.cost(p, p)
		if part.Contains(p) && part.Within.Contains(p) {
			return !part.Hole
		}
	}
	return false
}

// crossings appends each t at which the line from p to q may enter or leave.
func (a *Area) crossings(p, q geom.Point, ts []float64) []float64 {
	for ; a != nil; a = a.outer {
		*a.work += len(a.parts)
		for _, part := range a.parts {
			if part.Bounds().Meets(p, q) {
				*a.work += part.cost(p, q)
				ts = part.Within.crossings(p, q, part.Crossings(p, q, ts))
			}
		}
	}
	return ts
}

// Clipped keeps what lies in an area or on its edge.
func (k *Knife) Clipped(lines []geom.Stroke, to *Area) []geom.Stroke {
	if to == nil {
		return lines
	}
	return k.sift(lines, sieve{to.crossings, func(p, q geom.Point) bool {
		in := func(t float64) bool {
			b := banksAt(p, q, t, probeMM*k.Unit)
			return to.Contains(b[0]) || to.Contains(b[1])
		}
		return in(early) && in(late)
	}})
}

// Outline returns the parts of an area's own rings that are on its edge.
func (k *Knife) Outline(a *Area) (lines []geom.Stroke) {
	for _, part := range a.parts {
		lines = append(lines, k.sift(part.rings, sieve{a.crossings, k.OnEdgeOf(a)})...)
	}
	return lines
}

// OnEdgeOf tests for a line with the area on one side only. Where a shape
// overlaps itself, its path is not always that.
func (k *Knife) OnEdgeOf(a *Area) func(p, q geom.Point) bool {
	return func(p, q geom.Point) bool { return banksAt(p, q, early, probeMM*k.Unit).count(a.Contains) == 1 }
}

// ClipEdges returns the edges that the outer areas give to a fill, out to but not including canvas.
func (k *Knife) ClipEdges(fill, canvas *Area) (lines []geom.Stroke) {
	onEdge := k.OnEdgeOf(fill)
	var from func(level *Area, inner []*Area)
	from = func(level *Area, inner []*Area) {
		for ; level != nil && level != canvas; level, inner = level.outer, append(inner, level) {
			for _, part := range level.parts {
				k.Work++
				if !fill.box.Meets(part.Bounds().Min, part.Bounds().Max) {
					continue
				}
				lines = append(lines, k.sift(part.rings, sieve{fill.crossings, func(p, q geom.Point) bool {
					// An edge that an inner level shares has been drawn already.
					b := banksAt(p, q, early, probeMM*k.Unit)
					return onEdge(p, q) && !slices.ContainsFunc(inner, func(a *Area) bool { return b.count(a.partsContain) == 1 })
				}})...)
				from(part.Within, slices.Clip(inner))
			}
		}
	}
	from(fill.outer, []*Area{fill})
	return lines
}
