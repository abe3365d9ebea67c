package focus

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// idleClock adds up, by sampling, the time for which an app is idle. A busy sample
// does not set it back, or an animation would keep it at zero.
type idleClock struct {
	monitor     desktop.Monitor
	start, last time.Time

	sampled time.Duration
	anyBusy time.Duration
	busy    map[int]time.Duration // by process
}

func newIdleClock(monitor desktop.Monitor) *idleClock {
	now := time.Now()
	return &idleClock{monitor: monitor, start: now, last: now, busy: map[int]time.Duration{}}
}

func (c *idleClock) tick(ctx context.Context, app desktop.App) error {
	const interval, mostPerSample = 5 * time.Millisecond, 25 * time.Millisecond
	if err := clock.Sleep(ctx, interval); err != nil {
		return err
	}
	pids := c.monitor.Busy(ctx, app)
	worth := min(time.Since(c.last), mostPerSample)
	c.last = time.Now()
	c.sampled += worth
	if len(pids) > 0 {
		c.anyBusy += worth
	}
	for _, pid := range pids {
		c.busy[pid] += worth
	}
	return nil
}

// idle is the time for which all processes were idle at once, since a shell hands
// work from one to the next. A browser's many are seldom idle together, so there it
// is the idle time of the busiest.
func (c *idleClock) idle(browser bool) time.Duration {
	if !browser {
		return c.sampled - c.anyBusy
	}
	var most time.Duration
	for _, busy := range c.busy {
		most = max(most, busy)
	}
	return c.sampled - most
}
