package station

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	depthCols = 720
	depthRows = depthCols / 2
	depthBin  = 2 * math.Pi / depthCols
)

// depthMap holds, for each half degree, the centimetres that are known to be empty; 0 is unknown.
// Every patch is widened by at least a bin, so the map errs towards saying that it could not see.
type depthMap []uint16

func bin(p geom.Vec) (col, row int) {
	const perRadian = 1 / depthBin
	col = int((roughAtan2(p.Y, p.X) + math.Pi) * perRadian)
	row = int((roughAtan2(p.Z, math.Sqrt(p.X*p.X+p.Y*p.Y)) + math.Pi/2) * perRadian)
	return min(col, depthCols-1), min(row, depthRows-1)
}

// roughAtan2 is within a fifth of a bin of math.Atan2, at a fraction of its cost. It has no branch to mispredict:
// it finds the angle from the diagonal of the first quadrant, and then reflects that by the signs.
func roughAtan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	t := (ay - ax) / (ay + ax + 1e-300)
	size := math.Abs(t)
	fromAxis := math.Pi/4 - t*(math.Pi/4+(1-size)*(0.2447+0.0663*size)) // from the y axis
	return math.Copysign(math.Pi/2-math.Copysign(fromAxis, x), y)
}

// block records something of a given radius at p.
func (d depthMap) block(p geom.Vec, radius float64) {
	r := p.Len()
	cm := uint16(min(max(1, 100*r), math.MaxUint16))
	col, row := bin(p)
	rows := int(math.Ceil(radius / r / depthBin))
	cols := int(math.Ceil(min(depthCols/2, radius/(p.XY().Len()+1e-9)/depthBin)))
	for y := max(0, row-rows); y <= min(depthRows-1, row+rows); y++ {
		line := d[y*depthCols:][:depthCols]
		for x := col - cols + depthCols; x <= col+cols+depthCols; x++ {
			cell := &line[uint(x)%depthCols]
			*cell = min(*cell-1, cm-1) + 1 // unknown wraps round to the farthest
		}
	}
}

// openSky marks what lies above the skyline as empty out to a range. A gap with something above it
// may be glass, and the scan may not have covered an empty column or anything above its highest return.
func (d depthMap) openSky(reach float64) {
	const margin = 3 // bins
	var skyline [depthCols]int
	for i, cm := range d {
		if cm != 0 {
			skyline[i%depthCols] = i / depthCols
		}
	}
	top := slices.Max(skyline[:])
	for col, own := range skyline {
		start := depthRows / 2
		for x := col - margin; x <= col+margin; x++ {
			start = max(start, skyline[(x+depthCols)%depthCols]+margin)
		}
		for row := start; row < top && own > 0; row++ {
			d[row*depthCols+col] = uint16(100 * reach)
		}
	}
}

// Sight is what a station can say of a point.
type Sight int

// The sights.
const (
	Hidden  Sight = iota // behind something, or in a direction with no return
	Reached              // about where the beam ended
	Through              // the beam went on: nothing was there
)

// Sees says whether the scanner's beam stopped short of p, near it or beyond it.
func (s *Station) Sees(p geom.Vec) Sight { return s.SeesRoughly(p, 0) }

// SeesRoughly is Sees for a point that may be misplaced by some metres of slack.
func (s *Station) SeesRoughly(p geom.Vec, slack float64) Sight {
	const (
		nearestM = 0.6  // closer than this, a patch's width is too many degrees
		beyondM  = 0.15 // a patch and a half
		spread   = 0.005
	)
	col, row := bin(p)
	clearM, r := float64(s.depth[row*depthCols+col])/100, p.Len()
	switch {
	case clearM == 0 || r < nearestM || clearM < 0.9*r-2*beyondM-slack: // a slanting surface is nearer at a bin's edge
		return Hidden
	case clearM > r+beyondM+spread*r+slack:
		return Through
	}
	return Reached
}

// Swept returns the share of the directions round the scanner that have a return.
func (s *Station) Swept() float64 {
	swept := 0
	for col := range depthCols {
		for row := depthRows / 6; row < depthRows*5/6; row++ {
			if s.depth[row*depthCols+col] != 0 {
				swept++
				break
			}
		}
	}
	return geom.Share(swept, depthCols)
}

// NoReturn reports whether nothing came back from the direction of p, as from glass or the sky through a window.
func (s *Station) NoReturn(p geom.Vec) bool {
	col, row := bin(p)
	return s.depth[row*depthCols+col] == 0
}
