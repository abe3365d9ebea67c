//go:build unix

package macos

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// handle is an element on a walk, with what it inherits.
type handle struct {
	element Ref
	clip    *desktop.Region // what the scroll areas above let show
	inPage  bool
}

type node = axtree.Node[handle]

// maxChildren is the most that are asked for; a table may have millions of rows.
const maxChildren = 1000

// roles has the names that are not the ones in package desktop.
var roles = map[string]string{
	"AXTextArea":    desktop.RoleTextField,
	"AXPopUpButton": desktop.RoleComboBox,
	"AXMenuBarItem": desktop.RoleMenu,
	"AXOutline":     desktop.RoleTable,
}

// node reads an element, and lists its children.
func (d *Driver) node(s *scope, h handle) (node, error) {
	role, status := s.tryAttribute(h.element, "AXRole")
	switch status {
	case axElementGone:
		return node{Hidden: true}, nil
	case axCannotComplete, axDisabled:
		return node{}, axError("AXRole", status)
	}
	own := cmp.Or(s.text(role), "AXUnknown")
	whole := s.frame(h.element)
	if own == desktop.RoleMenu && whole.Empty() { // closed
		return node{Hidden: true}, nil
	}
	e := d.describe(s, h, own)
	e.Region = h.cut(whole)
	e.Offscreen = e.Region.Empty() && !whole.Empty()
	if submenus, _ := s.some(h.element, "AXChildren", 1); own == desktop.RoleMenuItem && len(submenus) > 0 {
		e.Role = desktop.RoleMenu
	}

	n := node{Handle: h, Element: e}
	n.Layout = e.Role == desktop.RoleGroup && e.Title == "" && e.Value == "" && !e.Focused
	if e.Role == desktop.RolePassword {
		return n, nil
	}
	children, all := s.some(h.element, "AXChildren", maxChildren)
	if !all {
		n.Element.Partial = true
		if rows, _ := s.some(h.element, "AXVisibleRows", maxChildren); len(rows) > 0 {
			children = rows
		}
	}
	for _, child := range children {
		n.Children = append(n.Children, h.below(own, whole, child))
	}
	return n, nil
}

func (h handle) cut(whole desktop.Region) desktop.Region {
	if h.clip == nil {
		return whole
	}
	return whole.Intersect(*h.clip)
}

// below returns the handle of a child of h, whose role and place are given.
func (h handle) below(role string, whole desktop.Region, child Ref) handle {
	switch role {
	case desktop.RoleScrollArea:
		h.clip = new(h.cut(whole))
	case desktop.RoleMenu, "AXPopover":
		h.clip = nil
	case desktop.RolePage:
		h.inPage = true
	}
	h.element = child
	return h
}

// describe reads all of an element but its place and children.
func (d *Driver) describe(s *scope, h handle, role string) desktop.Element {
	element := h.element
	e := desktop.Element{Role: cmp.Or(roles[role], role), Title: s.title(element)}
	e.Focused = s.truth(s.attribute(element, "AXFocused"))
	e.Selected = s.truth(s.attribute(element, "AXSelected"))
	e.Editable = e.Role == desktop.RoleTextField || role == desktop.RoleComboBox
	enabled := s.attribute(element, "AXEnabled")
	e.Disabled = enabled != 0 && !s.truth(enabled)
	if expanded := s.attribute(element, "AXExpanded"); expanded != 0 && e.Role != desktop.RoleGroup {
		e.Expanded = desktop.SwitchOf(s.truth(expanded))
	}
	var actions Ref
	s.AXUIElementCopyActionNames(element, &actions)
	for _, action := range s.items(s.own(actions)) {
		e.Actions = append(e.Actions, s.text(action))
	}
	if e.Editable && d.secrets.holds(s, element) {
		e.Role = desktop.RolePassword
		return e
	}
	// A browser names these after all that they hold, a revealed password included.
	if h.inPage && slices.Contains([]string{desktop.RoleCell, desktop.RoleRow}, role) {
		e.Title = ""
	}
	s.setValue(&e, element)
	return e
}

func (s *scope) title(element Ref) string {
	title := cmp.Or(s.textOf(element, "AXTitle"), s.textOf(element, "AXDescription"))
	if title == "" {
		if label := s.attribute(element, "AXTitleUIElement"); s.textOf(label, "AXRole") == desktop.RoleText {
			title = s.textOf(label, "AXValue")
		}
	}
	return axtree.Clip(title)
}

func (s *scope) setValue(e *desktop.Element, element Ref) {
	value := s.attribute(element, "AXValue")
	if s.is(value, s.CFNumberGetTypeID) {
		e.Value = strconv.FormatFloat(s.number(value), 'f', -1, 32)
		e.Min = s.number(s.attribute(element, "AXMinValue"))
		e.Max = s.number(s.attribute(element, "AXMaxValue"))
	} else {
		whole := s.text(value)
		e.Value = axtree.Clip(whole)
		e.Partial = len(e.Value) < len(whole)
	}
	switch {
	case e.Role == desktop.RoleCheckBox && e.Value == "2":
		e.Checked = desktop.Mixed
	case e.Role == desktop.RoleCheckBox || e.Role == desktop.RoleRadioButton:
		e.Checked = desktop.SwitchOf(e.Value == "1")
	case e.Role == desktop.RoleMenuItem && s.textOf(element, "AXMenuItemMarkChar") != "":
		e.Checked = desktop.On
	}
}
