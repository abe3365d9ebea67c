//go:build unix

package macos

import (
	"bytes"
	"runtime"
	"slices"
	"time"
	"unsafe"
)

// scope owns the objects of one operation, and releases them when it ends.
// Its readers give the zero value for nil and for an object of another type,
// either of which would crash the C function.
type scope struct {
	*System
	owned  []Ref
	posted time.Time // when it last posted an event
}

// within runs work in a scope and an autorelease pool of its own.
func (sys *System) within(work func(*scope)) {
	runtime.LockOSThread() // a pool belongs to its thread
	defer runtime.UnlockOSThread()
	defer sys.PoolPop(sys.PoolPush())
	s := &scope{System: sys}
	defer func() {
		for _, ref := range slices.Backward(s.owned) {
			sys.CFRelease(ref)
		}
	}()
	work(s)
}

// own takes over the result of a Create, Copy or init.
func (s *scope) own(ref Ref) Ref {
	if ref != 0 {
		s.owned = append(s.owned, ref)
	}
	return ref
}

func (s *scope) is(ref Ref, typeID func() uint64) bool {
	return ref != 0 && s.CFGetTypeID(ref) == typeID()
}

const utf8Encoding = 0x08000100

func (s *scope) str(text string) Ref {
	return s.own(
		s.CFStringCreateWithBytes(0, unsafe.SliceData(append([]byte(text), 0)), int64(len(text)), utf8Encoding, false),
	)
}

func (s *scope) text(ref Ref) string {
	if !s.is(ref, s.CFStringGetTypeID) {
		return ""
	}
	buffer := make([]byte, s.CFStringGetMaximumSizeForEncoding(s.CFStringGetLength(ref), utf8Encoding)+1)
	if !s.CFStringGetCString(ref, &buffer[0], int64(len(buffer)), utf8Encoding) {
		return ""
	}
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

func (s *scope) number(ref Ref) (n float64) {
	const float64Type = 6
	if s.is(ref, s.CFNumberGetTypeID) {
		s.CFNumberGetValue(ref, float64Type, &n)
	}
	return n
}

func (s *scope) truth(ref Ref) bool {
	return s.is(ref, s.CFBooleanGetTypeID) && s.CFBooleanGetValue(ref)
}

func (s *scope) boolean(value bool) Ref {
	if value {
		return s.Constant("kCFBooleanTrue")
	}
	return s.Constant("kCFBooleanFalse")
}

func (s *scope) array(items ...Ref) Ref {
	array := s.create("NSMutableArray", "init")
	for _, item := range items {
		s.send(array, "addObject:", item)
	}
	return array
}

func (s *scope) items(array Ref) (items []Ref) {
	if s.is(array, s.CFArrayGetTypeID) {
		for i := range s.CFArrayGetCount(array) {
			items = append(items, s.CFArrayGetValueAtIndex(array, i))
		}
	}
	return items
}

func (s *scope) data(content []byte) Ref {
	return s.own(s.CFDataCreate(0, unsafe.SliceData(content), int64(len(content))))
}

func (s *scope) bytes(data Ref) []byte {
	if data == 0 {
		return nil
	}
	return append([]byte{}, unsafe.Slice(s.CFDataGetBytePtr(data), s.CFDataGetLength(data))...)
}

// send calls a method with up to three arguments. nil answers everything with nil.
func (s *scope) send(receiver Ref, selector string, args ...Ref) Ref {
	args = append(args, 0, 0, 0)
	return s.Send(receiver, s.Selector(selector), args[0], args[1], args[2])
}

// ask calls a method that returns a BOOL.
func (s *scope) ask(receiver Ref, selector string, args ...Ref) bool {
	return uint8(s.send(receiver, selector, args...)) != 0
}

// create makes an object with one of its class's init methods.
func (s *scope) create(class, init string, args ...Ref) Ref {
	return s.own(s.send(s.send(s.Class(class), "alloc"), init, args...))
}
