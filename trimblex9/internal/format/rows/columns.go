package rows

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// The fields of a point.
const (
	x = iota
	y
	z
	intensity
	red
	green
	blue
	fieldCount
)

// columns gives the column of each field, or absent.
type columns [fieldCount]int

const absent = -1

func (c columns) hasColor() bool { return !slices.Contains(c[red:], absent) }

var errNeedsHeader = errors.New("its columns could mean several things; " +
	"add a first line that names them, such as: x y z intensity red green blue")

// sample is the first rows of a file with no header, all of one length.
type sample [][]float64

func (s sample) all(test func(row []float64) bool) bool {
	return !slices.ContainsFunc(s, func(row []float64) bool { return !test(row) && !math.IsNaN(row[x]) })
}

func (s sample) areWhole(column int) bool {
	return s.all(func(row []float64) bool { return row[column] == math.Trunc(row[column]) })
}

func (s sample) areBytes(some []int) bool {
	return !slices.ContainsFunc(some, func(column int) bool {
		return !s.areWhole(column) || !s.all(func(row []float64) bool { return row[column] >= 0 && row[column] <= 255 })
	})
}

func (s sample) areNormals(first int) bool {
	return s.all(func(row []float64) bool {
		length := math.Sqrt(row[first]*row[first] + row[first+1]*row[first+1] + row[first+2]*row[first+2])
		return math.Abs(length-1) < 0.01
	})
}

// isNumbered finds a surveyor's list, whose first column is the point's number and not its x.
func (s sample) isNumbered() bool {
	const beyondChance = 4 // rows in which x is whole and y is not
	if len(s[0]) <= 3 || !s.areWhole(0) {
		return false
	}
	rising := slices.IsSortedFunc(s, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	return !s.areWhole(1) && (rising || len(s) >= beyondChance) || !s.areWhole(2) && rising
}

// areColors reports whether some columns are whole and not negative, or all from 0 to 1.
func (s sample) areColors(some []int) bool {
	each := func(test func(v float64) bool) bool {
		return s.all(func(row []float64) bool {
			return !slices.ContainsFunc(some, func(column int) bool { return !test(row[column]) })
		})
	}
	return each(func(v float64) bool { return v >= 0 && v == math.Trunc(v) }) ||
		each(func(v float64) bool { return v >= 0 && v <= 1 })
}

// guess finds what the columns after x, y and z are, if their values leave one reading. PTS has intensity first.
func (s sample) guess(isPTS bool) (columns, error) {
	c := columns{0, 1, 2, absent, absent, absent, absent}
	var rest []int
	for column := 3; column < len(s[0]); column++ {
		if column+3 <= len(s[0]) && s.areNormals(column) {
			column += 2
		} else {
			rest = append(rest, column)
		}
	}
	switch {
	case !isPTS && s.isNumbered():
		return c, errNeedsHeader
	case len(rest) == 0:
	case len(rest) == 1:
		c[intensity] = rest[0]
	case len(rest) == 3 && s.areColors(rest):
		copy(c[red:], rest)
	case len(rest) == 4 && (isPTS || s.areBytes(rest[1:]) && !s.areBytes(rest[:1])):
		copy(c[intensity:], rest)
	case len(rest) == 4 && s.areBytes(rest[:3]) && !s.areBytes(rest[3:]):
		copy(c[red:], rest)
		c[intensity] = rest[3]
	default:
		return c, errNeedsHeader
	}
	return c, nil
}
