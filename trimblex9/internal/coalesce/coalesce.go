// Package coalesce does slow work once for all who ask for it meanwhile. The work goes on
// when a caller gives up, so that a request that timed out can be repeated without starting over.
package coalesce

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Group does work once for all who ask for the same key meanwhile. The zero value is ready.
type Group[T any] struct{ calls singleflight.Group }

// Do returns the work's result. The work ends with the group, not with ctx.
func (g *Group[T]) Do(
	ctx context.Context,
	c *lifetime.Group,
	key string,
	work func(context.Context) (T, error),
) (result T, err error) {
	outcome := g.calls.DoChan(key, func() (any, error) {
		var value T
		if !c.Join() {
			return value, c.Life().Err()
		}
		defer c.Leave()
		err := rescue.Call(func() (err error) {
			value, err = work(c.Life())
			return err
		})
		return value, err
	})
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case done := <-outcome:
		return done.Val.(T), done.Err
	}
}
