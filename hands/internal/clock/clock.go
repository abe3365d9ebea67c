// Package clock has the two uses of time that all the layers share.
package clock

import (
	"context"
	"time"
)

var start = time.Now()

// Stamp gives t as monotonic seconds since the process began.
func Stamp(t time.Time) float64 { return t.Sub(start).Round(time.Microsecond).Seconds() }

// Sleep waits for d, and returns an error if ctx has ended by then.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
