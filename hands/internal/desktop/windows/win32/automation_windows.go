package win32

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"sync"
	"unsafe"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	arrayUpperBound = function{oleaut32.NewProc("SafeArrayGetUBound")}
	arrayElement    = function{oleaut32.NewProc("SafeArrayGetElement")}
	destroyArray    = function{oleaut32.NewProc("SafeArrayDestroy")}
)

// factProperties are fetched in one trip. None of them holds an element's words.
var factProperties = []uintptr{
	abi.UIA_ControlTypePropertyId,
	abi.UIA_ClassNamePropertyId,
	abi.UIA_FrameworkIdPropertyId,
	abi.UIA_NativeWindowHandlePropertyId,
	abi.UIA_IsPasswordPropertyId,
	abi.UIA_IsOffscreenPropertyId,
	abi.UIA_IsEnabledPropertyId,
	abi.UIA_HasKeyboardFocusPropertyId,
	abi.UIA_IsInvokePatternAvailablePropertyId,
	abi.UIA_ValueIsReadOnlyPropertyId,
	abi.UIA_SelectionItemIsSelectedPropertyId,
	abi.UIA_ToggleToggleStatePropertyId,
	abi.UIA_ExpandCollapseExpandCollapseStatePropertyId,
	abi.UIA_RangeValueValuePropertyId,
	abi.UIA_RangeValueMinimumPropertyId,
	abi.UIA_RangeValueMaximumPropertyId,
}

// automation is UI Automation. Where it has no walker, as under Wine, elements are
// the windows of the classic controls.
type automation struct{ root, walker, facts *object }

var uia = sync.OnceValue(func() automation {
	root := create(abi.CLSID_CUIAutomation8, abi.IID_IUIAutomation)
	// The default lets a hung app hold each call for 20 s.
	_ = root.as(abi.IID_IUIAutomation2).call(abi.IUIAutomation2_put_TransactionTimeout, uintptr(replyTime.Milliseconds()))
	facts := root.get(abi.IUIAutomation_CreateCacheRequest)
	for _, property := range factProperties {
		_ = facts.call(abi.IUIAutomationCacheRequest_AddProperty, property) // one that is left out reads as unknown
	}
	return automation{root: root, walker: root.get(abi.IUIAutomation_get_ControlViewWalker), facts: facts}
})

func (system) ElementOf(h windows.Handle) windows.Element {
	if uia().walker == nil {
		return controlOf(uintptr(h))
	}
	return elementOf(uia().root.get(abi.IUIAutomation_ElementFromHandle, uintptr(h)))
}

func (s system) ElementAt(p image.Point) windows.Element {
	if uia().walker == nil {
		return controlOf(uintptr(s.WindowAt(p)))
	}
	return elementOf(uia().root.get(abi.IUIAutomation_ElementFromPoint, packed(p)))
}

func (s system) FocusedElement() windows.Element {
	if uia().walker == nil {
		return controlOf(uintptr(s.FocusedControl()))
	}
	return elementOf(uia().root.get(abi.IUIAutomation_GetFocusedElement))
}

// element is an IUIAutomationElement.
type element struct{ *object }

func elementOf(o *object) windows.Element {
	if o == nil {
		return nil
	}
	return element{o}
}

// property is unknown where the element does not support it.
func (o *object) property(slot abi.Slot, id uintptr) value {
	const noDefault = 1
	var v abi.VARIANT
	if o.call(slot, id, noDefault, uintptr(unsafe.Pointer(&v))) != nil {
		return value{}
	}
	return takeValue(&v)
}

func (e element) current(id uintptr) value {
	return e.property(abi.IUIAutomationElement_GetCurrentPropertyValueEx, id)
}

