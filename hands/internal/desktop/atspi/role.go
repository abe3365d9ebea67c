package atspi

import (
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// role is an AtspiRole. Roles go by number, since toolkits name them freely:
// Qt calls a password field "text", and GTK 4 "text box".
type role uint32

const (
	alert               role = 2
	checkBox            role = 7
	checkMenuItem       role = 8
	columnHeader        role = 10
	comboBox            role = 11
	dateEditor          role = 12
	dialog              role = 16
	fileChooser         role = 19
	filler              role = 20
	frame               role = 23
	icon                role = 26
	picture             role = 27
	internalFrame       role = 28
	label               role = 29
	layeredPane         role = 30
	list                role = 31
	listItem            role = 32
	menu                role = 33
	menuBar             role = 34
	menuItem            role = 35
	pageTab             role = 37
	pageTabList         role = 38
	panel               role = 39
	passwordText        role = 40
	popupMenu           role = 41
	pushButton          role = 43
	radioButton         role = 44
	radioMenuItem       role = 45
	rootPane            role = 46
	rowHeader           role = 47
	scrollBar           role = 48
	scrollPane          role = 49
	separator           role = 50
	slider              role = 51
	spinButton          role = 52
	splitPane           role = 53
	grid                role = 55
	tableCell           role = 56
	terminal            role = 60
	plainText           role = 61
	toggleButton        role = 62
	toolBar             role = 63
	tree                role = 65
	treeTable           role = 66
	viewport            role = 68
	window              role = 69
	paragraph           role = 73
	applicationRole     role = 75
	entry               role = 79
	documentFrame       role = 82
	heading             role = 83
	section             role = 85
	link                role = 88
	tableRow            role = 90
	treeItem            role = 91
	documentSpreadsheet role = 92
	documentText        role = 94
	documentWeb         role = 95
	listBox             role = 98
	grouping            role = 99
	static              role = 116
	subscript           role = 119
	superscript         role = 120
	deletion            role = 125
	insertion           role = 126
	highlight           role = 127
)

func (r role) is(roles ...role) bool { return slices.Contains(roles, r) }

func (r role) group() bool {
	return r.is(panel, filler, section, viewport, grouping, rootPane, splitPane, layeredPane, internalFrame)
}

func (r role) inMenu() bool {
	return r.is(menu, popupMenu, menuItem, checkMenuItem, radioMenuItem, separator)
}

// field reports whether the role can be that of a box for typed text.
func (r role) field() bool { return r.is(entry, plainText, passwordText) }

// scrolls reports whether the role shows only a part of what it holds.
func (r role) scrolls() bool {
	return r.is(scrollPane, viewport, documentWeb, internalFrame, list, listBox, grid, tree, treeTable)
}

// roleNames has the macOS names that differ from "AX" and the AT-SPI name.
var roleNames = map[role]string{
	applicationRole: desktop.RoleApp,

	frame: desktop.RoleWindow, dialog: desktop.RoleWindow, alert: desktop.RoleWindow,
	fileChooser: desktop.RoleWindow, window: desktop.RoleWindow,

	pushButton: desktop.RoleButton, toggleButton: desktop.RoleButton,
	checkBox: desktop.RoleCheckBox, radioButton: desktop.RoleRadioButton,
	comboBox: desktop.RoleComboBox, slider: desktop.RoleSlider, link: desktop.RoleLink,

	entry: desktop.RoleTextField, spinButton: desktop.RoleTextField,
	passwordText: desktop.RolePassword, dateEditor: desktop.RoleDateField,

	label: desktop.RoleText, static: desktop.RoleText, plainText: desktop.RoleText,
	paragraph: "AXParagraph", heading: desktop.RoleHeading, icon: desktop.RoleImage, picture: desktop.RoleImage,

	menuBar: desktop.RoleMenuBar, menu: desktop.RoleMenu, popupMenu: desktop.RoleMenu, separator: "AXSeparator",
	menuItem: desktop.RoleMenuItem, checkMenuItem: desktop.RoleMenuItem, radioMenuItem: desktop.RoleMenuItem,

	scrollPane: desktop.RoleScrollArea, scrollBar: desktop.RoleScrollBar, toolBar: desktop.RoleToolbar,
	pageTabList: "AXTabGroup", pageTab: desktop.RoleTab,

	list: desktop.RoleList, listBox: desktop.RoleList, listItem: desktop.RoleListItem,
	grid: desktop.RoleTable, treeTable: desktop.RoleTable, tableRow: desktop.RoleRow, tableCell: desktop.RoleCell,

	documentWeb: desktop.RolePage, documentText: desktop.RoleDocument, terminal: desktop.RoleTerminal,
}

func (q *query) role(o object) role { return role(ask[uint32](q, o, accessible+".GetRole")) }

func (q *query) roleName(o object, r role) string {
	if r.group() {
		return desktop.RoleGroup
	}
	if name, ok := roleNames[r]; ok {
		return name
	}
	words := strings.Fields(ask[string](q, o, accessible+".GetRoleName"))
	if len(words) == 0 {
		return "AXUnknown"
	}
	name := "AX"
	for _, word := range words {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// states is a set of AtspiStateType. It is empty for an element that has gone.
type states uint64

const (
	active     states = 1 << 1
	checked    states = 1 << 4
	defunct    states = 1 << 6
	editable   states = 1 << 7
	enabled    states = 1 << 8
	expandable states = 1 << 9
	expanded   states = 1 << 10
	focusable  states = 1 << 11
	focused    states = 1 << 12
	modal      states = 1 << 16
	multiLine  states = 1 << 17
	several    states = 1 << 18 // "multiselectable"
	pressed    states = 1 << 20
	selected   states = 1 << 23
	sensitive  states = 1 << 24
	showing    states = 1 << 25
	vertical   states = 1 << 29
	visible    states = 1 << 30
	partly     states = 1 << 32 // "indeterminate"
	hasPopup   states = 1 << 42
	readOnly   states = 1 << 43
)

// has reports whether s holds any of the states in some.
func (s states) has(some states) bool { return s&some != 0 }

func (s states) gone() bool { return s == 0 || s.has(defunct) }

func (q *query) states(o object) states {
	words := append(ask[[]uint32](q, o, accessible+".GetState"), 0, 0)
	return states(words[0]) | states(words[1])<<32
}

// shows reports whether an element in these states is drawn. GTK 4 says so only
// of its windows.
func (q *query) shows(s states) bool { return s.has(showing) || q.toolkit == gtk4 && s.has(visible) }

// greyed reports whether a control in these states is disabled. Chromium does not call a
// read-only field enabled, though a click on it may open a picker.
func (q *query) greyed(s states) bool {
	onlyReadOnly := q.toolkit == chromium && s.has(readOnly) && s.has(focusable)
	return !s.has(enabled|sensitive) && !onlyReadOnly
}
