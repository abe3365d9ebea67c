package perceive

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// Passage is a part of a long text. Offsets count code points.
type Passage struct {
	Text       string `json:"text"`
	NextOffset int    `json:"next_offset,omitempty"`
	// Range is the cells that Text holds, by rows with tabs between.
	Range string `json:"range,omitempty"`
	// Recognized says that it was read from pixels, and is only what shows.
	Recognized bool `json:"recognized,omitempty"`
	Withheld   bool `json:"withheld,omitempty"`
}

// passageRoom bounds a passage, in bytes of JSON.
const passageRoom = 45_000

func passageAt(text string, offset int) (Passage, error) {
	all := []rune(text)
	if offset > len(all) {
		return Passage{}, fault.Invalid("offset %d is past the end of the text, which has %d characters", offset, len(all))
	}
	rest := all[offset:]
	length := min(len(rest), passageRoom)
	for {
		encoded, _ := json.Marshal(string(rest[:length])) // a string always can be
		if len(encoded) <= passageRoom {
			break
		}
		length = length*passageRoom/len(encoded) - 1
	}
	p := Passage{Text: string(rest[:length])}
	if length < len(rest) {
		p.NextOffset = offset + length
	}
	return p, nil
}

// Content returns the element that holds a window's text: its largest page,
// document, sheet, terminal or editor, or else the window itself.
func (o *Observer) Content(ctx context.Context, w Window) (desktop.Element, error) {
	tree, err := o.elements(ctx, w, contentLimits)
	if err != nil {
		return desktop.Element{}, err
	}
	const leastShare = 0.2 // of the window; a dialog's fields have less
	content := tree.Root.Children[0]
	largest := leastShare * w.Bounds.Area()
	bodies := []string{
		desktop.RolePage, desktop.RoleDocument, desktop.RoleSheet, desktop.RoleTerminal, desktop.RoleTextField,
	}
	for _, e := range content.All(func(e desktop.Element) bool { return slices.Contains(bodies, e.Role) }) {
		if e.Region.Area() > largest {
			content, largest = e, e.Region.Area()
		}
	}
	return content, nil
}

// PassageRequest says which part of a text to read.
type PassageRequest struct {
	Offset int
	Cells  *CellRange // of a spreadsheet
}

// Passage reads a window's Content or, if it has no elements, its pixels.
func (o *Observer) Passage(ctx context.Context, w Window, request PassageRequest) (Passage, error) {
	if w.Withheld {
		return Passage{Withheld: true}, nil
	}
	content, err := o.Content(ctx, w)
	if Treeless(err) && request.Cells == nil {
		return o.recognizedPassage(ctx, w, request.Offset)
	}
	if err != nil {
		return Passage{}, err
	}
	_, hasUnpublishedArea := content.Find(w.drawsItself)
	if hasUnpublishedArea && content.Role == desktop.RoleWindow && request.Cells == nil {
		return o.recognizedPassage(ctx, w, request.Offset)
	}
	return o.PassageOf(ctx, desktop.Located{Element: content, App: w.App}, request)
}

// PassageOf reads an element with all that it holds.
func (o *Observer) PassageOf(ctx context.Context, e desktop.Located, request PassageRequest) (Passage, error) {
	switch {
	case o.hide(e.App) || e.Role == desktop.RolePassword:
		return Passage{Withheld: true}, nil
	case e.Role == desktop.RoleSheet:
		return o.sheetPassage(ctx, e.Element, request.Cells, request.Offset)
	case request.Cells != nil:
		return Passage{}, fault.Invalid("range is for a spreadsheet, and this is none")
	}
	text, err := o.driver.ReadText(ctx, e.Ref, request.Offset+passageRoom+1)
	if err != nil {
		return Passage{}, err
	}
	return passageAt(text, request.Offset)
}

func (o *Observer) recognizedPassage(ctx context.Context, w Window, offset int) (Passage, error) {
	lines, err := o.ReadWindow(ctx, w)
	if err != nil {
		return Passage{}, err
	}
	var text []string
	for _, row := range rows(lines) {
		text = append(text, row.String())
	}
	p, err := passageAt(strings.Join(text, "\n"), offset)
	p.Recognized = true
	return p, err
}

// rows joins the phrases that stand beside each other. They come from top to bottom.
func rows(phrases []Line) (rows []Line) {
	for _, phrase := range phrases {
		last := len(rows) - 1
		if last < 0 || phrase.match().Center.Y > rows[last][0].Region.Y+rows[last][0].Region.Height {
			rows = append(rows, slices.Clone(phrase))
			continue
		}
		rows[last] = append(rows[last], phrase...)
	}
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b Word) int { return int(a.Region.X - b.Region.X) })
	}
	return rows
}

// ReadWindow returns the text that shows of a window, without that of the windows over it.
func (o *Observer) ReadWindow(ctx context.Context, w Window) ([]Line, error) {
	windows, err := o.Windows(ctx)
	if err != nil {
		return nil, err
	}
	above := windows[:max(0, slices.IndexFunc(windows, func(other Window) bool { return other.Ref == w.Ref }))]
	lines, err := o.Read(ctx, &w.Bounds)
	return slices.DeleteFunc(lines, func(l Line) bool {
		covers := func(other Window) bool { return !other.Minimized && other.Bounds.Contains(l.match().Center) }
		return slices.ContainsFunc(above, covers)
	}), err
}
