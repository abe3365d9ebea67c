package region_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
)

const edgeMM = 0.05

// scrawl returns points in a 40 mm square. On a coarse lattice, lines often share corners and edges.
func scrawl(random *rand.Rand, points int, lattice bool) (s geom.Stroke) {
	for range points {
		p := geom.Point{X: 40 * random.Float64(), Y: 40 * random.Float64()}
		if lattice {
			p = geom.Point{X: 10 * math.Round(p.X/10), Y: 10 * math.Round(p.Y/10)}
		}
		s = append(s, p)
	}
	return s
}

// turns counts how often a closed ring goes round p, by angles rather than by the package's rays.
func turns(ring geom.Stroke, p geom.Point) int {
	sum := 0.0
	for i := 1; i < len(ring); i++ {
		a, b := ring[i-1].Sub(p), ring[i].Sub(p)
		sum += math.Atan2(a.X*b.Y-a.Y*b.X, a.Dot(b))
	}
	return int(math.Round(sum / (2 * math.Pi)))
}

func distance(p geom.Point, strokes ...geom.Stroke) float64 {
	least := math.Inf(1)
	for _, s := range strokes {
		for i := range s {
			least = min(least, geom.SegmentDist(p, s[max(i-1, 0)], s[i]))
		}
	}
	return least
}

// trial is a ring that may cross itself, and its inside.
type trial struct {
	knife *region.Knife
	area  *region.Area
	ring  geom.Stroke
	rule  region.Rule
	line  geom.Stroke
}

func newTrial(seed uint64) trial {
	random, lattice := rand.New(rand.NewPCG(seed, 0)), seed&2 == 0
	c := trial{knife: &region.Knife{Unit: 1, EdgeMM: edgeMM}, rule: region.Rule(seed & 1)}
	c.ring, c.line = scrawl(random, 3+random.IntN(5), lattice), scrawl(random, 6, lattice)
	c.ring = append(c.ring, c.ring[0])
	c.area = c.knife.Area(nil, region.Part{Region: region.New([]geom.Stroke{c.ring}, c.rule)})
	return c
}

func (c trial) inside(p geom.Point) bool {
	n := turns(c.ring, p)
	return n%2 != 0 || c.rule == region.NonZero && n != 0
}

func TestClippingAndHidingShareALineOut(t *testing.T) {
	for seed := range uint64(600) {
		c := newTrial(seed)
		covers := region.NewCovers(geom.Bounds([]geom.Stroke{c.ring, c.line}))
		covers.Add(&region.Cover{Area: c.area})
		within, shown := c.knife.Clipped(
			[]geom.Stroke{c.line},
			c.area,
		), c.knife.Uncovered(
			[]geom.Stroke{c.line},
			covers,
			0,
			false,
		)
		for _, p := range c.line.Resample(100) {
			if distance(p, c.ring) > 2*edgeMM {
				require.Equal(t, c.inside(p), distance(p, within...) < 1e-6, "seed %d: clipping at %v", seed, p)
				require.Equal(t, !c.inside(p), distance(p, shown...) < 1e-6, "seed %d: hiding at %v", seed, p)
			}
		}
	}
}

func TestHatchingFillsItsAreaAndNoMore(t *testing.T) {
	const spacing = 1.5
	for seed := range uint64(100) {
		c := newTrial(seed)
		sin, cos := math.Sincos(float64(seed/4) * math.Pi / 12)
		hatching := c.knife.Hatch(c.area, region.Hatch{Direction: geom.Point{X: cos, Y: sin}, SpacingMM: spacing})
		for _, s := range hatching {
			for _, p := range s.Resample(200) {
				require.True(t, c.inside(p) || distance(p, c.ring) < 0.25, "seed %d: ink outside, at %v", seed, p)
			}
		}
		for _, p := range c.line.Resample(50) {
			if c.inside(p) && distance(p, c.ring) > spacing {
				assert.LessOrEqual(t, distance(p, hatching...), spacing/2+1e-6, "seed %d: bare at %v", seed, p)
			}
		}
	}
}
