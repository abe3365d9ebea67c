package rows

import (
	"errors"
	"io"
	"strings"
)

const (
	// titleLines is how many lines may come before the points.
	titleLines = 100
	sampleRows = 1000
)

// table is the layout of a file.
type table struct {
	columns
	header    header // nil if there is none
	separator rune
	firstLine int64 // of the points, or of their count
	width     int   // cells in a row; zero if a header names the columns
	isPTS     bool
}

// readLayout looks for a header, or else for the first row of numbers.
func readLayout(r io.Reader) (table, error) {
	var t table
	var above lines // the line before this one
	for in := newLines(r); in.next() && in.number <= titleLines; {
		line, isComment := uncommented(in.text)
		for _, separator := range separators {
			cells := split(nil, line, separator)
			h := readHeader(cells)
			if named, ok := h.columns(); ok {
				t = table{columns: named, header: h, separator: separator, firstLine: in.number + 1}
				return t, t.readUnderHeader(in)
			}
			if isComment {
				continue
			}
			if _, ok := count(cells); ok {
				t = table{isPTS: true, firstLine: in.number}
			}
			if len(cells) >= 3 && len(numbers(cells)) == len(cells) {
				t.separator = separator
				t.width = len(cells)
				if err := t.checkAbove(&above); err != nil {
					return t, err
				}
				return t, t.guessColumns(in)
			}
		}
		above = *in
	}
	return t, errNoPoints
}

var errNoPoints = errors.New("it has no rows of numbers alone, and no header that names x, y and z")

// readUnderHeader takes the units from the next line, or holds it to the header if it is a point.
func (t *table) readUnderHeader(in *lines) error {
	if !in.next() || in.number != t.firstLine {
		return nil
	}
	cells := split(nil, in.text, t.separator)
	if t.header.lacksFirstCell(t.columns, cells) {
		return in.errorf("has one cell more than the header, and may begin with its number; name every column")
	}
	t.header.takeUnits(cells)
	return nil
}

// checkAbove refuses to skip the line above the first row of numbers as a title, if it is a header that gives another
// order, or a point with a fault in it.
func (t *table) checkAbove(above *lines) error {
	line, isComment := uncommented(above.text)
	cells := split(nil, line, t.separator)
	if len(cells) != t.width {
		return nil
	}
	if readHeader(cells).contradictsOrder() {
		return above.errorf("seems to name the columns, and not x and y first; name them x, y and z")
	}
	if isComment || len(numbers(cells)) != t.width-1 {
		return nil
	}
	for field, cell := range cells[:intensity] {
		if _, ok := number(cell); !ok && (cell == "" || strings.ContainsAny(cell, "#0123456789")) {
			return above.errorf("has %.40q as its %s, which is not a plain number", cell, headings[field][0])
		}
	}
	return nil
}

// guessColumns reads on from the first row.
func (t *table) guessColumns(in *lines) (err error) {
	if !t.isPTS {
		t.firstLine = in.number
	}
	var rows sample
	for more := true; more && len(rows) < sampleRows; more = in.next() {
		if row := numbers(split(nil, in.text, t.separator)); len(row) == t.width {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return errNoPoints
	}
	t.columns, err = rows.guess(t.isPTS)
	return err
}
