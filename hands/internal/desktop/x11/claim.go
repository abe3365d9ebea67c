//go:build unix

package x11

import (
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/helper"
)

// The X server undoes nothing when a client dies: its keys stay down and its
// symbols on the spare keys. So from its first input until Halt, a driver keeps a
// claim in a property of the root window, and owns the selection of that name,
// which the server does clear. A claim without an owner is put right by the
// driver's watchdog process or, if that was killed too, by the next driver.
//
// The property is 32-bit words: the locks to restore, then a key code and
// its symbol for each borrowed key.
const claimName = "_HANDS_CLAIM_1"

// claim is what Halt has to undo, besides the keys and buttons that are held.
type claim struct {
	mu       sync.Mutex
	staked   bool
	locks    byte
	borrowed map[xproto.Keycode]xproto.Keysym
	watchdog io.WriteCloser // nil until there is one
}

// stake makes the claim, or amends it, before the change that it covers.
func (c *conn) stake(amend func(*claim)) {
	cl := &c.claim
	cl.mu.Lock()
	defer cl.mu.Unlock()
	if amend != nil {
		amend(cl)
	} else if cl.staked {
		return
	}
	if cl.watchdog == nil {
		cl.watchdog = startWatchdog(c.session)
	}
	cl.staked = true
	record := []uint32{uint32(cl.locks)}
	for code, sym := range cl.borrowed {
		record = append(record, uint32(code), uint32(sym))
	}
	data, _ := binary.Append(nil, binary.LittleEndian, record)
	name := c.atom(claimName)
	xproto.SetSelectionOwner(c.x, c.own, name, xproto.TimeCurrentTime)
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, c.root, name, xproto.AtomCardinal, 32, uint32(len(record)), data)
}

func (c *conn) noteBorrowed(code xproto.Keycode, sym xproto.Keysym) {
	c.stake(func(cl *claim) { cl.borrowed[code] = sym })
}

func (c *conn) borrowedKeys() []xproto.Keycode {
	c.claim.mu.Lock()
	defer c.claim.mu.Unlock()
	return slices.Sorted(maps.Keys(c.claim.borrowed))
}

// halt releases what is held, empties the borrowed keys and gives up the claim.
func (c *conn) halt() error {
	const lastKeysTime = 700 * time.Millisecond // within what onWayOut allows
	err := c.releaseAll()
	if len(c.borrowedKeys()) > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), lastKeysTime)
		defer cancel()
		_ = c.awaitReading(ctx) // the keys go back even if the app hangs
	}
	cl := &c.claim
	cl.mu.Lock()
	defer cl.mu.Unlock()
	if !cl.staked {
		return err
	}
	err = cmp.Or(err, c.emptyKeys(cl.borrowed), xproto.DeletePropertyChecked(c.x, c.root, c.atom(claimName)).Check())
	clear(cl.borrowed)
	cl.staked = false
	cl.locks = 0
	return err
}

// undoOrphan puts right what a killed driver left. It is false while a live one has a claim.
func (c *conn) undoOrphan() (clean bool, err error) {
	record := c.numbers(c.root, claimName)
	if len(record) == 0 {
		return true, nil
	}
	owner, err := xproto.GetSelectionOwner(c.x, c.atom(claimName)).Reply()
	if err != nil || owner.Owner != xproto.WindowNone {
		return false, err
	}
	if err := c.releaseEverything(); err != nil {
		return false, err
	}
	borrowed := map[xproto.Keycode]xproto.Keysym{}
	for rest := record[1:]; len(rest) >= 2; rest = rest[2:] {
		borrowed[xproto.Keycode(rest[0])] = xproto.Keysym(rest[1])
	}
	if locks := byte(record[0]); locks != 0 {
		err = c.setLocks(locks)
	}
	return true, cmp.Or(err, c.emptyKeys(borrowed), xproto.DeletePropertyChecked(c.x, c.root, c.atom(claimName)).Check())
}

// releaseEverything releases each button and key that is down, whoever pressed it.
func (c *conn) releaseEverything() error {
	const lastButton = 7
	keys, err := xproto.QueryKeymap(c.x).Reply()
	if err != nil {
		return err
	}
	for button := byte(1); button <= lastButton; button++ {
		xtest.FakeInput(c.x, xproto.ButtonRelease, button, 0, 0, 0, 0, 0)
	}
	for code := range 8 * len(keys.Keys) {
		if keys.Keys[code/8]&(1<<(code%8)) != 0 {
			xtest.FakeInput(c.x, xproto.KeyRelease, byte(code), 0, 0, 0, 0, 0)
		}
	}
	return c.sync()
}

// watchdogName is the name under which this program waits for its parent's end.
const watchdogName = "hands-input-watchdog"

// startWatchdog returns the pipe whose closing sets the watchdog to work, or nil
// if none can be started.
func startWatchdog(session desktop.Session) io.WriteCloser {
	if !helper.Available() {
		return nil
	}
	watchdog := helper.Command(watchdogName, session)
	pipe, err := watchdog.StdinPipe()
	if err != nil || watchdog.Start() != nil {
		return nil
	}
	go func() { _ = watchdog.Wait() }()
	return pipe
}

func (cl *claim) dismissWatchdog() {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	if cl.watchdog != nil {
		_ = cl.watchdog.Close()
		cl.watchdog = nil
	}
}

// watchOver is the watchdog's main function.
func watchOver() int {
	const noticeTime = 2 * time.Second // for the X server to notice the death
	_, _ = io.Copy(io.Discard, os.Stdin)
	c, err := dial(desktop.Session{Env: os.Environ()}, nil)
	if err == nil {
		_, err = desktop.Poll(context.Background(), noticeTime, c.undoOrphan)
	}
	if err != nil {
		return 1
	}
	return 0
}
