package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

// consent is the person's yes to one reason for asking, within one call.
type consent struct {
	reason string
	app    string
	anyApp bool // given for a step whose app was not yet known
}

// label names an app in records and messages; no app has the empty label.
func label(app *desktop.App) string {
	if app == nil {
		return ""
	}
	return cmp.Or(app.BundleID, app.Name)
}

// authorize judges the call's real targets, and asks the person where it must.
func (c *Call) authorize(ctx context.Context) error {
	if _, err := limited(ctx, 0, c.aim); err != nil {
		return err
	}
	return c.obtain(ctx, c.requests(c.targets...)...)
}

// obtain gets the consent that the requests need. It asks nothing if any is denied.
func (c *Call) obtain(ctx context.Context, requests ...policy.Request) error {
	for _, r := range requests {
		if decision := c.d.Policy.Decide(r); decision.Effect == policy.Deny {
			return denial(r, decision.Reason)
		}
	}
	for _, r := range requests {
		if decision := c.d.Policy.Decide(r); !c.covered(r, decision) {
			if err := c.ask(ctx, r, decision.Reason); err != nil {
				return err
			}
			c.consents = append(c.consents, consent{decision.Reason, label(r.App), r.AppPending})
		}
	}
	return nil
}

// recheck judges the call again as the desktop is now.
func (c *Call) recheck(ctx context.Context) error {
	if err := c.d.Stopped(ctx); err != nil {
		return err
	}
	targets, err := c.aim(ctx)
	if err != nil {
		return err
	}
	return c.Permit(targets...)
}

// Permit judges the call against apps that it is about to read. Input does so by itself.
func (c *Call) Permit(apps ...*desktop.App) error { return c.permit(c.requests(apps...)...) }

// permit never asks: keys or buttons may be down.
func (c *Call) permit(requests ...policy.Request) error {
	for _, r := range requests {
		decision := c.d.Policy.Decide(r)
		if decision.Effect == policy.Deny {
			c.targets = []*desktop.App{r.App}
			return denial(r, decision.Reason)
		}
		if !c.covered(r, decision) {
			return denial(r, "the target changed to one that the person has not confirmed").
				Fix("Take a screenshot, and call again for what is left.")
		}
	}
	return nil
}

func (c *Call) covered(r policy.Request, decision policy.Decision) bool {
	return decision.Effect != policy.Confirm || slices.ContainsFunc(c.consents, func(given consent) bool {
		return given.reason == decision.Reason && (given.anyApp || given.app == label(r.App))
	})
}

// aim finds the targets, and refuses while a password is being entered.
func (c *Call) aim(ctx context.Context) (targets []*desktop.App, err error) {
	var front *desktop.App
	switch {
	case c.job.Composite, c.class == policy.Read && len(c.d.Policy.Rules) == 0:
		// Nothing turns on the app.
	case c.job.Aim != nil:
		targets, err = c.job.Aim(ctx)
	case c.class == policy.Read:
		front, err = c.d.Observer.Frontmost(ctx)
	default:
		var target desktop.Target
		target, err = c.d.driver.Target(ctx)
		front = target.App
	}
	if targets == nil {
		targets = []*desktop.App{front}
	}
	c.targets = targets
	// A denied app is refused as such, and not questioned about its fields.
	denied := front != nil && c.d.Policy.Hides(*front)
	if err != nil || !c.job.NoSecure || denied {
		return targets, err
	}
	return targets, c.refuseSecret(ctx)
}

func (c *Call) requests(apps ...*desktop.App) []policy.Request {
	requests := make([]policy.Request, len(apps))
	for i, app := range apps {
		requests[i] = policy.Request{Tool: c.name, Class: c.class, App: app, Text: c.job.Text, Secret: c.secret}
	}
	return requests
}

func denial(r policy.Request, reason string) *fault.Error {
	err := fault.New(fault.PolicyDenied, "%s%s is refused: %s", r.Tool, whereabouts(r), reason)
	return err.Fix("Leave this to the person. " +
		"To work in another app, bring that to the front with app_open or window_focus.")
}

func whereabouts(r policy.Request) string {
	switch {
	case r.AppPending:
		return " in whichever app the earlier steps lead to"
	case r.App == nil:
		return ""
	}
	return fmt.Sprintf(" in %.80q", cmp.Or(r.App.Name, r.App.BundleID, "an unknown app"))
}

// Foresee judges steps before the first has run, so that a refusal that is
// certain comes before any input, and the person is asked up front. Each step is
// judged again when it runs. On a refusal it returns the step's index.
func (c *Call) Foresee(ctx context.Context, steps []*Call) (int, error) {
	trail := c.d.currentTrail()
	for i, step := range steps {
		step.noteSecret(trail)
		trail = trail.With(step.job.Enters)
		requests := step.requests(nil)
		requests[0].AppPending = true
		if i == 0 || step.job.Named {
			if targets, err := limited(ctx, 0, step.aim); err == nil {
				requests = step.requests(targets...)
			}
		}
		if err := step.obtain(ctx, requests...); err != nil {
			c.targets = step.targets
			return i, err
		}
	}
	return 0, nil
}

// Clear authorizes a call without running it, for a job that does the same work
// as part of its own.
func (c *Call) Clear(ctx context.Context) error {
	if c.invalid != nil {
		return c.invalid
	}
	return c.authorize(ctx)
}
