package atspi

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// cell is a place in a spreadsheet. LibreOffice makes a new object whenever it is
// asked for one, and soon drops it, so cells are known by their place.
type cell struct {
	sheet object
	desktop.Cell
}

func (q *query) cellAt(sheet object, at desktop.Cell) object {
	return ask[object](q, sheet, table+".GetAccessibleAt", int32(at.Row), int32(at.Column))
}

// at returns the child that is drawn at a point, or a null object.
func (q *query) at(o object, v view, p desktop.Point) object {
	x, y := v.units(desktop.Point{X: p.X - v.drawn.X, Y: p.Y - v.drawn.Y})
	if q.toolkit == gecko { // which gives places in scaled pixels, but takes real ones
		pixels := v.scale * max(1, math.Ceil(v.pane.Scale))
		x, y = int32(float64(x)*pixels), int32(float64(y)*pixels)
	}
	return ask[object](q, o, component+".GetAccessibleAtPoint", x, y, q.coordinates())
}

// The most rows and columns of a spreadsheet that a walk reads.
var (
	briefView = desktop.Cell{Row: 25, Column: 10}
	fullView  = desktop.Cell{Row: 70, Column: 30}
)

// cornersInView returns the first and the last cell that a sheet shows.
func (q *query) cornersInView(sheet object, inside view) (first, last desktop.Cell) {
	const inset = 4 // points
	box := inside.holder
	corner := func(x, y float64) (desktop.Cell, bool) {
		words := strings.Fields(q.name(q.at(sheet, inside, desktop.Point{X: x, Y: y})))
		if len(words) == 0 {
			return desktop.Cell{}, false
		}
		return desktop.ParseCell(words[len(words)-1]) // some versions say "Cell A1"
	}
	first, _ = corner(box.X+inset, box.Y+inset)
	last, found := corner(box.X+box.Width-inset, box.Y+box.Height-inset)
	if !found {
		last = desktop.Cell{Row: first.Row + fullView.Row, Column: first.Column + fullView.Column}
	}
	return first, last
}

func (q *query) cellsInView(sheet object, inside view, brief bool) (cells []handle) {
	most := fullView
	if brief {
		most = briefView
	}
	first, last := q.cornersInView(sheet, inside)
	last.Row = min(last.Row, first.Row+most.Row-1)
	last.Column = min(last.Column, first.Column+most.Column-1)
	for _, at := range desktop.CellsIn(first, last) {
		cells = append(cells, handle{view: inside, cell: &cell{sheet, at}})
	}
	return cells
}

// readCell leaves out a blank cell.
func (q *query) readCell(h handle) node {
	h.object = q.cellAt(h.cell.sheet, h.cell.Cell)
	if q.textLength(h.object) == 0 {
		return node{Hidden: true}
	}
	e := q.cellElement(h)
	return node{Handle: h, Element: e, Hidden: e.Value == ""}
}

// wasEmptied is for the cell under Calc's cursor, which keeps giving the text that has
// been deleted from it. The input line tells.
func (q *query) wasEmptied(o object) bool {
	if !q.states(o).has(focused) || property[float64](q, o, value, "CurrentValue") != 0 ||
		q.attributes(o)["Formula"] != "" {
		return false
	}
	line, _ := q.lineage(o)
	if len(line) == 0 {
		return false
	}
	cached, _ := q.inputLines.Load(line[0])
	input, _ := cached.(object)
	if !q.states(input).has(visible) {
		input = q.inputLine(line[0])
		q.inputLines.Store(line[0], input)
	}
	return !input.null() && q.textLength(input) == 0
}

// inputLine is the one paragraph of a window that lies in a panel which says that it
// does not show. It is null if there is none.
func (q *query) inputLine(window object) object {
	unseen, _ := q.search(window, func(s sighting) bool { return !s.states.has(visible) })
	inside := each(q, unseen, func(s sighting) sighting {
		if q.role(s.object) != panel || q.childCount(s.object) != 1 {
			return sighting{}
		}
		return q.sight(q.child(s.object, 0))
	})
	inside = slices.DeleteFunc(inside, func(s sighting) bool { return s.role != paragraph || !s.states.has(visible) })
	if len(inside) != 1 {
		return object{}
	}
	return inside[0].object
}

func (q *query) cellValue(o object, at desktop.Cell) desktop.Element {
	length := q.textLength(o)
	if length > 0 && q.wasEmptied(o) {
		length = 0
	}
	return desktop.Element{
		Role:     desktop.RoleCell,
		Title:    at.String(),
		Value:    q.textRange(o, 0, min(length, desktop.MaxValueLen)),
		Partial:  length > desktop.MaxValueLen,
		Editable: true,
	}
}

func (q *query) cellElement(h handle) desktop.Element {
	e := q.cellValue(h.object, h.cell.Cell)
	state := q.states(h.object)
	e.Selected = state.has(selected)
	e.Focused = state.has(focused)
	if state.has(showing) {
		whole, _ := q.place(h.object, tableCell, h.view)
		e.Region = h.view.cut(whole)
	}
	e.Offscreen = e.Region.Empty()
	return e
}

// rowsInView returns the children around the one in the middle of a long list.
func (q *query) rowsInView(o object, inside view) []object {
	const around = 150
	middle := q.at(o, inside, inside.cut(inside.holder).Center())
	first := max(0, int(ask[int32](q, middle, accessible+".GetIndexInParent"))-around)
	var indexes []int32
	for i, count := first, q.childCount(o); i < min(count, first+2*around); i++ {
		indexes = append(indexes, int32(i))
	}
	return each(q, indexes, func(i int32) object { return ask[object](q, o, accessible+".GetChildAtIndex", i) })
}

// Cells implements desktop.Accessibility.
func (c *Client) Cells(ctx context.Context, sheet string, first, last desktop.Cell) ([]desktop.Element, error) {
	return onRef(ctx, c, sheet, func(q *query, was known) ([]desktop.Element, error) {
		if q.states(was.object).gone() {
			return nil, errGone
		}
		last.Row = min(last.Row, int(property[int32](q, was.object, table, "NRows"))-1)
		last.Column = min(last.Column, int(property[int32](q, was.object, table, "NColumns"))-1)
		return each(q, desktop.CellsIn(first, last), func(at desktop.Cell) desktop.Element {
			e := q.cellValue(q.cellAt(was.object, at), at)
			e.Ref = q.refOf(handle{cell: &cell{was.object, at}}, e)
			return e
		}), nil
	})
}
