package gauge

import (
	"maps"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// slab is the points near a section's plane, by cell: the means of how far along it, how high and how far off it.
type slab map[[2]int32]*[3]mean

// onPlane returns a point for each cell, in order. A wall that crosses the slab aslant fills a band of cells, so each
// is slid along that wall to where it meets the plane.
func (s slab) onPlane(cellM float64) (points []geom.XY) {
	for _, key := range slices.SortedFunc(maps.Keys(s), func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) }) {
		cell := s[key]
		slant := s.slant(key, cellM, 1)
		if slant == 0 { // as under a ceiling
			slant = s.slant(key, cellM, -1)
		}
		points = append(points, geom.XY{cell[0].value() - slant*cell[2].value(), cell[1].value()})
	}
	return points
}

// slant returns how far the surface just over a cell (way 1) or under it (−1) runs along the plane for each metre off
// it, or 0 if it is no wall.
func (s slab) slant(key [2]int32, cellM float64, way int32) float64 {
	const (
		mostSlant    = 4.0  // 14° to the plane
		upM          = 0.08 // a few rows of a scan
		fewest       = 5    // cells
		straightness = 0.9  // the share of their spread along the plane that the slant explains
		mostRising   = 0.5  // the same of their heights
	)
	across, up := int32(math.Ceil(2*sliceM*mostSlant/cellM)), int32(math.Ceil(upM/cellM))
	var along, height, off []float64
	for i := -across; i <= across; i++ {
		for j := int32(1); j <= up; j++ {
			if cell := s[[2]int32{key[0] + i, key[1] + way*j}]; cell != nil {
				along = append(along, cell[0].value())
				height = append(height, cell[1].value())
				off = append(off, cell[2].value())
			}
		}
	}
	slant, explained := regress(along, off)
	_, rising := regress(height, off) // as one row of beams does across a sloping roof
	if len(off) < fewest || explained < straightness || rising > mostRising || math.Abs(slant) > mostSlant {
		return 0
	}
	return slant
}

// regress returns the slope of the line that best gives y from x, and the share of y's variance that it explains.
func regress(y, x []float64) (slope, explained float64) {
	var meanX, meanY mean
	for i := range x {
		meanX.add(x[i])
		meanY.add(y[i])
	}
	var xx, xy, yy float64
	for i := range x {
		dx, dy := x[i]-meanX.value(), y[i]-meanY.value()
		xx += dx * dx
		xy += dx * dy
		yy += dy * dy
	}
	return geom.Share(xy, xx), geom.Share(xy*xy, xx*yy)
}
