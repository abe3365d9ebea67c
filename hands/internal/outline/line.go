// Package outline turns a window's elements into a few short lines of text, and
// finds elements in them by name. It is pure: trees in, text out.
package outline

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Line is one element of an outline.
type Line struct {
	desktop.Element // without its children
	Depth           int
}

// The most code points of a title or value that a line shows.
const (
	maxTitle = 80
	maxValue = 160
)

// Role is a role as an outline has it: "AXTextField" is "textfield".
func Role(role string) string {
	switch role {
	case desktop.RoleText, "AXParagraph":
		return "text"
	case desktop.RolePassword:
		return "password"
	case desktop.RolePage:
		return "page"
	}
	return strings.ToLower(strings.TrimPrefix(role, "AX"))
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// roleAliases has the names that people and ARIA use.
var roleAliases = map[string]string{
	"textbox": "textfield", "entry": "textfield", "input": "textfield", "spinbutton": "textfield",
	"select": "combobox", "dropdown": "combobox", "radio": "radiobutton", "statictext": "text",
	"paragraph": "text", "securetextfield": "password", "webarea": "page", "option": "listitem",
}

// HasRole reports whether an element is of a role, however that is spelled.
func HasRole(e desktop.Element, role string) bool {
	role = separators.Replace(strings.TrimPrefix(strings.ToLower(role), "ax"))
	return role == Role(e.Role) || roleAliases[role] == Role(e.Role)
}

var controlRoles = []string{
	desktop.RoleButton, desktop.RoleCheckBox, desktop.RoleRadioButton, desktop.RoleLink, desktop.RoleTextField,
	desktop.RolePassword, desktop.RoleDateField, desktop.RoleComboBox, desktop.RoleSlider, desktop.RoleMenu,
	desktop.RoleMenuItem, desktop.RoleTab, "AXTreeItem", "AXSwitch", "AXMenuButton", "AXDisclosureTriangle",
}

// Control reports whether an element is there to be worked, and not only read.
func Control(e desktop.Element) bool { return slices.Contains(controlRoles, e.Role) }

// Label gives an element's role and title.
func Label(e desktop.Element) string {
	if e.Title == "" && e.Role == desktop.RoleButton && e.Checked == desktop.NoSwitch {
		e.Title = e.Value
	}
	if e.Title == "" {
		return Role(e.Role)
	}
	return Role(e.Role) + " " + quote(e.Title, maxTitle)
}

// String is the element's ref, role, title, value and states. Mere text has no ref.
func (l Line) String() string {
	if Role(l.Role) == "text" && !l.Editable && !l.Focused {
		return quote(strings.TrimSpace(l.Title+" "+l.Value), maxValue)
	}
	words := []string{"[" + l.Ref + "]", Label(l.Element)}
	if l.Value != "" && l.Checked == desktop.NoSwitch && l.Role != desktop.RoleButton {
		words = append(words, "=", quote(l.Value, maxValue))
	}
	return strings.Join(append(words, l.states()...), " ")
}

func (l Line) states() (words []string) {
	for _, state := range []struct {
		word  string
		holds bool
	}{
		{"checked", l.Checked == desktop.On},
		{"unchecked", l.Checked == desktop.Off},
		{"mixed", l.Checked == desktop.Mixed},
		{"selected", l.Selected},
		{"expanded", l.Expanded == desktop.On},
		{"collapsed", l.Expanded == desktop.Off && l.Role != desktop.RoleComboBox},
		{"disabled", l.Disabled},
		{"focused", l.Focused},
		{"offscreen", l.Offscreen},
		{"(more inside)", l.Partial},
	} {
		if state.holds {
			words = append(words, state.word)
		}
	}
	return words
}

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// quote puts text on one line and in quotes, so that it cannot pass for a state
// or another element. Single quotes cost nothing in JSON.
func quote(text string, most int) string {
	text = strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "…"
	}
	return "'" + escapes.Replace(text) + "'"
}
