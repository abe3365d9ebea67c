package hands_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/shared/audit"
)

// BenchmarkSoak makes 10,000 moves at 1920x1080, with a fresh screenshot after
// every 20th, and reports how far the live heap has grown since the first.
func BenchmarkSoak(b *testing.B) {
	const moves = 10_000
	x := xtest.Start(b)
	x.Setenv(b)
	x.Spawn(b, "zenity", "--entry", "--title=Soak")
	x.AwaitWindow(b, "Soak")
	env := []string{"HANDS_SECURITY__MAX_ACTIONS_PER_S=100000", "HANDS_OBSERVE__AFTER_ACTIONS=false"}
	h, err := hands.New(b.Context(), hands.Config{Env: env})
	require.NoError(b, err)
	defer h.Close()
	call := func(tool, args string) {
		_, err := h.Dispatch(b.Context(), tool, json.RawMessage(args))
		require.NoError(b, err)
	}
	call("get_state", `{}`)
	before, lines := liveHeap(), 1
	for b.Loop() {
		for i := range moves {
			call("mouse_move", fmt.Sprintf(`{"x": %d, "y": %d}`, i%1920, i%1080))
			if i%20 == 0 {
				call("screenshot", `{"fresh": true}`)
			}
		}
		lines += 2*moves + moves/20
	}
	b.ReportMetric((liveHeap()-before)/1e6, "heap-growth-MB")

	log := filepath.Join(x.Home, ".hands", "audit.jsonl")
	report, err := audit.Verify(log, audit.HeadPath(log))
	require.NoError(b, err)
	require.Equal(b, lines, report.Lines)
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
