package outline

import (
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

const maxCaptionBytes = 60

var captionedRoles = []string{
	desktop.RoleTextField, desktop.RolePassword, desktop.RoleComboBox, desktop.RoleSlider, desktop.RoleDateField,
}

// Captioned returns root with each nameless field named after the text that comes
// directly before it, if that is short and stands beside or above it, or
// after the group that holds nothing else. A nameless check box or radio button is
// named after the short text that it alone stands in.
func Captioned(root desktop.Element) desktop.Element {
	var last desktop.Element // the latest text or control
	var visit func(e desktop.Element) desktop.Element
	visit = func(e desktop.Element) desktop.Element {
		if e.Title == "" && slices.Contains(captionedRoles, e.Role) && captions(last, e) {
			e.Title = strings.TrimSpace(last.Title + last.Value)
		}
		if Control(e) || Role(e.Role) == "text" && e.Title+e.Value != "" {
			last = e
		}
		e.Children = slices.Clone(e.Children)
		if e.Role == desktop.RoleGroup && wrapsField(e) {
			e.Children[0].Title = e.Title
		}
		if surroundsBox(e) {
			e.Children[0].Title = e.Value
		}
		for i, child := range e.Children {
			e.Children[i] = visit(child)
		}
		return e
	}
	return visit(root)
}

// wrapsField reports whether a group holds only a nameless field, and perhaps the
// button for its list.
func wrapsField(group desktop.Element) bool {
	parts := group.Children
	if len(parts) == 2 && parts[1].Role == desktop.RoleButton && parts[1].Title == "" {
		parts = parts[:1]
	}
	return len(parts) == 1 && parts[0].Title == "" && slices.Contains(captionedRoles, parts[0].Role)
}

func surroundsBox(text desktop.Element) bool {
	if len(text.Children) != 1 || Control(text) || len(text.Value) > maxCaptionBytes {
		return false
	}
	box := text.Children[0]
	return box.Title == "" && (box.Role == desktop.RoleCheckBox || box.Role == desktop.RoleRadioButton)
}

func captions(text, field desktop.Element) bool {
	t, f := text.Region, field.Region
	if Role(text.Role) != "text" || text.Editable || len(text.Title+text.Value) > maxCaptionBytes || t.Empty() {
		return false
	}
	beside := t.X <= f.X && t.Y < f.Y+f.Height && f.Y < t.Y+t.Height
	above := t.Y <= f.Y && f.Y < t.Y+3*t.Height && t.X < f.X+f.Width && f.X < t.X+t.Width
	return beside || above
}
