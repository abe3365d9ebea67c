package condition

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// Outcome is how a wait ended.
type Outcome struct {
	Met      bool  `json:"met"`
	WaitedMS int64 `json:"waited_ms"`
	Evidence any   `json:"evidence"`
}

// Wait checks c until it holds or timeout has passed, and at least once.
func (k Checker) Wait(ctx context.Context, c Awaited, timeout time.Duration) (o Outcome, err error) {
	defer k.Observer.Expire()
	start := time.Now()
	if c.Type == "duration" {
		o.Met, o.Evidence = c.Duration.Duration() <= timeout, struct{}{}
		err = clock.Sleep(ctx, min(c.Duration.Duration(), timeout))
	} else {
		state := &check{Checker: k}
		o.Met, err = k.Poll(ctx, timeout, func() (bool, error) {
			v, err := state.verdict(ctx, c.Condition)
			o.Evidence = v.Evidence
			return v.Passed, err
		})
	}
	o.WaitedMS = time.Since(start).Milliseconds()
	return o, err
}

// Poll calls holds at once, and then ever less often until it says yes, fails,
// or has been called at or after the timeout.
func (k Checker) Poll(ctx context.Context, timeout time.Duration, holds func() (bool, error)) (bool, error) {
	deadline, longest := time.Now().Add(timeout), k.Settings.Waiter.PollMax.Duration()
	for pause := k.Settings.Waiter.PollStart.Duration(); ; pause = min(pause*3/2, longest) {
		if ok, err := holds(); ok || err != nil || time.Until(deadline) <= 0 {
			return ok && err == nil, err
		}
		if err := clock.Sleep(ctx, min(pause, time.Until(deadline))); err != nil {
			return false, err
		}
	}
}
