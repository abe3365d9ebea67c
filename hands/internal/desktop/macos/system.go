//go:build unix

package macos

import "context"

// Ref is a Core Foundation or Objective-C object, a class or a selector; 0 is nil.
type Ref uintptr

// Point and Rect are CGPoint and CGRect.
type (
	Point struct{ X, Y float64 }
	Rect  struct{ X, Y, Width, Height float64 }
)

// Range is a CFRange. In text it counts UTF-16 units.
type Range struct{ Location, Length int64 }

// System is all that the driver asks of macOS. A field is bound to the C function
// of its name, or of its c tag; one tagged "-" is supplied in Go. The driver is
// tested against a stand-in for this table, and has not been run on a Mac.
type System struct {
	CFRetain                          func(Ref) Ref
	CFRelease                         func(Ref)
	CFEqual                           func(a, b Ref) bool
	CFHash                            func(Ref) uint64
	CFGetTypeID                       func(Ref) uint64
	CFStringGetTypeID                 func() uint64
	CFNumberGetTypeID                 func() uint64
	CFBooleanGetTypeID                func() uint64
	CFArrayGetTypeID                  func() uint64
	AXValueGetTypeID                  func() uint64
	AXUIElementGetTypeID              func() uint64
	CFStringCreateWithBytes           func(allocator Ref, bytes *byte, count int64, encoding uint32, external bool) Ref
	CFStringGetLength                 func(Ref) int64
	CFStringGetMaximumSizeForEncoding func(length int64, encoding uint32) int64
	CFStringGetCString                func(text Ref, buffer *byte, size int64, encoding uint32) bool
	CFArrayGetCount                   func(Ref) int64
	CFArrayGetValueAtIndex            func(Ref, int64) Ref
	CFDictionaryGetValue              func(dictionary, key Ref) Ref
	CFNumberGetValue                  func(number Ref, kind int64, out *float64) bool
	CFNumberCreate                    func(allocator Ref, kind int64, value *float64) Ref
	CFBooleanGetValue                 func(Ref) bool
	CFDataCreate                      func(allocator Ref, bytes *byte, count int64) Ref
	CFDataGetLength                   func(Ref) int64
	CFDataGetBytePtr                  func(Ref) *byte
	CFRunLoopRunInMode                func(mode Ref, seconds float64, returnAfterSource bool) int32

	CGMainDisplayID                        func() uint32
	CGGetActiveDisplayList                 func(most uint32, ids, count *uint32) int32
	CGDisplayBounds                        func(uint32) Rect
	CGDisplayCopyDisplayMode               func(uint32) Ref
	CGDisplayModeGetWidth                  func(Ref) uint64
	CGDisplayModeGetPixelWidth             func(Ref) uint64
	CGPreflightScreenCaptureAccess         func() bool
	CGColorSpaceCreateWithName             func(Ref) Ref
	CGBitmapContextCreate                  func(data Ref, width, height, bits, stride uint64, space Ref, info uint32) Ref
	CGBitmapContextGetData                 func(Ref) *byte
	CGContextDrawImage                     func(context Ref, to Rect, image Ref)
	CGWindowListCopyWindowInfo             func(options, relativeTo uint32) Ref
	CGRectMakeWithDictionaryRepresentation func(Ref, *Rect) bool

	CGEventCreate                   func(source Ref) Ref
	CGEventGetLocation              func(Ref) Point
	CGEventCreateMouseEvent         func(source Ref, kind uint32, at Point, button uint32) Ref
	CGEventCreateScrollWheelEvent2  func(source Ref, units, wheels uint32, vertical, horizontal, third int32) Ref
	CGEventCreateKeyboardEvent      func(source Ref, code uint16, down bool) Ref
	CGEventKeyboardSetUnicodeString func(event Ref, count uint64, units *uint16)
	CGEventSetIntegerValueField     func(event Ref, field uint32, value int64)
	CGEventSetLocation              func(event Ref, at Point)
	CGEventSetFlags                 func(event Ref, flags uint64)
	CGEventPost                     func(tap uint32, event Ref)

	IsSecureEventInputEnabled                           func() bool
	TISCopyCurrentKeyboardLayoutInputSource             func() Ref
	TISCopyCurrentASCIICapableKeyboardLayoutInputSource func() Ref
	TISGetInputSourceProperty                           func(source, key Ref) Ref
	LMGetKbdType                                        func() uint8
	UCKeyTranslate                                      func(
		layout *byte, code, action uint16, modifiers, keyboard, options uint32,
		dead *uint32, most uint64, got *uint64, out *uint16,
	) int32

	AXIsProcessTrusted                func() bool
	AXUIElementCreateApplication      func(pid int32) Ref
	AXUIElementCreateSystemWide       func() Ref
	AXUIElementSetMessagingTimeout    func(element Ref, seconds float32) int32
	AXUIElementCopyAttributeValue     func(element, name Ref, out *Ref) int32
	AXUIElementGetAttributeValueCount func(element, name Ref, out *int64) int32
	AXUIElementCopyAttributeValues    func(element, name Ref, first, most int64, out *Ref) int32
	AXUIElementIsAttributeSettable    func(element, name Ref, out *bool) int32
	AXUIElementSetAttributeValue      func(element, name, value Ref) int32
	AXUIElementCopyActionNames        func(element Ref, out *Ref) int32
	AXUIElementPerformAction          func(element, name Ref) int32
	AXUIElementGetPid                 func(element Ref, out *int32) int32
	AXUIElementCopyElementAtPosition  func(element Ref, x, y float32, out *Ref) int32
	// A CGPoint and a CGSize are both two float64.
	AXValueCreate   func(kind uint32, pair *Point) Ref
	AXValueGetValue func(value Ref, kind uint32, pair *Point) bool
	AXValueGetRange func(value Ref, kind uint32, out *Range) bool `c:"AXValueGetValue"`
	// AXUIElementGetWindow is private, and nil where it is absent.
	AXUIElementGetWindow func(element Ref, out *uint32) int32 `c:"_AXUIElementGetWindow" optional:"true"`

	PoolPush func() Ref       `c:"objc_autoreleasePoolPush"`
	PoolPop  func(Ref)        `c:"objc_autoreleasePoolPop"`
	Class    func(string) Ref `c:"objc_getClass"`
	Selector func(string) Ref `c:"sel_registerName"`
	// Send passes up to three objects or integers. They go in registers, where a
	// method does not see those that it has no use for. A result narrower than 64
	// bits has undefined high bits.
	Send       func(receiver, selector, a, b, c Ref) Ref `c:"objc_msgSend"`
	SendRect   func(receiver, selector Ref, a Rect)      `c:"objc_msgSend"`
	GetFloat32 func(receiver, selector Ref) float32      `c:"objc_msgSend"`
	GetRect    func(receiver, selector Ref) Rect         `c:"-"` // on amd64 it needs objc_msgSend_stret

	// Constant returns the value of a global such as kCFBooleanTrue.
	Constant func(name string) Ref `c:"-"`
	// Block makes a completion handler, which may be called on any thread.
	Block func(fn func(result, failure Ref)) (block Ref, release func()) `c:"-"`
	// OnMain runs fn on the main thread, and waits for it.
	OnMain func(fn func()) `c:"-"`
	// Run runs a program and returns its output.
	Run func(ctx context.Context, program string, args ...string) (string, error) `c:"-"`
}
