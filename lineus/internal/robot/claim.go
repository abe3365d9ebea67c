package robot

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const claimPoll = 50 * time.Millisecond

// claim is the sole right to one arm, among goroutines and among the user's
// processes. It outlasts a dropped link, so that nobody slips in meanwhile.
type claim struct {
	addr    netip.AddrPort
	penNote string // a file that exists while the pen may be down
	release func()
}

// claim takes the arm. Without wait, an arm that another process has is ErrBusy.
func (r *Robot) claim(ctx context.Context, wait bool) (*claim, error) {
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	c, err := r.lock(ctx, wait)
	if err != nil {
		<-r.turn
	}
	return c, err
}

func (r *Robot) lock(ctx context.Context, wait bool) (*claim, error) {
	// The lock is named by address, since one arm has several names.
	addr, err := r.resolve(ctx)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(string(r.config.StateDir), "arms")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w; set LINEUS_STATE_DIR to a folder that can be written", err)
	}
	base := filepath.Join(dir, strings.ReplaceAll(addr.String(), ":", "_"))
	file := flock.New(base + ".lock")
	locked, err := file.TryLock()
	if !locked && err == nil && wait {
		r.waiting.Store(true)
		locked, err = file.TryLockContext(ctx, claimPoll)
		r.waiting.Store(false)
	}
	switch {
	case err != nil:
		return nil, err
	case !locked:
		return nil, ErrBusy
	}
	return &claim{addr, base + ".pen-down", func() { file.Close(); <-r.turn }}, nil
}

// penInDoubt reports whether an earlier plot ended without lifting the pen.
func (c *claim) penInDoubt() bool {
	_, err := os.Stat(c.penNote)
	return err == nil
}

func (c *claim) notePenDown() error { return os.WriteFile(c.penNote, nil, 0o600) }

// notePenUp may fail freely: a note that stays costs one needless lift.
func (c *claim) notePenUp() { _ = os.Remove(c.penNote) }
