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
		r *= weight
		if r == 0 {
			continue
		}
		s.B[i] += r * value
		a := s.A[i]
		for j, q := range row[:i+1] {
			a[j] += r * q
		}
	}
}

// Solve returns x, or false if the equations do not determine it.
func (s System) Solve() ([]float64, bool) {
	f, ok := s.Factor()
	if !ok {
		return nil, false
	}
	return f.Solve(s.B), true
}

// Factors is the lower triangle L of Cholesky's A = L·Lᵀ. A row of L is zero as far as that of A is, so each is
// kept from its first other entry: a long chain of stations then costs time in proportion to its length.
type Factors struct {
	rows  [][]float64
	first []int
}

// Factor returns the factors of A, or false if the equations do not determine x.
func (s System) Factor() (Factors, bool) {
	const singular = 1e-13 // share of a diagonal entry that rounding alone may leave
	f := Factors{make([][]float64, len(s.B)), make([]int, len(s.B))}
	for i, a := range s.A {
		first := 0
		for first < i && a[first] == 0 {
			first++
		}
		row := slices.Clone(a[first : i+1])
		f.rows[i], f.first[i] = row, first
		for j := first; j <= i; j++ {
			from := max(first, f.first[j])
			other := f.rows[j][from-f.first[j]:]
			sum := row[j-first] - dot(row[from-first:j-first], other)
			switch {
			case j < i:
				row[j-first] = sum / other[len(other)-1]
			case sum > singular*a[i]:
				row[j-first] = math.Sqrt(sum)
			default:
				return Factors{}, false
			}
		}
	}
	return f, true
}

func dot(a, b []float64) (sum float64) {
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// Solve returns the x of A·x = b.
func (f Factors) Solve(b []float64) []float64 {
	x := slices.Clone(b)
	f.forward(x, 0)
	for i, row := range slices.Backward(f.rows) {
		last := len(row) - 1
		x[i] /= row[last]
		for k, v := range row[:last] {
			x[f.first[i]+k] -= v * x[i]
		}
	}
	return x
}

// forward replaces x, which is zero before start, by the y of L·y = x.
func (f Factors) forward(x []float64, start int) {
	for i := start; i < len(x); i++ {
		row := f.rows[i]
		last := len(row) - 1
		x[i] = (x[i] - dot(row[:last], x[f.first[i]:])) / row[last]
	}
}

// Variance returns that of unknown i, if each observation was weighted by the inverse of its own.
func (f Factors) Variance(i int) float64 {
	y := make([]float64, len(f.rows))
	y[i] = 1
	f.forward(y, i)
	return dot(y, y)
}
