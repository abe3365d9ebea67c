package rows

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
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

// headings lists the names of each field, the surest first.
var headings = [fieldCount][]string{
	x:         {"x", "east", "easting", "e", "lon", "long", "longitude"},
	y:         {"y", "north", "northing", "n", "lat", "latitude"},
	z:         {"z", "height", "elevation", "elev", "h", "alt", "altitude"},
	intensity: {"intensity", "scalarintensity", "reflectance", "i"},
	red:       {"red", "r", "rf"},
	green:     {"green", "g", "gf"},
	blue:      {"blue", "b", "bf"},
}

// decoration is a unit or a mark in a heading, as in "X (m)".
var decoration = regexp.MustCompile(`[(\[].*|_(m|ft)$|[^a-z0-9]`)

// namedColumns reads a header, and reports whether it names the three coordinates.
func namedColumns(cells []string) (c columns, ok bool) {
	var names []string
	for _, cell := range cells {
		isUnit := strings.HasPrefix(cell, "(") || strings.HasPrefix(cell, "[") // parted from its heading by a space
		if !isUnit {
			names = append(names, decoration.ReplaceAllString(strings.ToLower(cell), ""))
		}
	}
	for field := range c {
		c[field] = absent
		for _, heading := range slices.Backward(headings[field]) {
			if i := slices.Index(names, heading); i >= 0 {
				c[field] = i
			}
		}
	}
	return c, !slices.Contains(c[:intensity], absent)
}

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
	rising := slices.IsSortedFunc(s, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	return len(s[0]) > 3 && s.areWhole(0) && rising && (!s.areWhole(1) || !s.areWhole(2))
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
	case len(rest) == 3:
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
