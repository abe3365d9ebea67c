package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/redact"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Question asks the person whether a call may run. It never holds the call's text.
type Question struct {
	Prompt string // the whole question, ready to show
	Tool   string
	App    string // the target's bundle id or name; "" if there is none, or not yet
}

// Confirmer puts a question to the person. An error is a no, and says why.
type Confirmer func(context.Context, Question) (bool, error)

// ask holds the lock while the question is open, so that no input can answer it.
func (c *Call) ask(ctx context.Context, r policy.Request, reason string) error {
	_, leave, err := c.d.lock(ctx)
	if err != nil {
		return err
	}
	defer leave()
	before := c.d.focusedWindow(ctx)
	activity, _ := c.d.driver.Activity(ctx) // without a desktop there is none to excuse
	defer c.d.Observer.Expire()             // a picture taken meanwhile may show the question
	err = c.d.await(ctx, Question{c.prompt(r, reason), c.name, label(r.App)})
	c.excuseAnswer(ctx, activity)
	if err != nil {
		return denial(r, reason+", and "+err.Error()).
			Fix("Do not work around this; tell the person. HANDS_SECURITY__CONFIRMATION sets how they are asked.")
	}
	// Answering takes the focus, and the yes was for the desktop as it stood.
	c.d.glance(ctx) // waits for the window manager to be done with the dialog
	now := c.d.focusedWindow(ctx)
	if before.Ref != "" && now.Ref != before.Ref && !before.Withheld && !now.Withheld {
		_ = c.d.driver.Manage(ctx, before.Ref, desktop.FocusWindow, desktop.Region{}) // the target is judged again anyway
	}
	return nil
}

func (c *Call) prompt(r policy.Request, reason string) string {
	about := ""
	if c.job.About != nil && !r.AppPending {
		about = c.job.About() + "\n"
	}
	return fmt.Sprintf("Allow the agent to use %s%s?\n\n%sArguments: %.600s\n\nYou are asked because %s.",
		c.name, whereabouts(r), about, redact.Readable(c.redact(c.args)), reason)
}

// await returns nil only for a yes. It does not rely on the confirmer to return.
func (d *Dispatcher) await(ctx context.Context, q Question) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	answer := make(chan error, 1)
	go func() {
		answer <- rescue.Call(func() error {
			yes, err := d.confirm(ctx, q)
			switch {
			case err != nil:
				return fmt.Errorf("the person could not be asked: %w", err)
			case !yes:
				return errors.New("the person did not allow it")
			}
			return nil
		})
	}()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the person gave no answer in %v", Patience)
	}
}

// focusedWindow returns the zero Window if there is none to be found.
func (d *Dispatcher) focusedWindow(ctx context.Context) perceive.Window {
	windows, _ := limited(ctx, 0, d.Observer.Windows)
	if i := slices.IndexFunc(windows, func(w perceive.Window) bool { return w.Focused }); i >= 0 {
		return windows[i]
	}
	return perceive.Window{}
}
