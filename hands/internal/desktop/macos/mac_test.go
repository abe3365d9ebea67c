//go:build unix

package macos_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/macos"
)

// mac stands in for the table: a Retina display with a plain one to its left and
// above, an editor with two windows, and a password manager behind it.
type mac struct {
	*heap
	*macos.Driver
	log      []string // events, actions and programs
	trusted  bool
	hasKit   bool
	onMain   bool
	front    int
	mute     bool   // the front app does not say that it is, as Electron's do not
	layout   string // the character of each key code
	windows  []*window
	board    []ref
	changes  ref
	focused  ref                                              // element
	complete func(call func(result, failure ref), result ref) // how ScreenCaptureKit answers
	run      func(args []string) string
}

type window struct {
	pid, number int
	bounds      macos.Rect
	element     ref
	onScreen    bool
	layer       int
}

const (
	editor, vault = 10, 20
	usLayout      = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm."
)

var (
	apps     = map[int][2]string{editor: {"com.example.Editor", "Éditeur"}, vault: {"com.apple.Passwords", "Passwords"}}
	displays = map[uint32]macos.Rect{1: {Width: 100, Height: 60}, 2: {X: -80, Y: -20, Width: 80, Height: 60}}
)

func newMac(t *testing.T) *mac {
	t.Setenv("TMPDIR", t.TempDir())
	m := &mac{heap: newHeap(), trusted: true, hasKit: true, front: editor, layout: usLayout}
	m.Driver = macos.New(func() (*macos.System, error) { return &m.System, nil })
	m.complete = func(call func(result, failure ref), result ref) { call(result, 0) }
	m.open(editor, "Report", macos.Rect{X: 10, Y: 10, Width: 30, Height: 30})
	m.open(vault, "Logins", macos.Rect{X: 30, Y: 10, Width: 40, Height: 30})
	m.open(editor, "Report", macos.Rect{X: -70, Y: -10, Width: 30, Height: 30}).onScreen = false
	m.bindGraphics()
	m.bindEvents()
	m.bindAccessibility()
	m.bindObjects()
	m.Run = func(_ context.Context, program string, args ...string) (string, error) {
		return m.run(append([]string{program}, args...)), nil
	}
	t.Cleanup(func() {
		assert.NoError(t, m.Close())
		assert.Empty(t, m.audit())
	})
	return m
}

func (m *mac) note(format string, args ...any) { m.log = append(m.log, fmt.Sprintf(format, args...)) }

func (m *mac) drain() (log []string) {
	log, m.log = m.log, nil
	return log
}

func (m *mac) element(pid int, role string, box macos.Rect, props map[string]ref) ref {
	props["AXRole"] = m.str(role)
	props["AXPosition"] = m.lend("axvalue", macos.Point{X: box.X, Y: box.Y})
	props["AXSize"] = m.lend("axvalue", macos.Point{X: box.Width, Y: box.Height})
	self := m.with("element", pid, props)
	if props["AXChildren"] != 0 {
		for _, child := range value[[]ref](m.heap, props["AXChildren"], "array") {
			m.get(child, "element").props["AXParent"] = self
		}
	}
	return self
}

func (m *mac) open(pid int, title string, box macos.Rect) *window {
	w := &window{pid: pid, number: len(m.windows) + 1, bounds: box, onScreen: true}
	w.element = m.element(pid, "AXWindow", box, map[string]ref{
		"AXTitle": m.str(title), "AXCloseButton": m.element(pid, "AXButton", box, map[string]ref{}),
		"AXChildren": m.list(m.element(pid, "AXGroup", box, map[string]ref{"AXChildren": m.list(
			m.element(
				pid,
				"AXTextField",
				box,
				map[string]ref{"AXSubrole": m.str("AXSecureTextField"), "AXValue": m.str("hunter2")},
			),
			m.element(
				pid,
				"AXCheckBox",
				box,
				map[string]ref{"AXValue": m.lend("number", 1.0), "AXTitle": m.list(), "AXDescription": m.str("Remember")},
			),
		)})),
	})
	m.windows = append(m.windows, w)
	return w
}

// fieldOf returns a window's password field.
func (m *mac) fieldOf(w *window) ref {
	first := func(r ref) ref { return value[[]ref](m.heap, m.get(r, "element").props["AXChildren"], "array")[0] }
	return first(first(w.element))
}

