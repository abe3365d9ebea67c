package control

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
)

// choose picks an option of a combo box.
func (w Worker) choose(ctx context.Context, box *desktop.Located, option string) error {
	options, err := w.Driver.Options(ctx, box.Ref)
	if err != nil {
		return err
	}
	if len(options) > 0 {
		different := slices.Compact(slices.Clone(options))
		i, err := pick(different, option)
		if err != nil {
			return err
		}
		option = different[i]
	}
	if len(options) > 0 || !box.InPage {
		if err := w.closeList(ctx, box); err != nil {
			return err
		}
	}
	if chosen(option)(*box) {
		return nil
	}
	done, err := w.try(ctx, box, desktop.Choose, option, chosen(option))
	switch {
	case err != nil || done:
		return err
	case box.Editable && box.InPage:
		return w.chooseSuggestion(ctx, box, option)
	case box.Editable:
		return w.setText(ctx, box, option)
	case box.InPage && len(options) > 0:
		return w.chooseByKeys(ctx, box, options, option)
	}
	err = w.chooseByHand(ctx, box, option)
	if err != nil && len(options) > 0 && fault.From(err).Code == fault.InputLost {
		return w.chooseClosed(ctx, box, options, option)
	}
	return err
}

// chooseClosed steps through the options of a box whose list does not stay open, as
// Qt's may not on a busy Wayland desktop.
func (w Worker) chooseClosed(ctx context.Context, box *desktop.Located, options []string, option string) error {
	if err := w.closeList(ctx, box); err != nil {
		return err
	}
	if err := w.Focus(ctx, box); err != nil {
		return err
	}
	if err := w.steps(ctx, slices.Index(options, option)-slices.Index(options, box.Value), "Down", "Up"); err != nil {
		return err
	}
	return w.confirm(ctx, box, chosen(option))
}

// chosen needs the list to be closed: an open box gives the option that is merely lit.
func chosen(option string) func(desktop.Located) bool {
	return func(box desktop.Located) bool { return box.Value == option && box.Expanded != desktop.On }
}

// closeList closes a combo box that was left open.
func (w Worker) closeList(ctx context.Context, box *desktop.Located) error {
	closed := func(now desktop.Located) bool {
		// Firefox never calls a select expanded, but gives the focus to an entry of its list.
		focus, _ := w.Driver.Focus(ctx, now.App, 0) // a failure shows in the next reading
		return now.Expanded != desktop.On && focus.Role != desktop.RoleMenuItem
	}
	if already, err := w.await(ctx, box, 0, closed); already || err != nil {
		return err
	}
	if err := w.press(ctx, "Escape"); err != nil {
		return err
	}
	return w.confirm(ctx, box, closed)
}

// chooseByKeys works a page's own select, whose open list publishes only the options
// in view. The arrows skip disabled options, so it looks where they have led.
func (w Worker) chooseByKeys(ctx context.Context, box *desktop.Located, options []string, option string) error {
	const rounds = 5
	at, wanted := max(0, slices.Index(options, box.Value)), slices.Index(options, option)
	if _, err := w.open(ctx, box, listEntries); err != nil {
		return err
	}
	for range rounds {
		if err := w.steps(ctx, wanted-at, "Down", "Up"); err != nil {
			return err
		}
		w.AwaitReaction(ctx)
		lit, err := w.Driver.Focus(ctx, box.App, 0)
		if err != nil {
			return err
		}
		if lit.Title == option {
			if err := w.press(ctx, "Return"); err != nil {
				return err
			}
			return w.confirm(ctx, box, chosen(option))
		}
		at = max(0, slices.Index(options, lit.Title))
	}
	stuck := fault.New(fault.InputLost, "the option cannot be reached").Fix("It may be disabled.")
	return errors.Join(stuck, w.press(ctx, "Escape"))
}

// steps presses one key for a positive count, and the other for a negative one.
func (w Worker) steps(ctx context.Context, count int, forward, back string) error {
	if count < 0 {
		return w.press(ctx, slices.Repeat([]string{back}, -count)...)
	}
	return w.press(ctx, slices.Repeat([]string{forward}, count)...)
}

func (w Worker) chooseByHand(ctx context.Context, box *desktop.Located, option string) error {
	opened, err := w.openList(ctx, box)
	if err != nil {
		return err
	}
	item, err := pickElement(opened, option)
	if err != nil {
		return errors.Join(err, w.press(ctx, "Escape"))
	}
	was, words := box.Value, outline.Words(item)
	if err := w.pressRef(ctx, item.Ref); err != nil {
		return err
	}
	if box.Mute {
		return w.confirmInList(ctx, box, words)
	}
	if err := w.findAgain(ctx, box); err != nil {
		return err
	}
	return w.confirm(ctx, box, func(now desktop.Located) bool {
		// A page's own kind of box may show an arrow or a caption beside its choice.
		among := now.Value != was && len(outline.Named([]string{now.Value}, option)) > 0
		return chosen(words)(now) || now.InPage && among
	})
}

