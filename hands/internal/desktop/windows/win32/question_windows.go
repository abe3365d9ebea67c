package win32

import (
	"context"
	"errors"
	"runtime"
	"time"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	messageBox        = user("MessageBoxW")
	enumThreadWindows = user("EnumThreadWindows")
)

// Ask shows a message box whose default is No, and takes it down when ctx ends.
func Ask(ctx context.Context, title, prompt string) (yes bool, err error) {
	threads := make(chan uint32, 1)
	answers := make(chan int32, 1)
	go func() {
		runtime.LockOSThread() // and never unlocked, so that no window of it is left
		threads <- sys.GetCurrentThreadId()
		const style = abi.MB_YESNO | abi.MB_ICONQUESTION | abi.MB_DEFBUTTON2 | abi.MB_TOPMOST
		answers <- int32(messageBox.do(0, uintptr(unsafe.Pointer(wide(prompt))), uintptr(unsafe.Pointer(wide(title))), style))
	}()
	thread := <-threads
	select {
	case answer := <-answers:
		if answer == 0 {
			return false, errors.New("the message box could not be shown")
		}
		return answer == abi.IDYES, nil
	case <-ctx.Done():
	}
	for len(answers) == 0 { // the box may not be up yet
		for _, window := range enumerate(func(each uintptr) { enumThreadWindows.do(uintptr(thread), each, 0) }) {
			postMessage.do(window, abi.WM_COMMAND, abi.IDNO, 0)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false, ctx.Err()
}
