package dispatch

import (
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
