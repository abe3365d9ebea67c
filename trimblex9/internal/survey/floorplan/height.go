package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// oneCeilingM is the band of heights that count as one level.
	oneCeilingM = 0.06
	// leastMain is the share of a ceiling that must be at one level for that to be the room's height.
	leastMain = 0.3
	// leastHeightErrorM allows for a scanner's error in range.
	leastHeightErrorM = 0.002
)

// heights are a room's, above its floor.
type heights struct {
	floor  estimate // its mean, in the working frame
	main   estimate // the level of most of the ceiling, or the mean of one that has none
	mean   estimate
	extent span // of all but the extremes
}

// measureHeights fits a plane to the floor and measures the ceiling from it, so that a tilted frame does no harm.
// It reports whether both were seen.
func (s *storey) measureHeights(r *room) bool {
	polygon := r.polygon()
	bounds := geom.BoundsOf(polygon[0]...)
	var floors, ceilings, aloft []geom.Vec
	var highestOwn float64 // of the ceiling that its own stations saw, above the storey's floor
	for _, v := range s.views {
		isOwn := slices.Contains(r.stations, v.Number)
		v.within(bounds, func(p *spot) {
			if !p.isFlat() || math.Abs(p.normal.Z) < 0.5 || !geom.Inside(p.at.XY(), polygon...) {
				return
			}
			switch {
			case s.isUnderfoot(p):
				floors = append(floors, p.at)
			case s.isCeiling(p) && !s.looksOverCeiling(v, p) && !s.isOverSlab(p):
				ceilings = append(ceilings, p.at)
				if isOwn {
					highestOwn = max(highestOwn, p.at.Z-s.floor)
				}
			case s.isAloft(v, p) && s.levelAt(p.at.XY()).ceiling == 0: // and so not over a gallery
				aloft = append(aloft, p.at)
			}
		})
	}
	if highestOwn > 0 { // stations outside may see a hall's roof above a room that was built in it
		ceilings = slices.DeleteFunc(ceilings, func(p geom.Vec) bool { return p.Z-s.floor > highestOwn+oneCeilingM })
	}
	covered := func(points []geom.Vec) (m2 float64) {
		cells := map[[2]int32]bool{}
		for _, p := range points {
			cells[p.XY().Cell(levelCellM)] = true
		}
		return float64(len(cells)) * levelCellM * levelCellM
	}
	if covered(ceilings) < min(covered(aloft), r.area())/2 { // it rises through the next storey
		ceilings = append(ceilings, aloft...)
	}
	if len(floors) < leastPatches || len(ceilings) < leastPatches {
		return false
	}
	floor, scatter := floorPlane(floors, s.lowestLevel(floors))
	r.floor = estimate{floor.Centre.Z, math.Hypot(leastHeightErrorM, 2*scatter)}
	return r.measureCeiling(floor, ceilings)
}

// measureCeiling reports false for a sliver that holds no cell.
func (r *room) measureCeiling(floor geom.Plane, ceilings []geom.Vec) bool {
	const extremes, nearCells = 0.03, 4
	polygon := r.polygon()
	grid := geom.GridOver[float64](geom.BoundsOf(polygon[0]...), cellM)
	var all []float64
	for _, p := range ceilings {
		all = append(all, floor.Distance(p))
		if cell := grid.At(p.XY()); cell != nil {
			*cell = max(*cell, floor.Distance(p)) // the highest, so that no lamp counts
		}
	}
	steps := spread(grid)
	var cells, nearSeen []float64 // over a low landing, the last step's underside would spread far
	for i, height := range grid.Cells {
		if !geom.Inside(grid.Centre(i), polygon...) {
			continue
		}
		cells = append(cells, height)
		if steps[i] <= nearCells {
			nearSeen = append(nearSeen, height)
		}
	}
	if nearSeen == nil {
		return false
	}
	band := densest(nearSeen, oneCeilingM)
	level := band[len(band)/2]
	main, deviation := middle(slices.DeleteFunc(all, func(h float64) bool { return math.Abs(h-level) > oneCeilingM/2 }))
	r.main = estimate{main, math.Hypot(r.floor.error, 2*deviation)}
	r.mean = r.main
	for _, height := range cells {
		if off := height - main; math.Abs(off) > oneCeilingM/2 {
			r.mean.value += off / float64(len(cells))
			r.mean.error += (cellM + math.Abs(off)/4) / float64(len(cells)) // its edges are only as good as the cells
		}
	}
	r.extent = span{geom.Quantile(cells, extremes), geom.Quantile(cells, 1-extremes)}
	if float64(len(band)) < leastMain*float64(len(nearSeen)) {
		r.main = r.mean
	}
	return true
}

// spread gives each empty cell the value of the nearest that has one, and returns how many cells away that is.
func spread(grid *geom.Grid[float64]) (steps []int) {
	steps = make([]int, len(grid.Cells))
	var queue []int
	for i, value := range grid.Cells {
		if value != 0 {
			queue = append(queue, i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		grid.Around(queue[0], 1, func(j int) {
			if grid.Cells[j] == 0 {
				grid.Cells[j] = grid.Cells[queue[0]]
				steps[j] = steps[queue[0]] + 1
				queue = append(queue, j)
			}
		})
	}
	return steps
}

// lowestLevel returns the lowest large level among some points, since tables and beds are level too. The treads that
// lead down from a landing are lower still, but each is smaller than the storey's own level.
func (s *storey) lowestLevel(points []geom.Vec) float64 {
	var heights []float64
	for _, p := range points {
		heights = append(heights, p.Z)
	}
	sizeAt := func(level float64) (n int) {
		for _, z := range heights {
			if math.Abs(z-level) < oneCeilingM/2 {
				n++
			}
		}
		return n
	}
	lowest := geom.Quantile(heights, 0.15)
	if lowest < s.floor-oneCeilingM && sizeAt(s.floor) > sizeAt(lowest) {
		return s.floor
	}
	return lowest
}

// floorPlane fits the level of some points that is at about a height.
func floorPlane(points []geom.Vec, about float64) (plane geom.Plane, deviation float64) {
	plane = geom.Plane{Centre: geom.Vec{Z: about}, Normal: geom.Vec{Z: 1}}
	const leastWidthM = 0.2
	for _, withinM := range []float64{0.08, 0.03, 0.01, 0.004} {
		var sum geom.Moments
		for _, p := range points {
			if math.Abs(plane.Distance(p)) < max(withinM, 2*deviation) {
				sum.Add(p)
			}
		}
		if sum.N < 3 {
			break
		}
		fitted := sum.Plane()
		if fitted.Width < leastWidthM {
			fitted.Normal = geom.Vec{Z: 1}
		}
		plane = fitted.Facing(fitted.Centre.Add(geom.Vec{Z: 1}))
		deviation = fitted.Thickness
	}
	return plane, deviation
}
