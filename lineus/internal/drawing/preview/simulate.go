// Package preview pictures a drawing: as planned, and as the arm will put it on paper.
package preview

import (
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Pen describes the marks that an arm makes. The defaults were published for one arm.
type Pen struct {
	NibMM   float64 `env:"LINEUS_NIB_MM" envDefault:"0.5" min:"0.05" max:"10" desc:"Width of the pen's line in previews, in mm."`
	BlendMM float64 `env:"LINEUS_BLEND_MM" envDefault:"1.5" min:"0" max:"20" desc:"Length over which the simulated preview rounds corners, in mm."`
	TickMM  float64 `env:"LINEUS_TICK_MM" envDefault:"0.5" min:"-10" max:"10" desc:"Length of the tick where the simulated pen lands and lifts, in mm at 75 mm from the shoulder. Negative points it inwards."`
}

const (
	sampleMM   = 0.15
	maxSamples = 500_000 // more ink than this allows is sampled more coarsely
	tickRadius = 1500    // machine units at which the tick is TickMM long
)

// Simulate returns the ink that strokes would leave: broken where they are out
// of reach, with corners rounded as the firmware runs one move ahead, and with
// a tick where the tilted lift slides the nib.
func (p Pen) Simulate(a motion.Arm, strokes []geom.Stroke) []geom.Stroke {
	ink := a.Clip(strokes)
	step := max(sampleMM, geom.Ink(ink)/maxSamples)
	tick := func(at geom.Point) geom.Point {
		return at.Add(at.Sub(a.Shoulder()).Unit().Scale(p.TickMM * a.Radius(at) / tickRadius))
	}
	for i, s := range ink {
		if len(s) == 1 {
			continue
		}
		samples := s.Resample(max(1, int(math.Round(s.Length()/step))))
		blended := append(make(geom.Stroke, 0, len(samples)+2), tick(s[0]))
		for j := range samples {
			half := min(int(math.Round(p.BlendMM/2/step)), j, len(samples)-1-j)
			var sum geom.Point
			for _, q := range samples[j-half : j+half+1] {
				sum = sum.Add(q)
			}
			blended = append(blended, sum.Scale(1/float64(2*half+1)))
		}
		ink[i] = geom.Simplify(append(blended, tick(s.Last())), 0.01)
	}
	return ink
}
