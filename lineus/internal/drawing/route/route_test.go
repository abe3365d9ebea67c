package route_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/route"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// kinds make the ith of n strokes, on a 100 mm square.
var kinds = map[string]func(r *rand.Rand, i, n int) geom.Stroke{
	"long": func(r *rand.Rand, _, _ int) geom.Stroke { return geom.Stroke{spot(r), spot(r)} },
	"dots": func(r *rand.Rand, _, _ int) geom.Stroke { return geom.Stroke{spot(r)} },
	"short": func(r *rand.Rand, _, _ int) geom.Stroke {
		p := spot(r)
		return geom.Stroke{p, p.Add(spot(r).Scale(0.01))}
	},
	"hatch": func(_ *rand.Rand, i, n int) geom.Stroke {
		p := geom.Point{X: float64(i%10) * 10, Y: 100 * float64(i/10*10) / float64(n)}
		return geom.Stroke{p, p.Add(geom.Point{X: 8})}
	},
	"star":     func(r *rand.Rand, _, _ int) geom.Stroke { return geom.Stroke{{X: 50, Y: 50}, spot(r)} },
	"one spot": func(*rand.Rand, int, int) geom.Stroke { return geom.Stroke{{X: 5, Y: 5}} },
}

func spot(r *rand.Rand) geom.Point { return geom.Point{X: 100 * r.Float64(), Y: 100 * r.Float64()} }

func drawing(kind string, n int, seed uint64) []geom.Stroke {
	r := rand.New(rand.NewPCG(seed, 0))
	strokes := make([]geom.Stroke, n)
	for i := range strokes {
		strokes[i] = kinds[kind](r, i, n)
	}
	r.Shuffle(n, func(i, j int) { strokes[i], strokes[j] = strokes[j], strokes[i] })
	return strokes
}

func undirected(strokes []geom.Stroke) (all []string) {
	for _, s := range strokes {
		back := slices.Clone(s)
		slices.Reverse(back)
		all = append(all, min(fmt.Sprint(s), fmt.Sprint(back)))
	}
	slices.Sort(all)
	return all
}

func TestEveryStrokeIsKeptAndTheOrderRepeats(t *testing.T) {
	for kind := range kinds {
		for _, n := range []int{0, 1, 2, 3, 11, 60} {
			strokes := drawing(kind, n, 1)
			got := route.Fast(append(strokes, nil), geom.Point{})
			require.Equal(t, drawing(kind, n, 1), strokes, "the input is untouched")
			require.Equal(t, undirected(strokes), undirected(got), "%d %s", n, kind)
			require.Equal(t, got, route.Fast(strokes, geom.Point{}))
		}
	}
	huge := []geom.Stroke{{{X: 1e300}, {X: -1e300}}, {{Y: 1e300}}, {{X: 1}}}
	assert.Len(t, route.Fast(huge, geom.Point{}), 3)
}

// best tries every order and direction.
func best(at geom.Point, left []geom.Stroke) float64 {
	if len(left) == 0 {
		return 0
	}
	least := math.Inf(1)
	for i, s := range left {
		rest, first, last := slices.Concat(left[:i], left[i+1:]), s[0], s[len(s)-1]
		least = min(least, at.Dist(first)+best(last, rest), at.Dist(last)+best(first, rest))
	}
	return least
}

func TestSmallDrawingsGetTheBestOrder(t *testing.T) {
	for seed := range uint64(10) {
		for _, kind := range []string{"long", "short"} {
			strokes := drawing(kind, 5, seed)
			travel := geom.Travel(route.Fast(strokes, geom.Point{}))
			assert.InDelta(t, best(geom.Point{}, strokes), travel, 1e-9, "%s, seed %d", kind, seed)
		}
	}
}

func TestDotsComeNearTheKnownBound(t *testing.T) {
	// The best tour of n random points on area A is close to 0.7124 sqrt(nA) (1 + 0.33/sqrt n).
	const n = 2000
	bound := 0.7124 * math.Sqrt(n*100*100) * (1 + 0.33/math.Sqrt(n))
	assert.Less(t, geom.Travel(route.Fast(drawing("dots", n, 1), geom.Point{})), 1.06*bound)
}

func BenchmarkFast(b *testing.B) {
	for _, kind := range []string{"long", "short", "dots", "hatch", "star", "one spot"} {
		for _, n := range []int{100, 7000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", kind, n), func(b *testing.B) {
				strokes := drawing(kind, n, 1)
				var got []geom.Stroke
				for b.Loop() {
					got = route.Fast(strokes, geom.Point{})
				}
				b.ReportMetric(geom.Travel(got), "mm-travel")
			})
		}
	}
}

func TestALoopBeginsWhereThePenPasses(t *testing.T) {
	box := geom.Rect{Min: geom.Point{X: -9, Y: -9}, Max: geom.Point{X: -1, Y: -1}}
	want := geom.Stroke{box.Max, {X: -9, Y: -1}, box.Min, {X: -1, Y: -9}, box.Max}
	assert.Equal(t, []geom.Stroke{want}, route.Fast([]geom.Stroke{box.Outline()}, geom.Point{}))
}
