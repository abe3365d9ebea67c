package dispatch

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

func (c *Call) retry(ctx context.Context) (Result, error) {
	const attempts, firstPause = 3, 50 * time.Millisecond
	for attempt := 1; ; attempt++ {
		result, err := c.attempt(ctx)
		if err == nil || !c.tool.Retries || c.touched.Load() || attempt == attempts || !worthRepeating(err) {
			return result, err
		}
		if clock.Sleep(ctx, rand.N(firstPause<<(attempt-1))) != nil {
			return result, err
		}
	}
}

// worthRepeating leaves out a timeout, whose time has already been spent.
func worthRepeating(err error) bool {
	code := fault.From(err).Code
	return code.Retryable() && code != fault.Timeout && !errors.Is(err, desktop.ErrUnavailable)
}

var errOverrun = fault.New(fault.Timeout, "the call ran %v over its time and was stopped", Patience).
	Fix("Take a screenshot to see how far it got.")

func (c *Call) attempt(ctx context.Context) (Result, error) {
	if err := c.authorize(ctx); err != nil {
		return Result{}, err
	}
	if c.class == policy.Read {
		c.started = true
		return limited(ctx, c.job.Takes, c.look)
	}
	if err := c.begin(); err != nil {
		return Result{}, err
	}
	return limited(ctx, c.job.Takes, c.actObserved)
}

// limited gives fn a time limit, since a client's cancellation may never come.
func limited[T any](ctx context.Context, takes time.Duration, fn func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, takes+Patience, errOverrun)
	defer cancel()
	v, err := fn(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errOverrun) {
		err = instead(errOverrun, err)
	}
	return v, err
}

// act runs an action. However that ends, nothing stays held.
func (c *Call) act(ctx context.Context) (result Result, err error) {
	// The desktop may have changed while the person was asked and the disk synced.
	if err := cmp.Or(c.keepVigil(ctx), c.d.undoLateCopy(ctx), c.recheck(ctx)); err != nil {
		return result, err
	}
	if !c.job.Composite {
		c.d.Observer.Disturb()
		defer c.d.Observer.Disturb()
	}
	err = rescue.Call(func() (err error) {
		result, err = c.work(ctx)
		return err
	})
	if err == nil || c.touched.Load() {
		c.d.extendTrail(c.job.Enters)
	}
	err = cmp.Or(err, c.d.driver.Halt(), c.lowerShield(ctx))
	if err != nil || c.job.Composite {
		return result, err
	}
	return result, c.conclude(ctx)
}

func (c *Call) work(ctx context.Context) (Result, error) {
	return c.job.Run(context.WithValue(ctx, parentKey{}, c), c)
}
