package win32

import (
	"errors"
	"fmt"
	"image"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	enumDisplayMonitors = user("EnumDisplayMonitors")
	getMonitorInfo      = user("GetMonitorInfoW")
	getDPIForMonitor    = function{shcore.NewProc("GetDpiForMonitor")}
	getDC               = user("GetDC")
	releaseDC           = user("ReleaseDC")
	createCompatibleDC  = gdi("CreateCompatibleDC")
	createDIBSection    = gdi("CreateDIBSection")
	selectObject        = gdi("SelectObject")
	bitBlt              = gdi("BitBlt")
	gdiFlush            = gdi("GdiFlush")
	deleteObject        = gdi("DeleteObject")
	deleteDC            = gdi("DeleteDC")
	openInputDesktop    = user("OpenInputDesktop")
	closeDesktop        = user("CloseDesktop")
	getObjectInfo       = user("GetUserObjectInformationW")
)

// Go never frees a callback, so every enumeration shares one.
var (
	enumerating sync.Mutex
	enumerated  []uintptr
	collect     = sys.NewCallback(func(handle uintptr) uintptr {
		enumerated = append(enumerated, handle)
		return 1
	})
)

func enumerate(start func(callback uintptr)) []uintptr {
	enumerating.Lock()
	defer enumerating.Unlock()
	enumerated = nil
	start(collect)
	return enumerated
}

func (system) Monitors() (monitors []windows.Monitor) {
	for _, handle := range enumerate(func(each uintptr) { enumDisplayMonitors.do(0, 0, each, 0) }) {
		info := abi.MONITORINFO{CbSize: uint32(unsafe.Sizeof(abi.MONITORINFO{}))}
		if !getMonitorInfo.holds(handle, uintptr(unsafe.Pointer(&info))) {
			continue
		}
		var across, down uint32
		getDPIForMonitor.do(handle, abi.MDT_EFFECTIVE_DPI, uintptr(unsafe.Pointer(&across)), uintptr(unsafe.Pointer(&down)))
		monitors = append(monitors, windows.Monitor{
			Bounds:  rectangle(info.RcMonitor),
			DPI:     int(across),
			Primary: info.DwFlags&abi.MONITORINFOF_PRIMARY != 0,
		})
	}
	return monitors
}

func (system) Grab(area image.Rectangle) (*image.RGBA, error) {
	runtime.LockOSThread() // a device context is released by the thread that got it
	defer runtime.UnlockOSThread()
	screen := getDC.do(0)
	defer releaseDC.do(0, screen)
	memory := createCompatibleDC.do(screen)
	defer deleteDC.do(memory)
	header := abi.BITMAPINFOHEADER{
		BiSize:     uint32(unsafe.Sizeof(abi.BITMAPINFOHEADER{})),
		BiWidth:    int32(area.Dx()),
		BiHeight:   -int32(area.Dy()),
		BiPlanes:   1,
		BiBitCount: 32,
	}
	var bits uintptr
	bitmap := createDIBSection.do(
		screen, uintptr(unsafe.Pointer(&header)), abi.DIB_RGB_COLORS, uintptr(unsafe.Pointer(&bits)), 0, 0)
	if bitmap == 0 {
		return nil, errors.New("there is no memory for a picture of the screen")
	}
	defer deleteObject.do(bitmap)
	defer selectObject.do(memory, selectObject.do(memory, bitmap))
	copied, _, err := bitBlt.Call(memory, 0, 0, word(area.Dx()), word(area.Dy()),
		screen, word(area.Min.X), word(area.Min.Y), abi.SRCCOPY|abi.CAPTUREBLT)
	if int32(copied) == 0 {
		return nil, fmt.Errorf("cannot copy the screen: %w", err)
	}
	gdiFlush.do()
	pixels := copyOut[byte](bits, 4*area.Dx()*area.Dy())
	for i := 0; i < len(pixels); i += 4 { // from BGRX
		pixels[i], pixels[i+2] = pixels[i+2], pixels[i]
		pixels[i+3] = 0xff
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * area.Dx(), Rect: image.Rectangle{Max: area.Size()}}, nil
}

func (system) Secured() bool {
	desktop := openInputDesktop.do(0, 0, abi.DESKTOP_READOBJECTS)
	if desktop == 0 {
		return true
	}
	defer closeDesktop.do(desktop)
	var name [64]uint16
	getObjectInfo.do(desktop, abi.UOI_NAME, uintptr(unsafe.Pointer(&name)), unsafe.Sizeof(name), 0)
	return !strings.EqualFold(sys.UTF16ToString(name[:]), "Default")
}
