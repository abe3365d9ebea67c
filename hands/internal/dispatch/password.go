package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
)

// fieldKind is the kind of the field in which an app's keys were last seen to go. Its
// commands still work on that one while a menu has the focus.
type fieldKind int

const (
	unknownField fieldKind = iota
	plainField
	passwordField
)

// passwords is what is known of an app's password fields.
type passwords struct {
	fields []desktop.SecretField
	latest fieldKind
}

func isPlain(f desktop.Focus) bool         { return f.Editable && !f.Password }
func isFocused(f desktop.SecretField) bool { return f.Focused }
func isFilled(f desktop.SecretField) bool  { return f.Filled }

// shows reports whether a shown password may be selected: the focus is in no other field.
func shows(fields []desktop.SecretField, focused desktop.Focus) bool {
	return !isPlain(focused) && slices.ContainsFunc(fields, func(f desktop.SecretField) bool { return f.Shown })
}

// passwordsOf has an app's password fields remembered, since input may reveal them.
// One that does not answer is taken to be as it was.
func (d *Dispatcher) passwordsOf(ctx context.Context, app desktop.App) passwords {
	const limit = 2 * time.Second // a hung app must still be closable
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	fields, err := d.driver.NoteSecrets(ctx, app)
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.passwords[app.PID]
	switch {
	case err != nil:
	case len(fields) == 0:
		delete(d.passwords, app.PID)
		return passwords{}
	default:
		known.fields = fields
		d.passwords[app.PID] = known
	}
	return known
}

// noteField returns the focused element if it is the app's, and the latest kind of field.
func (d *Dispatcher) noteField(app desktop.App, now focus.State) (field desktop.Focus, _ fieldKind) {
	if now.App != nil && now.App.PID == app.PID {
		field = now.Field
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.passwords[app.PID]
	switch {
	case isPlain(field):
		known.latest = plainField
	// Qt says that a menu has the focus as soon as the pointer is over it.
	case field.Password, slices.ContainsFunc(known.fields, isFocused):
		known.latest = passwordField
	}
	d.passwords[app.PID] = known
	return field, known.latest
}

// deselect leaves no shown password selected, in its app or for a middle click.
func (in Input) deselect(ctx context.Context, fields []desktop.SecretField, focused desktop.Focus) error {
	if !shows(fields, focused) {
		return nil
	}
	for _, field := range fields {
		if !field.Shown {
			continue
		}
		err := in.d.driver.Perform(ctx, field.Ref, desktop.Deselect, "")
		if errors.Is(err, errors.ErrUnsupported) && focused.Password {
			err = in.deselectByKey(ctx)
		}
		if err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, desktop.ErrNotFound) {
			return err
		}
	}
	if in.d.driver.DropSelection == nil {
		return nil
	}
	return in.d.driver.DropSelection(ctx)
}

func (in Input) deselectByKey(ctx context.Context) error {
	const idle = 50 * time.Millisecond // for a browser's window to hear of it from its page
	target, err := in.d.driver.Target(ctx)
	if err := cmp.Or(err, in.allow(ctx, target.App)); err != nil {
		return err
	}
	defer in.d.focus.AwaitIdle(ctx, idle, fetchTime)
	return in.d.driver.Press(ctx, target, desktop.Chord{Key: desktop.Right}, nil)
}

// review follows input, which may have moved the focus, shown a password or selected one.
// Where it fails, the next action's shield does the same.
func (in Input) review(ctx context.Context, app desktop.App) {
	const limit = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	now, _ := in.d.focus.AtRest(ctx)
	known := in.d.passwordsOf(ctx, app)
	field, _ := in.d.noteField(app, now)
	_ = in.deselect(ctx, known.fields, field)
}
