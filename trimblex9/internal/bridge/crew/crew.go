// Package crew runs the bridge's background work, so that all of it ends before the database closes.
package crew

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Crew is a group of goroutines with one lifetime.
type Crew struct {
	life    context.Context
	end     context.CancelFunc
	joining sync.Mutex
	members sync.WaitGroup
	flights singleflight.Group
}

// New returns a crew that lives until Stop.
func New() *Crew {
	life, end := context.WithCancel(context.Background())
	return &Crew{life: life, end: end}
}

// Life returns the context that Stop ends.
func (c *Crew) Life() context.Context { return c.life }

func (c *Crew) join() bool {
	c.joining.Lock()
	defer c.joining.Unlock()
	if c.life.Err() != nil {
		return false
	}
	c.members.Add(1)
	return true
}

// Go starts work, unless the crew has stopped.
func (c *Crew) Go(work func(context.Context)) {
	if c.join() {
		rescue.Go(func() {
			defer c.members.Done()
			work(c.life)
		})
	}
}

// Stop ends all work and waits for it.
func (c *Crew) Stop() {
	c.joining.Lock()
	c.end()
	c.joining.Unlock()
	c.members.Wait()
}

// Share does work once for all who ask for the same key meanwhile. The work goes on when a caller gives up,
// so a request that timed out can be repeated without starting over.
func Share[T any](ctx context.Context, c *Crew, key string, work func(context.Context) (T, error)) (result T, err error) {
	flight := c.flights.DoChan(key, func() (any, error) {
		var value T
		if !c.join() {
			return value, c.life.Err()
		}
		defer c.members.Done()
		err := rescue.Call(func() (err error) {
			value, err = work(c.life)
			return err
		})
		return value, err
	})
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case landed := <-flight:
		return landed.Val.(T), landed.Err
	}
}

// Sleep waits, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
