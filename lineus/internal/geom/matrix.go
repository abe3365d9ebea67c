package geom

import "math"

// Matrix takes (x, y) to (Ax + Cy + E, Bx + Dy + F), as in SVG.
type Matrix struct{ A, B, C, D, E, F float64 }

// Identity changes nothing.
var Identity = Matrix{A: 1, D: 1}

// Translation moves by a vector.
func Translation(by Point) Matrix { return Matrix{1, 0, 0, 1, by.X, by.Y} }

// Scaling scales about the origin.
func Scaling(x, y float64) Matrix { return Matrix{A: x, D: y} }

// Rotation turns X towards Y, which is clockwise on the page.
func Rotation(radians float64) Matrix {
	sin, cos := math.Sincos(radians)
	return Matrix{A: cos, B: sin, C: -sin, D: cos}
}

// Fitting scales one box evenly, as large as fits in another, and centres it.
// A side of no length does not limit the scale.
func Fitting(from, to Rect) Matrix {
	const nothing = 1e-10
	have, room := from.Size(), to.Size()
	scale := math.Inf(1)
	for _, side := range [][2]float64{{have.X, room.X}, {have.Y, room.Y}} {
		if side[0] > nothing {
			scale = min(scale, side[1]/side[0])
		}
	}
	if math.IsInf(scale, 1) {
		scale = 1
	}
	return Translation(to.Centre()).After(Scaling(scale, scale)).After(Translation(from.Centre().Scale(-1)))
}

// After returns the transform that does n and then m.
func (m Matrix) After(n Matrix) Matrix {
	return Matrix{
		m.A*n.A + m.C*n.B, m.B*n.A + m.D*n.B, m.A*n.C + m.C*n.D, m.B*n.C + m.D*n.D,
		m.A*n.E + m.C*n.F + m.E, m.B*n.E + m.D*n.F + m.F,
	}
}

// About returns m with p in place of the origin.
func (m Matrix) About(p Point) Matrix { return Translation(p).After(m).After(Translation(p.Scale(-1))) }

// Apply transforms a point.
func (m Matrix) Apply(p Point) Point { return Point{m.A*p.X + m.C*p.Y + m.E, m.B*p.X + m.D*p.Y + m.F} }

// Move transforms strokes in place.
func (m Matrix) Move(strokes []Stroke) {
	for _, s := range strokes {
		for i, p := range s {
			s[i] = m.Apply(p)
		}
	}
}

// Moved returns transformed copies of strokes.
func (m Matrix) Moved(strokes []Stroke) []Stroke {
	moved := make([]Stroke, len(strokes))
	for i, s := range strokes {
		moved[i] = append(moved[i], s...)
	}
	m.Move(moved)
	return moved
}

// Stretch returns the most that m lengthens anything.
func (m Matrix) Stretch() float64 {
	return (math.Hypot(m.A+m.D, m.B-m.C) + math.Hypot(m.A-m.D, m.B+m.C)) / 2
}

// Collapses reports whether m flattens the plane to a line or a point.
func (m Matrix) Collapses() bool { return m.A*m.D == m.B*m.C }

// Bounds returns the box round a transformed box.
func (m Matrix) Bounds(box Rect) Rect { return Bounds(m.Moved([]Stroke{box.Outline()})) }

// Inverse returns the transform that undoes m, which must not collapse.
func (m Matrix) Inverse() Matrix {
	det := m.A*m.D - m.B*m.C
	linear := Matrix{A: m.D / det, B: -m.B / det, C: -m.C / det, D: m.A / det}
	return linear.After(Translation(Point{-m.E, -m.F}))
}
