package geom

// Inside reports whether a point is within an odd number of rings, and so in an outline but none of its holes.
func Inside(p XY, rings ...[]XY) (inside bool) {
	for _, ring := range rings {
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			if (a[1] > p[1]) != (b[1] > p[1]) && p[0] < a[0]+(p[1]-a[1])/(b[1]-a[1])*(b[0]-a[0]) {
				inside = !inside
			}
		}
	}
	return inside
}

// BoundsOf returns the rectangle round some points.
func BoundsOf(points ...XY) (b Bounds) {
	for _, p := range points {
		b.Add(p)
	}
	return b
}

// Meets reports whether two rectangles share a point.
func (b Bounds) Meets(c Bounds) bool {
	return b.Min[0] <= c.Max[0] && c.Min[0] <= b.Max[0] && b.Min[1] <= c.Max[1] && c.Min[1] <= b.Max[1]
}
