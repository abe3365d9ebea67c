package win32

import (
	"image"
	"strings"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	enumWindows         = user("EnumWindows")
	enumChildWindows    = user("EnumChildWindows")
	findWindowEx        = user("FindWindowExW")
	getAncestor         = user("GetAncestor")
	getClassName        = user("GetClassNameW")
	getCaption          = user("InternalGetWindowText") // never asks the app, so it cannot hang
	getWindowLong       = user("GetWindowLongW")
	getWindowRect       = user("GetWindowRect")
	getThreadAndProcess = user("GetWindowThreadProcessId")
	getWindowAttribute  = function{dwmapi.NewProc("DwmGetWindowAttribute")}
	isVisible           = user("IsWindowVisible")
	isIconic            = user("IsIconic")
	isZoomed            = user("IsZoomed")
	getForeground       = user("GetForegroundWindow")
	setForeground       = user("SetForegroundWindow")
	windowFromPoint     = user("WindowFromPoint")
	showWindowAsync     = user("ShowWindowAsync")
	setWindowPos        = user("SetWindowPos")
	postMessage         = user("PostMessageW")
	sendMessageTimeout  = user("SendMessageTimeoutW")
)

func handles(numbers []uintptr) (all []windows.Handle) {
	for _, number := range numbers {
		all = append(all, windows.Handle(number))
	}
	return all
}

// TopLevels leads with the windows that EnumWindows leaves out: the shell's own,
// which lie above all others.
func (system) TopLevels() []windows.Handle {
	const most = 10_000 // a walk can loop if windows move meanwhile
	ordinary := enumerate(func(each uintptr) { enumWindows.do(each, 0) })
	seen := map[uintptr]bool{}
	for _, h := range ordinary {
		seen[h] = true
	}
	var shells []uintptr
	h := findWindowEx.do(0, 0, 0, 0)
	for steps := 0; h != 0 && steps < most; steps++ {
		if !seen[h] {
			seen[h] = true
			shells = append(shells, h)
		}
		h = findWindowEx.do(0, h, 0, 0)
	}
	return handles(append(shells, ordinary...))
}

func (system) Descendants(h windows.Handle) []windows.Handle {
	return handles(enumerate(func(each uintptr) { enumChildWindows.do(uintptr(h), each, 0) }))
}

func (system) Foreground() windows.Handle { return windows.Handle(getForeground.do()) }

func (system) WindowAt(p image.Point) windows.Handle {
	return windows.Handle(windowFromPoint.do(packed(p)))
}

// nameOf calls a function that fills a buffer with a name for a handle.
func nameOf(get function, h uintptr) string {
	var units [512]uint16
	get.do(h, uintptr(unsafe.Pointer(&units)), uintptr(len(units)))
	return sys.UTF16ToString(units[:])
}

func threadAndProcess(h uintptr) (thread, pid uint32) {
	thread = uint32(getThreadAndProcess.do(h, uintptr(unsafe.Pointer(&pid))))
	return thread, pid
}

func styleOf(h uintptr) uintptr { return getWindowLong.do(h, word(abi.GWL_STYLE)) }

func (system) Describe(handle windows.Handle) (w windows.Window, exists bool) {
	h := uintptr(handle)
	thread, pid := threadAndProcess(h)
	if thread == 0 {
		return w, false
	}
	extra := getWindowLong.do(h, word(abi.GWL_EXSTYLE))
	w = windows.Window{
		Handle:    handle,
		Root:      windows.Handle(getAncestor.do(h, abi.GA_ROOT)),
		PID:       int(pid),
		Class:     nameOf(getClassName, h),
		Visible:   isVisible.holds(h),
		Minimized: isIconic.holds(h),
		Tool:      extra&abi.WS_EX_TOOLWINDOW != 0,
		Clear:     extra&(abi.WS_EX_LAYERED|abi.WS_EX_TRANSPARENT|abi.WS_EX_NOREDIRECTIONBITMAP) != 0,
	}
	if !w.Visible {
		return w, true
	}
	w.Frame = outerFrame(h)
	w.Password = isEdit(w.Class) && hidesText(h)
	if w.Root == handle {
		var cloaked uint32
		getWindowAttribute.do(h, abi.DWMWA_CLOAKED, uintptr(unsafe.Pointer(&cloaked)), unsafe.Sizeof(cloaked))
		w.Cloaked = cloaked != 0
		w.Title = nameOf(getCaption, h)
		w.Frame = visibleFrame(h)
	}
	return w, true
}

