package win32

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	setHook      = user("SetWindowsHookExW")
	callNextHook = user("CallNextHookEx")
)

// The hooks only count. They never look at which key it was.
var keys, clicks, moves atomic.Int64

func onKey(code, message uintptr, event *abi.KBDLLHOOKSTRUCT) uintptr {
	pressed := message == abi.WM_KEYDOWN || message == abi.WM_SYSKEYDOWN
	if int32(code) >= 0 && pressed && event.DwExtraInfo != ourMark {
		keys.Add(1)
	}
	return callNextHook.do(0, code, message, uintptr(unsafe.Pointer(event)))
}

func onMouse(code, message uintptr, event *abi.MSLLHOOKSTRUCT) uintptr {
	if int32(code) >= 0 && event.DwExtraInfo != ourMark {
		switch message {
		case abi.WM_LBUTTONDOWN, abi.WM_RBUTTONDOWN, abi.WM_MBUTTONDOWN, abi.WM_XBUTTONDOWN:
			clicks.Add(1)
		case abi.WM_MOUSEMOVE, abi.WM_MOUSEWHEEL, abi.WM_MOUSEHWHEEL:
			moves.Add(1)
		}
	}
	return callNextHook.do(0, code, message, uintptr(unsafe.Pointer(event)))
}

// watchInput gives the hooks a thread that does nothing else, since all input waits for them.
var watchInput = sync.OnceValue(func() error {
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		started <- installHooks()
		pump(nil)
	}()
	return <-started
})

func installHooks() error {
	for kind, hook := range map[uintptr]any{abi.WH_KEYBOARD_LL: onKey, abi.WH_MOUSE_LL: onMouse} {
		installed, _, err := setHook.Call(kind, sys.NewCallback(hook), thisModule(), 0)
		if installed == 0 {
			return fmt.Errorf("cannot watch for the person's input: %w", err)
		}
	}
	return nil
}

func (system) Activity() (desktop.Activity, error) {
	err := watchInput()
	return desktop.Activity{Keys: int(keys.Load()), Clicks: int(clicks.Load()), Moves: int(moves.Load())}, err
}
