package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/observe"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Call is one use of a tool, on its way through the pipeline.
type Call struct {
	d      *Dispatcher
	id     string
	name   string
	parent *Call

	sent, args json.RawMessage // args has its defaults filled in
	tool       Tool
	job        Job
	invalid    error

	class     policy.Class
	secret    bool
	targets   []*desktop.App
	consents  []consent
	began     time.Time   // when the agent made the call, or the one that it is a step of
	started   bool        // the job has been run, and an action is on record
	spareSlot atomic.Bool // its place in the rate limit is free for its first step

	vigil    *vigil      // nil unless an action is running
	touched  atomic.Bool // input may have reached the desktop
	steered  bool        // its own input may have moved the focus
	shield   *shield     // set from its first input on
	observed *observe.Report
}

type parentKey struct{}

// Prepare checks a call's arguments, and does nothing else.
func (d *Dispatcher) Prepare(tool string, args json.RawMessage) *Call {
	c := &Call{d: d, id: audit.NewRequestID(), name: tool, sent: args}
	if len(args) == 0 {
		c.sent = json.RawMessage("{}")
	}
	c.invalid = rescue.Call(c.validate)
	if c.invalid != nil && fault.From(c.invalid).Code == fault.DriverError && !errors.Is(c.invalid, rescue.ErrPanic) {
		c.invalid = fault.Invalid("%v", c.invalid) // planning never reaches the driver
	}
	c.class = c.tool.Class
	if c.job.Sensitive {
		c.class = policy.Sensitive
	}
	return c
}

func (c *Call) validate() (err error) {
	var known bool
	c.tool, known = c.d.tool(c.name)
	if !known {
		names := c.d.Names()
		unknown := fault.Invalid("there is no such tool%s", suggest.Hint(c.name, names))
		unknown.Details.Known = names
		return unknown
	}
	c.args, err = c.tool.Schema.Normalize(c.sent)
	if err == nil {
		c.job, err = c.tool.Plan(c.args)
	}
	return err
}

// Invalid returns why the call's arguments were refused, or nil.
func (c *Call) Invalid() error { return c.invalid }

// Tool returns the tool that is called.
func (c *Call) Tool() Tool { return c.tool }

// touch says that input is about to be sent. From here on the call is never repeated.
func (c *Call) touch() {
	for call := c; call != nil; call = call.parent {
		call.touched.Store(true)
	}
}

// Run takes the call through the pipeline. It must be called at most once.
func (c *Call) Run(ctx context.Context) Envelope {
	if !c.d.calls.Join() {
		return Envelope{RequestID: c.id, Error: fault.From(errClosed)}
	}
	defer c.d.calls.Leave()
	start := time.Now()
	c.parent, _ = ctx.Value(parentKey{}).(*Call)
	c.began = start
	if c.parent != nil {
		c.began = c.parent.began
	}
	ctx, stop := c.d.watch(ctx)
	defer stop()

	envelope := Envelope{RequestID: c.id, Simulated: c.d.driver.Name == "fake" && c.parent == nil}
	err := rescue.Call(func() error {
		result, err := c.pass(ctx)
		// Whatever was seen after the person took over is theirs alone.
		if err := cmp.Or(c.d.takenOver(), err); err != nil {
			return err
		}
		envelope.Observed = c.observed
		return envelope.fill(result)
	})
	if err != nil {
		envelope.Error = c.explain(ctx, err)
	}
	c.record(start, envelope.Error)
	return envelope
}

func (c *Call) pass(ctx context.Context) (Result, error) {
	if c.invalid != nil {
		return Result{}, c.invalid
	}
	if err := c.d.Stopped(ctx); err != nil {
		return Result{}, err
	}
	if c.class != policy.Read {
		if err := c.admit(ctx); err != nil {
			return Result{}, err
		}
		inside, leave, err := c.d.lock(ctx)
		if err != nil {
			return Result{}, err
		}
		defer leave()
		ctx = inside
	}
	if c.job.Fresh {
		if err := c.d.Observer.RequireFresh(); err != nil {
			return Result{}, err
		}
	}
	c.noteSecret(c.d.currentTrail())
	return c.retry(ctx)
}

// admit applies the rate limit, which refuses a call but only slows a step.
func (c *Call) admit(ctx context.Context) error {
	switch {
	case c.parent != nil && c.parent.spareSlot.Swap(false):
	case c.parent != nil:
		return c.d.limiter.Pace(ctx)
	case c.d.limiter.Admit():
		c.spareSlot.Store(true)
	default:
		limit := c.d.limiter.PerSecond
		err := fault.New(
			fault.PolicyDenied,
			"the limit of %g actions a second is reached (HANDS_SECURITY__MAX_ACTIONS_PER_S)",
			limit,
		)
		err.Details.MaxActionsPerS = &limit
		return err.Fix("Wait a second and call again. execute_sequence paces its steps by itself.")
	}
	return nil
}

// explain names the real cause of a failure.
func (c *Call) explain(ctx context.Context, err error) *fault.Error {
	cause, ours := errors.AsType[*fault.Error](context.Cause(ctx))
	switch {
	case errors.Is(err, rescue.ErrPanic):
		err = fault.New(fault.Internal, "internal error in request %s", c.id).Fix("The server's log on stderr has the cause.")
	case c.invalid != nil:
	case ours:
		err = instead(cause, err)
	case ctx.Err() != nil:
		err = instead(fault.New(fault.Cancelled, "the call was cancelled"), err)
	}
	e := fault.From(err)
	e.Details.SideEffect = c.touched.Load()
	return e
}

// instead returns cause with the figures of the failure that it led to.
func instead(cause *fault.Error, failure error) error {
	e := *cause
	e.Details.Figures = fault.From(failure).Details.Figures
	return &e
}
