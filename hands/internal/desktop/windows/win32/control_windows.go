package win32

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	getWindow = user("GetWindow")
	isEnabled = user("IsWindowEnabled")
)

// control is a classic control, known by its window. Real input works it.
type control uintptr

func controlOf(h uintptr) windows.Element {
	if h == 0 {
		return nil
	}
	return control(h)
}

func (c control) Facts() (windows.Facts, error) {
	h := uintptr(c)
	w, exists := system{}.Describe(windows.Handle(h))
	if !exists || !w.Visible {
		return windows.Facts{}, windows.ErrGone
	}
	f := windows.Facts{
		ID:       fmt.Sprint(w.PID, " ", h),
		Type:     c.kind(w),
		Class:    w.Class,
		Window:   w.Handle,
		Bounds:   w.Frame,
		Password: w.Password,
		Focused:  system{}.FocusedControl() == w.Handle,
		Disabled: !isEnabled.holds(h),
	}
	switch f.Type {
	case abi.UIA_EditControlTypeId:
		f.Editable = styleOf(h)&abi.ES_READONLY == 0
	case abi.UIA_CheckBoxControlTypeId, abi.UIA_RadioButtonControlTypeId:
		checked, _ := ask(h, abi.BM_GETCHECK, 0, 0, replyTime)
		f.Checked = desktop.SwitchOf(checked == 1)
		if checked == abi.BST_INDETERMINATE {
			f.Checked = desktop.Mixed
		}
	}
	return f, nil
}

func (c control) kind(w windows.Window) int {
	class := strings.ToLower(w.Class)
	switch {
	case w.Root == w.Handle:
		return abi.UIA_WindowControlTypeId
	case isEdit(class):
		return abi.UIA_EditControlTypeId
	case class == "static":
		return abi.UIA_TextControlTypeId
	case class == "combobox":
		return abi.UIA_ComboBoxControlTypeId
	case class == "listbox", class == "syslistview32":
		return abi.UIA_ListControlTypeId
	case class != "button":
		return abi.UIA_PaneControlTypeId
	}
	switch styleOf(uintptr(c)) & abi.BS_TYPEMASK {
	case abi.BS_CHECKBOX, abi.BS_AUTOCHECKBOX, abi.BS_3STATE, abi.BS_AUTO3STATE:
		return abi.UIA_CheckBoxControlTypeId
	case abi.BS_RADIOBUTTON, abi.BS_AUTORADIOBUTTON:
		return abi.UIA_RadioButtonControlTypeId
	case abi.BS_GROUPBOX:
		return abi.UIA_GroupControlTypeId
	}
	return abi.UIA_ButtonControlTypeId
}

var withoutMnemonic = strings.NewReplacer("&&", "&", "&", "")

// Name is a control's caption or, for a field, that of the label before it.
func (c control) Name() string {
	w, _ := system{}.Describe(windows.Handle(c))
	h := uintptr(c)
	switch c.kind(w) {
	case abi.UIA_WindowControlTypeId:
		return w.Title
	case abi.UIA_PaneControlTypeId:
		return ""
	case abi.UIA_EditControlTypeId, abi.UIA_ComboBoxControlTypeId, abi.UIA_ListControlTypeId:
		h = getWindow.do(h, abi.GW_HWNDPREV)
		if !strings.EqualFold(nameOf(getClassName, h), "static") {
			return ""
		}
	}
	return withoutMnemonic.Replace(nameOf(getCaption, h))
}

func (c control) units(most int) ([]uint16, bool) {
	length, answered := ask(uintptr(c), abi.WM_GETTEXTLENGTH, 0, 0, replyTime)
	if !answered {
		return nil, false
	}
	units := make([]uint16, min(int(uint32(length)), most)+1)
	copied, answered := ask(uintptr(c), abi.WM_GETTEXT, uintptr(len(units)), uintptr(unsafe.Pointer(&units[0])), replyTime)
	return units[:min(int(uint32(copied)), len(units))], answered
}

func (c control) Text(most int) (string, bool) {
	units, ok := c.units(most)
	return string(utf16.Decode(units)), ok
}

func (c control) Caret() (before, selected string, ok bool) {
	var start, end uint32
	_, answered := ask(
		uintptr(c),
		abi.EM_GETSEL,
		uintptr(unsafe.Pointer(&start)),
		uintptr(unsafe.Pointer(&end)),
		replyTime,
	)
	units, read := c.units(int(end))
	if !answered || !read || int(end) > len(units) || start > end {
		return "", "", false
	}
	return string(utf16.Decode(units[:start])), string(utf16.Decode(units[start:end])), true
}

func (c control) Children(most int) (children []windows.Element, all bool) {
	child := getWindow.do(uintptr(c), abi.GW_CHILD)
	for child != 0 && len(children) < most {
		children = append(children, control(child))
		child = getWindow.do(child, abi.GW_HWNDNEXT)
	}
	return children, child == 0
}

func (c control) Parent() windows.Element {
	return controlOf(getAncestor.do(uintptr(c), abi.GA_PARENT))
}

// Perform only replaces a field's text, since the bare edit control lacks ctrl+A.
func (c control) Perform(op desktop.Operation, text string) error {
	f, err := c.Facts()
	if err != nil || op != desktop.SetText || !f.Editable {
		return cmp.Or(err, errors.ErrUnsupported)
	}
	const canUndo = 1
	lines := wide(strings.ReplaceAll(text, "\n", "\r\n"))
	ask(uintptr(c), abi.EM_SETSEL, 0, word(-1), replyTime)
	ask(uintptr(c), abi.EM_REPLACESEL, canUndo, uintptr(unsafe.Pointer(lines)), replyTime)
	return nil // the caller reads the result back
}
