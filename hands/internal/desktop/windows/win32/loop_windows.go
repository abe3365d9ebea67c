package win32

import (
	"fmt"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	getMessage       = user("GetMessageW")
	translateMessage = user("TranslateMessage")
	dispatchMessage  = user("DispatchMessageW")
	registerClass    = user("RegisterClassW")
	createWindowEx   = user("CreateWindowExW")
	defaultHandler   = user("DefWindowProcW")
	getModule        = kernel("GetModuleHandleW")
)

func thisModule() uintptr { return getModule.do(0) }

// pump serves the calling thread's windows and hooks until it is told to quit.
// takes, if set, may handle a message in their place.
func pump(takes func(abi.MSG) bool) {
	var message abi.MSG
	for int32(getMessage.do(uintptr(unsafe.Pointer(&message)), 0, 0, 0)) > 0 {
		if takes == nil || !takes(message) {
			translateMessage.do(uintptr(unsafe.Pointer(&message)))
			dispatchMessage.do(uintptr(unsafe.Pointer(&message)))
		}
	}
}

type handler func(window, message, wParam, lParam uintptr) uintptr

func register(class string, handle handler) {
	registerClass.do(uintptr(unsafe.Pointer(&abi.WNDCLASSW{
		LpfnWndProc:   sys.NewCallback(handle),
		HInstance:     thisModule(),
		HbrBackground: abi.COLOR_WINDOW + 1,
		LpszClassName: wide(class),
	})))
}

// createWindow makes a window that belongs to the calling thread, which must be locked.
func createWindow(class, title string, style, parent uintptr) (uintptr, error) {
	anywhere := word(abi.CW_USEDEFAULT)
	window, _, err := createWindowEx.Call(0, uintptr(unsafe.Pointer(wide(class))), uintptr(unsafe.Pointer(wide(title))),
		style, anywhere, anywhere, anywhere, anywhere, parent, 0, thisModule(), 0)
	if window == 0 {
		return 0, fmt.Errorf("cannot make a window: %w", err)
	}
	return window, nil
}
