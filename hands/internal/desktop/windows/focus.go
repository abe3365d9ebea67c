package windows

import (
	"context"
	"errors"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// maxField is the longest text, in UTF-16 units, in which typing is read back.
const maxField = 1 << 20

// Focus implements desktop.Accessibility.
func (d *Driver) Focus(ctx context.Context, _ desktop.App, back int) (desktop.Focus, error) {
	return within(ctx, func() (desktop.Focus, error) { return d.focus(back), nil })
}

func (d *Driver) focus(back int) desktop.Focus {
	e := d.sys.FocusedElement()
	if e == nil {
		return desktop.Focus{}
	}
	f, err := d.facts(e)
	role := roleOf(f)
	// An app that draws its own controls shows as one bare pane, and a terminal
	// does not say when it reads a password.
	opaque := !f.Web && (role == desktop.RoleGroup || role == desktop.RoleWindow)
	console := d.focusedControl().Class == "ConsoleWindowClass"
	if err != nil || opaque || console || role == desktop.RoleTerminal {
		return desktop.Focus{}
	}
	focus := desktop.Focus{
		Known:    true,
		Lags:     f.Web,
		Role:     role,
		Region:   d.scale().region(f.Bounds),
		Password: f.Password,
		Editable: f.Editable,
	}
	if !f.Password {
		focus.Title = e.Name()
	}
	focus.Ref = d.refs.Put(f.ID, known{e, focus.Role, focus.Title})
	if f.Editable && !f.Password {
		readField(e, back, &focus)
	}
	return focus
}

func readField(e Element, back int, focus *desktop.Focus) {
	whole, hasText := e.Text(maxField)
	before, selected, hasCaret := e.Caret()
	if !hasText || !hasCaret || len(whole) >= maxField {
		return
	}
	chars := []rune(lineEnds.Replace(before))
	focus.Readable = true
	focus.Length = utf8.RuneCountInString(lineEnds.Replace(whole))
	focus.Caret = len(chars)
	focus.Selected = utf8.RuneCountInString(lineEnds.Replace(selected))
	focus.Before = string(chars[max(0, len(chars)-back):])
}

// NoteSecrets implements desktop.Accessibility.
func (d *Driver) NoteSecrets(ctx context.Context, app desktop.App) ([]desktop.SecretField, error) {
	limits := desktop.TreeLimits{MaxDepth: 60, MaxNodes: 400, Brief: true}
	return within(ctx, func() (fields []desktop.SecretField, _ error) {
		if _, err := (walk{Driver: d, app: app, mute: true}).run(ctx, limits); err != nil {
			return nil, err
		}
		d.secrets.Range(func(_, element any) bool {
			if field, ok := d.secretField(element.(Element), app); ok {
				fields = append(fields, field)
			}
			return true
		})
		return fields, nil
	})
}

func (d *Driver) secretField(e Element, app desktop.App) (field desktop.SecretField, inApp bool) {
	f, err := e.Facts()
	if err != nil {
		return field, false
	}
	field.Shown = !f.Password
	f.Password = true
	place, err := d.locate(e, f)
	field.Ref = d.refs.Put(f.ID, known{e, desktop.RolePassword, place.Title})
	field.Region = place.Region
	field.Filled = true
	return field, err == nil && place.App.PID == app.PID
}

// Secrets implements desktop.Accessibility. Since they are never read, it gives
// empty fields too.
func (d *Driver) Secrets(ctx context.Context) ([]desktop.Located, error) {
	return within(ctx, func() (places []desktop.Located, fault error) {
		d.secrets.Range(func(_, element any) bool {
			e := element.(Element)
			f, err := d.facts(e)
			switch {
			case errors.Is(err, ErrGone):
			case err != nil:
				fault = err
			case !f.Offscreen:
				if place, err := d.locate(e, f); err == nil {
					places = append(places, place)
				}
			}
			return fault == nil
		})
		return places, fault
	})
}
