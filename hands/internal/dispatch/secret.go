package dispatch

import (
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
	return err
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
