package dispatch

import (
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

// Killed reports whether the kill switch is on. A path that cannot be examined
// counts as on.
func (d *Dispatcher) Killed() bool {
	_, err := os.Lstat(string(d.Settings.Security.KillSwitchPath))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func (d *Dispatcher) killError() error {
	return fault.New(fault.KillSwitch, "the person has stopped this server with the kill switch").
		Fix("Stop, and tell the person. They can resume by deleting %s.", d.Settings.Security.KillSwitchPath)
}

// Stopped returns why the call that has ctx must go no further, or nil.
func (d *Dispatcher) Stopped(ctx context.Context) error {
	if d.Killed() {
		return d.killError()
	}
	return context.Cause(ctx)
}

// watch returns a context that also ends at the kill switch and at Close.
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
				if d.Killed() {
					cancel(d.killError())
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
