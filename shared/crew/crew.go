// Package crew ties work to the life of a server, so that all of it is told to
// stop, and can be waited for, before what it uses is closed.
package crew

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Crew is a group of goroutines with one lifetime.
type Crew struct {
	life    context.Context
	end     context.CancelFunc
	joining sync.Mutex
	members sync.WaitGroup
}

// New returns a crew that lives until Stop.
func New() *Crew {
	life, end := context.WithCancel(context.Background())
	return &Crew{life: life, end: end}
}

// Life returns the context that Stop ends.
func (c *Crew) Life() context.Context { return c.life }

// Join counts the caller in until it calls Leave, unless the crew has stopped.
func (c *Crew) Join() bool {
	c.joining.Lock()
	defer c.joining.Unlock()
	if c.life.Err() != nil {
		return false
	}
	c.members.Add(1)
	return true
}

// Leave ends a Join that succeeded.
func (c *Crew) Leave() { c.members.Done() }

// Go starts work, unless the crew has stopped. A panic in it is only logged.
func (c *Crew) Go(work func(life context.Context)) (started bool) {
	if started = c.Join(); started {
		rescue.Go(func() {
			defer c.Leave()
			work(c.life)
		})
	}
	return started
}

// Stop ends the crew's life, and reports whether this call was the one to do so.
func (c *Crew) Stop() (first bool) {
	c.joining.Lock()
	defer c.joining.Unlock()
	defer c.end()
	return c.life.Err() == nil
}

// Wait returns when all have left a stopped crew, or ctx has ended.
func (c *Crew) Wait(ctx context.Context) {
	gone := make(chan struct{})
	go func() {
		c.members.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-ctx.Done():
	}
}

// Drain is Wait with a time limit.
func (c *Crew) Drain(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	c.Wait(ctx)
}
