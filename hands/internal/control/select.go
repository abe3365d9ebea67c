package control

import (
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
)

// Select selects an element, such as a tab or a row. With an option, it selects
// the one of that name in a combo box or list.
func (w Worker) Select(ctx context.Context, e *desktop.Located, option string) error {
	switch {
	case e.Role == desktop.RoleComboBox && option == "":
		return fault.Invalid("give the option to select as value")
	case e.Role == desktop.RoleComboBox:
		return w.choose(ctx, e, option)
	case option != "":
		item, err := w.itemOf(ctx, *e, option)
		if err != nil {
			return err
		}
		adds := e.InPage && e.Several && !item.Selected
		*e = item
		if adds {
			return w.addToSelection(ctx, e)
		}
	}
	selected := func(now desktop.Located) bool { return now.Selected || now.Checked == desktop.On }
	if selected(*e) {
		return nil
	}
	if e.Role == desktop.RoleTab && !e.InPage {
		if done, err := w.try(ctx, e, desktop.Select, "", selected); done || err != nil {
			return err
		}
	}
	if err := w.Press(ctx, e); err != nil {
		return err
	}
	return w.confirm(ctx, e, selected)
}

// addToSelection clicks, since one browser that is asked adds and another replaces.
func (w Worker) addToSelection(ctx context.Context, item *desktop.Located) error {
	at, err := w.PointOf(ctx, item)
	if err != nil {
		return err
	}
	click := desktop.ButtonEvent{At: at, Button: desktop.LeftButton, Count: 1, Modifiers: desktop.Cmd}
	if err := w.Input.Click(ctx, click); err != nil {
		return err
	}
	return w.confirm(ctx, item, func(now desktop.Located) bool { return now.Selected })
}

var everything = desktop.TreeLimits{MaxDepth: 100, MaxNodes: 5000}

func (w Worker) itemOf(ctx context.Context, list desktop.Located, name string) (desktop.Located, error) {
	limits := everything
	limits.Below = list.Ref
	tree, err := w.Driver.Tree(ctx, list.App, limits)
	if err != nil {
		return list, err
	}
	item, err := pickElement(items(tree.Root.Children), name)
	if err != nil {
		return list, err
	}
	return Locate(ctx, w.Driver, item.Ref)
}

// items returns the outermost elements that can be an entry of a list or menu.
func items(elements []desktop.Element) (found []desktop.Element) {
	entries := []string{desktop.RoleMenuItem, desktop.RoleListItem, desktop.RoleTab, desktop.RoleRadioButton}
	for _, e := range elements {
		if slices.Contains(entries, e.Role) || len(e.Children) == 0 && outline.Words(e) != "" {
			found = append(found, e)
		} else {
			found = append(found, items(e.Children)...)
		}
	}
	return found
}

// pick returns the index of the one name that fits, and otherwise lists them.
func pick(names []string, wanted string) (int, error) {
	fitting := outline.Named(names, wanted)
	if len(fitting) == 1 && outline.Answers(names[fitting[0]], wanted) {
		return fitting[0], nil
	}
	err := fault.New(fault.TargetNotFound, "no entry has that name")
	if len(fitting) > 1 {
		err = fault.Invalid("%d entries fit that name", len(fitting))
		all := names
		names = nil
		for _, i := range fitting {
			names = append(names, all[i])
		}
	}
	const most = 300 // a list of countries
	err.Details.Known = names[:min(len(names), most)]
	return 0, err.Fix("Use one of details.known.")
}

func pickElement(elements []desktop.Element, wanted string) (desktop.Element, error) {
	names := make([]string, len(elements))
	for i, e := range elements {
		names[i] = outline.Words(e)
	}
	i, err := pick(names, wanted)
	if err != nil {
		return desktop.Element{}, err
	}
	return elements[i], nil
}

func (w Worker) pressRef(ctx context.Context, ref string) error {
	e, err := Locate(ctx, w.Driver, ref)
	if err != nil {
		return err
	}
	return w.Press(ctx, &e)
}

// open presses an element, and returns the entries that this brings up, once they
// have stopped changing.
func (w Worker) open(
	ctx context.Context,
	opener *desktop.Located,
	entries func([]desktop.Element) []desktop.Element,
) ([]desktop.Element, error) {
	press := func() error { return w.Press(ctx, opener) }
	opened, err := w.bringUp(ctx, opener.Element, entries, press)
	// A slow app can have the button's release before its list shows, and close that again.
	onlyOpens := opener.Role == desktop.RoleComboBox || opener.Role == desktop.RoleMenu
	if err != nil && onlyOpens && fault.From(err).Code == fault.InputLost {
		return w.bringUp(ctx, opener.Element, entries, press)
	}
	return opened, err
}

// bringUp is open for any input that brings entries up.
func (w Worker) bringUp(
	ctx context.Context,
	opener desktop.Element,
	entries func([]desktop.Element) []desktop.Element,
	input func() error,
) (opened []desktop.Element, _ error) {
	window, err := w.Observer.WindowOrFocused(ctx, "")
	if err != nil {
		return nil, err
	}
	before, err := w.Observer.Controls(ctx, window)
	if err != nil {
		return nil, err
	}
	old := map[string]bool{}
	for _, e := range before.Root.All(func(e desktop.Element) bool { return !e.Region.Empty() }) {
		old[e.Ref] = true
	}
	if err := input(); err != nil {
		return nil, err
	}
	same := func(a, b desktop.Element) bool { return a.Ref == b.Ref && a.Region == b.Region }
	// Where the system does not say where menus are, as on sway, entries never get a place.
	patience := time.Now().Add(hintTime)
	shows := func(e desktop.Element) bool {
		_, known := before.Root.Find(func(was desktop.Element) bool { return was.Ref == e.Ref })
		return !e.Region.Empty() || !known && !e.Offscreen && time.Now().After(patience)
	}
	var shown bool
	_, err = desktop.Poll(ctx, effectTime, func() (bool, error) {
		now, err := w.Observer.Controls(ctx, window)
		last := opened
		opened = distinct(entries(now.Root.Children), old)
		shown = slices.ContainsFunc(opened, shows)
		return shown && slices.EqualFunc(last, opened, same), err
	})
	if err == nil && !shown {
		err = fault.New(fault.InputLost, "%s opened nothing to choose from", outline.Label(opener)).
			Fix("Look at what it did.")
	}
	return opened, err
}

// distinct drops the elements that are old, and those that come twice: Qt has a
// menu both in its bar and as a window.
func distinct(elements []desktop.Element, old map[string]bool) []desktop.Element {
	seen := map[string]bool{}
	return slices.DeleteFunc(elements, func(e desktop.Element) bool {
		drop := old[e.Ref] || seen[e.Ref]
		seen[e.Ref] = true
		return drop
	})
}
