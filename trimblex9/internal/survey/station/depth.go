package station

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	depthCols = 720
	depthRows = depthCols / 2
	quadrant  = depthCols / 4
	depthBin  = 2 * math.Pi / depthCols
)

// depthMap holds, for each half degree, the centimetres that are known to be empty; 0 is unknown.
// Every patch is widened by at least a bin, so the map errs towards saying that it could not see.
type depthMap []uint16

// bin returns the bin of a direction. It has no branch to mispredict: it works on the sizes of the coordinates,
// and reflects the result by their signs.
func bin(p geom.Vec) (col, row int) {
	col = colOf(p, fromAxis(math.Abs(p.X), math.Abs(p.Y)))
	row = rowOf(p, fromAxis(math.Sqrt(p.X*p.X+p.Y*p.Y), math.Abs(p.Z)))
	return col, row
}

// colOf takes the bins between p and the y axis.
func colOf(p geom.Vec, fromY int) int { return depthCols/2 + mirror(quadrant+mirror(^fromY, p.X), p.Y) }

// rowOf takes the bins between p and the z axis.
func rowOf(p geom.Vec, fromZ int) int { return quadrant + mirror(quadrant+^fromZ, p.Z) }

// mirror returns bin i or, if sign is negative, the bin as far on the other side of zero, which is ^i.
func mirror(i int, sign float64) int { return i ^ int(int64(math.Float64bits(sign))>>63) }

// fromAxis returns the whole bins between the y axis and a direction in the first quadrant. Its arctangent is
// within a fifth of a bin, at a fraction of the cost of a true one.
func fromAxis(x, y float64) int {
	t := (y - x) / (y + x + 1e-300)
	size := math.Abs(t)
	return min(int(quadrant/2-t*(quadrant/2+(1-size)*(0.2447/depthBin+0.0663/depthBin*size))), quadrant-1)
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
	col, row := bin(p)
	return sightOf(s.depth[row*depthCols+col], p.Len(), slack)
}

// Batch is the most points that are looked up together.
const Batch = 32

// SeesEach is SeesRoughly for a batch of points after a motion. It is three times quicker than one at a time,
// since in its short loops no point waits for the memory or the verdict of the one before.
func (s *Station) SeesEach(sights *[Batch]Sight, points []geom.Vec, m *geom.Motion, slack float64) {
	var moved [Batch]geom.Vec
	var flats, ranges [Batch]float64
	var bins [Batch]int
	var cms [Batch]uint16
	for i, p := range points {
		x := m.X.X*p.X + m.Y.X*p.Y + m.Z.X*p.Z + m.Shift.X
		y := m.X.Y*p.X + m.Y.Y*p.Y + m.Z.Y*p.Z + m.Shift.Y
		z := m.X.Z*p.X + m.Y.Z*p.Y + m.Z.Z*p.Z + m.Shift.Z
		moved[i] = geom.Vec{X: x, Y: y, Z: z}
		flats[i] = math.Sqrt(x*x + y*y)
		ranges[i] = math.Sqrt(x*x + y*y + z*z)
	}
	for i, p := range moved[:len(points)] {
		bins[i] = colOf(p, fromAxis(math.Abs(p.X), math.Abs(p.Y)))
	}
	for i, p := range moved[:len(points)] {
		bins[i] += depthCols * rowOf(p, fromAxis(flats[i], math.Abs(p.Z)))
	}
	for i := range points {
		cms[i] = s.depth[bins[i]]
	}
	for i := range points {
		sights[i] = sightOf(cms[i], ranges[i], slack)
	}
}

// sightOf judges a point at a range, in a direction that is empty for so many centimetres.
// Each test stands alone, so that it compiles to no branch.
func sightOf(cm uint16, r, slack float64) Sight {
	const (
		nearestM = 0.6  // closer than this, a patch's width is too many degrees
		beyondM  = 0.15 // a patch and a half
		spread   = 0.005
	)
	clearM, sight := float64(cm)*0.01, Reached
	if clearM > r+beyondM+spread*r+slack {
		sight = Through
	}
	if clearM < 0.9*r-2*beyondM-slack { // a slanting surface is nearer at a bin's edge
		sight = Hidden
	}
	if cm == 0 {
		sight = Hidden
	}
	if r < nearestM {
		sight = Hidden
	}
	return sight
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
