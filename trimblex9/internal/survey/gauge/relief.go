package gauge

import (
	"maps"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// leastStepM is the least change of depth that is drawn as an edge.
	leastStepM = 0.015
	waverM     = 0.025
	// A shorter edge is a speck, in metres and in cells.
	shortestEdgeM, shortestEdgeCells = 0.1, 3
	// Over fewer cells, a few ragged ones pass for a slope.
	shortestSlopeCells = 12
)

// relief is the depth of what is nearest in each cell of a view.
type relief struct {
	cellM float64
	depth map[[2]int32]float32
}

func (v relief) put(key [2]int32, depth float32) {
	if old, taken := v.depth[key]; !taken || depth < old {
		v.depth[key] = depth
	}
}

// filled returns the view in the finest cells that its points fill, so that gaps between them are not taken for edges.
func (v relief) filled() relief {
	const enough, coarsestM = 0.9, 0.08
	for v.cellM < coarsestM && v.filledShare() < enough {
		coarser := relief{2 * v.cellM, map[[2]int32]float32{}}
		for key, depth := range v.depth {
			coarser.put([2]int32{key[0] >> 1, key[1] >> 1}, depth)
		}
		v = coarser
	}
	return v
}

// filledShare returns the share of cells whose next neighbours, across and up, hold points too.
func (v relief) filledShare() float64 {
	filled := 0
	for key := range v.depth {
		_, across := v.depth[[2]int32{key[0] + 1, key[1]}]
		_, above := v.depth[[2]int32{key[0], key[1] + 1}]
		if across && above {
			filled++
		}
	}
	return geom.Share(filled, len(v.depth))
}

// closeGaps fills the few cells between two that hold points, where the scans are thinner than elsewhere.
func (v relief) closeGaps() {
	const widest = 4 // cells
	for _, way := range [...][2]int32{{1, 0}, {0, 1}} {
		added := map[[2]int32]float32{}
		for key, here := range v.depth {
			along := func(steps int32) [2]int32 { return [2]int32{key[0] + steps*way[0], key[1] + steps*way[1]} }
			for gap := int32(0); gap <= widest; gap++ {
				beyond, seen := v.depth[along(gap+1)]
				if !seen {
					continue
				}
				for k := range gap {
					added[along(k+1)] = max(here, beyond)
				}
				break
			}
		}
		maps.Copy(v.depth, added)
	}
}

// lines returns the straight edges. Those that face each of the four ways are traced apart, so that the two sides
// of a pipe stay two lines, and the rim of a speck makes none.
func (v relief) lines() (lines []segment) {
	// An edge may miss a cell, and wavers between two rows of them where they are as fine as the scanner's noise.
	l := leeway{band: max(0.75*v.cellM, min(1.1*v.cellM, waverM)), leastGap: max(2.3*v.cellM, shortestEdgeM/2)}
	l.widestGap = l.leastGap
	step := max(leastStepM, v.noise())
	for _, way := range [...][2]int32{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		facing := geom.XY{float64(way[0]), float64(way[1])}
		found, _ := trace(v.edges(way, step), l)
		for _, line := range found {
			across := line[1].Sub(line[0]).Dot(facing)
			along := math.Abs(line[1].Sub(line[0]).Cross(facing))
			switch {
			case along < max(shortestEdgeM, shortestEdgeCells*v.cellM, math.Abs(across)):
			case math.Abs(across) <= v.cellM: // the cells cannot tell it from square
				half := facing.Scale(across / 2)
				lines = append(lines, segment{line[0].Add(half), line[1].Sub(half)})
			case along >= shortestSlopeCells*v.cellM:
				lines = append(lines, line)
			}
		}
	}
	return joinCorners(lines, l.leastGap)
}

// noise returns a change of depth between two cells that the scanner's scatter rarely makes.
func (v relief) noise() float64 {
	const sigmas = 4
	var changes []float64
	for key, here := range v.depth {
		if next, seen := v.depth[[2]int32{key[0], key[1] + 1}]; seen {
			changes = append(changes, math.Abs(float64(next-here)))
		}
	}
	return sigmas * madToSigma * geom.Median(changes)
}

// edges returns the places where, going one way, the depth falls by a step or what was seen ends, in a fixed order.
func (v relief) edges(way [2]int32, step float64) (points []geom.XY) {
	for key, here := range v.depth {
		at := func(steps int32) (float64, bool) {
			depth, seen := v.depth[[2]int32{key[0] + steps*way[0], key[1] + steps*way[1]}]
			return float64(depth - here), seen
		}
		next, seen := at(1)
		// A slope falls away as much before the cell as after it.
		slope, _ := at(-1)
		if !seen || next > step+1.5*min(max(-slope, 0), 2*v.cellM) {
			twice := geom.XY{float64(2*key[0] + 1 + way[0]), float64(2*key[1] + 1 + way[1])}
			points = append(points, twice.Scale(v.cellM/2))
		}
	}
	slices.SortFunc(points, func(a, b geom.XY) int { return slices.Compare(a[:], b[:]) })
	return points
}
