package atspi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// handle is an element on a walk, with what it inherits.
type handle struct {
	object
	view     view
	isWindow bool  // a top-level element, and no pop-up
	cell     *cell // set for a spreadsheet's cell, which has no object until it is read
}

type node = axtree.Node[handle]

// hidden reports whether an element is neither drawn nor to be scrolled to: it
// has gone, or is in a closed menu or on another tab.
func (q *query) hidden(s sighting, v view) bool {
	switch {
	case s.role == applicationRole:
		return false
	case s.states.gone() || !s.states.has(visible):
		return true
	case q.toolkit == gtk4 && s.role == menu: // which says that it shows long after it has closed
		return !q.popoverIsOpen(s.object, v)
	case q.shows(s.states):
		return false
	}
	return !v.scrolls || !v.inPage && (s.role.inMenu() || s.role.is(documentWeb, scrollBar))
}

// read reads an element, and lists its children.
func (q *query) read(h handle, brief, offscreen bool) node {
	if h.cell != nil {
		return q.readCell(h)
	}
	s := q.sight(h.object)
	// The text of a page is given by the element that holds it. Marked text has the
	// same role, but holds words of its own.
	repeats := h.view.inPage && q.toolkit == chromium && s.role == static
	if q.hidden(s, h.view) || repeats && h.view.inText && q.childCount(s.object) == 0 {
		return node{Hidden: true}
	}
	if !offscreen && h.view.scrolls && !q.shows(s.states) {
		return node{Element: desktop.Element{Offscreen: true}}
	}
	e, inside := q.element(s, h.view)
	if q.collapsed(s, inside) {
		return node{Hidden: true}
	}
	n := node{Handle: h, Element: e}
	if !inside.leaf {
		q.listChildren(&n, s, inside, brief)
	}
	n.Layout = e.Role == desktop.RoleGroup && e.Title == "" && e.Value == "" && !e.Focused && !n.Element.Partial
	return n
}

// collapsed finds what says that it shows but has no size: LibreOffice's second
// menu bar, and GTK 4's widgets that were never laid out.
func (q *query) collapsed(s sighting, inside view) bool {
	if !inside.placed || !inside.holder.Empty() || s.role == applicationRole {
		return false
	}
	return s.role == menuBar && q.toolkit == libreOffice ||
		q.toolkit == gtk4 && slices.Contains(q.interfaces(s.object), component)
}

// shortToolbar is the most children of a toolbar that a brief walk reads.
const shortToolbar = 12

func (q *query) listChildren(n *node, s sighting, inside view, brief bool) {
	if s.role == grid && inside.inSheet {
		n.Children = q.cellsInView(s.object, inside, brief)
		n.Element.Partial = true
		return
	}
	most := maxChildren
	if s.role.is(grid, tree, treeTable, list) && !inside.inPage {
		most = maxRows
	}
	folds := brief && s.role == toolBar && !q.toolkit.browser() // a browser keeps its address and tabs there
	if folds {
		most = shortToolbar
	}
	children, all := q.children(s.object, most)
	n.Element.Partial = n.Element.Partial || !all
	if !all && !folds {
		children = q.rowsInView(s.object, inside)
	}
	for _, child := range children {
		n.Children = append(n.Children, handle{object: child, view: inside})
	}
}

func (q *query) interfaces(o object) []string {
	return ask[[]string](q, o, accessible+".GetInterfaces")
}

// element reads all of an element but its children, and gives the view of those.
func (q *query) element(s sighting, v view) (desktop.Element, view) {
	e := q.identify(s, v)
	if e.Role == desktop.RoleCheckBox {
		s.role = checkBox
	}
	if s.role == applicationRole {
		return e, v
	}
	whole, inside := q.place(s.object, s.role, v)
	if q.shows(s.states) {
		e.Region = v.cut(q.ownPart(s, whole))
	}
	e.Offscreen = e.Region.Empty() && v.scrolls && (!q.shows(s.states) || !whole.Empty())
	setStates(&e, s)
	e.Selected = e.Selected || q.toolkit == qt && s.role == pageTab && e.Focused // how it marks its current tab
	e.Focused = e.Focused && !q.claimsFalsely(s)
	if e.Focused && v.inPage && q.pageLostFocus() {
		e.Focused = false
	}
	// What is inside a field or a plain control only repeats it.
	inside.leaf = e.Role == desktop.RolePassword || s.role.is(slider, scrollBar, checkBox, radioButton, spinButton) ||
		q.toolkit == gtk4 && s.role == menuItem && e.Title != "" && e.Expanded == desktop.NoSwitch
	if s.role.group() && !v.inPage {
		return e, inside
	}
	offers := q.interfaces(s.object)
	if q.pressable(s, offers) {
		e.Actions = []string{"AXPress"}
	}
	// Qt takes away the actions of what is greyed.
	e.Disabled = (e.Actions != nil || e.Editable || s.role.inMenu() || s.role.inline()) && q.greyed(s.states)
	q.setValue(&e, s, offers, &inside)
	if s.role.is(slider, spinButton) && slices.Contains(offers, value) {
		e.Min = property[float64](q, s.object, value, "MinimumValue")
		e.Max = property[float64](q, s.object, value, "MaximumValue")
	}
	return e, inside
}

