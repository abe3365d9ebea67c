package win32

import (
	"image"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	user32   = sys.NewLazySystemDLL("user32.dll")
	gdi32    = sys.NewLazySystemDLL("gdi32.dll")
	kernel32 = sys.NewLazySystemDLL("kernel32.dll")
	dwmapi   = sys.NewLazySystemDLL("dwmapi.dll")
	shcore   = sys.NewLazySystemDLL("shcore.dll")
	shell32  = sys.NewLazySystemDLL("shell32.dll")
	ole32    = sys.NewLazySystemDLL("ole32.dll")
	oleaut32 = sys.NewLazySystemDLL("oleaut32.dll")
)

// function is a call whose result says whether it worked.
type function struct{ *sys.LazyProc }

func user(name string) function   { return function{user32.NewProc(name)} }
func gdi(name string) function    { return function{gdi32.NewProc(name)} }
func kernel(name string) function { return function{kernel32.NewProc(name)} }

//go:uintptrescapes
func (f function) do(args ...uintptr) uintptr {
	result, _, _ := f.Call(args...)
	return result
}

// holds calls a function that returns a BOOL, which fills half a register.
//
//go:uintptrescapes
func (f function) holds(args ...uintptr) bool {
	result, _, _ := f.Call(args...)
	return int32(result) != 0
}

// word passes a number that may be negative.
func word(n int) uintptr { return uintptr(n) }

// packed passes a POINT by value.
func packed(p image.Point) uintptr { return uintptr(uint32(p.X)) | uintptr(uint32(p.Y))<<32 }

func rectangle(r abi.RECT) image.Rectangle {
	return image.Rect(int(r.Left), int(r.Top), int(r.Right), int(r.Bottom))
}

// wide is nil for text that holds a NUL.
func wide(text string) *uint16 {
	units, _ := sys.UTF16PtrFromString(text)
	return units
}

var moveMemory = kernel("RtlMoveMemory")

// copyOut copies memory that Windows owns.
func copyOut[T any](address uintptr, count int) []T {
	values := make([]T, count)
	if count > 0 {
		moveMemory.do(uintptr(unsafe.Pointer(&values[0])), address, uintptr(count)*unsafe.Sizeof(values[0]))
	}
	return values
}
