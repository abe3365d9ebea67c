package cloud

import (
	"context"
	"fmt"
	"math"
)

const (
	// Step is the spacing at which coordinates are written unless the input has a finer one: 0.1 mm.
	Step = 0.0001
	// FloatResolution stands for that of 32-bit coordinates, which they have at about ten metres.
	FloatResolution = 1e-6
	// DoubleResolution stands for that of 64-bit coordinates. It is 0.1 mm even if they are degrees.
	DoubleResolution = 1e-9
)

// Lattice counts coordinates in steps from an origin, in 32 bits.
type Lattice struct{ Origin, Step [3]float64 }

// LatticeAt returns the lattice of Steps from an origin.
func LatticeAt(origin [3]float64) Lattice { return Lattice{origin, [3]float64{Step, Step, Step}} }

// LatticeNear returns the lattice of Steps whose origin is a round number near p.
func LatticeNear(p Point) Lattice {
	return LatticeAt([3]float64{roundTo(p.X, 1000), roundTo(p.Y, 1000), roundTo(p.Z, 1000)})
}

// roundTo never returns a negative zero.
func roundTo(v, multiple float64) float64 { return math.Round(v/multiple)*multiple + 0 }

// Snap moves p to the nearest lattice point, and returns its counts.
func (l *Lattice) Snap(p *Point) (x, y, z int32, err error) {
	const most = math.MaxInt32
	fx := math.RoundToEven((p.X - l.Origin[0]) / l.Step[0])
	fy := math.RoundToEven((p.Y - l.Origin[1]) / l.Step[1])
	fz := math.RoundToEven((p.Z - l.Origin[2]) / l.Step[2])
	if !(math.Abs(fx) <= most && math.Abs(fy) <= most && math.Abs(fz) <= most) {
		const text = "the point (%g, %g, %g) is over 214 km from the others, too far to store at 0.1 mm; write PLY instead"
		return 0, 0, 0, fmt.Errorf(text, p.X, p.Y, p.Z)
	}
	p.X = fx*l.Step[0] + l.Origin[0]
	p.Y = fy*l.Step[1] + l.Origin[1]
	p.Z = fz*l.Step[2] + l.Origin[2]
	return int32(fx), int32(fy), int32(fz), nil
}

// Resolution returns the step that keeps every scan's resolution, which is Step at most.
func (c Cloud) Resolution() float64 {
	finest := Step
	for _, s := range c {
		if s.Resolution > 0 {
			finest = min(finest, s.Resolution)
		}
	}
	return finest
}

// FitLattice returns the lattice on which to write the cloud: the input's own, or else the nearest to its resolution
// that reaches every point, which costs a pass over them. It returns nil if LatticeNear any point will do.
func (c Cloud) FitLattice(ctx context.Context) (*Lattice, error) {
	if own := c.ownLattice(); own != nil {
		return own, nil
	}
	if c.Resolution() == Step {
		return nil, nil
	}
	var extent Extent
	err := c.Points(ctx, func(batch []Point) error {
		extent.Add(batch)
		return nil
	})
	var l Lattice
	for axis := range l.Step {
		l.Origin[axis], l.Step[axis] = fitAxis(extent.Min[axis], extent.Max[axis], c.Resolution())
	}
	return &l, err
}

func (c Cloud) ownLattice() *Lattice {
	if len(c) == 1 && c[0].Pose.IsStill() {
		return c[0].Lattice
	}
	return nil
}

// fitAxis chooses a power of ten from the resolution up to Step, and a round origin.
func fitAxis(least, greatest, resolution float64) (origin, step float64) {
	const finest, coarsest, roundSteps = -12, -4, 7 // powers of ten
	for power := max(int(math.Floor(math.Log10(resolution)+1e-9)), finest); ; power++ {
		step = math.Pow10(power)
		origin = roundTo((least+greatest)/2, math.Pow10(power+roundSteps))
		if power >= coarsest || max(greatest-origin, origin-least)/step < math.MaxInt32-1 {
			return origin, step
		}
	}
}
