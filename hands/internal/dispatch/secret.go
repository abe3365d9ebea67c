package dispatch

import (
	"cmp"
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

func (c *Call) noteSecret(trail policy.Trail) {
	switch {
	case c.job.Enters != "":
		c.secret = c.d.Policy.IsSecret(trail, c.job.Enters)
	case c.job.Text != nil:
		c.secret = c.d.Policy.IsSecret(nil, *c.job.Text)
	}
}

func (d *Dispatcher) currentTrail() policy.Trail {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.trail
}

// extendTrail keeps typed text only where a pattern needs it.
func (d *Dispatcher) extendTrail(entered string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.Policy.Secrets) > 0 {
		d.trail = d.trail.With(entered)
	}
}

// refuseSecret fails while a password is being entered.
func (c *Call) refuseSecret(ctx context.Context) error {
	now, err := c.d.focus.AtRest(ctx)
	if err == nil && now.Secrecy == desktop.Secret {
		return errSecret(c.name)
	}
	return cmp.Or(err, c.d.undoLateCopy(ctx))
}

var errTainted = fault.New(fault.PolicyDenied,
	"the selection is not pasted, since a password has been shown and may have been selected").
	Fix("Use clipboard_paste, or cmd+c and cmd+v. To open a link in a new tab, click with cmd.")

// refuseSelection fails unless a click may paste what was last selected.
func (in Input) refuseSelection(ctx context.Context) error {
	now, err := in.d.focus.AtRest(ctx)
	switch {
	case err != nil:
		return err
	case now.Secrecy == desktop.Secret:
		return errSecret(in.c.name)
	case now.Field.Tainted:
		return errTainted
	}
	return nil
}

// refuseOnSecret fails at a password field, which a drag, a middle click or its
// context menu could read or fill.
func refuseOnSecret(fields []desktop.SecretField, at desktop.Point) error {
	if slices.ContainsFunc(fields, func(field desktop.SecretField) bool { return field.Region.Contains(at) }) {
		return fault.New(fault.PolicyDenied, "a password field takes only plain clicks").
			Fix("Leave what it holds to the person.")
	}
	return nil
}

// refuseDrop fails for a drag that ends on a password field. A denied app is refused on
// the way there.
func (in Input) refuseDrop(ctx context.Context, route []desktop.Point) error {
	if len(route) == 0 {
		return nil
	}
	end := route[len(route)-1]
	if owner, _ := in.d.driver.OwnerAt(ctx, end); owner != nil && !in.d.Policy.Hides(*owner) {
		return refuseOnSecret(in.d.passwordsOf(ctx, *owner).fields, end)
	}
	return nil
}

func errSecret(tool string) error {
	return fault.New(fault.PolicyDenied, "%s is refused while a password is being entered (secure input)", tool).
		Fix("Ask the person to enter the password, or move the focus out of the password field.")
}

// uncheckedRequest is the call's request to enter text in an app whose password
// fields cannot be noticed.
func (c *Call) uncheckedRequest(app *desktop.App) policy.Request {
	r := c.requests(app)[0]
	r.Unchecked = true
	return r
}

// vouch remembers that the person allows text in an unchecked app, while that runs.
func (d *Dispatcher) vouch(app *desktop.App) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.vouched = append(d.vouched, *app)
}

func (d *Dispatcher) isVouched(app *desktop.App) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.ContainsFunc(d.vouched, app.Same)
}
