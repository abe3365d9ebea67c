package control

import (
	"context"
	"strings"
	"unicode"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

func (w Worker) cellAt(ctx context.Context, sheet string, at desktop.Cell) (desktop.Located, error) {
	cells, err := w.Driver.Cells(ctx, sheet, at, at)
	if err != nil {
		return desktop.Located{}, err
	}
	if len(cells) == 0 {
		return desktop.Located{}, fault.Invalid("the sheet ends before %s", at)
	}
	return w.Driver.Locate(ctx, cells[0].Ref)
}

// maxCellsSet bounds the cells of one value, each of which is typed and read back.
const maxCellsSet = 200

// setCells types a value into a spreadsheet's cell, as a person would: it may be a
// formula. Tabs and newlines go on to the cells to the right and below.
func (w Worker) setCells(ctx context.Context, e *desktop.Located, value string) error {
	first, inSheet := desktop.ParseCell(e.Title)
	if !inSheet {
		return unsuited(*e, "is not a spreadsheet's")
	}
	value = strings.TrimSuffix(value, "\n")
	if count := 1 + strings.Count(value, "\t") + strings.Count(value, "\n"); count > maxCellsSet {
		return fault.Invalid("the value is for %d cells, and at most %d are set at once", count, maxCellsSet)
	}
	window, err := w.Observer.WindowOrFocused(ctx, "")
	if err != nil {
		return err
	}
	sheet, err := w.Observer.Content(ctx, window)
	if err != nil {
		return err
	}
	for row, line := range strings.Split(value, "\n") {
		for column, text := range strings.Split(line, "\t") {
			*e, err = w.cellAt(ctx, sheet.Ref, desktop.Cell{Row: first.Row + row, Column: first.Column + column})
			if err != nil {
				return err
			}
			if err := w.setCell(ctx, e, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w Worker) setCell(ctx context.Context, e *desktop.Located, text string) error {
	if text == "" && e.Value == "" {
		return nil
	}
	if err := w.Focus(ctx, e); err != nil {
		return err
	}
	// The sheet says truly what a cell holds only once the cursor has left it.
	keys := []string{"ForwardDelete", "Down"}
	if text != "" {
		if _, err := w.Input.Type(ctx, text, w.Settings.Keyboard.ChunkDelay.Duration()); err != nil {
			return err
		}
		keys = []string{"ForwardDelete", "Return"} // the first drops what the sheet offers to complete the text with
	}
	if err := w.press(ctx, keys...); err != nil {
		return err
	}
	return w.confirm(ctx, e, func(now desktop.Located) bool { return standsFor(now.Value, text) && !now.Focused })
}

// standsFor reports whether a cell may show that for what was typed. A formula shows
// its result, and a number or a date is shown in the cell's own format.
func standsFor(shown, typed string) bool {
	switch {
	case shown == typed, shown == strings.TrimPrefix(typed, "'"):
		return true
	case strings.HasPrefix(typed, "="):
		return shown != ""
	}
	numeric := strings.ContainsFunc(typed, unicode.IsDigit) && !strings.ContainsFunc(typed, unicode.IsLetter)
	return numeric && strings.ContainsFunc(shown, unicode.IsDigit)
}

// revealCell goes to a cell, steps off it and back, since only a key makes the view follow.
func (w Worker) revealCell(ctx context.Context, e *desktop.Located) error {
	if err := w.Focus(ctx, e); err != nil {
		return err
	}
	if err := w.press(ctx, "Down", "Up"); err != nil {
		return err
	}
	return w.confirm(ctx, e, func(now desktop.Located) bool { return now.Focused && !now.Offscreen })
}
