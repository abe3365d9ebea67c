package plan_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func TestTrailsRunStraightThroughJunctions(t *testing.T) {
	// A plus whose arms come in the order that would make two corners of them.
	plus := join(t, whole, line(-9, 0, 0, 0), line(0, 0, 0, 9), line(0, 0, 9, 0), line(0, -9, 0, 0))
	assert.Equal(t, []geom.Stroke{line(-9, 0, 0, 0, 9, 0), line(0, -9, 0, 0, 0, 9)}, plus)

	var squares []geom.Stroke
	for x := 0.0; x < 40; x += 8 {
		for y := 0.0; y < 40; y += 8 {
			squares = append(squares, line(x, y, x+8, y, x+8, y+8, x, y+8, x, y))
		}
	}
	grid, err := whole.Run(t.Context(), squares)
	require.NoError(t, err)
	assert.Len(t, grid.Lines, 8)
	assert.Empty(t, grid.Gaps)
}

func TestAGapThatTheFewestLiftsForceIsReported(t *testing.T) {
	// Two long boxes that cross are one stroke only if it turns at a crossing.
	joined, err := whole.Run(t.Context(), []geom.Stroke{
		line(0, 0, 10, 0, 20, 0, 30, 0, 30, 10, 20, 10, 10, 10, 0, 10, 0, 0),
		line(10, -9, 20, -9, 20, 0, 20, 10, 20, 19, 10, 19, 10, 10, 10, 0, 10, -9),
	})
	require.NoError(t, err)
	assert.Len(t, joined.Lines, 1)
	assert.Len(t, joined.Gaps, 1)
}

func TestSegmentsShorterThanTheWeldKeepTheirCurve(t *testing.T) {
	curve := circle(0, 10, 2000)
	var loose []geom.Stroke
	for i := range 2000 {
		at := i * 7 % 2000
		loose = append(loose, slices.Clone(curve[at:at+2]))
	}
	joined := join(t, plan.Join{Dedupe: true, Chain: true, Weld: 0.3}, loose...)
	require.Len(t, joined, 1)
	assert.InDelta(t, curve.Length(), joined[0].Length(), 1e-6)
}

func TestJoiningStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, j := range []plan.Join{whole, {Chain: true}} {
		_, err := j.Run(ctx, []geom.Stroke{line(0, 0, 9, 0)})
		assert.ErrorIs(t, err, context.Canceled)
	}
}
