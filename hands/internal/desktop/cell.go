package desktop

import (
	"regexp"
	"strconv"
	"strings"
)

// Cell is a place in a spreadsheet, counted from 0.
type Cell struct{ Row, Column int }

var cellName = regexp.MustCompile(`^\$?([A-Z]{1,3})\$?([1-9]\d{0,7})$`)

// ParseCell reads a name such as "B3", in any case.
func ParseCell(name string) (cell Cell, ok bool) {
	parts := cellName.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(name)))
	if parts == nil {
		return cell, false
	}
	column := 0
	for _, letter := range parts[1] {
		column = 26*column + int(letter-'A') + 1
	}
	row, _ := strconv.Atoi(parts[2]) // the pattern admits only digits
	return Cell{Row: row - 1, Column: column - 1}, true
}

// String gives the form that ParseCell reads.
func (c Cell) String() string {
	letters := ""
	for n := c.Column + 1; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters + strconv.Itoa(c.Row+1)
}

// CellsIn lists a range by rows.
func CellsIn(first, last Cell) (cells []Cell) {
	for row := first.Row; row <= last.Row; row++ {
		for column := first.Column; column <= last.Column; column++ {
			cells = append(cells, Cell{row, column})
		}
	}
	return cells
}
