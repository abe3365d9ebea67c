// Package filelock lets one user's processes take turns, by locking a file. The
// system frees the lock of a process that dies.
package filelock

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// ErrHeld says that someone else has the lock.
var ErrHeld = errors.New("the lock is held")

// Try takes the lock at path or fails with ErrHeld. It makes the folder if need be.
func Try(path string) (release func(), err error) {
	return take(path, (*flock.Flock).TryLock)
}

// Peek is Try for a reader, whom other readers do not keep out.
func Peek(path string) (release func(), err error) {
	return take(path, (*flock.Flock).TryRLock)
}

func take(path string, try func(*flock.Flock) (bool, error)) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path, flock.SetPermissions(0o600))
	if locked, err := try(file); !locked {
		return nil, cmp.Or(err, ErrHeld)
	}
	return func() { _ = file.Close() }, nil
}

// Wait is Try until it succeeds, or ctx ends, whose cause it then returns. It
// tries often at first, as most locks are held for an instant.
func Wait(ctx context.Context, path string) (release func(), err error) {
	for pause := 200 * time.Microsecond; ; pause = min(pause*5/4, 10*time.Millisecond) {
		release, err = Try(path)
		if !errors.Is(err, ErrHeld) {
			return release, err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// Queue admits one goroutine at a time, in the order in which they came.
type Queue struct {
	turn chan struct{}
	path string
}

// NewQueue returns a queue whose turns also hold the lock at path, unless that is "".
func NewQueue(path string) *Queue { return &Queue{make(chan struct{}, 1), path} }

// Enter waits for the caller's turn, or for ctx to end, whose cause it then returns.
func (q *Queue) Enter(ctx context.Context) (leave func(), err error) {
	select {
	case q.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release := func() {}
	if q.path != "" {
		release, err = Wait(ctx, q.path)
		if err != nil {
			<-q.turn
			return nil, err
		}
	}
	return func() { release(); <-q.turn }, nil
}
