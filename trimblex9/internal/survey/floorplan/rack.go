package floorplan

import "slices"

// Goods on racking reach up to the deck above them as a wall does to its ceiling. But beams pass between one tier and
// the next, and the whole ends far below the roof.

// isLoad reports whether a short stretch of a face is of goods in tiers.
func (s *storey) isLoad(f *face, first, end int) bool {
	const widestM, clearM = 1.5, 1.0 // more than a pallet, and than a beam is deep
	isLow := f.top-s.floor < s.ceiling-clearM
	hasSky := slices.ContainsFunc(runs(end-first, func(x int) bool { return f.hasSky(first + x) }),
		func(run [2]int) bool { return run[1]-run[0] > 1 })
	return float64(end-first)*cellM < widestM && isLow && !hasSky && f.isStacked(first, end)
}

// isStacked reports whether most of some columns have a gap, with surface above and below it.
func (f *face) isStacked(first, end int) bool {
	const kneeM = 0.3 // lower surface may be the floor's
	stacked := 0
	for x := first; x < end; x++ {
		foot := f.columns[x].topSolid
		for y := min(f.H, int(foot/cellM)) - 1; y >= int(kneeM/cellM); y-- {
			if f.Cells[y*f.W+x]&solid != 0 {
				foot = float64(y) * cellM
			}
		}
		if f.cellsIn(x, span{foot, f.columns[x].topSolid}, through, solid) > 0 {
			stacked++
		}
	}
	return 3*stacked > 2*(end-first) // beams pass the edges of anything
}
