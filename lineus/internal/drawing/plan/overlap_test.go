package plan_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Lines of any length along a turned lattice overlap in part and end on each other's sides.
func TestOverlappingLinesAreDrawnOnce(t *testing.T) {
	const side, cellMM = 6, 3.0
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var lines []geom.Stroke
		cellSides := map[geom.Point]bool{} // by their middles
		for range 1 + random.IntN(25) {
			at := geom.Point{X: float64(random.IntN(side)), Y: float64(random.IntN(side))}
			line := geom.Stroke{at}
			for range 1 + random.IntN(3) {
				step := []geom.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}}[random.IntN(4)]
				for range 1 + random.IntN(4) {
					cellSides[at.Add(step.Scale(0.5))], at = true, at.Add(step)
				}
				line = append(line, at)
			}
			lines = append(lines, line)
		}
		geom.Rotation(2 * math.Pi * random.Float64()).After(geom.Scaling(cellMM, cellMM)).Move(lines)

		joined, err := plan.Join{Explode: true, Dedupe: true, Chain: true, Weld: 0.3}.Run(t.Context(), lines)
		require.NoError(t, err)
		require.InDelta(t, cellMM*float64(len(cellSides)), geom.Ink(joined.Lines), 1e-6, "seed %d", seed)
	}
}

func TestDenseCurvesKeepTheirInk(t *testing.T) {
	arc := func(x, from, to float64, points int) (s geom.Stroke) {
		for i := range points {
			sin, cos := math.Sincos(from + (to-from)*float64(i)/float64(points-1))
			s = append(s, geom.Point{X: x + 10*cos, Y: 10 * sin})
		}
		return s
	}
	for name, c := range map[string]struct {
		lines []geom.Stroke
		ink   float64
	}{
		"crossing circles":        {[]geom.Stroke{arc(0, 0, 2*math.Pi, 900), arc(9, 0, 2*math.Pi, 700)}, 40 * math.Pi},
		"a circle twice":          {[]geom.Stroke{arc(0, 0, 2*math.Pi, 900), arc(0, 2*math.Pi, 0, 900)}, 20 * math.Pi},
		"sampled differently":     {[]geom.Stroke{arc(0, 0, 2*math.Pi, 60), arc(0, 0, 2*math.Pi, 97)}, 20 * math.Pi},
		"arcs that overlap":       {[]geom.Stroke{arc(0, 0, 2, 200), arc(0, 1, 3, 170)}, 30},
		"a dense line on a plain": {[]geom.Stroke{{{}, {X: 30}}, geom.Stroke{{X: 10}, {X: 40}}.Resample(300)}, 40},
	} {
		t.Run(name, func(t *testing.T) {
			joined, err := plan.Join{Explode: true, Dedupe: true, Chain: true, Weld: 0.3}.Run(t.Context(), c.lines)
			require.NoError(t, err)
			require.InEpsilon(t, c.ink, geom.Ink(joined.Lines), 0.02)
			require.Zero(t, len(joined.Lines)-1, "lifts")
		})
	}
}
