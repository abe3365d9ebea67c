package win32

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"syscall"
	"unicode/utf16"
	"unsafe"

	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

var (
	coCreateInstance = function{ole32.NewProc("CoCreateInstance")}
	clearVariant     = function{oleaut32.NewProc("VariantClear")}
	allocString      = function{oleaut32.NewProc("SysAllocString")}
	freeString       = function{oleaut32.NewProc("SysFreeString")}
	stringLength     = function{oleaut32.NewProc("SysStringLen")}
)

// enterCOM keeps one thread in the multithreaded apartment, which puts every thread
// with no apartment of its own there too. Those that own a window are locked to
// other work, so UI Automation is never called from one.
var enterCOM = sync.OnceFunc(func() {
	entered := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		_ = sys.CoInitializeEx(0, abi.COINIT_MULTITHREADED) // a failure shows in the first call
		close(entered)
		select {}
	}()
	<-entered
})

// instance is a COM object, in memory that Windows owns.
type instance struct{ vtable *[128]uintptr }

// object holds an instance, and releases it when it is collected.
type object struct{ instance *instance }

func own(i *instance) *object {
	if i == nil {
		return nil
	}
	o := &object{i}
	runtime.AddCleanup(o, func(i *instance) {
		_, _, _ = syscall.SyscallN(i.vtable[abi.IUnknown_Release], uintptr(unsafe.Pointer(i)))
	}, i)
	return o
}

// failure is an HRESULT that is not a success.
type failure int32

func (f failure) Error() string { return fmt.Sprintf("COM error %#08x", uint32(f)) }

func check(result uintptr) error {
	if int32(result) < 0 {
		return failure(result)
	}
	return nil
}

// call fails on a nil object, so that calls can be chained.
//
//go:uintptrescapes
func (o *object) call(slot abi.Slot, args ...uintptr) error {
	if o == nil {
		return failure(abi.E_NOTIMPL)
	}
	self := uintptr(unsafe.Pointer(o.instance))
	result, _, _ := syscall.SyscallN(o.instance.vtable[slot], append([]uintptr{self}, args...)...)
	runtime.KeepAlive(o)
	return check(result)
}

// obtain calls a method whose last argument receives an object.
//
//go:uintptrescapes
func (o *object) obtain(slot abi.Slot, args ...uintptr) (*object, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	result := new(*instance)
	pinner.Pin(result)
	err := o.call(slot, append(args, uintptr(unsafe.Pointer(result)))...)
	return own(*result), err
}

// get is obtain where any failure means that there is none.
//
//go:uintptrescapes
func (o *object) get(slot abi.Slot, args ...uintptr) *object {
	result, _ := o.obtain(slot, args...)
	return result
}

// address passes an object, which the caller must keep alive, as an argument.
func (o *object) address() uintptr { return uintptr(unsafe.Pointer(o.instance)) }

func guid(name abi.GUID) *sys.GUID {
	parsed, _ := sys.GUIDFromString(string(name)) // the test of package abi checks the text
	return &parsed
}

func create(class, face abi.GUID) *object {
	enterCOM()
	var result *instance
	coCreateInstance.do(uintptr(unsafe.Pointer(guid(class))), 0, abi.CLSCTX_INPROC_SERVER,
		uintptr(unsafe.Pointer(guid(face))), uintptr(unsafe.Pointer(&result)))
	return own(result)
}

func (o *object) as(face abi.GUID) *object {
	return o.get(abi.IUnknown_QueryInterface, uintptr(unsafe.Pointer(guid(face))))
}

// readString reads a BSTR.
func readString(address uintptr) string {
	return string(utf16.Decode(copyOut[uint16](address, int(uint32(stringLength.do(address))))))
}

// value is what a VARIANT held. One of another type is zero.
type value struct {
	known  bool
	text   string
	number float64 // true is not 0
}

func (v value) holds() bool { return v.number != 0 }

// takeValue reads a VARIANT and frees what it holds.
func takeValue(v *abi.VARIANT) value {
	defer clearVariant.do(uintptr(unsafe.Pointer(v)))
	switch v.Vt {
	case abi.VT_BOOL:
		return value{known: true, number: float64(int16(v.Value))}
	case abi.VT_I4:
		return value{known: true, number: float64(int32(v.Value))}
	case abi.VT_R8:
		return value{known: true, number: math.Float64frombits(v.Value)}
	case abi.VT_BSTR:
		return value{known: true, text: readString(uintptr(v.Value))}
	}
	return value{}
}
