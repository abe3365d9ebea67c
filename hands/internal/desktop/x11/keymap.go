//go:build unix

package x11

import (
	"errors"
	"fmt"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/keysym"
)

// Requests of the X Keyboard Extension, version 1.0. Only it tells which of
// several layouts is active. Each names the core keyboard as 0x0100.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
)

// keyState is the part of the keyboard's state that changes what a key gives.
type keyState struct{ held, locked, group byte }

func (c *conn) keyState() (keyState, error) {
	reply, err := c.request(c.xkb, xkbGetState, true, 0, 1, 0, 0)
	if err != nil {
		return keyState{}, err
	}
	return keyState{held: reply[9], locked: reply[11], group: reply[12]}, nil
}

// caseLocks are Caps Lock and Shift Lock.
const caseLocks = xproto.ModMaskLock | xproto.ModMaskShift

// numLock is by convention the second modifier.
const numLock = xproto.ModMask2

// setLocks sets the case locks and Num Lock, and clears any modifier that sticky keys have latched.
func (c *conn) setLocks(locked byte) error {
	const locks = caseLocks | numLock
	_, err := c.request(c.xkb, xkbLatchLockState, false, 0, 1, locks, locked&locks, 0, 0, 0xff, 0, 0, 0, 0, 0)
	return err
}

// place is where a symbol is on the keyboard.
type place struct {
	code  xproto.Keycode
	shift bool
}

// keymap is the keyboard as it is now.
type keymap struct {
	keyState
	active   map[xproto.Keysym]place          // in the active layout, plain or with Shift
	anywhere map[xproto.Keysym]xproto.Keycode // plain, in any layout
	spare    []xproto.Keycode                 // keys without symbols
}

func (c *conn) readKeymap() (k keymap, err error) {
	const keySyms = 2
	// The core keyboard takes on the layout of the device that last sent it an
	// event. Releasing a key that is up makes that ours, and reaches no app.
	xtest.FakeInput(c.x, xproto.KeyRelease, byte(xproto.Setup(c.x).MinKeycode), 0, 0, 0, 0, 0)
	k.keyState, err = c.keyState()
	if err != nil {
		return k, err
	}
	reply, err := c.request(c.xkb, xkbGetMap, true, append([]byte{0, 1, keySyms, 0}, make([]byte, 20)...)...)
	if err != nil {
		return k, err
	}
	return k, k.parse(reply)
}

// parse reads a GetMap reply that holds only symbols: for each key, 8 bytes and
// then its groups of width levels each.
func (k *keymap) parse(reply []byte) error {
	const header = 40
	errShort := errors.New("the X server sent a damaged keyboard map")
	if len(reply) < header {
		return errShort
	}
	k.active = map[xproto.Keysym]place{}
	k.anywhere = map[xproto.Keysym]xproto.Keycode{}
	first, count, rest := reply[17], int(reply[20]), reply[header:]
	for i := range count {
		if len(rest) < 8 {
			return errShort
		}
		groups, width, size := int(rest[4]&0x0f), int(rest[5]), 4*int(xgb.Get16(rest[6:]))
		if len(rest) < 8+size || size < 4*groups*width {
			return errShort
		}
		k.add(xproto.Keycode(int(first)+i), words(rest[8:8+size]), groups, width)
		rest = rest[8+size:]
	}
	return nil
}

func (k *keymap) add(code xproto.Keycode, symbols []uint32, groups, width int) {
	if groups == 0 || width == 0 {
		if code > 8 { // to some toolkits, 8 is no key at all
			k.spare = append(k.spare, code)
		}
		return
	}
	for group := range groups {
		if sym := xproto.Keysym(symbols[group*width]); k.anywhere[sym] == 0 {
			k.anywhere[sym] = code
		}
	}
	for level, sym := range symbols[int(k.group)%groups*width:][:min(2, width)] {
		if _, known := k.active[xproto.Keysym(sym)]; !known { // the lowest code is in the main block
			k.active[xproto.Keysym(sym)] = place{code, level == 1}
		}
	}
}

func (k keymap) modifiers(set desktop.Modifiers) (strokes []stroke, err error) {
	if set&desktop.Cmd != 0 {
		set &^= desktop.Ctrl
	}
	for _, one := range set.Each() {
		code := k.anywhere[xproto.Keysym(keysym.OfModifier(one))]
		if code == 0 {
			return nil, fmt.Errorf("the keyboard layout has no %s key", one)
		}
		strokes = append(strokes, key(code))
	}
	return strokes, nil
}
