package control

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

// Choice is the way that was taken through the menus.
type Choice struct {
	Chosen []string `json:"chosen"`
	// Was is "checked" or "unchecked" for an item that switches something. Its menu
	// has closed before the new state can be read.
	Was string `json:"was,omitempty"`
}

var switchWords = map[desktop.Switch]string{desktop.On: "checked", desktop.Off: "unchecked", desktop.Mixed: "mixed"}

// Menu follows a path through the focused window's menus, and chooses its last
// item. The path begins in the menu bar, in a menu that is open, or at a button
// that opens one. If it fails, the menus that it opened are closed again.
func (w Worker) Menu(ctx context.Context, path []string) (choice Choice, _ error) {
	entries, err := w.firstEntries(ctx, path[0])
	if err != nil {
		return Choice{}, err
	}
	var opened []string // the ref of an entry in each menu that is open
	for i, name := range path {
		item, err := w.entry(ctx, entries, name)
		if err == nil {
			choice.Chosen = append(choice.Chosen, item.Title)
			choice.Was = switchWords[item.Checked]
			entries, err = w.step(ctx, item, i == len(path)-1)
		}
		if err != nil {
			stopped := fault.From(err)
			stopped.Message = fmt.Sprintf("at step %d of the path, %s", i+1, stopped.Message)
			w.closeMenus(ctx, opened)
			return Choice{}, stopped
		}
		if len(entries) > 0 {
			opened = append(opened, entries[0].Ref)
		}
	}
	if len(entries) == 0 {
		return choice, nil
	}
	w.closeMenus(ctx, opened)
	short := fault.Invalid("the path ends at a menu, not at an item").Fix("Add one of details.known.")
	for _, e := range entries {
		short.Details.Known = append(short.Details.Known, e.Title)
	}
	return Choice{}, short
}

func (w Worker) entry(ctx context.Context, entries []desktop.Element, name string) (desktop.Located, error) {
	item, err := pickElement(entries, name)
	if err != nil {
		return desktop.Located{}, err
	}
	return Locate(ctx, w.Driver, item.Ref)
}

// step presses an entry, and returns those of the menu that this opens.
func (w Worker) step(ctx context.Context, item desktop.Located, last bool) ([]desktop.Element, error) {
	leads := item.Role != desktop.RoleMenuItem || item.Expanded != desktop.NoSwitch
	switch {
	case leads:
		return w.open(ctx, &item, menuEntries)
	case !last:
		return nil, fault.Invalid("%s opens no menu", outline.Label(item.Element)).Fix("End the path there.")
	}
	return nil, w.take(ctx, item)
}

// take presses the item at the end of a path. GTK passes over a click that it takes for
// the end of the one that opened the menu, so one that changed nothing is made again.
func (w Worker) take(ctx context.Context, item desktop.Located) error {
	was, placed := item.Checked, !item.Region.Empty()
	taken := func(now desktop.Located) bool { return placed && now.Region.Empty() || now.Checked != was }
	attempt := func() (bool, error) {
		if err := w.Press(ctx, &item); err != nil {
			return false, err
		}
		done, err := w.await(ctx, &item, effectTime, taken)
		if errors.Is(err, desktop.ErrNotFound) {
			return true, nil
		}
		return done, err
	}
	before, _ := w.Observer.Glimpse(ctx) // without it, no click is repeated
	done, err := attempt()
	if err == nil && !done && placed && !item.InPage && w.unchanged(ctx, before) {
		done, err = attempt()
	}
	if err == nil && !done {
		return fault.New(fault.InputLost, "the menu stayed open after the click").Fix("Look at it.")
	}
	return err
}

// unchanged reports whether the focused window shows what it did. The pointer may
// have selected an entry.
func (w Worker) unchanged(ctx context.Context, before perceive.Glimpse) bool {
	after, err := w.Observer.Glimpse(ctx)
	same := func(a, b outline.Line) bool {
		return a.Title == b.Title && a.Value == b.Value && a.Checked == b.Checked
	}
	return err == nil && after.Window != "" && after.Window == before.Window &&
		slices.EqualFunc(before.Lines, after.Lines, same)
}

// menuEntries returns the named entries of all the menus and menu bars that show.
func menuEntries(elements []desktop.Element) (found []desktop.Element) {
	for _, e := range elements {
		found = append(found, e.All(func(e desktop.Element) bool {
			return e.Title != "" && (e.Role == desktop.RoleMenuItem || e.Role == desktop.RoleMenu)
		})...)
	}
	return found
}

func (w Worker) firstEntries(ctx context.Context, name string) ([]desktop.Element, error) {
	window, err := w.Observer.WindowOrFocused(ctx, "")
	if err != nil {
		return nil, err
	}
	tree, err := w.Observer.Controls(ctx, window)
	if err != nil {
		return nil, err
	}
	entries := distinct(menuEntries(tree.Root.Children), nil)
	if _, err := pickElement(entries, name); err == nil {
		return entries, nil
	}
	opensMenu := func(e desktop.Element) bool {
		// GTK 3's menu button is a toggle, and GTK 4's holds another button.
		wraps := len(e.Children) > 0 && e.Children[0].Role == desktop.RoleButton
		leads := e.Expanded != desktop.NoSwitch || e.Checked != desktop.NoSwitch || wraps
		return e.Role == desktop.RoleButton && e.Title != "" && leads
	}
	return slices.Concat(entries, outline.Find(tree.Root, "", opensMenu)), nil
}

// closeMenus presses Escape for as long as one of the entries shows.
func (w Worker) closeMenus(ctx context.Context, entries []string) {
	for _, ref := range slices.Backward(entries) {
		e, err := w.Driver.Locate(ctx, ref)
		if err == nil && w.press(ctx, "Escape") == nil {
			// The failure that led here is the one to report.
			_, _ = w.await(ctx, &e, hintTime, func(now desktop.Located) bool { return now.Region.Empty() })
		}
	}
}