func (m *mac) bindGraphics() {
	m.CGMainDisplayID = func() uint32 { return 1 }
	m.CGGetActiveDisplayList = func(most uint32, ids, count *uint32) int32 {
		*count = uint32(copy(unsafe.Slice(ids, most), []uint32{2, 1}))
		return 0
	}
	m.CGDisplayBounds = func(id uint32) macos.Rect { return displays[id] }
	m.CGDisplayCopyDisplayMode = func(id uint32) ref { return m.create("mode", id) }
	m.CGDisplayModeGetWidth = func(r ref) uint64 { return uint64(displays[value[uint32](m.heap, r, "mode")].Width) }
	m.CGDisplayModeGetPixelWidth = func(r ref) uint64 { return map[uint32]uint64{1: 200, 2: 80}[value[uint32](m.heap, r, "mode")] }
	m.CGPreflightScreenCaptureAccess = func() bool { return m.trusted }
	m.CGColorSpaceCreateWithName = func(name ref) ref { return m.create("space", m.text(name)) }
	m.CGBitmapContextCreate = func(_ ref, _, height, _, stride uint64, space ref, _ uint32) ref {
		m.get(space, "space")
		return m.create("bitmap", make([]byte, height*stride))
	}
	m.CGBitmapContextGetData = func(r ref) *byte { return &value[[]byte](m.heap, r, "bitmap")[0] }
	m.CGContextDrawImage = func(bitmap ref, _ macos.Rect, picture ref) {
		m.get(picture, "image")
		for i, pixels := 0, value[[]byte](m.heap, bitmap, "bitmap"); i < len(pixels); i++ {
			pixels[i] = 255
		}
	}
	m.CGRectMakeWithDictionaryRepresentation = func(r ref, out *macos.Rect) bool { *out = value[macos.Rect](m.heap, r, "dictionary"); return true }
	m.CGWindowListCopyWindowInfo = func(options, _ uint32) ref {
		var list []ref
		for _, w := range m.windows {
			if w.onScreen || options&1 == 0 {
				list = append(list, m.with("dictionary", nil, map[string]ref{
					"kCGWindowNumber": m.lend("number", float64(w.number)), "kCGWindowOwnerPID": m.lend("number", float64(w.pid)),
					"kCGWindowLayer": m.lend("number", float64(w.layer)),
					"kCGWindowAlpha": m.lend("number", 1.0), "kCGWindowBounds": m.lend("dictionary", w.bounds),
					"kCGWindowName": m.get(w.element, "element").props["AXTitle"],
				}))
			}
		}
		return m.create("array", list)
	}
}

type event struct {
	text  string
	flags uint64
}

func (m *mac) bindEvents() {
	const fn = 0x800000 // what a new event may inherit
	create := func(format string, args ...any) ref {
		return m.create("event", &event{fmt.Sprintf(format, args...), fn})
	}
	of := func(r ref) *event { return value[*event](m.heap, r, "event") }
	m.CGEventCreate = func(ref) ref { return create("") }
	m.CGEventGetLocation = func(r ref) macos.Point { of(r); return macos.Point{X: -5, Y: 7} }
	m.CGEventCreateMouseEvent = func(_ ref, kind uint32, at macos.Point, button uint32) ref {
		return create("mouse %d %v b%d", kind, at, button)
	}
	m.CGEventCreateScrollWheelEvent2 = func(_ ref, unit, wheels uint32, dy, dx, _ int32) ref {
		return create("scroll %d %d %d %d", unit, wheels, dy, dx)
	}
	m.CGEventCreateKeyboardEvent = func(_ ref, code uint16, down bool) ref {
		return create("%s %d", map[bool]string{true: "down", false: "up"}[down], code)
	}
	m.CGEventKeyboardSetUnicodeString = func(r ref, n uint64, units *uint16) {
		text := string(utf16.Decode(unsafe.Slice(units, n)))
		if n > 20 || strings.ContainsRune(text, '\uFFFD') {
			m.fault("an event has %d units, or half a surrogate pair", n)
		}
		of(r).text += " " + text
	}
	m.CGEventSetIntegerValueField = func(r ref, field uint32, v int64) { of(r).text += fmt.Sprintf(" f%d=%d", field, v) }
	m.CGEventSetLocation = func(r ref, at macos.Point) { of(r).text += fmt.Sprint(" at ", at) }
	m.CGEventSetFlags = func(r ref, flags uint64) { of(r).flags = flags }
	m.CGEventPost = func(_ uint32, r ref) { m.note("%s|%x", of(r).text, of(r).flags) }
	m.IsSecureEventInputEnabled = func() bool { return false }

	m.OnMain = func(fn func()) { m.onMain = true; fn(); m.onMain = false }
	source := func(layout *string) func() ref {
		return func() ref {
			if !m.onMain {
				m.fault("an input source is read off the main thread")
			}
			keys := append(utf16.Encode([]rune(*layout)), make([]uint16, 128)...)
			return m.create("source", unsafe.Slice((*byte)(unsafe.Pointer(&keys[0])), 256))
		}
	}
	m.TISCopyCurrentKeyboardLayoutInputSource = source(&m.layout)
	m.TISCopyCurrentASCIICapableKeyboardLayoutInputSource = source(new(usLayout))
	m.TISGetInputSourceProperty = func(r, _ ref) ref { return m.lend("data", value[[]byte](m.heap, r, "source")) }
	m.LMGetKbdType = func() uint8 { return 40 }
	m.UCKeyTranslate = func(layout *byte, code, _ uint16, modifiers, _, _ uint32, _ *uint32, _ uint64, got *uint64, out *uint16) int32 {
		*got, *out = 1, unsafe.Slice((*uint16)(unsafe.Pointer(layout)), 128)[code]
		if modifiers == 2 && *out == '=' {
			*out = '+'
		}
		return 0
	}
}

