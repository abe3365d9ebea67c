package win32

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	openClipboard   = user("OpenClipboard")
	closeClipboard  = user("CloseClipboard")
	emptyClipboard  = user("EmptyClipboard")
	getClipboard    = user("GetClipboardData")
	setClipboard    = user("SetClipboardData")
	clipboardOwner  = user("GetClipboardOwner")
	clipboardReader = user("GetOpenClipboardWindow")
	nextFormat      = user("EnumClipboardFormats")
	getFormatName   = user("GetClipboardFormatNameW")
	registerFormat  = user("RegisterClipboardFormatW")
	globalAlloc     = kernel("GlobalAlloc")
	globalLock      = kernel("GlobalLock")
	globalUnlock    = kernel("GlobalUnlock")
	globalSize      = kernel("GlobalSize")
	getMetafileBits = gdi("GetEnhMetaFileBits")
	setMetafileBits = gdi("SetEnhMetaFileBits")
)

// keeper is the thread and the hidden window by which we hold the clipboard.
type keeper struct {
	start  sync.Once
	err    error
	window atomic.Uintptr
	turn   sync.Mutex
	work   chan func()

	// Only its thread touches these.
	delayed *windows.Clip
	fetched chan int
}

var board = &keeper{work: make(chan func(), 1)}

func (k *keeper) serve(started chan<- error) {
	runtime.LockOSThread()
	register("HandsClipboard", k.handle)
	window, err := createWindow("HandsClipboard", "", 0, word(abi.HWND_MESSAGE))
	k.window.Store(window)
	started <- err
	pump(nil)
}

func (k *keeper) handle(window, message, wParam, lParam uintptr) uintptr {
	switch message {
	case abi.WM_APP:
		select {
		case work := <-k.work:
			work()
		default: // another program's message
		}
	case abi.WM_RENDERFORMAT:
		if k.delayed != nil {
			_, reader := threadAndProcess(clipboardReader.do())
			k.fetched <- int(reader)
			_ = k.render() // the reader then finds nothing
		}
	default:
		return defaultHandler.do(window, message, wParam, lParam)
	}
	return 0
}

func (k *keeper) render() error {
	clip := *k.delayed
	k.delayed = nil
	return put(clip)
}

// opened runs work on the keeper's thread, with the clipboard open.
func (k *keeper) opened(work func() error) error {
	k.start.Do(func() {
		started := make(chan error)
		go k.serve(started)
		k.err = <-started
	})
	if k.err != nil {
		return k.err
	}
	k.turn.Lock()
	defer k.turn.Unlock()
	// Between tries the thread is free, since whoever has the clipboard open may be waiting for it.
	const patience, pause = 2 * time.Second, 10 * time.Millisecond
	for end := time.Now().Add(patience); ; time.Sleep(pause) {
		err := k.try(work)
		if !errors.Is(err, errBusy) || time.Now().After(end) {
			return err
		}
	}
}

var errBusy = errors.New("another program is holding the clipboard open")

func (k *keeper) try(work func() error) error {
	result := make(chan error)
	k.work <- func() {
		if !openClipboard.holds(k.window.Load()) {
			result <- errBusy
			return
		}
		err := work()
		closeClipboard.do()
		result <- err
	}
	postMessage.do(k.window.Load(), abi.WM_APP, 0, 0)
	return <-result
}

func (k *keeper) owns() bool { return k.window.Load() != 0 && clipboardOwner.do() == k.window.Load() }

// handOver renders a delayed clip, which would be lost with this process.
func (k *keeper) handOver() error {
	if !k.owns() {
		return nil
	}
	return k.opened(func() error {
		if k.delayed == nil || !k.owns() {
			return nil
		}
		return k.render()
	})
}

func (system) OwnsClips() bool { return board.owns() }

func (system) ReadClips(wanted func(format string) bool) (clips []windows.Clip, err error) {
	err = board.opened(func() error {
		for format := uint32(nextFormat.do(0)); format != 0; format = uint32(nextFormat.do(uintptr(format))) {
			name := formatName(format)
			if !isBytes(format) || !wanted(name) {
				continue
			}
			if handle := getClipboard.do(uintptr(format)); handle != 0 {
				clips = append(clips, windows.Clip{Format: name, Data: bytesOf(format, handle)})
			}
		}
		return nil
	})
	return clips, err
}

func (system) WriteClips(clips []windows.Clip) (<-chan int, error) {
	fetched := make(chan int, 1)
	return fetched, board.opened(func() error {
		emptyClipboard.do()
		board.delayed = nil
		board.fetched = fetched
		for _, clip := range clips {
			if clip.Delayed {
				board.delayed = &clip
				setClipboard.do(formatNumber(clip.Format), 0)
			} else if err := put(clip); err != nil {
				return err
			}
		}
		return nil
	})
}

// isBytes leaves out formats that hold an object's handle. Windows makes the three
// common ones anew from a device-independent bitmap or an enhanced metafile.
func isBytes(format uint32) bool {
	private := format >= abi.CF_OWNERDISPLAY && format <= abi.CF_GDIOBJLAST
	return !private && format != abi.CF_BITMAP && format != abi.CF_METAFILEPICT && format != abi.CF_PALETTE
}

func formatName(format uint32) string {
	if name := nameOf(getFormatName, uintptr(format)); name != "" {
		return name
	}
	return fmt.Sprint("#", format)
}

func formatNumber(name string) uintptr {
	if number, err := strconv.Atoi(strings.TrimPrefix(name, "#")); err == nil && name[0] == '#' {
		return uintptr(number)
	}
	return uintptr(uint32(registerFormat.do(uintptr(unsafe.Pointer(wide(name))))))
}

func bytesOf(format uint32, handle uintptr) []byte {
	if format == abi.CF_ENHMETAFILE {
		data := make([]byte, uint32(getMetafileBits.do(handle, 0, 0)))
		getMetafileBits.do(handle, uintptr(len(data)), uintptr(unsafe.Pointer(unsafe.SliceData(data))))
		return data
	}
	address := globalLock.do(handle)
	if address == 0 {
		return nil
	}
	defer globalUnlock.do(handle)
	return copyOut[byte](address, int(globalSize.do(handle)))
}

func put(clip windows.Clip) error {
	format := formatNumber(clip.Format)
	handle := handleOf(format, clip.Data)
	if handle == 0 || setClipboard.do(format, handle) == 0 {
		return fmt.Errorf("the clipboard did not take the format %s", clip.Format)
	}
	return nil
}

func handleOf(format uintptr, data []byte) uintptr {
	start := unsafe.Pointer(unsafe.SliceData(data))
	if format == abi.CF_ENHMETAFILE {
		return setMetafileBits.do(uintptr(len(data)), uintptr(start))
	}
	handle := globalAlloc.do(abi.GMEM_MOVEABLE, uintptr(max(len(data), 1)))
	if handle != 0 {
		moveMemory.do(globalLock.do(handle), uintptr(start), uintptr(len(data)))
		globalUnlock.do(handle)
	}
	return handle
}
