package dispatch

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// gate admits one action or one confirmation at a time. The outermost gate is
// also a file lock, so that a second server cannot press the first one's Allow.
type gate struct {
	turn chan struct{}
	path string
}

func newGate(path string) *gate { return &gate{make(chan struct{}, 1), path} }

type gateKey struct{}

var errBusy = fault.New(fault.Timeout, "another action or a confirmation has held the desktop for %v; nothing was done", Patience).
	Fix("Call again when that has finished.")

// lock waits for the caller's turn. Under the context that it returns, steps
// take turns among themselves.
func (d *Dispatcher) lock(ctx context.Context) (inside context.Context, leave func(), err error) {
	g, nested := ctx.Value(gateKey{}).(*gate)
	if !nested {
		g = d.gate
	}
	queue, cancel := context.WithTimeoutCause(ctx, Patience, errBusy)
	defer cancel()
	leave, err = g.enter(queue)
	return context.WithValue(ctx, gateKey{}, newGate("")), leave, err
}

func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	select {
	case g.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if g.path == "" {
		return func() { <-g.turn }, nil
	}
	file := flock.New(g.path, flock.SetPermissions(0o600))
	leave = func() { _ = file.Close(); <-g.turn }
	if err = os.MkdirAll(filepath.Dir(g.path), 0o700); err == nil {
		_, err = file.TryLockContext(ctx, 5*time.Millisecond)
	}
	if err == nil {
		return leave, nil
	}
	leave()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, fault.New(fault.DriverError, "cannot take the input lock: %v", err).Fix("Make that folder writable, or set HANDS_DIR.")
}
