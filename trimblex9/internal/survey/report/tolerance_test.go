package report_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func tolerance(t *testing.T, fields string) (tol report.Tolerance) {
	require.NoError(t, json.Unmarshal([]byte(`{"words": "as agreed", `+fields+"}"), &tol))
	return tol
}

func TestAllowance(t *testing.T) {
	for _, c := range []struct {
		fields       string
		height, want float64
	}{
		{`"steps": [{"up_to_m": 3.05, "mm": 6.4}, {"up_to_m": 6.1, "mm": 9.5}, {"mm": 12.7}]`, 4, 9.5},
		{`"steps": [{"up_to_m": 3.05, "mm": 6.4}, {"mm": 12.7}]`, 3.05, 6.4},
		{`"steps": [{"up_to_m": 3, "mm": 6}], "max_mm": 20`, 4, 20},
		{`"steps": [{"up_to_m": 3, "mm": 6}]`, 4, 0},
		{`"mm_per_m": 3, "max_mm": 25.4`, 4, 12},
		{`"mm_per_m": 3, "max_mm": 25.4`, 10, 25.4},
	} {
		tol := tolerance(t, c.fields)
		require.NoError(t, tol.Validate())
		mm, ok := tol.Allowance(c.height)
		assert.Equal(t, c.want, mm, c.fields)
		assert.Equal(t, c.want > 0, ok, c.fields)
	}
}

func TestBadTolerances(t *testing.T) {
	for fields, want := range map[string]string{
		`"words": " ", "mm_per_m": 1`:         "words",
		`"max_mm": 5`:                         "exactly one",
		`"mm_per_m": 1, "steps": [{"mm": 1}]`: "exactly one",
		`"mm_per_m": 0`:                       "positive",
		`"mm_per_m": 1, "max_mm": -1`:         "positive",
		`"steps": [{"mm": 1}, {"mm": 2}]`:     "only the last",
		`"steps": [{"up_to_m": 3, "mm": 1}, {"up_to_m": 2, "mm": 2}]`: "above 3",
	} {
		assert.ErrorContains(t, tolerance(t, fields).Validate(), want, fields)
	}
}
