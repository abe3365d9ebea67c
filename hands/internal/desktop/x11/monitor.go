//go:build unix

package x11

import (
	"context"
	"encoding/binary"
	"image"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
)

// Of the X Input Extension, version 2.2, whose raw events come whatever has the
// focus or a grab.
const (
	xiSelectEvents   = 46
	xiQueryVersion   = 47
	xiRawKeyPress    = 13
	xiRawButtonPress = 15
)

// bystander counts the input that is not ours, and keeps nothing of which key it
// was. Remote desktops send theirs through XTEST as we do, so the device does not
// tell: each press of ours is announced, and cancels one event.
type bystander struct {
	mu       sync.Mutex
	activity desktop.Activity
	awaited  map[byte]int // our presses whose events have yet to come, by core event type

	// pointing is held from a request about the pointer until it is noted.
	pointing sync.Mutex
	known    bool
	seenAt   image.Point
	sentTo   image.Point // differs while the pointer is frozen or confined
}

// watchInput asks for the raw presses of all master devices.
func (c *conn) watchInput() error {
	const oneMask, allMasters, oneWord = 1, 1, 1
	xi := c.opcode("XInputExtension")
	if _, err := c.request(xi, xiQueryVersion, true, 2, 0, 2, 0); err != nil {
		return err
	}
	events := uint32(1<<xiRawKeyPress | 1<<xiRawButtonPress)
	body, _ := binary.Append(nil, binary.LittleEndian, []uint32{uint32(c.root), oneMask, allMasters | oneWord<<16, events})
	_, err := c.request(xi, xiSelectEvents, false, body...)
	return err
}

func (b *bystander) announce(press byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.awaited[press]++
}

// notePress takes a raw event.
func (b *bystander) notePress(event []byte) {
	const firstWheel, lastWheel = 4, 7
	press, detail := byte(xproto.KeyPress), xgb.Get32(event[16:])
	if xgb.Get16(event[8:]) == xiRawButtonPress {
		press = xproto.ButtonPress
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.awaited[press] > 0:
		b.awaited[press]--
	case press == xproto.KeyPress:
		b.activity.Keys++
	case detail >= firstWheel && detail <= lastWheel:
		b.activity.Moves++
	default:
		b.activity.Clicks++
	}
}

// tremorPx is how far a mouse may creep without a hand on it.
const tremorPx = 3

func near(a, b image.Point) bool {
	d := a.Sub(b)
	return max(d.X, -d.X, d.Y, -d.Y) <= tremorPx
}

// activity also looks where the pointer is, since a warp raises no raw event.
func (c *conn) activity() (desktop.Activity, error) {
	b := &c.bystander
	b.pointing.Lock()
	defer b.pointing.Unlock()
	at, err := c.pointer()
	if err != nil {
		return desktop.Activity{}, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.known && near(at, b.sentTo):
		b.seenAt = b.sentTo
	case !b.known || !near(at, b.seenAt):
		b.activity.Moves++
		b.known = true
		b.seenAt = at
		b.sentTo = at
	}
	return b.activity, nil
}

// Activity implements desktop.Monitor.
func (d *Driver) Activity(ctx context.Context) (desktop.Activity, error) {
	return use(ctx, d, (*conn).activity)
}

// Busy implements desktop.Monitor.
func (d *Driver) Busy(_ context.Context, app desktop.App) []int { return proc.Busy(app.PID) }

// AwaitApp implements desktop.Monitor.
func (d *Driver) AwaitApp(ctx context.Context) error {
	return d.do(ctx, func(c *conn) error {
		_, err := c.pingApp(ctx)
		return err
	})
}

// answerTime is how long an app or the window manager may take to get to our input.
const answerTime = 10 * time.Second

func errSilent(who string) error {
	return desktop.Errorf(desktop.ErrUnavailable, "%s has not answered for %v", who, answerTime).
		WithFix("Input so far may still take effect. Wait, and look before you repeat it.")
}

// pingApp returns when the focused app has read all events so far, which it shows
// by answering a ping. It is false at once for an app that takes no pings.
func (c *conn) pingApp(ctx context.Context) (takesPings bool, err error) {
	top, err := c.focusedTop()
	w := c.clients().within(top)
	if err != nil || top == 0 || !c.lists(w, "WM_PROTOCOLS", "_NET_WM_PING") {
		return false, err
	}
	token := rand.Uint32()
	answered, forget := c.echoes.expect(token)
	defer forget()
	if c.message(w, 0, w, "WM_PROTOCOLS", uint32(c.atom("_NET_WM_PING")), token, uint32(w)) != nil {
		return true, nil // the window has gone
	}
	const stillThereEvery = 20 * time.Millisecond
	for deadline := time.Now().Add(answerTime); time.Now().Before(deadline); {
		select {
		case <-answered:
			return true, nil
		case <-ctx.Done():
			return true, ctx.Err()
		case <-time.After(stillThereEvery):
		}
		if !c.onScreen(w) {
			return true, nil
		}
	}
	return true, errSilent("the app")
}

// awaitManager returns when the window manager has dealt with all events so far.
// Until then a click may be frozen and a shortcut have yet to move the focus. A
// request to move our unmapped window goes to the back of the manager's queue.
func (c *conn) awaitManager(ctx context.Context) error {
	const places = 30000 // within the range of a coordinate
	token := 1 + c.nudges.Add(1)%places
	answered, forget := c.echoes.expect(token)
	defer forget()
	xproto.ConfigureWindow(c.x, c.own, xproto.ConfigWindowX, []uint32{token})
	limit := time.NewTimer(answerTime)
	defer limit.Stop()
	select {
	case <-answered:
		return nil
	case <-c.gone:
		return c.sync()
	case <-ctx.Done():
		return ctx.Err()
	case <-limit.C:
		return errSilent("the window manager")
	}
}

// echoes hands the tokens that come back in events to those who sent them.
type echoes struct{ waiting sync.Map }

func (e *echoes) expect(token uint32) (answered <-chan struct{}, forget func()) {
	done := make(chan struct{})
	e.waiting.Store(token, done)
	return done, func() { e.waiting.Delete(token) }
}

func (e *echoes) deliver(token uint32) {
	if done, ok := e.waiting.LoadAndDelete(token); ok {
		close(done.(chan struct{}))
	}
}
