package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Outline is a window's elements, parents first.
type Outline []Line

// OfWindows outlines the top-level elements of a window, its own first. A page
// comes before the browser around it, of which only the tabs and address stay.
func OfWindows(tops []desktop.Element) (lines Outline) {
	for i, top := range tops {
		if i > 0 {
			if inside := Of(top.Children, 1); len(inside) > 0 {
				lines = slices.Concat(lines, Outline{lineOf(top, 0)}, inside)
			}
			continue
		}
		pages := Pages(top)
		if len(pages) == 0 {
			lines = Of(top.Children, 0)
			continue
		}
		lines = slices.Concat(Of(pages, 0), Of(aroundPage(top.Children), 0))
	}
	// A pop-up can be both a window of its own and a part of its opener.
	seen := map[string]bool{}
	return slices.DeleteFunc(lines, func(l Line) bool {
		again := seen[l.Ref]
		seen[l.Ref] = l.Ref != ""
		return again
	})
}

// Pages returns the web pages in an element, without those inside others.
func Pages(e desktop.Element) (pages []desktop.Element) {
	if e.Role == desktop.RolePage {
		return []desktop.Element{e}
	}
	for _, child := range e.Children {
		pages = append(pages, Pages(child)...)
	}
	return pages
}

// aroundPage keeps of a browser's own elements its tabs, its fields, and the
// dialogs and menus that it has open. A toolbar stands for its buttons.
func aroundPage(elements []desktop.Element) (kept []desktop.Element) {
	for _, e := range elements {
		switch {
		case e.Role == desktop.RolePage:
		case e.Role == desktop.RoleWindow && len(e.Children) > 0, e.Role == desktop.RoleMenuItem:
			kept = append(kept, e)
		case e.Role == desktop.RoleTab, e.Editable && Control(e):
			e.Children = nil
			kept = append(kept, e)
		case e.Role == desktop.RoleToolbar && !e.Region.Empty():
			kept = append(kept, aroundPage(e.Children)...)
			e.Children, e.Partial = nil, true
			kept = append(kept, e)
		default:
			kept = append(kept, aroundPage(e.Children)...)
		}
	}
	return kept
}

// Of outlines elements and all below them.
func Of(elements []desktop.Element, depth int) (lines Outline) {
	for _, e := range elements {
		lines = append(lines, of(e, depth)...)
	}
	return withoutCaptions(lines)
}

func lineOf(e desktop.Element, depth int) Line {
	e.Children = nil
	return Line{e, depth}
}

// silent has the roles that say nothing themselves, unless they have a name.
var silent = []string{
	desktop.RoleGroup, desktop.RoleScrollArea, desktop.RoleImage, desktop.RoleText, desktop.RoleCell, desktop.RoleRow,
	desktop.RoleList, desktop.RoleListItem, desktop.RoleToolbar, desktop.RoleWindow, "AXParagraph", "AXTabGroup",
	"AXForm", "AXLandmark", "AXUnknown", "AXDrawingArea", "AXStatusBar", "AXDocumentSpreadsheet",
}

func of(e desktop.Element, depth int) Outline {
	switch {
	case e.Role == desktop.RoleScrollBar, e.Role == "AXSeparator", e.Role == "AXRuler", e.Role == "AXToolTip":
		return nil
	case e.Role == desktop.RoleGroup && len(e.Children) > 1 && sameCaption(e, e.Children[0]):
		e.Children = e.Children[1:]
	case e.Role == desktop.RoleMenuBar && !menuOpen(e):
		return Outline{lineOf(summary(e, ", "), depth)}
	case e.Role == desktop.RoleSheet:
		return append(Outline{lineOf(e, depth)}, sheetRows(e, depth+1)...)
	case e.Role == desktop.RoleRow && plain(e):
		return Outline{lineOf(summary(e, " | "), depth)}
	case slices.Contains(silent, e.Role) && e.Title == "" && e.Value == "" && !e.Focused && !e.Partial:
		return Of(e.Children, depth)
	case e.Role == desktop.RoleDateField, e.Role == desktop.RoleComboBox && !listOpen(e) && e.Value != "":
		_, e.Focused = e.Find(func(part desktop.Element) bool { return part.Focused })
		return Outline{lineOf(e, depth)}
	}
	if e.Role == desktop.RoleToolbar && len(e.Children) == 1 && e.Children[0].Title == "" && e.Title != "" {
		only := e.Children[0] // GTK names the item, and not its button
		only.Title = e.Title
		return of(only, depth)
	}
	repeats := func(l Line) bool {
		words := strings.TrimSpace(l.Title + " " + l.Value)
		if e.Role == desktop.RoleTab { // which may hold all of its page
			return words == e.Title && !Control(l.Element) && !l.Focused
		}
		return (!Control(l.Element) || l.Role == e.Role) && !l.Focused && Control(e) && strings.Contains(e.Title, words)
	}
	return append(Outline{lineOf(e, depth)}, slices.DeleteFunc(Of(e.Children, depth+1), repeats)...)
}