// isEdit knows the edit control and the classes that frameworks make from it,
// such as WindowsForms10.EDIT.app and TEdit. In others the style's bits mean other things.
func isEdit(class string) bool { return strings.Contains(strings.ToLower(class), "edit") }

func hidesText(edit uintptr) bool {
	if styleOf(edit)&abi.ES_PASSWORD != 0 {
		return true
	}
	mask, _ := ask(edit, abi.EM_GETPASSWORDCHAR, 0, 0, replyTime)
	return mask != 0
}

func outerFrame(h uintptr) image.Rectangle {
	var r abi.RECT
	getWindowRect.do(h, uintptr(unsafe.Pointer(&r)))
	return rectangle(r)
}

func visibleFrame(h uintptr) image.Rectangle {
	var r abi.RECT
	if getWindowAttribute.holds(h, abi.DWMWA_EXTENDED_FRAME_BOUNDS, uintptr(unsafe.Pointer(&r)), unsafe.Sizeof(r)) {
		return outerFrame(h) // the result is an HRESULT, where 0 is success
	}
	return rectangle(r)
}

const replyTime = 2 * time.Second

// ask sends a message, and waits up to limit for its result.
//
//go:uintptrescapes
func ask(h, message, wParam, lParam uintptr, limit time.Duration) (result uintptr, answered bool) {
	answered = sendMessageTimeout.do(h, message, wParam, lParam,
		abi.SMTO_ABORTIFHUNG, uintptr(limit.Milliseconds()), uintptr(unsafe.Pointer(&result))) != 0
	return result, answered
}

func (system) Responds(h windows.Handle, limit time.Duration) bool {
	_, answered := ask(uintptr(h), abi.WM_NULL, 0, 0, limit)
	return answered
}

func (system) Arrange(handle windows.Handle, action desktop.WindowAction, frame image.Rectangle) {
	h := uintptr(handle)
	switch action {
	case desktop.FocusWindow:
		restoreIf(isIconic, h)
		// Windows gives the foreground only to the program that sent the latest input.
		_ = sendInput(mouseInput(abi.MOUSEINPUT{}))
		setForeground.do(h)
	case desktop.UnminimizeWindow:
		restoreIf(isIconic, h)
	case desktop.MinimizeWindow:
		showWindowAsync.do(h, abi.SW_MINIMIZE)
	case desktop.MaximizeWindow:
		showWindowAsync.do(h, abi.SW_MAXIMIZE)
	case desktop.CloseWindow:
		postMessage.do(h, abi.WM_CLOSE, 0, 0)
	case desktop.MoveWindow, desktop.ResizeWindow:
		restoreIf(isZoomed, h)
		place(h, frame)
	}
}

func restoreIf(state function, h uintptr) {
	if state.holds(h) {
		showWindowAsync.do(h, abi.SW_RESTORE)
	}
}

// place allows for the invisible borders, which SetWindowPos counts.
func place(h uintptr, frame image.Rectangle) {
	outer, visible := outerFrame(h), visibleFrame(h)
	frame.Min = frame.Min.Add(outer.Min.Sub(visible.Min))
	frame.Max = frame.Max.Add(outer.Max.Sub(visible.Max))
	setWindowPos.do(h, 0, word(frame.Min.X), word(frame.Min.Y), word(frame.Dx()), word(frame.Dy()),
		abi.SWP_NOZORDER|abi.SWP_NOACTIVATE|abi.SWP_ASYNCWINDOWPOS)
}
