package batch

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Every column of a scan passes through the zenith, so its points crowd on the ceiling straight over the scanner, ten
// times as thickly as a step away. A crowd anywhere but over the origin shows where another scanner stood, even in a
// bare room in which nothing hides anything.

const (
	ceilingCellM  = 0.2
	ceilingReachM = 25.0
)

// ceiling counts the highest points over each cell of the plan.
type ceiling struct {
	*geom.Grid[layer]
	sampled int
}

type layer struct {
	z     float32
	count int32
}

func newCeiling() *ceiling {
	const side = int(2 * ceilingReachM / ceilingCellM)
	return &ceiling{Grid: geom.NewGrid[layer](geom.XY{-ceilingReachM, -ceilingReachM}, ceilingCellM, side, side)}
}

func (c *ceiling) add(p geom.Vec) {
	const thickM = 0.05 // noise, and a cell's rise at the greatest tilt
	c.sampled++
	if !(p.Z > 0 && p.XY().Len() < ceilingReachM) {
		return
	}
	top := c.At(p.XY())
	switch over := p.Z - float64(top.z); {
	case top.count == 0 || over > thickM:
		*top = layer{float32(p.Z), 1}
	case over > -thickM:
		top.count++
	}
}

// crowd returns the place of the fullest crowd that is not over the origin, if there is one.
func (c *ceiling) crowd() (at geom.XY, found bool) {
	const (
		fewest     = 25     // samples; fewer could crowd by chance
		leastShare = 0.0005 // of all; a zenith holds 0.5% of its scan, and a small thing far away much less
		overheadM  = 0.6
		mostTilt   = 0.1
	)
	most := max(fewest, int32(leastShare*float64(c.sampled)))
	for i, top := range c.Cells {
		if top.count > most && c.Centre(i).Len() > overheadM+mostTilt*float64(top.z) && c.standsOut(i) {
			at, found, most = c.Centre(i), true, top.count
		}
	}
	return at, found
}

// standsOut reports whether a cell is far fuller than any in a ring round it on the same ceiling.
func (c *ceiling) standsOut(i int) bool {
	const (
		ringM, ringCells = 0.8, 24
		fewestCells      = 8
		sameCeilingM     = 0.15
		times            = 3
	)
	var cells int
	for k := range ringCells {
		other := c.At(c.Centre(i).Add(geom.Polar(2 * math.Pi * float64(k) / ringCells).Scale(ringM)))
		if other == nil || other.count == 0 || math.Abs(float64(other.z-c.Cells[i].z)) > sameCeilingM {
			continue
		}
		if times*other.count > c.Cells[i].count {
			return false
		}
		cells++
	}
	return cells >= fewestCells
}
