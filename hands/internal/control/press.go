package control

import (
	"cmp"
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// Press does what a click does. A page is asked, which also reaches what lies
// under a banner, but not under a modal dialog. Other apps get a real click: their answer
// to being asked can wait for as long as the dialog that it opens.
func (w Worker) Press(ctx context.Context, e *desktop.Located) error {
	if e.InPage && e.Offscreen {
		if _, err := w.perform(ctx, *e, desktop.Reveal, ""); err != nil {
			return err
		}
	}
	// Many a page opens its menus when the button goes down, which Firefox leaves out if asked.
	if e.InPage && e.Role == desktop.RoleButton && e.Expanded != desktop.NoSwitch {
		if at, err := w.PointOf(ctx, e); err == nil {
			return w.clickAt(ctx, at)
		}
	}
	placeless := e.Region.Empty() && !e.Offscreen
	isField := e.Editable || e.Role == desktop.RoleTextField // which, if asked, only takes the focus
	if len(e.Actions) > 0 && !isField && (e.InPage || placeless) {
		if accepted, err := w.perform(ctx, *e, desktop.Activate, ""); accepted || err != nil {
			return err
		}
	}
	if placeless && e.Role == desktop.RoleMenuItem && !e.InPage {
		return w.pressByKeys(ctx, e)
	}
	return w.click(ctx, e)
}

// pressByKeys is for a menu's entry that has no place, as on sway.
func (w Worker) pressByKeys(ctx context.Context, entry *desktop.Located) error {
	const mostEntries, glance = 60, 50 * time.Millisecond
	lit := func(now desktop.Located) bool { return now.Selected || now.Focused }
	reached, err := w.try(ctx, entry, desktop.Select, "", lit)
	for i := 0; i < mostEntries && !reached && err == nil; i++ {
		if err := w.press(ctx, "Down"); err != nil {
			return err
		}
		w.AwaitReaction(ctx)
		reached, err = w.await(ctx, entry, glance, lit)
	}
	if err != nil || !reached {
		return cmp.Or(err, error(errOffScreen))
	}
	return w.press(ctx, "Return")
}

// PressAndLook is Press, after which an element that has a checked state is read again.
func (w Worker) PressAndLook(ctx context.Context, e *desktop.Located) error {
	was := e.Checked
	stays := was == desktop.NoSwitch || was == desktop.On && e.Role == desktop.RoleRadioButton
	if err := w.Press(ctx, e); err != nil || stays {
		return err
	}
	// The press has happened, and may have closed the element's window.
	_, _ = w.await(ctx, e, hintTime, func(now desktop.Located) bool { return now.Checked != was })
	return nil
}

// Check puts a check box, radio button or toggle in a state.
func (w Worker) Check(ctx context.Context, e *desktop.Located, state desktop.Switch) error {
	switch {
	case e.Checked == state:
		return nil
	case e.Checked == desktop.NoSwitch:
		return unsuited(*e, "has no checked state")
	case e.Role == desktop.RoleRadioButton && state == desktop.Off:
		return fault.Invalid("a radio button is not unchecked").Fix("Check another of its group.")
	}
	if e.Checked == desktop.Mixed { // which state comes next is up to the app
		if err := w.Press(ctx, e); err != nil {
			return err
		}
		err := w.confirm(ctx, e, func(now desktop.Located) bool { return now.Checked != desktop.Mixed })
		if err != nil || e.Checked == state {
			return err
		}
	}
	if err := w.Press(ctx, e); err != nil {
		return err
	}
	return w.confirm(ctx, e, func(now desktop.Located) bool { return now.Checked == state })
}

// Expand opens or closes a branch, a section or a combo box.
func (w Worker) Expand(ctx context.Context, e *desktop.Located, state desktop.Switch) error {
	holds := func(now desktop.Located) bool { return now.Expanded == state }
	switch {
	case holds(*e):
		return nil
	case e.Expanded == desktop.NoSwitch:
		return unsuited(*e, "has no expanded state")
	case e.Role != desktop.RoleButton && e.Role != desktop.RoleComboBox: // a click only selects a branch
		if done, err := w.try(ctx, e, desktop.Activate, "", holds); done || err != nil {
			return err
		}
	}
	if err := w.Press(ctx, e); err != nil {
		return err
	}
	return w.confirm(ctx, e, holds)
}

// Focus gives an element the keyboard focus. Only a field is clicked for that.
func (w Worker) Focus(ctx context.Context, e *desktop.Located) error {
	has := func(now desktop.Located) bool {
		if now.Focused {
			return true
		}
		focus, _ := w.Driver.Focus(ctx, now.App, 0) // a failure shows in the next reading
		inside := !focus.Region.Empty() && focus.Region.Intersect(now.Region) == focus.Region
		return focus.Ref == now.Ref || inside && now.Role != desktop.RoleCell
	}
	if has(*e) && e.Role != desktop.RoleCell { // a cell may be one of many that are selected
		return nil
	}
	if done, err := w.try(ctx, e, desktop.TakeFocus, "", has); done || err != nil {
		return err
	}
	if !e.Editable && e.Role != desktop.RoleTerminal {
		return unsuited(*e, "does not take the focus on request")
	}
	if err := w.click(ctx, e); err != nil {
		return err
	}
	return w.confirm(ctx, e, has)
}

func unsuited(e desktop.Located, why string) error {
	return fault.Invalid("%s %s", Describe(e), why).Fix("Use another action, such as press.")
}
