package atspi

import (
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// intoPopover lays a GTK 4 popover over its pop-up. It says that it is where its
// button is. Qt's menus and lists need the same under Wayland, which may move them unasked.
func (q *query) intoPopover(o object, r role, extents desktop.Region, v view) view {
	if v.pane.MenusUnlisted && (r.is(menu, popupMenu) || strings.Contains(q.name(o), "Popover")) {
		v.placed = false
		return v
	}
	for _, pane := range q.panes() {
		m, slack := overlay(extents, pane.Content)
		if !pane.Popup || pane == v.popover || m.scale != v.scale || !(slack <= maxSlack) {
			continue
		}
		if slack == 0 || r == menu || q.toolkit == qt || strings.Contains(q.name(o), "Popover") {
			v.mapping, v.popover, v.clip = m, pane, nil
			break
		}
	}
	return v
}

// intoMenu lays the entries of an open GTK 3 menu over their pop-up. Under Wayland GTK
// only guesses where that is, but knows their places within it. Menus open one above
// the other, so it is the next pop-up of their width. Without one they have no place.
func (q *query) intoMenu(o object, v view) view {
	const few = 500
	entries, _ := q.children(o, few)
	first := slices.IndexFunc(entries, func(e object) bool { return q.states(e).has(visible) })
	if first < 0 || !q.states(entries[first]).has(showing) {
		return v
	}
	width := q.extentsIn(entries[first], inWindow).Width
	above := q.panes()
	if i := slices.Index(above, v.popover); i >= 0 {
		above = above[:i]
	}
	v.placed = false
	for _, pane := range slices.Backward(above) {
		if pane.Popup && math.Abs(pane.Solid.Width-width) <= maxSlack {
			v.mapping = mapping{scale: 1, shift: desktop.Point{X: pane.Content.X, Y: pane.Content.Y}}
			v.popover, v.placed, v.inMenu = pane, true, true
			break
		}
	}
	return v
}

// popoverIsOpen goes by the pop-ups on screen or, where those are not listed, by whether
// the popover's parent still names it.
func (q *query) popoverIsOpen(o object, v view) bool {
	if v.pane.MenusUnlisted {
		siblings, _ := q.children(q.parent(o), maxChildren)
		return slices.Contains(siblings, o)
	}
	return slices.ContainsFunc(q.panes(), func(p Pane) bool { return p.Popup })
}

// wouldHang is true of a menu's entry that must be worked by keys, since menus have no
// place. If asked, GTK 3 and Qt answer nothing more until the dialog that it opens has closed.
func (q *query) wouldHang(h handle) bool {
	unlisted := slices.ContainsFunc(q.panes(), func(p Pane) bool { return p.MenusUnlisted })
	return unlisted && q.toolkit != gtk4 && !h.view.inPage && q.role(h.object) == menuItem && q.childCount(h.object) == 0
}
