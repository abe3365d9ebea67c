package longcall_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
)

func TestRepeatedCallCollectsSlowWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var downloads longcall.Calls[int]
		c, runs := lifetime.New(), 0
		var got []int
		for range 5 {
			call, end := context.WithCancel(t.Context())
			n, _, err := downloads.Do(call, c, "scan-1", func(ctx context.Context) (int, error) {
				if err := clock.Sleep(ctx, time.Minute); err != nil {
					return 0, err
				}
				runs++
				return runs, nil
			})
			end()
			require.NoError(t, err)
			got = append(got, n)
		}
		assert.Equal(t, []int{0, 1, 0, 2, 0}, got)

		c.Stop()
		c.Wait(t.Context())
		assert.Equal(t, 2, runs, "the third download ended with the group")
	})
}
