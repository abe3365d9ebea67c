package windows

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Activity implements desktop.Monitor.
func (d *Driver) Activity(context.Context) (desktop.Activity, error) { return d.sys.Activity() }

// AwaitApp implements desktop.Monitor. Windows cannot say whether an app has read
// its input, only that it is reading messages.
func (d *Driver) AwaitApp(ctx context.Context) error {
	const patience = 5 * time.Second
	responds, err := within(ctx, func() (bool, error) {
		front := d.sys.Foreground()
		return front == 0 || d.sys.Responds(front, patience) || d.sys.Foreground() != front, nil
	})
	if err == nil && !responds {
		return desktop.Errorf(desktop.ErrUnavailable, "the app has not responded for %v", patience).
			WithFix("Wait, and look at it again.")
	}
	return err
}

// pulse is when a process was last seen to do work.
type pulse struct {
	mu   sync.Mutex
	pid  int
	done time.Duration
	at   time.Time
}

// Busy implements desktop.Monitor. It takes an app's processes as one.
func (d *Driver) Busy(_ context.Context, app desktop.App) (pids []int) {
	if d.working(app) {
		return []int{app.PID}
	}
	return nil
}

func (d *Driver) working(app desktop.App) bool {
	// Windows counts processor time in ticks of 16 ms.
	const twoTicks, moment = 32 * time.Millisecond, 20 * time.Millisecond
	if front, _ := d.sys.Describe(d.sys.Foreground()); front.PID == app.PID && !d.sys.Responds(front.Handle, moment) {
		return true
	}
	done := d.sys.WorkDone(app.PID)
	p := &d.pulse
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pid != app.PID || p.done != done {
		p.pid = app.PID
		p.done = done
		p.at = time.Now()
	}
	return time.Since(p.at) < twoTicks
}
