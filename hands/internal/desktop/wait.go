package desktop

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// Poll asks done, at first often, until it is true or fails, limit has passed,
// or ctx ends. Desktops act on a request some time after they accept it. The last
// question is put after the limit, since a slow answer tells of when it was asked for.
func Poll(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		last := !time.Now().Before(deadline)
		if ok, err := done(); ok || err != nil || last {
			return ok, err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return false, err
		}
	}
}
