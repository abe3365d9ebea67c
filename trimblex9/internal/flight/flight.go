// Package flight runs slow work that goes on when its caller gives up, so that
// a request that timed out can be repeated without starting over.
package flight

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Group does work once for all who ask for the same key meanwhile. The zero value is ready.
type Group[T any] struct{ flights singleflight.Group }

// Do returns the work's result. The work ends with the group, not with ctx.
func (g *Group[T]) Do(
	ctx context.Context,
	c *lifetime.Group,
	key string,
	work func(context.Context) (T, error),
) (result T, err error) {
	flight := g.flights.DoChan(key, func() (any, error) {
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
	case landed := <-flight:
		return landed.Val.(T), landed.Err
	}
}
