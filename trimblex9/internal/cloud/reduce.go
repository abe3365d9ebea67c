package cloud

import (
	"context"
	"math"
	"slices"
)

// Box is a part of space, with its faces.
type Box struct{ Min, Max [3]float64 }

func (b *Box) holds(p *Point) bool {
	return p.X >= b.Min[0] && p.X <= b.Max[0] &&
		p.Y >= b.Min[1] && p.Y <= b.Max[1] &&
		p.Z >= b.Min[2] && p.Z <= b.Max[2]
}

// Cropped returns the points within a box of the cloud's frame. Each scan keeps its pose.
func (c Cloud) Cropped(box Box) Cloud {
	cropped := slices.Clone(c)
	for i, scan := range c {
		cropped[i].Points = func(ctx context.Context, visit func([]Point) error) error {
			var placed []Point
			return scan.Points(ctx, func(batch []Point) error {
				placed = append(placed[:0], batch...)
				scan.Pose.Apply(placed)
				kept := batch[:0]
				for k := range placed {
					if box.holds(&placed[k]) {
						kept = append(kept, batch[k])
					}
				}
				return visit(kept)
			})
		}
	}
	return cropped
}

// Thinned returns one scan, with the first point in each cube of a grid. It holds a bit for each cube near a point.
func (c Cloud) Thinned(side float64) Cloud {
	thinned := Scan{
		Records:      c.Records(),
		HasIntensity: c.HasIntensity(),
		HasColor:     c.HasColor(),
		Pulses:       c.Pulses(),
		System:       c.System(),
		Lattice:      c.ownLattice(),
		Resolution:   c.Resolution(),
	}
	if len(c) == 1 {
		thinned.About = c[0].About
	}
	thinned.Points = func(ctx context.Context, visit func([]Point) error) error {
		taken := cubes{}
		return c.Points(ctx, func(batch []Point) error {
			return visit(slices.DeleteFunc(batch, func(p Point) bool { return !taken.take(p, side) }))
		})
	}
	return Cloud{thinned}
}

// cubes has a word for each block of 4 by 4 by 4 cubes, and in it a bit for each cube.
type cubes map[[3]int64]uint64

// take marks a point's cube, and reports whether it was free.
func (c cubes) take(p Point, side float64) bool {
	x, y, z := int64(math.Floor(p.X/side)), int64(math.Floor(p.Y/side)), int64(math.Floor(p.Z/side))
	block := [3]int64{x >> 2, y >> 2, z >> 2}
	bit := uint64(1) << (x&3<<4 | y&3<<2 | z&3)
	word := c[block]
	if word&bit == 0 {
		c[block] = word | bit
	}
	return word&bit == 0
}