// findAgain waits for a page's box that was hidden with the rest of the page while its list
// was open. It may come back as a new element in the same place, or not at all.
func (w Worker) findAgain(ctx context.Context, box *desktop.Located) error {
	if !box.InPage {
		return nil
	}
	isBox := func(e desktop.Element) bool {
		return e.Role == box.Role && e.Title == box.Title && !e.Region.Intersect(box.Region).Empty()
	}
	_, err := desktop.Poll(ctx, effectTime, func() (bool, error) {
		_, err := w.Driver.Locate(ctx, box.Ref)
		if !errors.Is(err, desktop.ErrNotFound) {
			return true, err
		}
		root, _ := w.controls(ctx) // a failure reads as not found
		again, found := root.Find(isBox)
		if found {
			box.Ref = again.Ref
		}
		return found, nil
	})
	return err
}

// confirmInList opens a box again to see what it has chosen.
func (w Worker) confirmInList(ctx context.Context, box *desktop.Located, option string) error {
	if err := w.confirm(ctx, box, func(now desktop.Located) bool { return now.Expanded == desktop.Off }); err != nil {
		return err
	}
	opened, err := w.open(ctx, box, items)
	if err != nil {
		return err
	}
	if err := w.closeList(ctx, box); err != nil {
		return err
	}
	if !slices.ContainsFunc(opened, func(e desktop.Element) bool { return e.Selected && outline.Words(e) == option }) {
		return lost(*box)
	}
	box.Value = option
	return nil
}

// openList returns the options of a box, which it opens unless it is open.
func (w Worker) openList(ctx context.Context, box *desktop.Located) ([]desktop.Element, error) {
	if box.Expanded != desktop.On {
		return w.open(ctx, box, items)
	}
	root, err := w.controls(ctx)
	return distinct(listEntries(root.Children), nil), err
}

// chooseSuggestion types into a page's box, and takes the option from what it offers.
func (w Worker) chooseSuggestion(ctx context.Context, box *desktop.Located, option string) error {
	fitting := func(elements []desktop.Element) []desktop.Element {
		return slices.DeleteFunc(listEntries(elements), func(e desktop.Element) bool {
			return len(outline.Named([]string{outline.Words(e)}, option)) == 0
		})
	}
	if err := w.Focus(ctx, box); err != nil {
		return err
	}
	if err := w.closeList(ctx, box); err != nil {
		return err
	}
	offered, err := w.bringUp(ctx, box.Element, fitting, func() error { return w.replaceAll(ctx, option) })
	if err != nil {
		return err
	}
	item, err := pickElement(offered, option)
	if err != nil {
		return err
	}
	if err := w.takeSuggestion(ctx, item.Ref); err != nil {
		return err
	}
	words := strings.TrimPrefix(outline.Words(item), "• ") // Firefox names an entry with its bullet
	return w.confirm(ctx, box, func(now desktop.Located) bool {
		if now.Value == "" && now.Expanded != desktop.On { // such a box shows its choice beside the field
			root, _ := w.controls(ctx) // a failure reads as a mismatch
			_, shown := root.Find(func(e desktop.Element) bool { return !isListEntry(e) && e.Title+e.Value == words })
			return shown
		}
		return chosen(words)(now) || chosen(option)(now)
	})
}

// takeSuggestion clicks where it can. An entry that is asked takes the focus first, and many
// a box then closes its list before the press arrives.
func (w Worker) takeSuggestion(ctx context.Context, ref string) error {
	entry, err := Locate(ctx, w.Driver, ref)
	if err != nil {
		return err
	}
	at, err := w.PointOf(ctx, &entry)
	if err != nil {
		return w.Press(ctx, &entry)
	}
	return w.clickAt(ctx, at)
}

// controls returns the root of the focused window's controls.
func (w Worker) controls(ctx context.Context) (desktop.Element, error) {
	window, err := w.Observer.WindowOrFocused(ctx, "")
	if err != nil {
		return desktop.Element{}, err
	}
	tree, err := w.Observer.Controls(ctx, window)
	return tree.Root, err
}

func isListEntry(e desktop.Element) bool {
	return e.Role == desktop.RoleListItem || e.Role == desktop.RoleMenuItem
}

// listEntries returns the options that show. Chromium has its suggestions twice, in one place.
func listEntries(elements []desktop.Element) (found []desktop.Element) {
	for _, e := range (desktop.Element{Children: elements}).All(isListEntry) {
		twin := func(other desktop.Element) bool {
			return outline.Words(other) == outline.Words(e) && !other.Region.Intersect(e.Region).Empty()
		}
		if !slices.ContainsFunc(found, twin) {
			found = append(found, e)
		}
	}
	return found
}