// ownPart narrows the place of a GTK expander to its arrow. The whole takes in all that it
// holds, so a click in the middle would press one of those.
func (q *query) ownPart(s sighting, whole desktop.Region) desktop.Region {
	const arrowSize = 16 // points
	isExpander := s.role.is(pushButton, toggleButton) && s.states.has(expandable|expanded) && !s.states.has(hasPopup)
	if isExpander && (q.usesGTK3() || q.toolkit == gtk4) {
		whole.Width = min(whole.Width, arrowSize)
		whole.Height = min(whole.Height, arrowSize)
	}
	return whole
}

func (q *query) pressable(s sighting, offers []string) bool {
	passive := s.role.group() || s.role.is(label, static, paragraph, heading, frame, documentWeb, tableRow, list)
	return !passive && slices.Contains(offers, action) && property[int32](q, s.object, action, "NActions") > 0
}

// GTK 4 gives the class of a widget as its name, if it has none.
var (
	className    = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w+$`)
	ownClassName = regexp.MustCompile(`^([A-Z][a-z]+){2,}$`)
)

// identify reads an element's role and title.
func (q *query) identify(s sighting, v view) desktop.Element {
	e := desktop.Element{Role: q.roleName(s.object, s.role)}
	e.Editable = s.states.has(editable) && !s.states.has(readOnly) && s.role != grid || s.role == spinButton && !v.inPage
	switch {
	case q.isSecret(s):
		e.Role = desktop.RolePassword
	case s.role == plainText && e.Editable:
		e.Role = desktop.RoleTextField
	case s.role == menuItem && q.toolkit == qt && q.childCount(s.object) > 0:
		e.Role = desktop.RoleMenu
	case s.role == tableCell && q.usesGTK3() && !v.inSheet && q.toggles(s.object):
		next := q.child(q.parent(s.object), int(ask[int32](q, s.object, accessible+".GetIndexInParent"))+1)
		return desktop.Element{Role: desktop.RoleCheckBox, Title: axtree.Clip(q.name(next))}
	case s.role == grid && v.inSheet:
		e.Role = desktop.RoleSheet
	case s.role == toggleButton && q.toolkit == libreOffice:
		if box, found := q.boxBehind(s.object); found {
			return desktop.Element{Role: desktop.RoleComboBox, Title: q.labelOf(box), Mute: true}
		}
	}
	// A browser names these after all that they hold, a revealed password included.
	if v.inPage && s.role.is(section, label, tableCell, tableRow, listItem, columnHeader, rowHeader) {
		return e
	}
	if s.role.is(rootPane, documentSpreadsheet, popupMenu) { // these repeat the title of their window or opener
		return e
	}
	name := q.name(s.object)
	unlabelled := s.role.group() || s.states.has(multiLine)
	if q.toolkit == gtk4 && (className.MatchString(name) || unlabelled && ownClassName.MatchString(name)) {
		name = ""
	}
	if q.toolkit == gtk4 {
		name = once(name)
	}
	control := s.role.field() || s.role.is(spinButton, slider, comboBox, pushButton, toggleButton)
	// GTK 3 and Qt name a combo box after its choice.
	if control && (name == "" || s.role == comboBox && !q.toolkit.browser()) {
		name = cmp.Or(q.labelOf(s.object), name)
	}
	if control && name == "" {
		name = property[string](q, s.object, accessible, "Description")
		// A field is better known by the caption beside it than by a sentence about it.
		if e.Editable && strings.HasSuffix(name, ".") {
			name = ""
		}
	}
	e.Title = axtree.Clip(strings.TrimSpace(name))
	return e
}

// toggles knows a check box in a GTK 3 list, which is a cell like any other and has no
// name. The cell beside it says what it is for.
func (q *query) toggles(cell object) bool {
	return q.name(cell) == "" && slices.Contains(q.interfaces(cell), action) &&
		ask[string](q, cell, action+".GetName", int32(0)) == "toggle"
}

// once mends the name of a GTK 4 button with a mnemonic, as in "_Replace Replace".
func once(name string) string {
	plain := strings.Replace(name, "_", "", 1)
	if half := plain[:len(plain)/2]; plain != name && plain == half+" "+half {
		return half
	}
	return name
}

// boxBehind finds the combo box that a button of LibreOffice stands in for. It puts
// the button and a field, which shows if the box takes text, in place of GTK's own.
func (q *query) boxBehind(button object) (box object, found bool) {
	const parts = 3
	siblings, _ := q.children(q.parent(button), parts)
	for _, s := range each(q, siblings, q.sight) {
		switch {
		case s.role.field() && s.states.has(visible):
			return object{}, false
		case s.role == comboBox:
			box = s.object
		}
	}
	return box, !box.null()
}

func (q *query) labelOf(o object) string {
	name := q.name(q.related(o, labelledBy))
	if q.toolkit.browser() || className.MatchString(name) {
		return ""
	}
	return name
}

func setStates(e *desktop.Element, s sighting) {
	e.Focused = s.states.has(focused) && s.role != rootPane
	e.Selected = s.states.has(selected)
	e.Several = s.states.has(several)
	switch {
	case e.Mute:
		e.Expanded = desktop.SwitchOf(s.states.has(checked))
	case s.states.has(expandable | expanded), s.states.has(hasPopup) && s.role.is(pushButton, toggleButton, menuItem):
		e.Expanded = desktop.SwitchOf(s.states.has(expanded))
	case s.role.is(checkBox, checkMenuItem) && s.states.has(partly):
		e.Checked = desktop.Mixed
	case s.role.is(checkBox, radioButton, toggleButton, checkMenuItem, radioMenuItem), s.states.has(checked):
		e.Checked = desktop.SwitchOf(s.states.has(checked) || s.role == toggleButton && s.states.has(pressed))
	}
}
