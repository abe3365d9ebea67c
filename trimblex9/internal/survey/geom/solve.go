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

// Quantile returns the value that a share q of the values lie below, or 0 of none. It sorts values.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	whole, part := math.Modf(q * float64(len(values)-1))
	i := int(whole)
	return values[i] + part*(values[min(i+1, len(values)-1)]-values[i])
}

// Median returns the middle value, or 0 of none. It sorts values.
func Median(values []float64) float64 { return Quantile(values, 0.5) }

// Share returns part over whole, or 0 of nothing.
func Share[T int | int64 | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Thin returns at most n items, evenly spread through the list.
func Thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[int64(i)*int64(len(items))/int64(n)]
	}
	return kept
}
