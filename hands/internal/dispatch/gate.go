package dispatch

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/shared/filelock"
)

// gateKey holds the queue in which a call's steps take turns.
type gateKey struct{}

var errBusy = fault.New(fault.Timeout,
	"another action or a confirmation has held the desktop for %v; nothing was done", Patience).
	Fix("Call again when that has finished.")

// lock waits for the caller's turn: there is one action or one confirmation at
// a time. The outermost turn holds a file lock, so that a second server cannot
// press the first one's Allow. Under the context that lock returns, steps take
// turns among themselves.
func (d *Dispatcher) lock(ctx context.Context) (inside context.Context, leave func(), err error) {
	gate, nested := ctx.Value(gateKey{}).(*filelock.Queue)
	if !nested {
		gate = d.gate
	}
	waiting, cancel := context.WithTimeoutCause(ctx, Patience, errBusy)
	defer cancel()
	leave, err = gate.Enter(waiting)
	if err != nil && waiting.Err() == nil {
		err = fault.New(fault.DriverError, "cannot take the input lock: %v", err).
			Fix("Make that folder writable, or set HANDS_DIR.")
	}
	return context.WithValue(ctx, gateKey{}, filelock.NewQueue("")), leave, err
}
