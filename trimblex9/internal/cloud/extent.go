package cloud

import (
	"fmt"
	"math"
)

// Extent is how many points there are, and the box round them.
type Extent struct {
	Points int64      `json:"points"`
	Min    [3]float64 `json:"min"`
	Max    [3]float64 `json:"max"`
}

// Add counts points in.
func (e *Extent) Add(points []Point) {
	if len(points) == 0 {
		return
	}
	if e.Points == 0 {
		e.Min = [3]float64{points[0].X, points[0].Y, points[0].Z}
		e.Max = e.Min
	}
	e.Points += int64(len(points))
	for i := range points {
		e.stretch(0, points[i].X)
		e.stretch(1, points[i].Y)
		e.stretch(2, points[i].Z)
	}
}

func (e *Extent) stretch(axis int, v float64) {
	if v < e.Min[axis] {
		e.Min[axis] = v
	} else if v > e.Max[axis] {
		e.Max[axis] = v
	}
}

// Step is the spacing at which LAS and E57 coordinates are written, in metres.
const Step = 0.0001

// Lattice counts coordinates in Steps from an origin, in 32 bits.
type Lattice struct{ Origin [3]float64 }

// LatticeNear returns a lattice whose origin is a round number near p.
func LatticeNear(p Point) Lattice {
	round := func(v float64) float64 { return math.Round(v/1000)*1000 + 0 }
	return Lattice{[3]float64{round(p.X), round(p.Y), round(p.Z)}}
}

// Snap moves p to the nearest lattice point, and returns its counts.
func (l Lattice) Snap(p *Point) (x, y, z int32, err error) {
	const perMetre, most = 1 / Step, math.MaxInt32
	fx, fy, fz := math.RoundToEven(
		(p.X-l.Origin[0])*perMetre,
	), math.RoundToEven(
		(p.Y-l.Origin[1])*perMetre,
	), math.RoundToEven(
		(p.Z-l.Origin[2])*perMetre,
	)
	if !(math.Abs(fx) <= most && math.Abs(fy) <= most && math.Abs(fz) <= most) {
		return 0, 0, 0, fmt.Errorf(
			"the point (%g, %g, %g) is over 214 km from the first, too far to store at 0.1 mm; write PLY instead",
			p.X,
			p.Y,
			p.Z,
		)
	}
	p.X, p.Y, p.Z = fx*Step+l.Origin[0], fy*Step+l.Origin[1], fz*Step+l.Origin[2]
	return int32(fx), int32(fy), int32(fz), nil
}
