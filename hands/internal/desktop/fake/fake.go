// Package fake is a desktop in memory, whose windows paint, focus and take text.
// It serves the demo and the tests, and is never chosen unasked.
package fake

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Apps that a new desktop has installed.
var (
	Notes     = desktop.App{BundleID: "com.example.Notes", Name: "Notes"}
	Browser   = desktop.App{BundleID: "com.example.Browser", Name: "Browser"}
	Passwords = desktop.App{BundleID: "com.apple.Passwords", Name: "Passwords"}
)

// Desktop is the parts of a desktop.Driver. Its further methods set the scene for a test.
type Desktop struct {
	mu        sync.Mutex
	displays  []desktop.Display
	installed []desktop.App
	running   []desktop.App
	windows   []*window // front to back
	focus     *window
	patches   []patch
	captures  []capture
	trees     map[int]desktop.Element // by PID

	cursor   desktop.Point
	held     map[desktop.Button]bool
	secrecy  desktop.Secrecy
	activity desktop.Activity
	grabbed  bool

	clipboard desktop.Content
	copies    int // rises with each write to the clipboard
	fetched   chan struct{}

	lastPID    int
	lastWindow uint32
	events     []string
	hooks      map[string]func() error
}

// New returns an empty desktop with one display of 1440x900 points at scale 2.
func New() *Desktop {
	return &Desktop{
		displays:  []desktop.Display{{ID: 1, Bounds: desktop.Region{Width: 1440, Height: 900}, Scale: 2, Main: true}},
		installed: []desktop.App{Notes, Browser, Passwords},
		trees:     map[int]desktop.Element{},
		held:      map[desktop.Button]bool{},
		hooks:     map[string]func() error{},
		lastPID:   999,
		secrecy:   desktop.NotSecret,
	}
}

// Parts returns the driver as its callers use it.
func (d *Desktop) Parts() desktop.Driver {
	return desktop.Driver{
		Name:          "fake",
		Link:          d,
		Screen:        d,
		Recognizer:    d,
		Pointer:       d,
		Keyboard:      d,
		Monitor:       d,
		Clipboard:     d,
		WindowManager: d,
		Launcher:      d,
		Accessibility: d,
		Controls:      d,
	}
}

// Check implements desktop.Link.
func (d *Desktop) Check(context.Context) []desktop.Finding {
	return []desktop.Finding{{Name: "desktop", OK: true, Detail: "simulated; nothing reaches a real screen"}}
}

// Close implements desktop.Link.
func (d *Desktop) Close() error { return d.Halt() }

// On runs hook before each call of the named Driver method, which fails with
// the hook's error. The hook may use the desktop. A nil hook removes it.
func (d *Desktop) On(method string, hook func() error) {
	d.change(func() { d.hooks[method] = hook })
}

// After runs hook after each call of the named method.
func (d *Desktop) After(method string, hook func()) {
	d.On("after "+method, func() error {
		hook()
		return nil
	})
}

// FailNext makes the next call of the named method fail.
func (d *Desktop) FailNext(method string, err error) {
	d.On(method, func() error {
		d.On(method, nil)
		return err
	})
}

// Events returns the input received since the last call, such as "move 10,20",
// "down left 1", "type hello" and "press cmd+s".
func (d *Desktop) Events() (events []string) {
	d.change(func() { events, d.events = d.events, nil })
	return events
}

const maxEvents = 4096

func (d *Desktop) record(format string, args ...any) {
	if len(d.events) == maxEvents {
		d.events = slices.Delete(d.events, 0, maxEvents/2)
	}
	d.events = append(d.events, fmt.Sprintf(format, args...))
}

func (d *Desktop) change(fn func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	fn()
}

// read runs a Driver method: its hook, then fn under the lock.
func read[T any](ctx context.Context, d *Desktop, method string, fn func() (T, error)) (v T, err error) {
	var hook func() error
	d.change(func() { hook = d.hooks[method] })
	if hook != nil {
		if err := hook(); err != nil {
			return v, err
		}
	}
	if err := ctx.Err(); err != nil {
		return v, err
	}
	d.change(func() {
		v, err = fn()
		hook = d.hooks["after "+method]
	})
	if hook != nil {
		_ = hook() // see After
	}
	return v, err
}

// do is read for a method with no result.
func (d *Desktop) do(ctx context.Context, method string, fn func() error) error {
	_, err := read(ctx, d, method, func() (struct{}, error) { return struct{}{}, fn() })
	return err
}