func (e element) Facts() (windows.Facts, error) {
	fetched, err := e.obtain(abi.IUIAutomationElement_BuildUpdatedCache, uia().facts.address())
	if code, ok := errors.AsType[failure](err); ok && uint32(code) == abi.UIA_E_ELEMENTNOTAVAILABLE {
		err = windows.ErrGone
	}
	if err != nil {
		return windows.Facts{}, err
	}
	get := func(id uintptr) value { return fetched.property(abi.IUIAutomationElement_GetCachedPropertyValueEx, id) }
	var bounds abi.RECT
	_ = e.call(abi.IUIAutomationElement_get_CurrentBoundingRectangle, uintptr(unsafe.Pointer(&bounds))) // some have none
	engine := get(abi.UIA_FrameworkIdPropertyId).text
	enabled := get(abi.UIA_IsEnabledPropertyId)
	f := windows.Facts{
		ID:        e.runtimeID(),
		Type:      int(get(abi.UIA_ControlTypePropertyId).number),
		Class:     get(abi.UIA_ClassNamePropertyId).text,
		Window:    windows.Handle(int64(get(abi.UIA_NativeWindowHandlePropertyId).number)),
		Bounds:    rectangle(bounds),
		Web:       engine == "Chrome" || engine == "Gecko",
		Password:  get(abi.UIA_IsPasswordPropertyId).holds(),
		Offscreen: get(abi.UIA_IsOffscreenPropertyId).holds(),
		Focused:   get(abi.UIA_HasKeyboardFocusPropertyId).holds(),
		Disabled:  enabled.known && !enabled.holds(),
		Selected:  get(abi.UIA_SelectionItemIsSelectedPropertyId).holds(),
		Pressable: get(abi.UIA_IsInvokePatternAvailablePropertyId).holds(),
	}
	addPatterns(&f, get)
	return f, nil
}

func addPatterns(f *windows.Facts, get func(id uintptr) value) {
	readOnly := get(abi.UIA_ValueIsReadOnlyPropertyId)
	switch f.Type {
	case abi.UIA_EditControlTypeId:
		f.Editable = !readOnly.holds()
	case abi.UIA_DocumentControlTypeId:
		f.Editable = !f.Web && readOnly.known && !readOnly.holds()
	}
	if toggle := get(abi.UIA_ToggleToggleStatePropertyId); toggle.known {
		f.Checked = desktop.SwitchOf(toggle.number == abi.ToggleState_On)
		if toggle.number == abi.ToggleState_Indeterminate {
			f.Checked = desktop.Mixed
		}
	}
	state := get(abi.UIA_ExpandCollapseExpandCollapseStatePropertyId)
	if state.known && state.number != abi.ExpandCollapseState_LeafNode {
		f.Expanded = desktop.SwitchOf(state.number != abi.ExpandCollapseState_Collapsed)
	}
	if number := get(abi.UIA_RangeValueValuePropertyId); number.known {
		f.Range = &windows.Range{
			Value: number.number,
			Min:   get(abi.UIA_RangeValueMinimumPropertyId).number,
			Max:   get(abi.UIA_RangeValueMaximumPropertyId).number,
		}
	}
}

// runtimeID falls back on the object's address, so that two elements never share an id.
func (e element) runtimeID() string {
	var array uintptr
	if e.call(abi.IUIAutomationElement_GetRuntimeId, uintptr(unsafe.Pointer(&array))) != nil || array == 0 {
		return fmt.Sprintf("%p", e.instance)
	}
	defer destroyArray.do(array)
	last := int32(-1)
	arrayUpperBound.do(array, 1, uintptr(unsafe.Pointer(&last)))
	id := make([]int32, last+1)
	for i := range last + 1 {
		arrayElement.do(array, uintptr(unsafe.Pointer(&i)), uintptr(unsafe.Pointer(&id[i])))
	}
	return fmt.Sprint(id)
}

func (e element) Name() string { return e.current(abi.UIA_NamePropertyId).text }

// step walks from an element to its neighbour.
func step(way abi.Slot, from *object) *object {
	defer runtime.KeepAlive(from)
	return uia().walker.get(way, from.address())
}

func (e element) Children(most int) (children []windows.Element, all bool) {
	child := step(abi.IUIAutomationTreeWalker_GetFirstChildElement, e.object)
	for child != nil && len(children) < most {
		children = append(children, element{child})
		child = step(abi.IUIAutomationTreeWalker_GetNextSiblingElement, child)
	}
	return children, child == nil
}

func (e element) Parent() windows.Element {
	return elementOf(step(abi.IUIAutomationTreeWalker_GetParentElement, e.object))
}
