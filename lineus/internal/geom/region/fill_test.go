package region_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
)

func areaOf(k *region.Knife, rings ...geom.Stroke) *region.Area {
	return k.Area(nil, region.Part{Region: region.New(rings, region.EvenOdd)})
}

func polygon(radius float64, angles ...float64) (ring geom.Stroke) {
	for _, angle := range angles {
		sin, cos := math.Sincos(angle)
		ring = append(ring, geom.Point{X: cos, Y: sin}.Scale(radius))
	}
	return append(ring, ring[0])
}

func round(radius float64) geom.Stroke {
	var angles []float64
	for i := range 48 {
		angles = append(angles, float64(i)*math.Pi/24)
	}
	return polygon(radius, angles...)
}

func TestAnyConvexFillIsOneStrokeThatTurnsOnItsEdge(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		angles := []float64{0, 1.5, 3.5}
		for range random.IntN(12) {
			angles = append(angles, 2*math.Pi*random.Float64())
		}
		slices.Sort(angles)
		ring := geom.Scaling(1, 0.2+random.Float64()).Moved([]geom.Stroke{polygon(20, angles...)})[0]
		k := &region.Knife{Unit: 1, EdgeMM: edgeMM, CrumbMM: edgeMM}
		along := geom.Rotation(float64(seed) * math.Pi / 12).Apply(geom.Point{X: 1})
		hatching := k.Hatch(areaOf(k, ring), region.Hatch{Direction: along, SpacingMM: 0.45 + float64(seed%3)/2})
		require.Len(t, hatching, 1, "seed %d", seed)
		for i, p := range hatching[0][1:] {
			before := hatching[0][i]
			if isLink := math.Abs(p.Sub(before).Cross(along)) > 1e-6; isLink {
				require.Less(t, distance(before.Lerp(p, 0.5), ring), 0.03, "seed %d", seed)
			}
		}
	}
}

func TestACancelledKnifeStops(t *testing.T) {
	cancel := make(chan struct{})
	close(cancel)
	k := &region.Knife{Unit: 1, Cancel: cancel}
	assert.Empty(t, k.Hatch(areaOf(k, round(20)), region.Hatch{Direction: geom.Point{X: 1}, SpacingMM: 0.1}))
	assert.True(t, k.Spent())
}

func TestWhatIsThinnerThanTheNibBecomesItsCentreLine(t *testing.T) {
	box := func(x0, y0, x1, y1 float64) geom.Stroke {
		return geom.Rect{Min: geom.Point{X: x0, Y: y0}, Max: geom.Point{X: x1, Y: y1}}.Outline()
	}
	tee := geom.Stroke{
		{X: -3, Y: -.15}, {X: 3, Y: -.15}, {X: 3, Y: .15}, {X: .15, Y: .15},
		{X: .15, Y: 6}, {X: -.15, Y: 6}, {X: -.15, Y: .15}, {X: -3, Y: .15}, {X: -3, Y: -.15},
	}
	for name, c := range map[string]struct {
		rings, middle []geom.Stroke
		stay          int
	}{
		"a bar":         {[]geom.Stroke{box(0, -.2, 30, .2)}, []geom.Stroke{{{X: .2}, {X: 29.8}}}, 0},
		"a hair":        {[]geom.Stroke{box(0, -.02, 30, .02)}, []geom.Stroke{{{}, {X: 30}}}, 0},
		"an O":          {[]geom.Stroke{round(2.15), round(1.85)}, []geom.Stroke{round(2)}, 0},
		"a full stop":   {[]geom.Stroke{round(0.2)}, []geom.Stroke{{{}}}, 0},
		"a T":           {[]geom.Stroke{tee}, []geom.Stroke{{{X: -2.85}, {}}, {{}, {X: 2.85}}, {{}, {Y: 5.85}}}, 0},
		"a wide bar":    {[]geom.Stroke{box(0, 0, 30, 0.7)}, nil, 1},
		"a thin wall":   {[]geom.Stroke{box(0, 0, 9, 9), box(.3, .3, 8.7, 4)}, nil, 2},
		"thick by thin": {[]geom.Stroke{box(0, 1, 9, 9), box(0, -.1, 9, .1)}, []geom.Stroke{{{X: .1}, {X: 8.9}}}, 1},
	} {
		for degrees := 0.0; degrees < 90; degrees += 15 {
			turn := geom.Rotation(degrees * math.Pi / 180)
			rings, middle := turn.Moved(c.rings), turn.Moved(c.middle)
			k := &region.Knife{Unit: 1}
			rest, centres := k.Slim(rings, areaOf(k, rings...), 0.5)
			require.Len(t, rest, c.stay, "%s at %g", name, degrees)
			require.Len(t, centres, len(middle), "%s at %g", name, degrees)
			assert.InDelta(t, geom.Ink(middle), geom.Ink(centres), 0.25, name)
			for _, p := range slices.Concat(centres...) {
				require.Less(t, distance(p, middle...), 0.1, "%s at %g", name, degrees)
			}
		}
	}
}
