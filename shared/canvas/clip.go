package canvas

import (
	"math"
	"slices"
)

// window is the part of the plane that can mark the picture. Clipping to it
// keeps far geometry from overflowing the rasteriser's fixed-point numbers.
type window [4]edge

// edge is a half-plane: the points whose depth is not negative.
type edge struct{ nx, ny, offset float64 }

func (e edge) depth(p Point) float64 { return e.nx*p.X + e.ny*p.Y + e.offset }

// cross returns where the segment from a to b meets the edge.
func (e edge) cross(a, b Point) Point {
	t := e.depth(a) / (e.depth(a) - e.depth(b))
	if e.nx != 0 {
		return Point{-e.offset * e.nx, a.Y + t*(b.Y-a.Y)}
	}
	return Point{a.X + t*(b.X-a.X), -e.offset * e.ny}
}

func (c *Canvas) window(margin float64) window {
	r := c.Rect
	return window{
		{1, 0, margin - float64(r.Min.X)}, {-1, 0, margin + float64(r.Max.X)},
		{0, 1, margin - float64(r.Min.Y)}, {0, -1, margin + float64(r.Max.Y)},
	}
}

func unusable(p Point) bool {
	const farthest = 1e150 // so that products stay finite
	return !(math.Abs(p.X) < farthest && math.Abs(p.Y) < farthest)
}

// clipPath returns fresh copies of the runs of path that lie in the window.
func (w window) clipPath(path []Point) [][]Point {
	var runs [][]Point
	joined := false
	for i, to := range path {
		a, b, ok := w.clipSegment(path[max(i-1, 0)], to)
		switch {
		case ok && joined:
			runs[len(runs)-1] = append(runs[len(runs)-1], b)
		case ok:
			runs = append(runs, []Point{a, b})
		}
		joined = ok && b == to
	}
	return runs
}

func (w window) clipSegment(a, b Point) (Point, Point, bool) {
	if unusable(a) || unusable(b) {
		return a, b, false
	}
	for _, e := range w {
		switch aOut, bOut := e.depth(a) < 0, e.depth(b) < 0; {
		case aOut && bOut:
			return a, b, false
		case aOut:
			a = e.cross(b, a)
		case bOut:
			b = e.cross(a, b)
		}
	}
	return a, b, true
}

// clipRing is Sutherland-Hodgman clipping.
func (w window) clipRing(ring []Point) []Point {
	ring = slices.DeleteFunc(slices.Clone(ring), unusable)
	for _, e := range w {
		inside := make([]Point, 0, len(ring)+2)
		for i, b := range ring {
			a := ring[(i+len(ring)-1)%len(ring)]
			if (e.depth(a) < 0) != (e.depth(b) < 0) {
				inside = append(inside, e.cross(a, b))
			}
			if e.depth(b) >= 0 {
				inside = append(inside, b)
			}
		}
		ring = inside
	}
	return ring
}
