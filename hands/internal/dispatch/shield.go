package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// Any click or key may be an app's Copy or Paste: a menu's entry, an icon, a mnemonic
// in any language. So the shield does not try to know them, and guards what they work
// with. In an app that has password fields:
//
//   - Nothing of a shown password stays selected, which leaves nothing to copy or
//     search for.
//   - Unless keys last went to another field, the clipboard is empty meanwhile.
//   - What the app copies all the same is taken off the clipboard again.
//
// The clipboard is also empty, in every app, in place of what is marked as a password.

// shield is one call's guard over the clipboard.
type shield struct {
	app    desktop.App // the one that the call first reached
	fields []desktop.SecretField
	shows  bool
	loan   desktop.Loan // set while the clipboard is kept empty
	// ownText says that the call enters text, for which it may use the clipboard itself.
	ownText bool
	watch   *copyWatch
}

// copyWatch is what the clipboard must go on holding until the person acts.
type copyWatch struct {
	holds, before desktop.Content
	activity      desktop.Activity
	app           desktop.App
	fields        []desktop.SecretField
}

// suspects reports whether new content may have come from the app's password fields. What
// another program offers has only if it fits one, as when a clipboard history has taken over.
func (w *copyWatch) suspects(now desktop.Content) bool {
	switch now.Owner {
	case w.app.PID:
		return true
	case 0:
		return now.Text != "" || now.PNG != nil
	}
	fits := func(f desktop.SecretField) bool { return f.Filled && f.Length == utf8.RuneCountInString(now.Text) }
	return slices.ContainsFunc(w.fields, fits)
}

// intent is what input is known to be for. It is zero for a click.
type intent struct {
	enters bool // the keys may enter text or copy it, so the field matters
	types  bool // they enter text that the call has given
	copies bool
	pastes bool
	lends  bool // it pastes the call's own text
}

var (
	errMarked = fault.New(fault.PolicyDenied, "nothing was pasted: what the clipboard holds is marked as a password").
			Fix("To enter text of your own, use clipboard_paste.")
	errWithheld = fault.New(fault.PolicyDenied,
		"the input was sent, but the app was not given the clipboard: no password is pasted, and nothing into its field").
		Fix("Click another field first, and use clipboard_paste. Leave passwords to the person.")
	errCopied = fault.New(fault.PolicyDenied, "nothing was copied, since it may have been a password in that app").
			Fix("Use cmd+c in another field, or read_text and clipboard_set.")
)

// raiseShield comes before a call's first input.
func (in Input) raiseShield(ctx context.Context, app *desktop.App, to intent) error {
	if s := in.c.shield; s != nil {
		s.ownText = s.ownText || to.types
		return nil
	}
	if app == nil || app.PID == 0 {
		return nil
	}
	known := in.d.passwordsOf(ctx, *app)
	marked := !to.lends && in.d.driver.ClipboardConcealed(ctx)
	if marked && to.pastes {
		return errMarked
	}
	var field desktop.Focus
	if len(known.fields) > 0 || marked {
		now, err := in.d.focus.AtRest(ctx)
		if err != nil {
			return err
		}
		field, known.latest = in.d.noteField(*app, now)
	}
	s := &shield{app: *app, fields: known.fields, ownText: to.types}
	s.shows = shows(s.fields, field)
	if s.shows && to.copies {
		return errCopied
	}
	if err := in.deselect(ctx, s.fields, field); err != nil {
		return err
	}
	if typesElsewhere := isPlain(field) && to.enters; !typesElsewhere && !to.lends {
		mayReach := known.latest == passwordField || known.latest == unknownField && !to.pastes
		if err := in.guardClipboard(ctx, s, marked || len(s.fields) > 0 && mayReach); err != nil {
			return err
		}
	}
	in.c.shield = s
	return nil
}

func (in Input) guardClipboard(ctx context.Context, s *shield, empties bool) error {
	watches := slices.ContainsFunc(s.fields, isFilled)
	if !watches && !empties {
		return nil
	}
	before, err := in.d.driver.ReadClipboard(ctx)
	if err != nil {
		return err
	}
	holds := before
	if empties && before.Text != "" {
		s.loan, err = in.d.driver.LendClipboard(ctx, "")
		if err != nil {
			return err
		}
		wasFetched(ctx, s.loan) // by a clipboard history, which Wayland does not tell from the app
		holds = desktop.Content{}
	}
	if watches {
		s.watch = &copyWatch{holds: holds, before: before, activity: *in.c.vigil.Load(), app: s.app, fields: s.fields}
	}
	return nil
}

// lowerShield ends a call's guard once the app has dealt with its input. It fails if
// that input tried to paste or copy a password.
func (c *Call) lowerShield(ctx context.Context) (err error) {
	s := c.shield
	c.shield = nil
	if s == nil {
		return nil
	}
	if c.touched.Load() && s.loan != nil {
		c.d.focus.AwaitIdle(ctx, restTime, busyTime)
	}
	if c.touched.Load() && len(s.fields) > 0 {
		c.Input().review(ctx, s.app)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTime)
	defer cancel()
	asked := s.loan != nil && !s.ownText && wasFetched(ctx, s.loan) // before our own reading counts
	if s.watch != nil {
		err = c.d.undoCopy(ctx, s.watch)
		s.watch.holds = s.watch.before
		c.d.lateCopy.Store(s.watch)
	}
	if s.loan == nil {
		return err
	}
	if asked {
		err = errWithheld
	}
	return cmp.Or(s.loan.Restore(ctx), err)
}

func wasFetched(ctx context.Context, loan desktop.Loan) bool {
	const moment = 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, moment)
	defer cancel()
	return loan.AwaitFetch(ctx) == nil
}

// undoCopy is errCopied if the clipboard had to be put back.
func (d *Dispatcher) undoCopy(ctx context.Context, w *copyWatch) error {
	if now, err := d.driver.Activity(ctx); err != nil || now != w.activity {
		return err
	}
	now, err := d.driver.ReadClipboard(ctx)
	if err != nil || now.Text == w.holds.Text && bytes.Equal(now.PNG, w.holds.PNG) {
		return err
	}
	if !w.suspects(now) {
		w.before = now
		return nil
	}
	if w.before.Concealed { // it would come back without its mark
		w.before = desktop.Content{}
	}
	return cmp.Or[error](d.driver.WriteClipboard(ctx, w.before), errCopied)
}

// undoLateCopy comes before an action or a read of the clipboard. An app may have
// copied after the call that made it do so had ended.
func (d *Dispatcher) undoLateCopy(ctx context.Context) error {
	w := d.lateCopy.Swap(nil)
	if w == nil {
		return nil
	}
	if err := d.undoCopy(ctx, w); !errors.Is(err, errCopied) {
		return err
	}
	return nil
}
