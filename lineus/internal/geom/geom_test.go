package geom_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func TestFitting(t *testing.T) {
	page := geom.Rect{Max: geom.Point{X: 80, Y: 45}}
	for _, c := range [][2]geom.Stroke{
		{{{X: 1, Y: 1}, {X: 2, Y: 2}}, {{X: 17.5}, {X: 62.5, Y: 45}}},
		{{{X: 1, Y: 1}, {X: 3, Y: 1}}, {{Y: 22.5}, {X: 80, Y: 22.5}}},
		{{{X: 7, Y: 7}}, {{X: 40, Y: 22.5}}},
	} {
		assert.Equal(t, c[1], geom.Fitting(c[0].Bounds(), page).Moved(c[:1])[0])
	}
}

func TestSmoothPassesThroughEveryPoint(t *testing.T) {
	square := geom.Rect{Max: geom.Point{X: 10, Y: 10}}.Outline()
	open, closed := geom.Smooth(square[:4], 12, false), geom.Smooth(square, 12, true)
	require.Len(t, open, 37)
	require.Len(t, closed, 49)
	for i, p := range square {
		assert.Equal(t, p, closed[12*i])
	}
	assert.InDelta(t, 0, closed[6].Dist(geom.Point{X: 5, Y: -1.25}), 1e-9)
	assert.True(t, open.Bounds().Within(12))
	assert.Equal(t, square[:2], geom.Smooth(square[:2], 12, false))
}

func TestSimplifyAndResampleStayOnTheLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	walk := geom.Stroke{{}}
	for range 700 {
		walk = append(walk, walk.Last().Add(geom.Point{X: random.NormFloat64(), Y: random.NormFloat64()}))
	}
	farthest := func(from, to geom.Stroke) (most float64) {
		for _, p := range from {
			nearest := 1e9
			for i := 1; i < len(to); i++ {
				nearest = min(nearest, geom.SegmentDist(p, to[i-1], to[i]))
			}
			most = max(most, nearest)
		}
		return most
	}
	simple, even := geom.Simplify(walk, 2), walk.Resample(300)
	assert.Less(t, len(simple), 250)
	assert.LessOrEqual(t, farthest(walk, simple), 2.0)
	assert.Less(t, farthest(even, walk), 1e-9)
	assert.Equal(t, geom.Stroke{walk.Last(), walk.Last()}, geom.Stroke{simple.Last(), even[300]})
}
