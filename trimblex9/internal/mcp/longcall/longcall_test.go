package longcall_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
)

// pending stands for the answer "call again".
const pending = 0

// tool has work that takes a minute, and whose result is how often it has run to its end.
type tool struct {
	longcall.Work[int32]
	t        *testing.T
	calls    longcall.Calls[int32]
	group    *lifetime.Group
	finished atomic.Int32
}

func withTool(t *testing.T, test func(*testing.T, *tool)) {
	synctest.Test(t, func(t *testing.T) {
		x := &tool{t: t, group: lifetime.New()}
		x.Run = func(ctx context.Context) (int32, error) {
			if err := clock.Sleep(ctx, time.Minute); err != nil {
				return 0, err
			}
			return x.finished.Add(1), nil
		}
		test(t, x)
		x.group.Stop()
		x.group.Wait(t.Context())
	})
}

func (x *tool) call() int32 {
	ctx, end := context.WithCancel(x.t.Context())
	defer end()
	n, _, err := x.calls.Do(ctx, x.group, x.Work)
	require.NoError(x.t, err)
	return n
}

func (x *tool) cancelAfter(wait time.Duration) {
	ctx, end := context.WithTimeout(x.t.Context(), wait)
	defer end()
	_, _, err := x.calls.Do(ctx, x.group, x.Work)
	assert.Error(x.t, err)
}

func TestRepeatedCallCollectsSlowWork(t *testing.T) {
	withTool(t, func(t *testing.T, x *tool) {
		assert.Equal(t, []int32{pending, 1, pending}, []int32{x.call(), x.call(), x.call()})
		time.Sleep(5 * time.Minute)
		assert.EqualValues(t, 2, x.call())
	})
}

func TestCancellingStopsTheWorkAndKeepsNothing(t *testing.T) {
	withTool(t, func(t *testing.T, x *tool) {
		x.cancelAfter(time.Second)
		time.Sleep(2 * time.Minute)
		assert.EqualValues(t, pending, x.call())
		x.cancelAfter(time.Second)
		time.Sleep(2 * time.Minute)
		assert.Zero(t, x.finished.Load(), "a repeated call stops it too")
	})
}

func TestCancellingSparesAnotherCaller(t *testing.T) {
	withTool(t, func(t *testing.T, x *tool) {
		x.call()
		go x.cancelAfter(time.Second)
		assert.EqualValues(t, 1, x.call())
	})
}

func TestChangedInputsStartAgain(t *testing.T) {
	withTool(t, func(t *testing.T, x *tool) {
		x.call()
		x.Inputs = "another scan"
		assert.Equal(t, []int32{pending, 1}, []int32{x.call(), x.call()})
	})
}

func TestAPerishableResultIsNotKept(t *testing.T) {
	withTool(t, func(t *testing.T, x *tool) {
		x.Perishable = true
		x.call()
		time.Sleep(time.Minute)
		assert.Equal(t, []int32{pending, 2}, []int32{x.call(), x.call()})
	})
}

func TestAResultGoesWithItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "scan.tzf")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	withTool(t, func(t *testing.T, x *tool) {
		x.Outputs = func(int32) []string { return []string{path} }
		x.call()
		time.Sleep(time.Minute)
		require.NoError(t, os.Remove(path))
		assert.EqualValues(t, pending, x.call())
	})
}
