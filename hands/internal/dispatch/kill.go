package dispatch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// killPoll is how often a call in flight looks for the kill file.
const killPoll = 10 * time.Millisecond

// Killed returns the error of a kill switch that is on, or nil. A path that cannot
// be examined counts as on.
func (d *Dispatcher) Killed() error {
	path := d.Settings.Security.KillSwitchPath
	_, err := os.Lstat(string(path))
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
		return fault.New(fault.KillSwitch, "the kill switch counts as on, since its path cannot be examined: %v", err).
			Fix("Stop, and tell the person. They can make %s reachable, or set HANDS_SECURITY__KILL_SWITCH_PATH.", path)
	}
	return fault.New(fault.KillSwitch, "the person has stopped this server with the kill switch").
		Fix("Stop, and tell the person. They can resume by deleting %s.", path)
}

// Stopped returns why the call that has ctx must go no further, or nil.
func (d *Dispatcher) Stopped(ctx context.Context) error {
	return cmp.Or(d.Killed(), d.takenOver(), context.Cause(ctx))
}

func (d *Dispatcher) takenOver() error {
	if d.driver.TakenOver == nil || !d.driver.TakenOver() {
		return nil
	}
	return fault.New(fault.TakenOver, "the person has taken the desktop over").
		Fix("Wait until they say that they have handed it back, which they do in `hands-mcp watch`.")
}

// watch returns a context that also ends at the kill switch, at a takeover and at Close.
func (d *Dispatcher) watch(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		poll := time.NewTicker(killPoll)
		defer poll.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-d.calls.Life().Done():
				cancel(errClosed)
			case <-poll.C:
				if err := cmp.Or(d.Killed(), d.takenOver()); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
