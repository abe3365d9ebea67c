package x11

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// keyboard is the keyboard for the length of one Type or Press. A symbol that the
// layout lacks is put on a spare key until the app has seen it.
type keyboard struct {
	*conn
	keymap
	borrowed map[xproto.Keysym]xproto.Keycode
}

// withKeyboard runs work with Caps Lock off, and leaves all as it was.
func (c *conn) withKeyboard(ctx context.Context, work func(*keyboard) error) (err error) {
	free, err := desktop.Poll(ctx, 2*time.Second, func() (bool, error) {
		state, err := c.keyState()
		return state.held == 0, err
	})
	if err != nil || !free {
		return cmp.Or(err, errors.New("a modifier key is being held down on the keyboard"))
	}
	k := &keyboard{conn: c, borrowed: map[xproto.Keysym]xproto.Keycode{}}
	if k.keymap, err = c.readKeymap(); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.releaseAll(), k.giveBack(ctx), c.lockCase(k.locked)) }()
	if err := c.lockCase(0); err != nil {
		return err
	}
	return work(k)
}

// find returns where the first of the symbols is. If that needs a spare key, it
// also borrows keys for as many of the following ones as it can.
func (k *keyboard) find(ctx context.Context, symbols ...xproto.Keysym) (place, error) {
	if p, ok := k.active[symbols[0]]; ok {
		return p, nil
	}
	var err error
	if k.borrowed[symbols[0]] == 0 {
		err = k.borrow(ctx, symbols)
	}
	return place{code: k.borrowed[symbols[0]]}, err
}

func (k *keyboard) borrow(ctx context.Context, symbols []xproto.Keysym) error {
	if len(k.spare) == 0 {
		return errors.New("the keyboard layout lacks a character, and has no spare key to put it on")
	}
	if err := k.giveBack(ctx); err != nil {
		return err
	}
	for _, sym := range symbols {
		if _, present := k.active[sym]; present || k.borrowed[sym] != 0 || len(k.borrowed) == len(k.spare) {
			continue
		}
		k.borrowed[sym] = k.spare[len(k.borrowed)]
		// With a letter on one level only, X would supply its other case.
		if err := xproto.ChangeKeyboardMappingChecked(k.x, 1, k.borrowed[sym], 2, []xproto.Keysym{sym, sym}).
			Check(); err != nil {
			return err
		}
	}
	// Chromium and input methods learn of the new map on a second connection,
	// whose news could otherwise arrive after the keys.
	const settleTime = 20 * time.Millisecond
	k.awaitApp(ctx)
	err := clock.Sleep(ctx, settleTime)
	k.awaitApp(ctx)
	return err
}

// giveBack empties the spare keys. An app looks a key up when it gets round to
// the event, so that must come first.
func (k *keyboard) giveBack(ctx context.Context) (err error) {
	if len(k.borrowed) > 0 {
		k.awaitApp(ctx)
	}
	for _, code := range k.borrowed {
		err = cmp.Or(err, xproto.ChangeKeyboardMappingChecked(k.x, 1, code, 2, []xproto.Keysym{0, 0}).Check())
	}
	clear(k.borrowed)
	return err
}

// awaitApp returns when the focused app has read all events so far, which it
// shows by answering a ping. One that takes no pings gets a fixed time.
func (c *conn) awaitApp(ctx context.Context) {
	const withoutPing, withPing = 100 * time.Millisecond, 10 * time.Second
	top, _ := c.focusedTop()
	w, token := c.clients().within(top), rand.Uint32()
	if !c.lists(w, "WM_PROTOCOLS", "_NET_WM_PING") ||
		c.message(w, 0, w, "WM_PROTOCOLS", uint32(c.atom("_NET_WM_PING")), token, uint32(w)) != nil {
		_ = clock.Sleep(ctx, withoutPing)
		return
	}
	_, _ = desktop.Poll(ctx, withPing, func() (bool, error) { return c.pong.Load() == token || !c.onScreen(w), nil })
}

// Type implements desktop.Keyboard.
func (d *Driver) Type(ctx context.Context, _ desktop.Target, text string) (int, error) {
	if err := desktop.CheckText(text); err != nil {
		return 0, err
	}
	var symbols []xproto.Keysym
	for _, r := range text {
		symbols = append(symbols, charSymbol(r))
	}
	return use(ctx, d, func(c *conn) (typed int, err error) {
		err = c.withKeyboard(ctx, func(k *keyboard) error {
			for ; typed < len(symbols); typed++ {
				if err := k.enter(ctx, symbols[typed:]); err != nil {
					return err
				}
			}
			if strings.ContainsAny(text, "\n\t") { // the caller will ask where the focus went
				k.awaitApp(ctx)
			}
			return nil
		})
		return typed, err
	})
}

// enter types the first of the symbols.
func (k *keyboard) enter(ctx context.Context, symbols []xproto.Keysym) error {
	p, err := k.find(ctx, symbols...)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	modifiers, err := k.modifiers(p.needs())
	if err != nil {
		return err
	}
	return k.tap(append(modifiers, key(p.code))...)
}

func (p place) needs() desktop.Modifiers {
	if p.shift {
		return desktop.Shift
	}
	return 0
}

// Press implements desktop.Keyboard.
func (d *Driver) Press(ctx context.Context, _ desktop.Target, chord desktop.Chord, again func() bool) error {
	return d.do(ctx, func(c *conn) error {
		return c.withKeyboard(ctx, func(k *keyboard) error {
			p, err := k.findChord(ctx, chord)
			if err != nil {
				return err
			}
			modifiers, err := k.modifiers(chord.Modifiers | p.needs())
			if err == nil {
				err = k.down(modifiers...)
			}
			for more := true; more && err == nil; more = err == nil && again != nil && again() {
				err = k.tap(key(p.code))
			}
			if err == nil && chord.Key == desktop.Tab {
				err = k.releaseAll()
				k.awaitApp(ctx)
			}
			return err
		})
	})
}

// findChord strikes a shortcut's letter as someone with a non-Latin layout does:
// on the key that has it in their other layout.
func (k *keyboard) findChord(ctx context.Context, chord desktop.Chord) (place, error) {
	sym := keySymbol(chord.Key)
	_, present := k.active[sym]
	if code := k.anywhere[sym]; !present && code != 0 && sym >= 'a' && sym <= 'z' && chord.Modifiers&^desktop.Shift != 0 {
		return place{code: code}, nil
	}
	return k.find(ctx, sym)
}

// Target implements desktop.Keyboard.
func (d *Driver) Target(ctx context.Context) (desktop.Target, error) {
	app, err := d.Focused(ctx)
	return desktop.Target{App: app}, err
}

// SecureInput implements desktop.Keyboard.
func (d *Driver) SecureInput(ctx context.Context) (desktop.Secrecy, error) {
	app, err := d.Focused(ctx)
	if app == nil {
		return desktop.MaybeSecret, err
	}
	focus, err := d.a11y.Focus(ctx, *app, 0)
	secret := focus.Password
	if secret {
		return desktop.Secret, nil
	}
	return desktop.MaybeSecret, err
}
