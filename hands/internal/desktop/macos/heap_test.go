//go:build unix

package macos_test

import (
	"fmt"
	"slices"
	"testing"
	"unicode/utf16"
	"unsafe"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/macos"
)

type ref = macos.Ref

// object is anything that the stand-in hands out.
type object struct {
	kind  string
	value any
	props map[string]ref // a dictionary's, an element's attributes, or what getters return
	// owned counts the driver's references. A borrowed object stays valid without any.
	owned    int
	borrowed bool
}

// heap is Core Foundation. What would crash or leak on a Mac is a fault here.
type heap struct {
	macos.System
	objects []*object
	named   map[string]ref
	pools   int
	faults  []string
}

func (h *heap) fault(format string, args ...any) {
	h.faults = append(h.faults, fmt.Sprintf(format, args...))
}

func (h *heap) add(o *object) ref {
	if o.props == nil {
		o.props = map[string]ref{}
	}
	h.objects = append(h.objects, o)
	return ref(len(h.objects))
}

// create makes an object that the driver must release.
func (h *heap) create(kind string, value any) ref {
	return h.add(&object{kind: kind, value: value, owned: 1})
}

// lend makes one that it must not.
func (h *heap) lend(kind string, value any) ref {
	return h.add(&object{kind: kind, value: value, borrowed: true})
}

func (h *heap) with(kind string, value any, props map[string]ref) ref {
	return h.add(&object{kind: kind, value: value, props: props, borrowed: true})
}

func (h *heap) str(text string) ref   { return h.lend("string", text) }
func (h *heap) list(items ...ref) ref { return h.lend("array", items) }

// get checks that an argument is alive and, unless kind is "", of that kind.
func (h *heap) get(r ref, kind string) *object {
	if r == 0 || int(r) > len(h.objects) {
		h.fault("nil or junk where a %s is needed", kind)
		return &object{props: map[string]ref{}}
	}
	o := h.objects[r-1]
	if o.owned <= 0 && !o.borrowed {
		h.fault("a %s is used after its release", o.kind)
	}
	if kind != "" && o.kind != kind {
		h.fault("a %s where a %s is needed", o.kind, kind)
	}
	return o
}

func value[T any](h *heap, r ref, kind string) T {
	v, _ := h.get(r, kind).value.(T)
	return v
}

func (h *heap) text(r ref) string { return value[string](h, r, "string") }

func (h *heap) name(kind, name string) ref {
	if h.named[kind+name] == 0 {
		h.named[kind+name] = h.lend(kind, name)
	}
	return h.named[kind+name]
}

func (h *heap) audit() []string {
	for _, o := range h.objects {
		if o.owned > 0 {
			h.fault("a %s has leaked", o.kind)
		}
	}
	if h.pools != 0 {
		h.fault("a pool was not popped")
	}
	return h.faults
}

func newHeap() *heap {
	h := &heap{named: map[string]ref{}}
	kinds := []string{"string", "number", "boolean", "array", "axvalue", "element"}
	id := func(kind string) func() uint64 { return func() uint64 { return uint64(slices.Index(kinds, kind) + 1) } }
	h.CFStringGetTypeID, h.CFNumberGetTypeID, h.CFBooleanGetTypeID = id("string"), id("number"), id("boolean")
	h.CFArrayGetTypeID, h.AXValueGetTypeID, h.AXUIElementGetTypeID = id("array"), id("axvalue"), id("element")
	h.CFGetTypeID = func(r ref) uint64 { return id(h.get(r, "").kind)() }
	h.CFEqual = func(a, b ref) bool { return h.get(a, "") == h.get(b, "") }
	h.CFHash = func(r ref) uint64 { return uint64(r % 3) } // so that hashes collide
	h.CFRetain = func(r ref) ref { h.get(r, "").owned++; return r }
	h.CFRelease = func(r ref) {
		o := h.get(r, "")
		o.owned--
		if o.owned < 0 {
			h.fault("a %s is released once too often", o.kind)
		}
	}
	h.PoolPush, h.PoolPop = func() ref { h.pools++; return 0 }, func(ref) { h.pools-- }
	h.Selector = func(name string) ref { return h.name("selector", name) }
	h.Constant = func(name string) ref {
		if name == "kCFBooleanTrue" || name == "kCFBooleanFalse" {
			return h.lend("boolean", name == "kCFBooleanTrue")
		}
		return h.name("string", name)
	}
	h.CFStringCreateWithBytes = func(_ ref, p *byte, n int64, _ uint32, _ bool) ref {
		return h.create("string", string(unsafe.Slice(p, n)))
	}
	h.CFStringGetLength = func(r ref) int64 { return int64(len(utf16.Encode([]rune(h.text(r))))) }
	h.CFStringGetMaximumSizeForEncoding = func(n int64, _ uint32) int64 { return 3 * n }
	h.CFStringGetCString = func(r ref, p *byte, n int64, _ uint32) bool {
		return copy(unsafe.Slice(p, n), h.text(r)+"\x00") > len(h.text(r))
	}
	h.CFArrayGetCount = func(r ref) int64 { return int64(len(value[[]ref](h, r, "array"))) }
	h.CFArrayGetValueAtIndex = func(r ref, i int64) ref { return value[[]ref](h, r, "array")[i] }
	h.CFDictionaryGetValue = func(r, key ref) ref { return h.get(r, "dictionary").props[h.text(key)] }
	h.CFNumberGetValue = func(r ref, kind int64, out *float64) bool { *out = value[float64](h, r, "number"); return kind == 6 }
	h.CFBooleanGetValue = func(r ref) bool { return value[bool](h, r, "boolean") }
	h.CFDataCreate = func(_ ref, p *byte, n int64) ref { return h.create("data", slices.Clone(unsafe.Slice(p, n))) }
	h.CFDataGetLength = func(r ref) int64 { return int64(len(value[[]byte](h, r, "data"))) }
	h.CFDataGetBytePtr = func(r ref) *byte { return unsafe.SliceData(value[[]byte](h, r, "data")) }
	return h
}

func TestTheStandInCatchesMisuse(t *testing.T) {
	for says, misuse := range map[string]func(*heap){
		"a data has leaked":                 func(h *heap) { h.create("data", nil) },
		"a data is released once too often": func(h *heap) { r := h.create("data", nil); h.CFRelease(r); h.CFRelease(r) },
		"a number where a string is needed": func(h *heap) { h.CFStringGetLength(h.lend("number", 1.0)) },
		"nil or junk where a  is needed":    func(h *heap) { h.CFRelease(0) },
	} {
		h := newHeap()
		misuse(h)
		assert.Contains(t, h.audit(), says)
	}
}
