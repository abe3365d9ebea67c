package font

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// wobble is an unsteady hand. Its baseline, letter size, slant and spacing each
// drift smoothly along the line, so no two letters are alike and joins still meet.
type wobble struct {
	amount                      float64
	baseline, size, slant, pace drift
}

// drift is a sum of waves with these phases.
type drift [len(wavelengths)]float64

// wavelengths are in capitals, from about a letter to a few words.
var wavelengths = [...]float64{1.7, 2.9, 5.3, 13}

func (d drift) at(x float64) (sum float64) {
	for i, phase := range d {
		sum += math.Sin(phase + 2*math.Pi*x/wavelengths[i])
	}
	return sum / 2
}

func newWobble(amount float64, seed, row uint64) wobble {
	w := wobble{amount: amount}
	random := rand.New(rand.NewPCG(seed, row))
	for _, d := range []*drift{&w.baseline, &w.size, &w.slant, &w.pace} {
		for i := range d {
			d[i] = 2 * math.Pi * random.Float64()
		}
	}
	return w
}

// move displaces a letter that stands on the baseline 0.
func (w wobble) move(strokes []geom.Stroke) {
	const baseline, size, slant, pace = 0.035, 0.06, 0.05, 0.02 // the usual extent of each
	if w.amount == 0 {
		return
	}
	for _, s := range strokes {
		for i, p := range s {
			shift := geom.Point{
				X: pace*w.pace.at(p.X) + slant*w.slant.at(p.X)*p.Y,
				Y: baseline*w.baseline.at(p.X) + size*w.size.at(p.X)*p.Y,
			}
			s[i] = p.Add(shift.Scale(w.amount))
		}
	}
}

// guide is a line that text follows. It goes on straight beyond its ends.
type guide struct {
	points geom.Stroke
	passed []float64 // the length up to each point
	length float64
}

// newGuide takes a line that has some length.
func newGuide(line geom.Stroke) *guide {
	g := &guide{points: slices.Compact(slices.Clone(line)), passed: []float64{0}}
	for i := 1; i < len(g.points); i++ {
		g.length += g.points[i-1].Dist(g.points[i])
		g.passed = append(g.passed, g.length)
	}
	return g
}

func (g *guide) at(distance float64) geom.Point {
	i, _ := slices.BinarySearch(g.passed, distance)
	i = min(max(i, 1), len(g.points)-1)
	direction := g.points[i].Sub(g.points[i-1]).Unit()
	return g.points[i-1].Add(direction.Scale(distance - g.passed[i-1]))
}

// carry turns a letter and moves it, whole, from the X axis onto the guide.
func (g *guide) carry(letter []geom.Stroke) {
	const span = 0.3 // capitals to either side, over which the direction is taken
	middle := geom.Bounds(letter).Centre().X
	direction := g.at(middle + span).Sub(g.at(middle - span))
	turn := geom.Rotation(math.Atan2(direction.Y, direction.X))
	geom.Translation(g.at(middle)).After(turn).After(geom.Translation(geom.Point{X: -middle})).Move(letter)
}
