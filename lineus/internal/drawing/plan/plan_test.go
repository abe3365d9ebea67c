package plan_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func line(xy ...float64) (s geom.Stroke) {
	for i := 0; i < len(xy); i += 2 {
		s = append(s, geom.Point{X: xy[i], Y: xy[i+1]})
	}
	return s
}

var whole = plan.Join{Explode: true, Dedupe: true, Chain: true, Weld: 0.3}

func join(t testing.TB, j plan.Join, strokes ...geom.Stroke) []geom.Stroke {
	joined, err := j.Run(t.Context(), strokes)
	require.NoError(t, err)
	return joined.Lines
}

func circle(x, radius float64, points int) (s geom.Stroke) {
	for i := range points + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(points))
		s = append(s, geom.Point{X: x + radius*cos, Y: radius * sin})
	}
	return s
}

func TestStages(t *testing.T) {
	a, b := line(0, 0, 10, 0, 5, 8, 0, 0), line(10, 0, 15, 8, 5, 8, 10, 0)
	assert.Len(t, join(t, plan.Join{Explode: true, Weld: 0.3}, a, b), 5)
	assert.Len(t, join(t, plan.Join{Explode: true, Dedupe: true, Weld: 0.3}, a, b), 4)
	assert.Len(t, join(t, whole, a, b), 1)

	square := join(
		t,
		plan.Join{Chain: true, Weld: 0.3},
		line(0, 0, 9, 0),
		line(9, 9, 0, 9),
		line(9, 9, 9, 0),
		line(0, 0, 0, 9),
	)
	assert.Equal(t, []geom.Stroke{line(0, 0, 9, 0, 9, 9, 0, 9, 0, 0)}, square)
	assert.Len(
		t,
		join(t, plan.Join{Explode: true, Weld: 0.3}, circle(0, 10, 2000), line(-20, 30, 20, 30), line(0, 20, 0, 40)),
		3,
		"a dense curve and a plain crossing stay whole",
	)
}

func TestStrokesAndInk(t *testing.T) {
	for name, c := range map[string]struct {
		in      []geom.Stroke
		strokes int
		ink     float64
	}{
		"overlap": {[]geom.Stroke{line(10, 10, 30, 10), line(40, 10, 20, 10)}, 1, 30},
		"side loop": {[]geom.Stroke{line(10, 10, 20, 10), line(20, 10, 20, 20), line(20, 20, 25, 20), line(25, 20,
			20, 10), line(20, 10, 30, 10)}, 1, 46.18},
		"T junctions": {[]geom.Stroke{line(0, 0, 20, 0, 20, 10, 0, 10, 0, 0), line(10, 0, 10, 10)}, 1, 70},
		"offset boxes": {[]geom.Stroke{line(0, 0, 10, 0, 10, 10, 0, 10, 0, 0), line(10, 5, 20, 5, 20, 15, 10, 15, 10,
			5)}, 1, 75},
		"two ways":    {[]geom.Stroke{line(0, 0, 3, 4, 6, 0), line(0, 0, 3, -4, 6, 0), line(6, 0, 3, 4, 0, 0)}, 1, 20},
		"near ends":   {[]geom.Stroke{line(0, 0, 0.44, 0), line(0.46, 0, 9, 0)}, 1, 9},
		"dots":        {[]geom.Stroke{line(0, 0, 9, 0), line(5, 5), line(5, 5, 5, 5), line(0, 0)}, 3, 9},
		"same circle": {[]geom.Stroke{circle(0, 10, 90), circle(0, 10, 90).Reversed()}, 1, 62.82},
	} {
		got := join(t, whole, c.in...)
		assert.Len(t, got, c.strokes, name)
		assert.InDelta(t, c.ink, geom.Ink(got), 0.005, name)
	}
}

type edge [2][2]int

