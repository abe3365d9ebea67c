package metrics_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/metrics"
)

func TestRead(t *testing.T) {
	log := `{"event": {"request_id": "1", "tool": "wait", "outcome": "INVALID_ARGS"}}
{"event": {"tool": "wait", "outcome": "started", "duration_s": 0}}
{"event": {"tool": "key_press", "parent_id": "2", "outcome": "ok", "duration_s": 9}}
{"event": {"tool": "torn
{"event": {"outcome": "recovery"}}
`
	for i := -200; i < 1000; i++ {
		log += fmt.Sprintf(`{"event": {"tool": "wait", "outcome": "ok", "duration_s": %d}}`+"\n", i)
	}
	s, err := metrics.Read(strings.NewReader(log))
	require.NoError(t, err)
	assert.Equal(t, map[string]int{
		"tool_calls_total{outcome=INVALID_ARGS,tool=wait}": 1,
		"tool_calls_total{outcome=ok,tool=key_press}":      1,
		"tool_calls_total{outcome=ok,tool=wait}":           1200,
	}, s.Counters)
	assert.Equal(
		t,
		map[string]metrics.Histogram{"tool_seconds{tool=wait}": {Count: 1000, Sum: 499500, P50: 499, P95: 949}},
		s.Histograms,
	)
}
