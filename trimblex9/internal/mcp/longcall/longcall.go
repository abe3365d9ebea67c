// Package longcall runs a tool's work that may outlast the client's patience.
package longcall

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// keptFor is how long a result waits to be collected.
const keptFor = 10 * time.Minute

// Calls runs work that may outlast an MCP client's patience, such as a large
// download, and keeps its result for a repeated call. The zero value is ready.
type Calls[T any] struct {
	mu    sync.Mutex
	calls map[string]*call[T]
}

type call[T any] struct {
	done   chan struct{}
	result T
	err    error
}

// Do starts work, unless work under the same key is running or has a result
// that nobody has collected, and waits up to mcpserver.MaxWait. If done is
// false, the tool should tell its caller to call again. The work keeps the
// values of ctx, but ends only with the group.
func (p *Calls[T]) Do(
	ctx context.Context,
	c *lifetime.Group,
	key string,
	work func(context.Context) (T, error),
) (result T, done bool, err error) {
	one := p.start(ctx, c, key, work)
	select {
	case <-one.done:
		p.forget(key, one)
		return one.result, true, one.err
	case <-time.After(mcpserver.MaxWait):
		return result, false, nil
	case <-ctx.Done():
		return result, false, ctx.Err()
	}
}

func (p *Calls[T]) start(
	ctx context.Context,
	c *lifetime.Group,
	key string,
	work func(context.Context) (T, error),
) *call[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if one := p.calls[key]; one != nil {
		return one
	}
	if p.calls == nil {
		p.calls = map[string]*call[T]{}
	}
	one := &call[T]{done: make(chan struct{})}
	p.calls[key] = one
	c.Go(func(life context.Context) {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(life, cancel)()
		one.err = rescue.Call(func() (err error) {
			one.result, err = work(ctx)
			return err
		})
		close(one.done)
		time.AfterFunc(keptFor, func() { p.forget(key, one) })
	})
	return one
}

func (p *Calls[T]) forget(key string, one *call[T]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls[key] == one {
		delete(p.calls, key)
	}
}
