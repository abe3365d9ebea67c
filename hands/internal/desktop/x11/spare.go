//go:build unix

package x11

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// A symbol that the layout lacks is put on a spare key, one on each of its two
// levels. Every change makes all clients reload the map, which costs a window
// manager tens of milliseconds, so the keys stay borrowed until Halt.

// find returns where the first of the symbols is. If that needs a spare key, it
// also places as many of the following ones as it can.
func (k *keyboard) find(ctx context.Context, symbols ...xproto.Keysym) (place, error) {
	if p, ok := k.active[symbols[0]]; ok {
		return p, nil
	}
	if err := k.borrow(ctx, symbols); err != nil {
		return place{}, err
	}
	p, ok := k.active[symbols[0]]
	if !ok {
		return p, errors.New("the keyboard layout lacks a character, and has no spare key to put it on")
	}
	return p, nil
}

func (k *keyboard) borrow(ctx context.Context, symbols []xproto.Keysym) error {
	if len(k.spare) == 0 {
		if err := k.awaitReading(ctx); err != nil {
			return err
		}
		k.forget(k.borrowedKeys())
	}
	var lacking []xproto.Keysym
	for _, sym := range symbols {
		if _, present := k.active[sym]; !present && !slices.Contains(lacking, sym) && len(lacking) < 2*len(k.spare) {
			lacking = append(lacking, sym)
		}
	}
	for pair := range slices.Chunk(lacking, 2) {
		code := k.spare[0]
		k.spare = k.spare[1:]
		// With a letter on one level only, X would supply its other case.
		levels := []xproto.Keysym{pair[0], pair[len(pair)-1]}
		k.active[levels[1]] = place{code: code, shift: true}
		k.active[levels[0]] = place{code: code}
		k.noteBorrowed(code, levels[0])
		if err := k.remap(code, levels); err != nil {
			return err
		}
	}
	// Chromium and input methods learn of the new map on a second connection,
	// whose news could otherwise arrive after the keys.
	const newsTime = 20 * time.Millisecond
	return cmp.Or(k.awaitReading(ctx), clock.Sleep(ctx, newsTime), k.awaitReading(ctx))
}

// forget makes keys spare again, to be overwritten.
func (k *keymap) forget(codes []xproto.Keycode) {
	maps.DeleteFunc(k.active, func(_ xproto.Keysym, p place) bool { return slices.Contains(codes, p.code) })
	k.spare = codes
}

func (c *conn) remap(code xproto.Keycode, levels []xproto.Keysym) error {
	return xproto.ChangeKeyboardMappingChecked(c.x, 1, code, byte(len(levels)), levels).Check()
}

// emptyKeys takes our symbols off the keys, unless the layout has changed since.
func (c *conn) emptyKeys(borrowed map[xproto.Keycode]xproto.Keysym) (err error) {
	for code, ours := range borrowed {
		now, readErr := xproto.GetKeyboardMapping(c.x, code, 1).Reply()
		if readErr == nil && slices.Contains(now.Keysyms, ours) {
			err = cmp.Or(err, c.remap(code, []xproto.Keysym{0, 0}))
		}
	}
	return err
}

// awaitReading returns when the focused app has looked up the keys so far, which
// it does only when it gets round to their events. One that takes no pings is
// given a moment, and then until its processes are idle.
func (c *conn) awaitReading(ctx context.Context) error {
	const moment, longest = 30 * time.Millisecond, 2 * time.Second
	takesPings, err := c.pingApp(ctx)
	if takesPings || err != nil {
		return err
	}
	top, _ := c.focusedTop()
	pid := c.peerPID(c.clients().within(top))
	if err := clock.Sleep(ctx, moment); err != nil {
		return err
	}
	_, err = desktop.Poll(ctx, longest, func() (bool, error) { return len(proc.Busy(pid)) == 0, nil })
	return err
}