// sameCaption reports whether text only gives the name of the group that it heads.
func sameCaption(group, text desktop.Element) bool {
	return Role(text.Role) == "text" && len(text.Children) == 0 && !text.Editable && Words(text) == group.Title
}

// sheetRows has a line of text for each row. Cells need no refs, as their names find them.
func sheetRows(sheet desktop.Element, depth int) (rows Outline) {
	for _, cell := range sheet.Children {
		at, _ := desktop.ParseCell(cell.Title)
		id := fmt.Sprint(sheet.Ref, "/", at.Row)
		if len(rows) == 0 || rows[len(rows)-1].Ref != id {
			rows = append(rows, Line{desktop.Element{Ref: id, Role: desktop.RoleText}, depth})
		} else {
			rows[len(rows)-1].Value += " | "
		}
		rows[len(rows)-1].Value += cell.Title + ": " + cell.Value
	}
	return rows
}

// listOpen goes by the focus too, since GTK 4 never calls a combo box expanded.
func listOpen(box desktop.Element) bool {
	_, inList := box.Find(func(e desktop.Element) bool { return e.Role == desktop.RoleListItem && e.Focused })
	return box.Expanded == desktop.On || inList
}

func menuOpen(bar desktop.Element) bool {
	return slices.ContainsFunc(bar.Children, func(menu desktop.Element) bool { return len(menu.Children) > 0 })
}

// plain reports whether an element holds only text.
func plain(e desktop.Element) bool {
	_, works := e.Find(Control)
	return !works && len(e.Children) > 0
}

// summary gives an element the words of its children as its value.
func summary(e desktop.Element, between string) desktop.Element {
	var parts []string
	for _, child := range e.Children {
		parts = append(parts, Words(child))
	}
	e.Value = strings.Join(parts, between)
	return e
}

// Words is what an element says: its title, or else its value, or else what its
// children say.
func Words(e desktop.Element) string {
	if e.Title != "" {
		return e.Title
	}
	if e.Value != "" {
		return e.Value
	}
	return strings.TrimSpace(summary(e, " ").Value)
}

// withoutCaptions drops text that only gives the name of the control beside it.
func withoutCaptions(lines Outline) (kept Outline) {
	names := func(i int, caption string) bool {
		return i >= 0 && i < len(lines) && Control(lines[i].Element) && normal(lines[i].Title) == caption
	}
	for i, l := range lines {
		caption := normal(l.Title + l.Value)
		if Role(l.Role) != "text" || l.Editable || !names(i-1, caption) && !names(i+1, caption) {
			kept = append(kept, l)
			continue
		}
		for j := i + 1; j < len(lines) && lines[j].Depth > l.Depth; j++ {
			lines[j].Depth--
		}
	}
	return kept
}

// Fit returns the lines that have room in that many bytes, and whether that is
// all. What is on screen is kept first, then controls and headings.
func (lines Outline) Fit(room int) (kept Outline, all bool) {
	keep := make([]bool, len(lines))
	for _, turn := range []func(Line) bool{
		func(l Line) bool { return !l.Offscreen && (Control(l.Element) || l.Focused) },
		func(l Line) bool { return !l.Offscreen },
		func(l Line) bool { return Control(l.Element) || l.Role == desktop.RoleHeading },
	} {
		for i, l := range lines {
			if !keep[i] && turn(l) && room > 0 {
				keep[i] = true
				room -= l.Depth + len(l.String()) + len(`\n`)
			}
		}
	}
	for i, l := range lines {
		if keep[i] {
			kept = append(kept, l)
		}
	}
	return kept, len(kept) == len(lines)
}

// String indents each line by a space for each level.
func (lines Outline) String() string {
	text := make([]string, len(lines))
	for i, l := range lines {
		text[i] = strings.Repeat(" ", l.Depth) + l.String()
	}
	return strings.Join(text, "\n")
}
