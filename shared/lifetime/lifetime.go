// Package lifetime ties work to the life of a server, so that all of it is told to
// stop, and can be waited for, before what it uses is closed.
package lifetime

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Group is a set of goroutines with one lifetime.
type Group struct {
	life    context.Context
	end     context.CancelFunc
	joining sync.Mutex
	members sync.WaitGroup
}

// New returns a group that lives until Stop.
func New() *Group {
	life, end := context.WithCancel(context.Background())
	return &Group{life: life, end: end}
}

// Life returns the context that Stop ends.
func (g *Group) Life() context.Context { return g.life }

// Join counts the caller in until it calls Leave, unless the group has stopped.
func (g *Group) Join() bool {
	g.joining.Lock()
	defer g.joining.Unlock()
	if g.life.Err() != nil {
		return false
	}
	g.members.Add(1)
	return true
}

// Leave ends a Join that succeeded.
func (g *Group) Leave() { g.members.Done() }

// Go starts work, unless the group has stopped. A panic in it is only logged.
func (g *Group) Go(work func(life context.Context)) (started bool) {
	started = g.Join()
	if started {
		rescue.Go(func() {
			defer g.Leave()
			work(g.life)
		})
	}
	return started
}

// Stop ends the group's life, and reports whether this call was the one to do so.
func (g *Group) Stop() (first bool) {
	g.joining.Lock()
	defer g.joining.Unlock()
	defer g.end()
	return g.life.Err() == nil
}

// Wait returns when all have left a stopped group, or ctx has ended.
func (g *Group) Wait(ctx context.Context) {
	gone := make(chan struct{})
	go func() {
		g.members.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-ctx.Done():
	}
}

// Drain is Wait with a time limit.
func (g *Group) Drain(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	g.Wait(ctx)
}