func (m *mac) bindAccessibility() {
	m.AXIsProcessTrusted = func() bool { return m.trusted }
	m.AXUIElementSetMessagingTimeout = func(r ref, _ float32) int32 { m.get(r, "element"); return 0 }
	application := func(pid int) ref {
		var own []ref
		for _, w := range m.windows {
			if w.pid == pid {
				own = append(own, w.element)
			}
		}
		return m.with("element", pid, map[string]ref{
			"AXRole": m.str(
				"AXApplication",
			),
			"AXWindows":          m.list(own...),
			"AXChildren":         m.list(own...),
			"AXFocusedUIElement": m.focused,
			"AXFocusedWindow":    append(own, 0)[0],
		})
	}
	m.AXUIElementCreateApplication = func(pid int32) ref { return m.CFRetain(application(int(pid))) }
	m.AXUIElementCreateSystemWide = func() ref {
		if m.mute {
			return m.CFRetain(m.with("element", 0, map[string]ref{}))
		}
		return m.CFRetain(m.with("element", 0, map[string]ref{"AXFocusedApplication": application(m.front)}))
	}
	m.AXUIElementCopyAttributeValue = func(r, name ref, out *ref) int32 {
		if found := m.get(r, "element").props[m.text(name)]; found != 0 {
			*out = m.CFRetain(found)
			return 0
		}
		return -25212
	}
	values := func(r, name ref) []ref {
		if found := m.get(r, "element").props[m.text(name)]; found != 0 {
			return value[[]ref](m.heap, found, "array")
		}
		return nil
	}
	m.AXUIElementGetAttributeValueCount = func(r, name ref, out *int64) int32 {
		*out = int64(len(values(r, name)))
		return 0
	}
	m.AXUIElementCopyAttributeValues = func(r, name ref, first, most int64, out *ref) int32 {
		*out = m.create("array", values(r, name)[first:first+most])
		return 0
	}
	m.AXUIElementSetAttributeValue = func(r, name, to ref) int32 {
		kind := map[string]string{"AXPosition": "axvalue", "AXSize": "axvalue", "AXValue": "string"}[m.text(name)]
		o := m.get(to, cmp.Or(kind, "boolean"))
		m.note("set %s %v", m.text(name), o.value)
		if m.text(name) == "AXFrontmost" {
			m.front = value[int](m.heap, r, "element")
		}
		return 0
	}
	m.AXUIElementCopyActionNames = func(_ ref, out *ref) int32 { *out = m.create("array", []ref{m.str("AXPress")}); return 0 }
	m.AXUIElementPerformAction = func(r, name ref) int32 {
		m.note("%s at %v", m.text(name), m.get(m.get(r, "element").props["AXPosition"], "axvalue").value)
		return 0
	}
	m.AXUIElementIsAttributeSettable = func(r, _ ref, out *bool) int32 {
		m.get(r, "element")
		*out = true
		return 0
	}
	m.AXValueGetRange = func(r ref, _ uint32, out *macos.Range) bool {
		*out = value[macos.Range](m.heap, r, "axvalue")
		return true
	}
	m.AXUIElementGetPid = func(r ref, out *int32) int32 { *out = int32(value[int](m.heap, r, "element")); return 0 }
	m.AXUIElementCopyElementAtPosition = func(ref, float32, float32, *ref) int32 { return -25204 } // the app is hung
	m.AXValueCreate = func(_ uint32, pair *macos.Point) ref { return m.create("axvalue", *pair) }
	m.AXValueGetValue = func(r ref, _ uint32, pair *macos.Point) bool {
		*pair = value[macos.Point](m.heap, r, "axvalue")
		return true
	}
}
