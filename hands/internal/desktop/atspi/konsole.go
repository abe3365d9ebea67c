package atspi

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// lattice is how Konsole counts its text: by the cells of full rows from the top of its
// history, and up to and including the end that is asked for. Its length and its caret
// count only the screen, which would pass for the first rows of that history.
type lattice struct {
	rows, columns int
	history, top  int // rows above the screen, and above what is in view
}

func (q *query) latticeOf(term object) (l lattice, found bool) {
	if q.toolkit != qt {
		return l, false
	}
	cells := q.textLength(term)
	first, last := q.rowOf(term, 0), q.rowOf(term, cells-1)
	if cells == 0 || first.height <= 0 || last.y < first.y {
		return l, false
	}
	l.rows = (last.y-first.y)/first.height + 1
	l.columns = cells / l.rows
	const few = 20
	children, _ := q.children(term, few)
	if i := slices.Index(each(q, children, q.role), scrollBar); i >= 0 {
		l.history = int(property[float64](q, children[i], value, "MaximumValue"))
		l.top = int(property[float64](q, children[i], value, "CurrentValue"))
	}
	return l, cells%l.rows == 0
}

func (q *query) latticeRows(term object, l lattice, first, count int) string {
	return strings.TrimSuffix(q.textRange(term, first*l.columns, (first+count)*l.columns-1), "\n")
}

// latticeText stops soon after most code points.
func (q *query) latticeText(term object, l lattice, most int) string {
	const batch = 5000 // rows; a line that wraps between two batches is broken there
	var parts []string
	for row, end := 0, l.history+l.rows; row < end && most > 0 && q.err() == nil; row += batch {
		part := q.latticeRows(term, l, row, min(batch, end-row))
		parts = append(parts, part)
		most -= utf8.RuneCountInString(part)
	}
	return strings.TrimRight(strings.Join(parts, "\n"), " \n")
}
