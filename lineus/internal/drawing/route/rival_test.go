//go:build !race

package route_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/route"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// hops returns the travel between strokes, without the way to the first.
func hops(strokes []geom.Stroke) float64 {
	return geom.Travel(strokes) - strokes[0][0].Dist(geom.Point{})
}

// twoOpt is the usual rival: nearest neighbour, then every reversal that helps, until none does. It may start anywhere.
func twoOpt(strokes []geom.Stroke) []geom.Stroke {
	var tour []geom.Stroke // each by its ends
	for _, s := range strokes {
		tour = append(tour, geom.Stroke{s[0], s.Last()})
	}
	reverse := func(part []geom.Stroke) {
		slices.Reverse(part)
		for _, s := range part {
			slices.Reverse(s)
		}
	}
	for i := 1; i < len(tour); i++ {
		at, nearest, least := tour[i-1][1], i, math.Inf(1)
		for j := i; j < len(tour); j++ {
			if d := min(at.Dist(tour[j][0]), at.Dist(tour[j][1])); d < least {
				nearest, least = j, d
			}
		}
		tour[i], tour[nearest] = tour[nearest], tour[i]
		if at.Dist(tour[i][1]) < at.Dist(tour[i][0]) {
			reverse(tour[i : i+1])
		}
	}
	for improved := true; improved; {
		improved = false
		for i := range tour {
			for j := i; j < len(tour); j++ {
				gain := 0.0
				if i > 0 {
					gain += tour[i-1][1].Dist(tour[i][0]) - tour[i-1][1].Dist(tour[j][1])
				}
				if j+1 < len(tour) {
					gain += tour[j][1].Dist(tour[j+1][0]) - tour[i][0].Dist(tour[j+1][0])
				}
				if gain > 1e-9 {
					reverse(tour[i : j+1])
					improved = true
				}
			}
		}
	}
	return tour
}

// hatchedPicture returns the lines at some angles that are in the dark parts of a picture of blobs.
func hatchedPicture(random *rand.Rand, spacing, blobs float64, angles ...float64) (strokes []geom.Stroke) {
	a, b := 6*random.Float64(), 6*random.Float64()
	dark := func(p geom.Point) float64 {
		x, y := p.X*blobs/200, p.Y*blobs/200
		return math.Sin(x+a+math.Sin(1.3*y)) * math.Cos(0.8*y+b+math.Sin(0.6*x))
	}
	page := geom.Rect{Max: geom.Point{X: 200, Y: 150}}
	for level, angle := range angles {
		turn := geom.Rotation(angle)
		for across := -250.0; across < 250; across += spacing {
			down := false
			for along := -250.0; along < 250; along += 0.25 {
				p := turn.Apply(geom.Point{X: along, Y: across})
				inked := page.Meets(p, p) && dark(p) > 0.3*float64(level)-0.3
				if inked && !down {
					strokes = append(strokes, geom.Stroke{p, p})
				}
				if inked {
					strokes[len(strokes)-1][1] = p
				}
				down = inked
			}
		}
	}
	return strokes
}

// pictures makes a drawing of each kind, in an area of 200 by 150.
func pictures(random *rand.Rand) map[string][]geom.Stroke {
	anywhere := func() geom.Point { return geom.Point{X: 200 * random.Float64(), Y: 150 * random.Float64()} }
	all := map[string][]geom.Stroke{
		"hatched":       hatchedPicture(random, 0.3, 8, 0),
		"finely":        hatchedPicture(random, 0.15, 4, 0.8),
		"cross-hatched": hatchedPicture(random, 0.8, 12, 0.8, -0.8, 0),
	}
	for range 60 {
		centre := anywhere()
		for range 20 {
			near := func() geom.Point { return centre.Add(anywhere().Scale(0.01)) }
			dot := anywhere()
			all["dots"] = append(all["dots"], geom.Stroke{dot})
			all["long lines"] = append(all["long lines"], geom.Stroke{anywhere(), anywhere()})
			all["clusters"] = append(all["clusters"], geom.Stroke{near(), near()})
			all["stars"] = append(all["stars"], geom.Stroke{centre, centre.Add(anywhere().Scale(0.05))})
			all["boxes"] = append(all["boxes"], geom.Rect{Min: dot, Max: dot.Add(anywhere().Scale(0.05))}.Outline())
		}
	}
	return all
}

func TestLessTravelThanTwoOptOnEveryKind(t *testing.T) {
	for seed := range uint64(3) {
		for kind, strokes := range pictures(rand.New(rand.NewPCG(seed, 0))) {
			ours, theirs := route.Fast(strokes, geom.Point{}), twoOpt(strokes)
			// The rival is drawn from whichever of its ends is nearer the origin.
			rival := hops(theirs) + min(theirs[0][0].Dist(geom.Point{}), theirs[len(theirs)-1][1].Dist(geom.Point{}))
			t.Logf("%s: %d strokes, %.1f%% less; %.1f%% without the way to the first", kind, len(strokes),
				100-100*geom.Travel(ours)/rival, 100-100*hops(ours)/hops(theirs))
			assert.Less(t, geom.Travel(ours), rival, kind)
		}
	}
}
