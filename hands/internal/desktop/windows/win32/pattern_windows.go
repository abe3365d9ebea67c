package win32

import (
	"errors"
	"math"
	"runtime"
	"strconv"
	"unsafe"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

// method is one call of a control pattern.
type method struct {
	pattern uintptr
	face    abi.GUID
	slot    abi.Slot
}

var (
	invoke = method{abi.UIA_InvokePatternId, abi.IID_IUIAutomationInvokePattern, abi.IUIAutomationInvokePattern_Invoke}
	toggle = method{abi.UIA_TogglePatternId, abi.IID_IUIAutomationTogglePattern, abi.IUIAutomationTogglePattern_Toggle}
	choose = method{
		abi.UIA_SelectionItemPatternId,
		abi.IID_IUIAutomationSelectionItemPattern,
		abi.IUIAutomationSelectionItemPattern_Select,
	}
	expand = method{
		abi.UIA_ExpandCollapsePatternId,
		abi.IID_IUIAutomationExpandCollapsePattern,
		abi.IUIAutomationExpandCollapsePattern_Expand,
	}
	reveal = method{
		abi.UIA_ScrollItemPatternId,
		abi.IID_IUIAutomationScrollItemPattern,
		abi.IUIAutomationScrollItemPattern_ScrollIntoView,
	}
	setText   = method{abi.UIA_ValuePatternId, abi.IID_IUIAutomationValuePattern, abi.IUIAutomationValuePattern_SetValue}
	setNumber = method{
		abi.UIA_RangeValuePatternId,
		abi.IID_IUIAutomationRangeValuePattern,
		abi.IUIAutomationRangeValuePattern_SetValue,
	}
)

func (e element) pattern(id uintptr, face abi.GUID) *object {
	return e.get(abi.IUIAutomationElement_GetCurrentPatternAs, id, uintptr(unsafe.Pointer(guid(face))))
}

// use calls the first of the methods whose pattern the element has.
func (e element) use(argument uintptr, methods ...method) error {
	for _, m := range methods {
		if pattern := e.pattern(m.pattern, m.face); pattern != nil {
			return pattern.call(m.slot, argument)
		}
	}
	return errors.ErrUnsupported
}

func (e element) Perform(op desktop.Operation, to string) error {
	switch op {
	case desktop.Activate:
		return e.use(0, invoke, toggle, choose, expand)
	case desktop.TakeFocus:
		return declined(e.call(abi.IUIAutomationElement_SetFocus))
	case desktop.Reveal:
		return declined(e.use(0, reveal))
	case desktop.Select:
		return declined(e.use(0, choose))
	case desktop.SetText:
		text := allocString.do(uintptr(unsafe.Pointer(wide(to))))
		defer freeString.do(text)
		return declined(e.use(text, setText))
	case desktop.SetNumber:
		// Only on amd64 does Go also put an argument where a callee looks for a double.
		if number, err := strconv.ParseFloat(to, 64); err == nil && runtime.GOARCH == "amd64" {
			return declined(e.use(uintptr(math.Float64bits(number)), setNumber))
		}
	}
	return errors.ErrUnsupported
}

// declined lets the caller try real input after an operation that is harmless twice.
func declined(err error) error {
	if err != nil {
		return errors.ErrUnsupported
	}
	return nil
}

func (e element) textPattern() *object {
	return e.pattern(abi.UIA_TextPatternId, abi.IID_IUIAutomationTextPattern)
}

func rangeText(r *object, most int) (string, bool) {
	var text uintptr
	if r.call(abi.IUIAutomationTextRange_GetText, word(most), uintptr(unsafe.Pointer(&text))) != nil {
		return "", false
	}
	defer freeString.do(text)
	return readString(text), true
}

func (e element) Text(most int) (string, bool) {
	if text, ok := rangeText(e.textPattern().get(abi.IUIAutomationTextPattern_get_DocumentRange), most); ok {
		return text, true
	}
	own := e.current(abi.UIA_ValueValuePropertyId)
	return own.text, own.known
}

func (e element) Caret() (before, selected string, ok bool) {
	const most = 1 << 20
	pattern := e.textPattern()
	selection := pattern.get(abi.IUIAutomationTextPattern_GetSelection).get(abi.IUIAutomationTextRangeArray_GetElement, 0)
	if selection == nil {
		return "", "", false
	}
	lead := pattern.get(abi.IUIAutomationTextPattern_get_DocumentRange)
	err := lead.call(abi.IUIAutomationTextRange_MoveEndpointByRange,
		abi.TextPatternRangeEndpoint_End, selection.address(), abi.TextPatternRangeEndpoint_Start)
	selected, _ = rangeText(selection, most)
	before, ok = rangeText(lead, most)
	return before, selected, ok && err == nil
}
