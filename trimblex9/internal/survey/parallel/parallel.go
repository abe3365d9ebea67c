// Package parallel spreads independent pieces of work over the processors.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Map returns work(0) to work(n-1) in order, so the result does not depend on the number of threads.
// It stops at the first error, or when ctx ends.
func Map[T any](ctx context.Context, n int, work func(i int) (T, error)) ([]T, error) {
	results, errs := make([]T, n), make([]error, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0), runtime.NumCPU()) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				errs[i] = rescue.Call(func() (err error) {
					results[i], err = work(i)
					return err
				})
				if errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return results, cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// Counter returns a function for each of n pieces of work to call when done.
// It tells progress the share done, from one thread at a time.
func Counter(n int, progress func(done float64)) (tick func()) {
	var mu sync.Mutex
	done := 0
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		progress(float64(done) / float64(n))
	}
}

// Each does some work that cannot fail on every item. It stops when ctx ends.
func Each[T any](ctx context.Context, items []T, work func(T)) error {
	_, err := Map(ctx, len(items), func(i int) (struct{}, error) {
		work(items[i])
		return struct{}{}, nil
	})
	return err
}
