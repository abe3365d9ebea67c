// Package geom is plain plane geometry. On the page a unit is a millimetre, X
// runs right and Y down. Functions leave their arguments alone unless they say otherwise.
package geom

import "math"

// Point is a place or a direction.
type Point struct{ X, Y float64 }

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Scale returns p times s.
func (p Point) Scale(s float64) Point { return Point{p.X * s, p.Y * s} }

// Dot returns the dot product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Dist returns the distance to q.
func (p Point) Dist(q Point) float64 {
	d := q.Sub(p)
	return math.Sqrt(d.Dot(d))
}

// Cross returns the cross product, which is positive if q lies clockwise of p on the page.
func (p Point) Cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }

// Lerp returns the point t of the way to q.
func (p Point) Lerp(q Point, t float64) Point { return p.Add(q.Sub(p).Scale(t)) }

// Unit returns the direction of p, or zero if it has none.
func (p Point) Unit() Point {
	if length := p.Dist(Point{}); length > 0 {
		return Point{p.X / length, p.Y / length}
	}
	return Point{}
}

// Along returns how far from a to b, 0 to 1, their segment is nearest to p.
func Along(p, a, b Point) float64 {
	d := b.Sub(a)
	if t := p.Sub(a).Dot(d) / d.Dot(d); t > 0 {
		return min(t, 1)
	}
	return 0
}

// SegmentDist returns the distance from p to the segment from a to b.
func SegmentDist(p, a, b Point) float64 { return p.Dist(a.Lerp(b, Along(p, a, b))) }

// Rect is an upright box.
type Rect struct{ Min, Max Point }

// Size returns the width and height.
func (r Rect) Size() Point { return r.Max.Sub(r.Min) }

// Centre returns the middle.
func (r Rect) Centre() Point { return r.Min.Lerp(r.Max, 0.5) }

// Outline returns the closed stroke round the box, clockwise from Min.
func (r Rect) Outline() Stroke {
	return Stroke{r.Min, {r.Max.X, r.Min.Y}, r.Max, {r.Min.X, r.Max.Y}, r.Min}
}

// Grow returns the box with a margin on every side.
func (r Rect) Grow(by float64) Rect { return Rect{r.Min.Sub(Point{by, by}), r.Max.Add(Point{by, by})} }

// Intersect returns the overlap of two boxes, which is inside out if there is none.
func (r Rect) Intersect(s Rect) Rect {
	return Rect{Point{max(r.Min.X, s.Min.X), max(r.Min.Y, s.Min.Y)}, Point{min(r.Max.X, s.Max.X), min(r.Max.Y, s.Max.Y)}}
}

// Meets reports whether r touches the box round p and q.
func (r Rect) Meets(p, q Point) bool {
	return (p.X >= r.Min.X || q.X >= r.Min.X) && (p.X <= r.Max.X || q.X <= r.Max.X) &&
		(p.Y >= r.Min.Y || q.Y >= r.Min.Y) && (p.Y <= r.Max.Y || q.Y <= r.Max.Y)
}

// Within reports whether every coordinate is a number no larger than limit.
func (r Rect) Within(limit float64) bool { return max(-r.Min.X, -r.Min.Y, r.Max.X, r.Max.Y) <= limit }

// Extent is the box round the points added so far.
type Extent struct {
	Rect
	Any bool
}

// Add grows the extent to hold the points.
func (e *Extent) Add(points ...Point) {
	for _, p := range points {
		if !e.Any {
			e.Rect = Rect{p, p}
			e.Any = true
		}
		e.Min = Point{min(e.Min.X, p.X), min(e.Min.Y, p.Y)}
		e.Max = Point{max(e.Max.X, p.X), max(e.Max.Y, p.Y)}
	}
}

// Holds reports whether all of s is in r.
func (r Rect) Holds(s Rect) bool { return r.Intersect(s) == s }

// Fit returns the transform that makes a box as large as fits in r, and centres it.
func (r Rect) Fit(box Rect) Matrix { return Fitting(box, r) }
