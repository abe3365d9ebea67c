package cloud

import "math"

// Matrix is 3 by 3, row by row.
type Matrix [3][3]float64

// Identity changes nothing.
var Identity = Matrix{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

// Times returns m·v.
func (m *Matrix) Times(x, y, z float64) (float64, float64, float64) {
	return m[0][0]*x + m[0][1]*y + m[0][2]*z, m[1][0]*x + m[1][1]*y + m[1][2]*z, m[2][0]*x + m[2][1]*y + m[2][2]*z
}

// Transposed is the inverse of a rotation.
func (m Matrix) Transposed() (t Matrix) {
	for i, row := range m {
		t[0][i], t[1][i], t[2][i] = row[0], row[1], row[2]
	}
	return t
}

// IsRotation reports whether m is orthonormal with determinant +1, within 1e-6.
func (m Matrix) IsRotation() bool { return m.IsRotationWithin(1e-6) }

// IsRotationWithin is IsRotation with another tolerance.
func (m Matrix) IsRotationWithin(tolerance float64) bool {
	for i, row := range m {
		x, y, z := m.Times(row[0], row[1], row[2])
		for j, dot := range [3]float64{x, y, z} {
			if !(math.Abs(dot-Identity[i][j]) <= tolerance) {
				return false
			}
		}
	}
	determinant := m[0][0]*(m[1][1]*m[2][2]-m[1][2]*m[2][1]) -
		m[0][1]*(m[1][0]*m[2][2]-m[1][2]*m[2][0]) +
		m[0][2]*(m[1][0]*m[2][1]-m[1][1]*m[2][0])
	return math.Abs(determinant-1) <= tolerance
}

// Pose takes p to Turn·p + Shift. The zero Pose stands for no change.
type Pose struct {
	Turn  Matrix
	Shift [3]float64
}

// IsStill reports whether the pose changes nothing.
func (pose Pose) IsStill() bool { return pose == (Pose{}) || pose == (Pose{Turn: Identity}) }

// Mul returns the pose that applies first and then pose.
func (pose Pose) Mul(first Pose) Pose {
	if pose.IsStill() {
		return first
	}
	if first.IsStill() {
		return pose
	}
	var columns Matrix
	for i, c := range first.Turn.Transposed() {
		columns[i][0], columns[i][1], columns[i][2] = pose.Turn.Times(c[0], c[1], c[2])
	}
	x, y, z := pose.Turn.Times(first.Shift[0], first.Shift[1], first.Shift[2])
	return Pose{columns.Transposed(), [3]float64{x + pose.Shift[0], y + pose.Shift[1], z + pose.Shift[2]}}
}

// Apply moves points in place.
func (pose Pose) Apply(points []Point) {
	if pose.IsStill() {
		return
	}
	for i := range points {
		p := &points[i]
		x, y, z := pose.Turn.Times(p.X, p.Y, p.Z)
		p.X, p.Y, p.Z = x+pose.Shift[0], y+pose.Shift[1], z+pose.Shift[2]
	}
}
