package perceive

import (
	"context"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// CellRange is a rectangle of a spreadsheet.
type CellRange struct{ First, Last desktop.Cell }

// MaxCells bounds a range. A spreadsheet answers for each cell by itself.
const MaxCells = 20_000

// ParseRange reads "A1:D20" or "B3".
func ParseRange(text string) (CellRange, error) {
	from, to, two := strings.Cut(text, ":")
	if !two {
		to = from
	}
	a, okA := desktop.ParseCell(from)
	b, okB := desktop.ParseCell(to)
	r := CellRange{
		First: desktop.Cell{Row: min(a.Row, b.Row), Column: min(a.Column, b.Column)},
		Last:  desktop.Cell{Row: max(a.Row, b.Row), Column: max(a.Column, b.Column)},
	}
	switch cells := (r.Last.Row - r.First.Row + 1) * (r.Last.Column - r.First.Column + 1); {
	case !okA || !okB:
		return r, fault.Invalid("the range is not one such as A1:D20 or B3")
	case cells > MaxCells:
		return r, fault.Invalid("the range has %d cells, and at most %d are read at once", cells, MaxCells)
	}
	return r, nil
}

func (r CellRange) String() string { return r.First.String() + ":" + r.Last.String() }

// sheetPassage reads a range of cells from an offset on. With none, it reads from
// A1 for as long as there is data, within MaxCells.
func (o *Observer) sheetPassage(ctx context.Context, sheet desktop.Element, r *CellRange, offset int) (Passage, error) {
	table := grid{}
	var err error
	if r == nil {
		r, err = o.readData(ctx, sheet.Ref, table)
	} else {
		_, err = o.readCells(ctx, sheet.Ref, *r, table)
	}
	if err != nil {
		return Passage{}, err
	}
	p, err := passageAt(table.text(*r), offset)
	p.Range = r.String()
	return p, err
}

// grid is the cells that are not blank.
type grid map[desktop.Cell]string

// readCells adds a range to a grid, and reports whether any of it held data.
func (o *Observer) readCells(ctx context.Context, sheet string, r CellRange, into grid) (bool, error) {
	cells, err := o.driver.Cells(ctx, sheet, r.First, r.Last)
	cells = slices.DeleteFunc(cells, func(e desktop.Element) bool { return e.Value == "" })
	for _, e := range cells {
		at, _ := desktop.ParseCell(e.Title)
		into[at] = e.Value
	}
	return len(cells) > 0, err
}

// readData reads blocks to the right and downward until one is blank, since no
// sheet says how far its data goes. It returns the range that it has read.
func (o *Observer) readData(ctx context.Context, sheet string, into grid) (*CellRange, error) {
	const blockRows, blockColumns = 25, 6
	read := CellRange{Last: desktop.Cell{Row: blockRows - 1, Column: -1}}
	for more := true; more && (read.Last.Column+1+blockColumns)*blockRows <= MaxCells; {
		first := desktop.Cell{Column: read.Last.Column + 1}
		read.Last.Column += blockColumns
		var err error
		more, err = o.readCells(ctx, sheet, CellRange{first, read.Last}, into)
		if err != nil {
			return nil, err
		}
	}
	read.Last.Column = max(blockColumns-1, read.Last.Column-blockColumns) // the last block was blank
	for more := true; more && (read.Last.Row+1+blockRows)*(read.Last.Column+1) <= MaxCells; {
		first := desktop.Cell{Row: read.Last.Row + 1}
		read.Last.Row += blockRows
		var err error
		more, err = o.readCells(ctx, sheet, CellRange{first, read.Last}, into)
		if err != nil {
			return nil, err
		}
	}
	return &read, nil
}

var oneLine = strings.NewReplacer("\t", " ", "\n", " ")

// text has a line for each row, without the blanks at its end or at the bottom.
func (g grid) text(r CellRange) string {
	var lines []string
	for row := r.First.Row; row <= r.Last.Row; row++ {
		var values []string
		for column := r.First.Column; column <= r.Last.Column; column++ {
			values = append(values, oneLine.Replace(g[desktop.Cell{Row: row, Column: column}]))
		}
		lines = append(lines, strings.TrimRight(strings.Join(values, "\t"), "\t"))
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}
