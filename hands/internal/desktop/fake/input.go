package fake

import (
	"cmp"
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// SetSecureInput sets what the system says of password entry.
func (d *Desktop) SetSecureInput(s desktop.Secrecy) { d.change(func() { d.secrecy = s }) }

// SecureInput implements desktop.Keyboard.
func (d *Desktop) SecureInput(ctx context.Context) (desktop.Secrecy, error) {
	return read(ctx, d, "SecureInput", func() (desktop.Secrecy, error) { return d.secrecy, nil })
}

// Target implements desktop.Keyboard.
func (d *Desktop) Target(ctx context.Context) (desktop.Target, error) {
	return read(ctx, d, "Target", d.target)
}

func (d *Desktop) target() (target desktop.Target, err error) {
	if d.focus != nil {
		target.Window = d.focus.Ref
	}
	target.Activity = d.activity
	target.Grabbed = d.grabbed
	target.App, err = owner(d.focus)
	return target, err
}

// holds fails unless a key would still go to into.
func (d *Desktop) holds(into desktop.Target) error {
	if now, _ := d.target(); !now.Same(into) || now.Activity != into.Activity || now.Grabbed && !into.Grabbed {
		return desktop.Errorf(desktop.ErrAstray, "the keyboard no longer leads where it did")
	}
	return nil
}

// Cursor implements desktop.Pointer.
func (d *Desktop) Cursor(ctx context.Context) (desktop.Point, error) {
	return read(ctx, d, "Cursor", func() (desktop.Point, error) { return d.cursor, nil })
}

// Move implements desktop.Pointer.
func (d *Desktop) Move(ctx context.Context, to desktop.Point) error {
	return d.do(ctx, "Move", func() error {
		d.cursor = to
		d.record("move %g,%g", to.X, to.Y)
		return nil
	})
}

// Button implements desktop.Pointer. A press raises the window under it.
func (d *Desktop) Button(ctx context.Context, e desktop.ButtonEvent) error {
	return d.do(ctx, "Button", func() error {
		if !e.Down {
			delete(d.held, e.Button)
			d.record("up %s %d", e.Button, e.Count)
			return nil
		}
		d.held[e.Button] = true
		d.record("down %s %d%s", e.Button, e.Count, suffix(e.Modifiers))
		if w := d.at(d.cursor); w != nil {
			d.raise(w)
			w.selected = false
			if e.Button == desktop.LeftButton && w.button().Contains(d.cursor) {
				w.text = nil
			}
		}
		return nil
	})
}

func suffix(m desktop.Modifiers) string { return strings.TrimRight(" "+m.String(), " ") }

// Scroll implements desktop.Pointer.
func (d *Desktop) Scroll(ctx context.Context, by desktop.Scroll) error {
	return d.do(ctx, "Scroll", func() error {
		d.record("scroll %d,%d pixels=%t%s", by.DX, by.DY, by.Pixels, suffix(by.Modifiers))
		return nil
	})
}

// Type implements desktop.Keyboard.
func (d *Desktop) Type(ctx context.Context, into desktop.Target, text string) (int, error) {
	return read(ctx, d, "Type", func() (int, error) {
		if err := cmp.Or(desktop.CheckText(text), d.holds(into)); err != nil {
			return 0, err
		}
		d.record("type %s", text)
		if d.focus != nil {
			d.focus.insert(text)
		}
		return utf8.RuneCountInString(text), nil
	})
}

// Press implements desktop.Keyboard.
func (d *Desktop) Press(ctx context.Context, into desktop.Target, chord desktop.Chord, again func() bool) error {
	for {
		err := d.do(ctx, "Press", func() error {
			if err := d.holds(into); err != nil {
				return err
			}
			d.record("press %s", chord)
			if d.focus != nil {
				d.strike(d.focus, chord)
			}
			return nil
		})
		if err != nil || again == nil || !again() {
			return err
		}
	}
}

// Hold implements desktop.Keyboard. The key does not repeat.
func (d *Desktop) Hold(ctx context.Context, into desktop.Target, chord desktop.Chord, meanwhile func()) error {
	return d.Press(ctx, into, chord, func() bool {
		meanwhile()
		d.change(func() { d.record("release %s", chord) })
		return false
	})
}

func (d *Desktop) strike(w *window, chord desktop.Chord) {
	char, isChar := chord.Key.Char()
	switch name := strings.Replace(chord.String(), "ctrl", "cmd", 1); {
	case name == "cmd+a":
		w.selected = true
	case name == "cmd+c" && w.selected:
		d.copy(desktop.Content{Text: string(w.text)})
	case name == "cmd+v":
		w.insert(d.fetch())
	case name == "Backspace":
		w.erase()
	case name == "Return":
		w.insert("\n")
	case name == "Space":
		w.insert(" ")
	case isChar && chord.Modifiers == 0:
		w.insert(string(char))
	case isChar && chord.Modifiers == desktop.Shift:
		w.insert(string(unicode.ToUpper(char)))
	}
}

// Halt implements desktop.Link.
func (d *Desktop) Halt() error {
	d.change(func() {
		for button := range d.held {
			d.record("up %s 1", button)
		}
		clear(d.held)
	})
	return nil
}
