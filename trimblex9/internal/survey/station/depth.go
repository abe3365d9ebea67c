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
	col = int((roughAtan2(p.Y, p.X) + math.Pi) / depthBin)
	row = int((roughAtan2(p.Z, p.XY().Len()) + math.Pi/2) / depthBin)
	return col % depthCols, min(row, depthRows-1)
}

// roughAtan2 is within a fifth of a bin of math.Atan2, at a fraction of its cost.
func roughAtan2(y, x float64) float64 {
	ax, ay := math.Abs(x), math.Abs(y)
	t := min(ax, ay) / max(ax, ay, 1e-300)
	angle := t * (math.Pi/4 + (1-t)*(0.2447+0.0663*t))
	if ay > ax {
		angle = math.Pi/2 - angle
	}
	if x < 0 {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

// block records something of a given radius at p.
func (d depthMap) block(p geom.Vec, radius float64) {
	r := p.Len()
	cm := uint16(min(100*r, math.MaxUint16))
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
func (s *Station) Sees(p geom.Vec) Sight {
	col, row := bin(p)
	clearM, r := float64(s.depth[row*depthCols+col])/100, p.Len()
	switch {
	case clearM == 0 || r < 1 || clearM < 0.9*r-0.3:
		return Hidden
	case clearM > r+0.15+0.005*r:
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
