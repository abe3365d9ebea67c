package dispatch

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/observe"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/schema"
)

type observeArgs struct {
	Observe *bool `json:"observe,omitempty" desc:"false leaves out observed."`
}

// Observed returns a tool whose result also says what it did, with the argument
// that turns that off.
func Observed(t Tool) Tool {
	t.observed = true
	t.Schema.Properties = slices.Concat(t.Schema.Properties, schema.For[observeArgs]().Properties)
	return t
}

// observes is false for a step: whatever it is a step of reports on the whole.
func (c *Call) observes() bool {
	var args observeArgs
	switch {
	case !c.tool.observed, c.parent != nil:
		return false
	case json.Unmarshal(c.args, &args) == nil && args.Observe != nil:
		return *args.Observe
	}
	return c.d.Settings.Observe.AfterActions
}

// actObserved is act between two looks at the desktop.
func (c *Call) actObserved(ctx context.Context) (Result, error) {
	if !c.observes() {
		return c.act(ctx)
	}
	witness := observe.Witness{Observer: c.d.Observer, Tracker: c.d.focus, Elements: c.d.driver, MayRead: c.d.mayRead}
	before := witness.Look(ctx)
	result, err := c.act(ctx)
	if err != nil {
		return result, err
	}
	report := witness.Since(ctx, before)
	if ctx.Err() == nil { // a look that was cut short would report every window as closed
		c.observed = report
		c.d.FollowFocus(ctx)
	}
	return result, nil
}

func (d *Dispatcher) mayRead(tool string, app *desktop.App) bool {
	return d.Policy.Decide(policy.Request{Tool: tool, Class: policy.Read, App: app}).Effect == policy.Allow
}
