package geom

import (
	"math"
	"slices"
)

// System is the normal equations A·x = B of a least-squares problem. Only A's lower triangle is read.
type System struct {
	A [][]float64
	B []float64
}

// NewSystem returns empty equations in n unknowns.
func NewSystem(n int) System {
	s := System{A: make([][]float64, n), B: make([]float64, n)}
	for i := range s.A {
		s.A[i] = make([]float64, n)
	}
	return s
}

// Observe adds the equation row·x = value with a weight.
func (s System) Observe(row []float64, value, weight float64) {
	for i, r := range row {
		if r *= weight; r == 0 {
			continue
		}
		s.B[i] += r * value
		a := s.A[i]
		for j, q := range row[:i+1] {
			a[j] += r * q
		}
	}
}

// Solve returns x by Cholesky's method, or false if the equations do not determine it.
func (s System) Solve() ([]float64, bool) {
	n := len(s.B)
	l, x := NewSystem(n).A, slices.Clone(s.B)
	for i := range n {
		for j := 0; j <= i; j++ {
			sum := s.A[i][j]
			for k := range j {
				sum -= l[i][k] * l[j][k]
			}
			if j < i {
				l[i][j] = sum / l[j][j]
				x[i] -= l[i][j] * x[j]
			} else if l[i][i] = math.Sqrt(sum); !(sum > 1e-13*s.A[i][i]) {
				return nil, false
			}
		}
		x[i] /= l[i][i]
	}
	for i := n - 1; i >= 0; i-- {
		for j := i + 1; j < n; j++ {
			x[i] -= l[j][i] * x[j]
		}
		x[i] /= l[i][i]
	}
	return x, true
}
