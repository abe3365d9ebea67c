package check_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func curve(points int, at func(t float64) (u, v float64)) (s geom.Stroke) {
	for i := range points {
		u, v := at(float64(i) / float64(points-1))
		s = append(s, geom.Point{X: u, Y: v})
	}
	return s
}

func level(v float64) geom.Stroke { return geom.Stroke{{X: 10, Y: v}, {X: 40, Y: v}} }

func oval(width, height float64) geom.Stroke {
	return curve(61, func(t float64) (u, v float64) {
		return 20 + width/2*math.Cos(2*math.Pi*t), 20 + height/2*math.Sin(2*math.Pi*t)
	})
}

func nowhere(geom.Point) bool { return false }

func kinds(findings []check.Finding) (all []check.Kind) {
	for _, f := range findings {
		all = append(all, f.Kind)
	}
	return all
}

func TestCrowding(t *testing.T) {
	crowding := func(lines ...geom.Stroke) []check.Finding {
		return check.Crowding([]check.Lines{{Strokes: lines}}, nowhere)
	}
	merging := crowding(level(10), level(10.6))
	require.Len(t, merging, 1)
	assert.Contains(t, merging[0].Message, "(25,10): for 30 mm they are as little as 0.6 mm apart")
	assert.Equal(
		t,
		[]check.Kind{check.LineTwice},
		kinds(crowding(level(10), geom.Stroke{{X: 30.1, Y: 10}, {X: 20, Y: 10}})),
	)
	assert.Contains(t, kinds(crowding(oval(10, 0.6))), check.LinesMerging)

	assert.Empty(t, crowding(level(10), level(12)))
	assert.Empty(t, crowding(level(10), geom.Stroke{{X: 15, Y: 0}, {X: 35, Y: 20}}))
	assert.Empty(t, crowding(oval(10, 2.8), geom.Stroke{{}}))
	assert.Empty(
		t,
		check.Crowding(
			[]check.Lines{{Strokes: []geom.Stroke{level(10), level(10.6)}}},
			func(p geom.Point) bool { return p.Y > 10.5 },
		),
	)

	var many []geom.Stroke
	for v := 0.0; v < 40; v += 5 {
		many = append(many, level(v), level(v+0.5))
	}
	findings := crowding(many...)
	require.Len(t, findings, 6)
	assert.Contains(t, findings[5].Message, "3 more")
}

func TestArm(t *testing.T) {
	a := motion.Default()
	square := func(side float64) []geom.Stroke {
		return []geom.Stroke{geom.Rect{Max: geom.Point{X: side, Y: side}}.Outline()}
	}
	bird := geom.Stroke{{}, {X: 3, Y: 2}, {X: 6}}
	assert.Empty(t, check.Corners(append(square(30), oval(6, 6), bird), nowhere, 5))
	assert.Empty(t, check.Corners(square(6), func(geom.Point) bool { return true }, 5), "a filled one still reads")
	assert.NotContains(t, check.Corners(square(6), nowhere, 5)[0].Message, "speed")
	assert.Contains(t, check.Corners(square(6), nowhere, 6)[0].Message, "speed")
	assert.Equal(t, []check.Kind{check.OutOfReach}, kinds(check.Arm(a, square(60), 5)))
	a.PenPlane = motion.Plane{C: 930, Set: true}
	assert.Equal(
		t,
		[]check.Kind{check.Sideways, check.LowClearance},
		kinds(check.Arm(a, []geom.Stroke{{{X: 120, Y: 2}}}, 5)),
	)
}

func TestBridges(t *testing.T) {
	lines, short, long := []geom.Stroke{level(0)}, geom.Stroke{{}, {X: 5}}, geom.Stroke{{X: 10}, {X: 22}}
	assert.Empty(t, check.Bridges([]geom.Stroke{short}, lines))
	assert.Len(t, check.Bridges([]geom.Stroke{short, short}, lines), 1)
	assert.Contains(t, check.Bridges([]geom.Stroke{long}, lines)[0].Message, "(16,0), is 40%")
}

// BenchmarkCrowding covers ten times the area with ten times the strokes.
func BenchmarkCrowding(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var lines []geom.Stroke
			for i := range n {
				lines = append(
					lines,
					geom.Translation(geom.Point{X: float64(i % 50 * 3), Y: float64(i / 50 * 3)}).Moved([]geom.Stroke{oval(4, 2)})...)
			}
			for b.Loop() {
				check.Crowding([]check.Lines{{Strokes: lines}}, nowhere)
			}
		})
	}
}
