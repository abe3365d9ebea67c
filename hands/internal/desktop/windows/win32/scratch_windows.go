package win32

import (
	"fmt"
	"os"
	"runtime"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	moveWindow = user("MoveWindow")
	setFocus   = user("SetFocus")
	postQuit   = user("PostQuitMessage")
)

// Main runs the program, or the scratch window if that is what it was started as.
func Main(run func() int) int {
	if len(os.Args) != 3 || os.Args[1] != windows.ScratchFlag {
		return run()
	}
	if err := showScratch(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func showScratch(title string) error {
	runtime.LockOSThread()
	usePhysicalPixels()
	var field uintptr
	register("HandsScratch", func(window, message, wParam, lParam uintptr) uintptr {
		const margin = 12
		switch message {
		case abi.WM_SIZE:
			width, height := int(uint16(lParam)), int(uint16(lParam>>16))
			moveWindow.do(field, margin, margin, word(width-2*margin), word(height-2*margin), 1)
		case abi.WM_SETFOCUS:
			setFocus.do(field)
		case abi.WM_DESTROY:
			postQuit.do(0)
		}
		return defaultHandler.do(window, message, wParam, lParam)
	})
	window, err := createWindow("HandsScratch", title, abi.WS_OVERLAPPEDWINDOW, 0)
	if err != nil {
		return err
	}
	field, err = createWindow("Edit", "", abi.WS_CHILD|abi.WS_VISIBLE|abi.ES_MULTILINE, window)
	if err != nil {
		return err
	}
	showWindowAsync.do(window, abi.SW_SHOWNORMAL)
	pump(func(m abi.MSG) bool {
		const ctrlA = 1 // which the bare edit control does not know
		selectsAll := m.Message == abi.WM_CHAR && m.WParam == ctrlA
		if selectsAll {
			ask(field, abi.EM_SETSEL, 0, word(-1), replyTime)
		}
		return selectsAll
	})
	return nil
}
