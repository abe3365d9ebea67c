//go:build unix

package x11

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/keysym"
)

// keyboard is the keyboard for the length of one Type or Press.
type keyboard struct {
	*conn
	keymap
	aim aim
}

// withKeyboard runs work with Caps Lock off, and leaves no key down.
func (c *conn) withKeyboard(ctx context.Context, into desktop.Target, work func(*keyboard) error) (err error) {
	if err := c.awaitNoModifier(ctx, into.Activity); err != nil {
		return err
	}
	k := &keyboard{conn: c, aim: aim{Target: into}}
	k.keymap, err = c.readKeymap()
	if err != nil {
		return err
	}
	c.stake(nil)
	if k.locked&caseLocks != 0 {
		c.stake(func(cl *claim) { cl.locks = k.locked })
	}
	defer func() { err = cmp.Or(err, c.releaseAll(), c.setLocks(k.locked)) }()
	if err := c.setLocks(k.locked & numLock); err != nil {
		return err
	}
	return work(k)
}

// awaitNoModifier gives the person a moment to let go of a modifier that they
// pressed before the call.
func (c *conn) awaitNoModifier(ctx context.Context, before desktop.Activity) error {
	const letGoTime = 2 * time.Second
	free, err := desktop.Poll(ctx, letGoTime, func() (bool, error) {
		if now, err := c.activity(); err != nil || now != before {
			return false, cmp.Or[error](err, errAstray)
		}
		state, err := c.keyState()
		return state.held == 0, err
	})
	if err == nil && !free {
		return errors.New("a modifier key is being held down on the keyboard")
	}
	return err
}

// Type implements desktop.Keyboard.
func (d *Driver) Type(ctx context.Context, into desktop.Target, text string) (int, error) {
	if err := desktop.CheckText(text); err != nil {
		return 0, err
	}
	var symbols []xproto.Keysym
	for _, r := range text {
		symbols = append(symbols, xproto.Keysym(keysym.OfChar(r)))
	}
	return use(ctx, d, func(c *conn) (typed int, err error) {
		err = c.withKeyboard(ctx, into, func(k *keyboard) error {
			for typed < len(symbols) {
				n, err := k.enter(ctx, symbols[typed:])
				if err != nil {
					return err
				}
				typed += n
			}
			return nil
		})
		return typed, err
	})
}

// maxBurst bounds the keys sent while the server serves nobody else.
const maxBurst = 32

// enter types the first symbols, as far as they are on the keyboard together.
func (k *keyboard) enter(ctx context.Context, symbols []xproto.Keysym) (typed int, err error) {
	_, err = k.find(ctx, symbols...)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	var burst [][]stroke
	for _, sym := range symbols[:min(len(symbols), maxBurst)] {
		p, present := k.active[sym]
		if !present {
			break
		}
		modifiers, err := k.modifiers(p.needs())
		if err != nil {
			return 0, err
		}
		burst = append(burst, append(modifiers, key(p.code)))
	}
	return len(burst), k.whileAimed(&k.aim, func() error { return k.tap(burst...) })
}

func (p place) needs() desktop.Modifiers {
	if p.shift {
		return desktop.Shift
	}
	return 0
}

// Press implements desktop.Keyboard.
func (d *Driver) Press(ctx context.Context, into desktop.Target, chord desktop.Chord, again func() bool) error {
	return d.do(ctx, func(c *conn) error {
		return c.withKeyboard(ctx, into, func(k *keyboard) error { return k.press(ctx, chord, again) })
	})
}

func (k *keyboard) press(ctx context.Context, chord desktop.Chord, again func() bool) error {
	main, modifiers, err := k.findChord(ctx, chord)
	if err != nil {
		return err
	}
	for {
		err := k.whileAimed(&k.aim, func() error { return cmp.Or(k.down(modifiers...), k.tap([]stroke{main})) })
		if err != nil {
			return err
		}
		modifiers = nil // they stay down
		// If the shortcut is the manager's, it must find the modifiers still down:
		// otherwise alt+Tab would stay open, and act on some later key.
		if err := k.awaitManager(ctx); err != nil {
			return err
		}
		if again == nil || !again() {
			return nil
		}
		k.aim.Grabbed = k.aim.Grabbed || chord.Key == desktop.Tab && chord.Modifiers != 0 // by the switcher just opened
	}
}

// Hold implements desktop.Keyboard. The server repeats the key as it does a real one.
func (d *Driver) Hold(ctx context.Context, into desktop.Target, chord desktop.Chord, meanwhile func()) error {
	return d.do(ctx, func(c *conn) error {
		return c.withKeyboard(ctx, into, func(k *keyboard) error {
			main, modifiers, err := k.findChord(ctx, chord)
			if err != nil {
				return err
			}
			err = k.whileAimed(&k.aim, func() error { return k.down(append(modifiers, main)...) })
			if err == nil {
				meanwhile()
			}
			return err
		})
	})
}

// findChord returns a chord's key and its modifiers. A shortcut's letter is struck
// as someone with a non-Latin layout does: on the key that has it in their other one.
func (k *keyboard) findChord(ctx context.Context, chord desktop.Chord) (main stroke, modifiers []stroke, err error) {
	sym := xproto.Keysym(keysym.OfKey(chord.Key))
	_, present := k.active[sym]
	isShortcut := sym >= 'a' && sym <= 'z' && chord.Modifiers&^desktop.Shift != 0
	p := place{code: k.anywhere[sym]}
	if present || !isShortcut || p.code == 0 {
		p, err = k.find(ctx, sym)
		if err != nil {
			return main, nil, err
		}
	}
	if _, onKeypad := chord.Key.Keypad(); onKeypad && p.shift { // there Num Lock gives the second level
		p.shift = false
		if err := k.setLocks(numLock); err != nil {
			return main, nil, err
		}
	}
	modifiers, err = k.modifiers(chord.Modifiers | p.needs())
	return key(p.code), modifiers, err
}
