package lifetime_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/lifetime"
)

func TestStopEndsWorkAndAdmitsNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := lifetime.New(), time.Now()
		require.True(t, c.Go(func(life context.Context) {
			<-life.Done()
			time.Sleep(5 * time.Second)
		}))
		assert.Equal(t, []bool{true, false}, []bool{c.Stop(), c.Stop()})
		assert.False(t, c.Go(func(context.Context) { t.Error("work began after Stop") }))

		c.Drain(time.Second)
		assert.Equal(t, time.Second, time.Since(start), "slow work does not hold a drain")
		c.Wait(t.Context())
		assert.Equal(t, 5*time.Second, time.Since(start))
	})
}
