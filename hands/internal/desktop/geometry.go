package desktop

// Point is a position in logical points. The origin is the main display's
// top-left corner and y grows downward.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Region is a rectangle in points. Its left and top edges are inside it; its
// right and bottom edges are outside.
type Region struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Empty reports whether r has no area.
func (r Region) Empty() bool { return !(r.Width > 0 && r.Height > 0) }

// Contains reports whether p is inside r.
func (r Region) Contains(p Point) bool {
	return p.X >= r.X && p.X < r.X+r.Width && p.Y >= r.Y && p.Y < r.Y+r.Height
}

// Area is in square points.
func (r Region) Area() float64 { return r.Width * r.Height }

// Center is the middle of r.
func (r Region) Center() Point { return Point{r.X + r.Width/2, r.Y + r.Height/2} }

// Intersect is what r and s share, or the zero Region.
func (r Region) Intersect(s Region) Region {
	x, y := max(r.X, s.X), max(r.Y, s.Y)
	both := Region{x, y, min(r.X+r.Width, s.X+s.Width) - x, min(r.Y+r.Height, s.Y+s.Height) - y}
	if both.Empty() {
		return Region{}
	}
	return both
}

// Union is the smallest region around r and s. An empty one adds nothing.
func (r Region) Union(s Region) Region {
	switch {
	case r.Empty():
		return s
	case s.Empty():
		return r
	}
	x, y := min(r.X, s.X), min(r.Y, s.Y)
	return Region{x, y, max(r.X+r.Width, s.X+s.Width) - x, max(r.Y+r.Height, s.Y+s.Height) - y}
}

// Display is one monitor.
type Display struct {
	ID     int     `json:"display_id"`
	Bounds Region  `json:"bounds_pt"`
	Scale  float64 `json:"scale"` // physical pixels per point
	Main   bool    `json:"is_main"`
}
