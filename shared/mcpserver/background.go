package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Background runs work that may outlast a client's patience, such as a large
// download, so that a repeated call can pick it up. The zero value is ready.
type Background[T any] struct {
	mu   sync.Mutex
	jobs map[string]*job[T]
}

type job[T any] struct {
	done   chan struct{}
	result T
	err    error
}

// Do starts fn, unless work under the same key is running or has a result that
// nobody has collected, and waits up to MaxWait. If done is false, the tool
// should tell its caller to call again. The work outlives a cancelled call and
// ends with the server. ctx must be that of a tool call.
func (b *Background[T]) Do(ctx context.Context, key string, fn func(context.Context) (T, error)) (result T, done bool, err error) {
	j := b.start(callOf(ctx), key, fn)
	select {
	case <-j.done:
		b.forget(key, j)
		return j.result, true, j.err
	case <-time.After(MaxWait):
		return result, false, nil
	case <-ctx.Done():
		return result, false, ctx.Err()
	}
}

func (b *Background[T]) start(c *call, key string, fn func(context.Context) (T, error)) *job[T] {
	b.mu.Lock()
	defer b.mu.Unlock()
	if j := b.jobs[key]; j != nil {
		return j
	}
	if b.jobs == nil {
		b.jobs = map[string]*job[T]{}
	}
	j := &job[T]{done: make(chan struct{})}
	b.jobs[key] = j
	c.server.running.Go(func() {
		ctx := context.WithValue(c.server.life, callKey{}, c)
		j.err = rescue.Call(func() (err error) { j.result, err = fn(ctx); return err })
		close(j.done)
		time.AfterFunc(lateTime, func() { b.forget(key, j) })
	})
	return j
}

func (b *Background[T]) forget(key string, j *job[T]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.jobs[key] == j {
		delete(b.jobs, key)
	}
}