// lattice returns random straight runs on a grid of 2 mm, and their distinct unit edges.
func lattice(random *rand.Rand, side, runs int) (strokes []geom.Stroke, edges map[edge]int) {
	edges = map[edge]int{}
	for range runs {
		at, axis := [2]int{random.IntN(side), random.IntN(side)}, random.IntN(2)
		for range 1 + random.IntN(3) {
			next := at
			next[axis]++
			edges[edge{at, next}] = 1
			strokes, at = append(strokes, line(2*float64(at[0]), 2*float64(at[1]), 2*float64(next[0]), 2*float64(next[1]))), next
		}
	}
	return strokes, edges
}

func TestMeshesKeepTheirInkInTheFewestTrails(t *testing.T) {
	for seed := range uint64(200) {
		strokes, edges := lattice(rand.New(rand.NewPCG(seed, 0)), 7, 1+int(seed)%30)
		links := map[[2]int][][2]int{}
		for e := range edges {
			links[e[0]], links[e[1]] = append(links[e[0]], e[1]), append(links[e[1]], e[0])
		}
		var oddFrom func([2]int) int
		oddFrom = func(node [2]int) int {
			next := links[node]
			delete(links, node)
			odd := len(next) % 2
			for _, other := range next {
				odd += oddFrom(other)
			}
			return odd
		}
		fewest := 0
		for node := range links {
			fewest += max(1, oddFrom(node)/2)
		}

		trails, drawn := join(t, whole, strokes...), map[edge]int{}
		for _, s := range trails {
			for i := 1; i < len(s); i++ {
				box := s[i-1 : i+1].Bounds()
				drawn[edge{{int(box.Min.X / 2), int(box.Min.Y / 2)}, {int(box.Max.X / 2), int(box.Max.Y / 2)}}]++
			}
		}
		require.Equal(t, edges, drawn, "seed %d", seed)
		require.Len(t, trails, fewest, "seed %d", seed)
	}
}

func TestOneLine(t *testing.T) {
	result, err := plan.Join{
		OneLine: true,
	}.Run(
		t.Context(),
		[]geom.Stroke{line(0, 0, 10, 0), line(0, 10, 10, 10)},
	)
	require.NoError(t, err)
	joined, bridges := result.Lines, result.Bridges
	require.Len(t, joined, 1)
	require.Len(t, bridges[0], 11)
	assert.Equal(t, geom.Point{Y: 10}, joined[0].Last())
	assert.Equal(t, geom.Point{X: 11.5, Y: 5}, bridges[0][5])
}

func TestThin(t *testing.T) {
	assert.Equal(
		t,
		[]geom.Stroke{line(0, 0, 9, 0, 9, 9, 0.1, 0, 0, 0), line(1, 1, 1.1, 1), line(2, 2), line(0, 0, 9, 0, 4, 0)},
		plan.Thin(
			[]geom.Stroke{
				line(0, 0, 0, 0.1, 4, 0, 9, 0, 9, 9, 0.1, 0, 0, 0),
				nil,
				line(1, 1, 1, 1.1, 1.1, 1),
				line(2, 2, 2, 2),
				line(0, 0, 9, 0, 4, 0),
			},
			plan.MinStepMM,
		),
	)
}

func TestHumanOrder(t *testing.T) {
	below, right, stem, bar := line(0, 20, 5, 20), line(25, 8, 20, 0), line(3, 0, 3, 9), line(6, 0, 0, 0)
	order, err := plan.ParseOrder("")
	require.NoError(t, err)
	assert.Equal(t, []geom.Stroke{stem, bar, right, below}, order.Sort([]geom.Stroke{below, right, stem, bar}))
	_, err = plan.ParseOrder("quick")
	assert.ErrorContains(t, err, "human, fast or asis")
}

func BenchmarkJoin(b *testing.B) {
	for _, runs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			strokes, _ := lattice(rand.New(rand.NewPCG(1, 0)), int(math.Sqrt(float64(runs))), runs)
			for b.Loop() {
				join(b, whole, strokes...)
			}
		})
	}
}
