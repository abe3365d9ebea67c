package budget_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/budget"
)

func TestWorkTakesTurns(t *testing.T) {
	first, err := budget.Take(t.Context(), budget.Bytes/2)
	require.NoError(t, err)
	second, err := budget.Take(t.Context(), budget.Bytes/2)
	require.NoError(t, err)

	brief, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = budget.Take(brief, 1)
	assert.ErrorIs(t, err, context.DeadlineExceeded)

	first()
	first()
	second()
	alone, err := budget.Take(t.Context(), 10*budget.Bytes)
	require.NoError(t, err)
	alone()
}
