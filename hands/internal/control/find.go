package control

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Query names an element.
type Query struct {
	Window     string // as for perceive.Observer.WindowOrFocused
	Name, Role string
	// Suits picks the elements that the action at hand is for.
	Suits func(desktop.Element) bool
}

// Find waits up to limit for exactly one element that fits, and is not disabled.
func (w Worker) Find(ctx context.Context, q Query, limit time.Duration) (found desktop.Located, _ error) {
	var why error
	_, err := desktop.Poll(ctx, limit, func() (bool, error) {
		found, why = w.findNow(ctx, q)
		if why != nil && fault.From(why).Code == fault.TargetNotFound {
			return false, nil
		}
		return true, why
	})
	return found, errors.Join(err, why)
}

func (w Worker) findNow(ctx context.Context, q Query) (desktop.Located, error) {
	window, err := w.Observer.WindowOrFocused(ctx, q.Window)
	if err != nil {
		return desktop.Located{}, err
	}
	suits := func(e desktop.Element) bool { return q.Suits(e) && (q.Role == "" || outline.HasRole(e, q.Role)) }
	if cell, found, err := w.findCell(ctx, window, q); found || err != nil {
		return cell, err
	}
	tree, err := w.Observer.Elements(ctx, window)
	if err != nil {
		return desktop.Located{}, err
	}
	found := outline.Find(desktop.Element{Role: desktop.RoleApp, Children: foremost(tree.Root.Children[0])}, q.Name, suits)
	if len(found) == 0 {
		found = outline.Find(tree.Root, q.Name, suits)
	}
	switch len(found) {
	case 0:
		return desktop.Located{}, notThere(q.Name, tree, suits)
	case 1:
		return Locate(ctx, w.Driver, found[0].Ref)
	}
	several := fault.Invalid("%d elements fit, so none was touched", len(found)).
		Fix("Give the ref of one of details.known, or a role.")
	for _, e := range found[:min(len(found), maxListed)] {
		several.Details.Known = append(several.Details.Known, outline.Line{Element: e}.String()+outline.Context(tree.Root, e))
	}
	return desktop.Located{}, several
}

// foremost is what comes before the browser around it: a dialog that the browser draws
// in its window, if that has the focus, and otherwise the pages.
func foremost(window desktop.Element) []desktop.Element {
	pages := outline.Pages(window)
	hasFocus := func(e desktop.Element) bool {
		_, found := e.Find(func(inside desktop.Element) bool { return inside.Focused })
		return found
	}
	dialog, found := window.Find(func(e desktop.Element) bool {
		return e.Role == desktop.RoleWindow && e.Ref != window.Ref && hasFocus(e)
	})
	isTab := func(e desktop.Element) bool { return e.Role == desktop.RoleScrollArea && hasFocus(e) }
	if tab, inTab := window.Find(isTab); !found && inTab && len(pages) > 0 { // Firefox's prompts lie beside their page
		dialog, found = tab.Find(func(e desktop.Element) bool { return e.Role == desktop.RoleGroup && hasFocus(e) })
	}
	if found && !slices.ContainsFunc(pages, hasFocus) {
		return []desktop.Element{dialog}
	}
	return pages
}

// maxListed bounds the names in an error.
const maxListed = 40

func notThere(name string, tree desktop.Tree, suits func(desktop.Element) bool) error {
	missing := fault.New(fault.TargetNotFound, "no element of that name suits the action").
		Fix("Use one of details.known, or take a snapshot.")
	if tree.Truncated {
		missing.Message += " among those that could be searched"
	}
	var names []string
	for _, e := range tree.Root.All(func(e desktop.Element) bool { return suits(e) && outline.Control(e) }) {
		if e.Title != "" && !slices.Contains(names, e.Title) {
			names = append(names, e.Title)
		}
	}
	missing.Details.DidYouMean = suggest.Nearest(name, names, 3)
	missing.Details.Known = perceive.Fitting(names[:min(len(names), maxListed)], 2000)
	return missing
}

// findCell finds a spreadsheet's cell by a name such as B3, also a blank one or one
// out of view.
func (w Worker) findCell(ctx context.Context, window perceive.Window, q Query) (desktop.Located, bool, error) {
	at, isCell := desktop.ParseCell(q.Name)
	if !isCell || q.Role != "" && !outline.HasRole(desktop.Element{Role: desktop.RoleCell}, q.Role) {
		return desktop.Located{}, false, nil
	}
	sheet, err := w.Observer.Content(ctx, window)
	if err != nil || sheet.Role != desktop.RoleSheet {
		return desktop.Located{}, false, err
	}
	cell, err := w.cellAt(ctx, sheet.Ref, at)
	return cell, true, err
}
