//go:build unix

// Package macos drives the desktop of macOS 13 and later without cgo. All its
// logic stands on the table System, and builds everywhere; only the binding of
// that table is for darwin.
package macos

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Driver is the parts of a desktop.Driver.
type Driver struct {
	load    func() (*System, error)
	posted  atomic.Pointer[time.Time] // when the latest event was
	used    atomic.Bool
	refs    axtree.Refs[identity, known]
	naming  sync.Mutex // held while an element is given its ref
	secrets secrets

	mu     sync.Mutex
	button *desktop.ButtonEvent // the one that is down
	keys   []heldKey
}

// New returns a driver that calls load on first use.
func New(load func() (*System, error)) *Driver {
	d := &Driver{load: load}
	d.refs.Drop = func(k known) { k.system.CFRelease(k.element) }
	return d
}

// Parts returns the driver as its callers use it.
func (d *Driver) Parts() desktop.Driver {
	return desktop.Driver{
		Name:          "macos",
		Link:          d,
		Screen:        d,
		Recognizer:    d,
		Pointer:       d,
		Keyboard:      d,
		Monitor:       desktop.Unmonitored{},
		Clipboard:     d,
		WindowManager: d,
		Launcher:      d,
		Accessibility: d,
		Controls:      d,
	}
}

// use runs work in a scope.
func use[T any](ctx context.Context, d *Driver, work func(*scope) (T, error)) (v T, err error) {
	if err := ctx.Err(); err != nil {
		return v, err
	}
	system, err := d.load()
	if err == nil {
		d.used.Store(true)
		system.within(func(s *scope) {
			v, err = work(s)
			if !s.posted.IsZero() {
				d.posted.Store(new(s.posted))
			}
		})
	}
	return v, err
}

const settingsLink = "x-apple.systempreferences:com.apple.preference.security?Privacy_"

var (
	errNoAccessibility = desktop.Errorf(desktop.ErrPermission, "macOS has not granted Accessibility").
				WithFix("Allow the app that starts this server, at %sAccessibility", settingsLink)
	errNoRecording = desktop.Errorf(desktop.ErrPermission, "macOS has not granted Screen Recording").
			WithFix("Allow the app that starts this server, and restart it, at %sScreenCapture", settingsLink)
)

// trusted is use for work that needs Accessibility. Without that grant, events
// would be lost in silence.
func trusted[T any](ctx context.Context, d *Driver, work func(*scope) (T, error)) (T, error) {
	return use(ctx, d, func(s *scope) (none T, _ error) {
		if !s.AXIsProcessTrusted() {
			return none, errNoAccessibility
		}
		const hungAfter = 2 // seconds; set on the system-wide element, it holds for all
		s.AXUIElementSetMessagingTimeout(s.own(s.AXUIElementCreateSystemWide()), hungAfter)
		return work(s)
	})
}

// do is trusted for work with no result.
func (d *Driver) do(ctx context.Context, work func(*scope) error) error {
	_, err := trusted(ctx, d, func(s *scope) (struct{}, error) { return struct{}{}, work(s) })
	return err
}

// Check implements desktop.Link. It captures a point, since macOS can deny
// having granted what then works.
func (d *Driver) Check(ctx context.Context) []desktop.Finding {
	_, captureErr := d.Capture(ctx, desktop.Region{Width: 1, Height: 1}, nil)
	return []desktop.Finding{
		desktop.Found(desktop.ScreenRecording, settingsLink+"ScreenCapture", captureErr),
		desktop.Found(desktop.InputAccess, settingsLink+"Accessibility", d.do(ctx, func(*scope) error { return nil })),
	}
}

// Close implements desktop.Link.
func (d *Driver) Close() error {
	defer d.refs.Clear()
	defer d.secrets.clear()
	err := d.Halt()
	// Events that are still on their way when a process ends are dropped, releases too.
	const deliveryTime = 100 * time.Millisecond
	if posted := d.posted.Load(); posted != nil {
		time.Sleep(deliveryTime - time.Since(*posted))
	}
	return err
}
