package win32

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	setHook      = user("SetWindowsHookExW")
	callNextHook = user("CallNextHookEx")
)

// The hooks count the person's input. They never look at which key it was.
var keys, clicks, moves atomic.Int64

// gate lets the hook drop a key of ours that the person's input has overtaken. Hooks
// see all input in its order, so nothing can come between their check and the key.
var gate struct {
	sync.Mutex
	since   atomic.Pointer[desktop.Activity] // nil unless Strike is sending
	dropped atomic.Bool
}

func (s system) Strike(since desktop.Activity, events ...windows.Event) error {
	gate.Lock()
	defer gate.Unlock()
	gate.since.Store(&since)
	err := s.Send(events...) // returns once the hooks have run
	gate.since.Store(nil)
	if gate.dropped.Swap(false) {
		return desktop.Errorf(desktop.ErrAstray, "the person came first")
	}
	return err
}

func overtaken() bool {
	since := gate.since.Load()
	return since != nil && (keys.Load() != int64(since.Keys) || clicks.Load() != int64(since.Clicks))
}

func onKey(code, message uintptr, event *abi.KBDLLHOOKSTRUCT) uintptr {
	const drop = 1
	pressed := message == abi.WM_KEYDOWN || message == abi.WM_SYSKEYDOWN
	switch {
	case int32(code) < 0 || !pressed:
	case event.DwExtraInfo != ourMark:
		keys.Add(1)
	case overtaken():
		gate.dropped.Store(true)
		return drop
	}
	return callNextHook.do(0, code, message, uintptr(unsafe.Pointer(event)))
}

// pointerAt is the place of the latest mouse event. Only the hooks' thread uses it.
var pointerAt abi.POINT

func onMouse(code, message uintptr, event *abi.MSLLHOOKSTRUCT) uintptr {
	if int32(code) >= 0 {
		if event.DwExtraInfo != ourMark {
			countMouse(message, event.Pt)
		}
		pointerAt = event.Pt
	}
	return callNextHook.do(0, code, message, uintptr(unsafe.Pointer(event)))
}

func countMouse(message uintptr, at abi.POINT) {
	switch message {
	case abi.WM_LBUTTONDOWN, abi.WM_RBUTTONDOWN, abi.WM_MBUTTONDOWN, abi.WM_XBUTTONDOWN:
		clicks.Add(1)
	case abi.WM_MOUSEWHEEL, abi.WM_MOUSEHWHEEL:
		moves.Add(1)
	case abi.WM_MOUSEMOVE:
		if at != pointerAt { // a window that opens under the pointer can cause one too
			moves.Add(1)
		}
	}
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
	getCursorPos.do(uintptr(unsafe.Pointer(&pointerAt)))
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
