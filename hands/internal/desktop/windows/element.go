package windows

import (
	"cmp"
	"strconv"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var roles = map[int]string{
	abi.UIA_ButtonControlTypeId:      desktop.RoleButton,
	abi.UIA_SplitButtonControlTypeId: desktop.RoleButton,
	abi.UIA_CheckBoxControlTypeId:    desktop.RoleCheckBox,
	abi.UIA_ComboBoxControlTypeId:    desktop.RoleComboBox,
	abi.UIA_DataGridControlTypeId:    desktop.RoleTable,
	abi.UIA_DataItemControlTypeId:    desktop.RoleCell,
	abi.UIA_DocumentControlTypeId:    desktop.RoleDocument,
	abi.UIA_EditControlTypeId:        desktop.RoleTextField,
	abi.UIA_HeaderItemControlTypeId:  desktop.RoleCell,
	abi.UIA_HyperlinkControlTypeId:   desktop.RoleLink,
	abi.UIA_ImageControlTypeId:       desktop.RoleImage,
	abi.UIA_ListControlTypeId:        desktop.RoleList,
	abi.UIA_ListItemControlTypeId:    desktop.RoleListItem,
	abi.UIA_MenuBarControlTypeId:     desktop.RoleMenuBar,
	abi.UIA_MenuControlTypeId:        desktop.RoleMenu,
	abi.UIA_MenuItemControlTypeId:    desktop.RoleMenuItem,
	abi.UIA_ProgressBarControlTypeId: "AXProgressIndicator",
	abi.UIA_RadioButtonControlTypeId: desktop.RoleRadioButton,
	abi.UIA_ScrollBarControlTypeId:   desktop.RoleScrollBar,
	abi.UIA_SliderControlTypeId:      desktop.RoleSlider,
	abi.UIA_SpinnerControlTypeId:     "AXIncrementor",
	abi.UIA_TabItemControlTypeId:     desktop.RoleTab,
	abi.UIA_TableControlTypeId:       desktop.RoleTable,
	abi.UIA_TextControlTypeId:        desktop.RoleText,
	abi.UIA_ToolBarControlTypeId:     desktop.RoleToolbar,
	abi.UIA_TreeControlTypeId:        desktop.RoleList,
	abi.UIA_TreeItemControlTypeId:    desktop.RoleListItem,
	abi.UIA_WindowControlTypeId:      desktop.RoleWindow,
}

// isTerminal knows Windows Terminal's and the console's text.
func isTerminal(f Facts) bool { return f.Class == "TermControl" || f.Class == "ConsoleWindowClass" }

func roleOf(f Facts) string {
	role := cmp.Or(roles[f.Type], desktop.RoleGroup)
	switch {
	case f.Password:
		return desktop.RolePassword
	case isTerminal(f):
		return desktop.RoleTerminal
	case role == desktop.RoleDocument && f.Web:
		return desktop.RolePage
	case role == desktop.RoleDocument && f.Editable:
		return desktop.RoleTextField
	case role == desktop.RoleMenuItem && f.Expanded != desktop.NoSwitch:
		return desktop.RoleMenu
	}
	return role
}

// facts counts a field that was once a password field as one for good.
func (d *Driver) facts(e Element) (Facts, error) {
	f, err := e.Facts()
	if err != nil {
		return f, err
	}
	if f.Password {
		d.secrets.Store(f.ID, e)
	}
	_, f.Password = d.secrets.Load(f.ID)
	return f, nil
}

// outline gives all of an element but its words.
func outline(f Facts, s scale) desktop.Element {
	e := desktop.Element{
		Role:      roleOf(f),
		Offscreen: f.Offscreen,
		Focused:   f.Focused,
		Disabled:  f.Disabled,
		Editable:  f.Editable,
		Selected:  f.Selected,
		Checked:   f.Checked,
		Expanded:  f.Expanded,
	}
	if !f.Offscreen {
		e.Region = s.region(f.Bounds)
	}
	if e.Role == desktop.RoleRadioButton {
		e.Checked = desktop.SwitchOf(f.Selected || f.Checked == desktop.On)
	}
	if f.Pressable {
		e.Actions = []string{"AXPress"}
	}
	return e
}

// describe adds an element's words, unless it is a password field, whose very
// name may be the password.
func describe(native Element, f Facts, s scale) desktop.Element {
	e := outline(f, s)
	if f.Password {
		return e
	}
	// A browser names a cell after all that it holds, a revealed password included.
	if !f.Web || e.Role != desktop.RoleCell {
		e.Title = axtree.Clip(native.Name())
	}
	switch {
	case f.Range != nil:
		e.Value = strconv.FormatFloat(f.Range.Value, 'f', -1, 64)
		e.Min, e.Max = f.Range.Min, f.Range.Max
	case holdsText(f):
		text, _ := native.Text(2*desktop.MaxValueLen + 1) // in UTF-16 units
		text = lineEnds.Replace(text)
		e.Value = axtree.Clip(text)
		e.Partial = len(e.Value) < len(text)
	}
	return e
}

// holdsText reports whether an element's text is its own, and not its children's.
func holdsText(f Facts) bool {
	switch roleOf(f) {
	case desktop.RoleTextField, desktop.RoleComboBox, desktop.RoleTerminal, desktop.RoleDocument:
		return true
	case desktop.RoleCell:
		return !f.Web
	}
	return false
}
