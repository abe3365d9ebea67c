package rows

import (
	"errors"
	"io"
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
	for in := newLines(r); in.next() && in.number <= titleLines; {
		line, isComment := uncommented(in.text)
		for _, separator := range separators {
			cells := split(nil, line, separator)
			h := readHeader(cells)
			if named, ok := h.columns(); ok {
				t = table{columns: named, header: h, separator: separator, firstLine: in.number + 1}
				if in.next() && in.number == t.firstLine {
					h.takeUnits(split(nil, in.text, separator))
				}
				return t, nil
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
				return t, t.guessColumns(in)
			}
		}
	}
	return t, errNoPoints
}

var errNoPoints = errors.New("it has no rows of numbers alone, and no header that names x, y and z")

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
