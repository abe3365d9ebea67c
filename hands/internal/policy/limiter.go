package policy

import (
	"context"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// Limiter counts actions over the last second.
type Limiter struct {
	PerSecond float64

	mu    sync.Mutex
	taken []time.Time
}

// Admit takes a slot if there is one.
func (l *Limiter) Admit() bool { return l.take() == 0 }

// Pace waits for a slot and takes it.
func (l *Limiter) Pace(ctx context.Context) error {
	for wait := l.take(); wait > 0; wait = l.take() {
		if err := clock.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	return nil
}

// take returns 0 if it took a slot, and otherwise how long until one may be free.
func (l *Limiter) take() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	for len(l.taken) > 0 && now.Sub(l.taken[0]) >= time.Second {
		l.taken = l.taken[1:]
	}
	switch {
	case float64(len(l.taken)) < l.PerSecond:
		l.taken = append(l.taken, now)
		return 0
	case len(l.taken) == 0:
		return time.Second
	}
	return time.Second - now.Sub(l.taken[0])
}
