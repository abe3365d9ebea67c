package driver

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/shared/filelock"
)

// claim is the sole right to one arm, among goroutines and among the user's
// processes. It outlasts a dropped link, so that nobody slips in meanwhile.
type claim struct {
	addr    netip.AddrPort
	penNote string // a file that exists while the pen may be down
	release func()
}

// claim takes the arm. Without wait, an arm that another process has is ErrBusy.
func (r *Driver) claim(ctx context.Context, wait bool) (_ *claim, err error) {
	leave, err := r.turns.Enter(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			leave()
		}
	}()
	// The lock is named by address, since one arm has several names.
	addr, err := r.resolve(ctx)
	if err != nil {
		return nil, err
	}
	base := filepath.Join(string(r.config.StateDir), "arms", strings.ReplaceAll(addr.String(), ":", "_"))
	release, err := filelock.Try(base + ".lock")
	switch held := errors.Is(err, filelock.ErrHeld); {
	case held && wait:
		r.waiting.Store(true)
		release, err = filelock.Wait(ctx, base+".lock")
		r.waiting.Store(false)
	case held:
		err = ErrBusy
	case err != nil:
		err = fmt.Errorf("%w; set LINEUS_STATE_DIR to a folder that can be written", err)
	}
	if err != nil {
		return nil, err
	}
	return &claim{addr, base + ".pen-down", func() { release(); leave() }}, nil
}

// penInDoubt reports whether an earlier plot ended without lifting the pen.
func (c *claim) penInDoubt() bool {
	_, err := os.Stat(c.penNote)
	return err == nil
}

func (c *claim) notePenDown() error { return os.WriteFile(c.penNote, nil, 0o600) }

// notePenUp may fail freely: a note that stays costs one needless lift.
func (c *claim) notePenUp() { _ = os.Remove(c.penNote) }
