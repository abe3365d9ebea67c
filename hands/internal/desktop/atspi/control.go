package atspi

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Perform implements desktop.Controls.
func (c *Client) Perform(ctx context.Context, ref string, op desktop.Operation, to string) error {
	_, err := onRef(ctx, c, ref, func(q *query, was known) (bool, error) {
		h, _, found := q.handleOf(was.key)
		switch {
		case !found:
			return false, errGone
		case op >= desktop.Choose && q.isSecret(q.sight(h.object)):
			return false, desktop.ErrPassword
		case op == desktop.Choose:
			return true, q.choose(h.object, to)
		case !q.perform(h, op, to):
			return false, errors.ErrUnsupported
		}
		return true, nil
	})
	return err
}

// perform reports whether the element accepted.
func (q *query) perform(h handle, op desktop.Operation, to string) bool {
	o := h.object
	offers := func(iface string) bool { return slices.Contains(q.interfaces(o), iface) }
	switch op {
	case desktop.Activate:
		return offers(action) && !q.behindModal(h) && !q.wouldHang(h) && q.activate(o)
	case desktop.TakeFocus:
		if h.cell != nil { // keys would act on all that is selected
			ask[bool](q, h.cell.sheet, selection+".ClearSelection")
		}
		return q.toolkit != gtk4 && ask[bool](q, o, component+".GrabFocus")
	case desktop.Reveal:
		return q.reveal(o)
	case desktop.Select:
		return q.selectChild(q.parent(o), int(ask[int32](q, o, accessible+".GetIndexInParent")))
	case desktop.Deselect:
		return q.deselect(h)
	case desktop.SetText:
		return offers(editableText) && ask[bool](q, o, editableText+".SetTextContents", to)
	}
	n, err := strconv.ParseFloat(to, 64)
	return err == nil && offers(value) && q.setNumber(o, n)
}

// behindModal reports whether a page shows a modal dialog that does not hold the
// element. Only a real click can tell whether that is out of reach: the list of a
// dialog's combo box often lies outside it too.
func (q *query) behindModal(h handle) bool {
	if !h.view.inPage {
		return false
	}
	line, _ := q.lineage(h.object)
	page := slices.IndexFunc(line, func(o object) bool { return q.role(o) == documentWeb })
	if page < 0 {
		return false
	}
	const most = 8
	dialogs := q.inState(line[page], modal|showing, most)
	return len(dialogs) > 0 && !slices.Contains(line, dialogs[len(dialogs)-1].object)
}

// activate declines for an option in a group, which Chromium would select and then
// deselect, so that the box holds nothing.
func (q *query) activate(o object) bool {
	if q.toolkit == chromium && q.role(o) == menuItem && q.attributes(q.parent(o))["tag"] == "optgroup" {
		return false
	}
	return ask[bool](q, o, action+".DoAction", int32(0))
}

func (q *query) selectChild(parent object, index int) bool {
	return slices.Contains(q.interfaces(parent), selection) && ask[bool](q, parent, selection+".SelectChild", int32(index))
}

func (q *query) child(o object, index int) object {
	return ask[object](q, o, accessible+".GetChildAtIndex", int32(index))
}

// options returns the choices of a combo box, which its first child holds.
func (q *query) options(box object) (items []object, names []string) {
	if q.toolkit == gtk4 || q.childCount(box) == 0 {
		return nil, nil // GTK 4 makes them only once it is open
	}
	if q.toolkit.browser() && !q.isSelect(box) {
		return nil, nil
	}
	all, _ := q.children(q.child(box, 0), maxChildren)
	for _, s := range each(q, all, q.sight) {
		if s.role.group() { // a page's optgroup
			inside, _ := q.children(s.object, maxChildren)
			items = append(items, inside...)
		} else {
			items = append(items, s.object)
		}
	}
	return items, each(q, items, q.name)
}

// isSelect tells a page's select element from a combo box that the page makes itself.
func (q *query) isSelect(box object) bool { return q.role(q.child(box, 0)) == menu }

// Options implements desktop.Accessibility.
func (c *Client) Options(ctx context.Context, ref string) ([]string, error) {
	return onRef(ctx, c, ref, func(q *query, was known) ([]string, error) {
		_, names := q.options(was.object)
		return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
	})
}

// choose is errors.ErrUnsupported if the box does not take the request.
func (q *query) choose(box object, name string) error {
	items, names := q.options(box)
	i := slices.Index(names, name)
	var accepted bool
	switch {
	case i < 0:
	case q.greyed(q.states(items[i])):
		return desktop.Errorf(desktop.ErrNotFound, "the option is disabled").WithFix("Choose another.")
	case q.toolkit == qt: // it selects in the list, and leaves the box as it was
	case q.toolkit.browser():
		accepted = q.activate(items[i])
	default:
		accepted = q.selectChild(box, i)
	}
	if !accepted {
		return errors.ErrUnsupported
	}
	return nil
}
