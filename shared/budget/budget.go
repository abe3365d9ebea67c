// Package budget makes a process's heavy calls take turns, so that many at once
// need little more memory than one.
package budget

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Bytes is how much memory the heavy calls that run together may ask for.
const Bytes = 256 << 20

var free = semaphore.NewWeighted(Bytes)

// Take waits, in order of arrival, until bytes are free, or returns the cause
// if ctx ends first. Work that needs more than Bytes runs alone. Release may be
// repeated. A holder must not take again, or it may wait for itself.
func Take(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(max(bytes, 0), Bytes)
	if free.Acquire(ctx, bytes) != nil {
		return nil, context.Cause(ctx)
	}
	return sync.OnceFunc(func() { free.Release(bytes) }), nil
}
