package floorplan

import "slices"

// markWallUnits finds cupboards that hang from the ceiling to below a person's height, as in a kitchen. They are no
// wall, and the face that shows under them is one.
func (s *storey) markWallUnits() {
	const leastColumns, deepestM = 3, 0.7
	for _, f := range s.faces {
		for _, run := range runs(f.W, func(x int) bool { return f.hangsLow(x) || f.columns[x].topSolid == 0 }) {
			hanging := slices.DeleteFunc(slices.Clone(f.columns[run[0]:run[1]]), func(c column) bool { return !c.standsFlat })
			if len(hanging) < leastColumns {
				continue
			}
			from, to := f.at(f.edgeOf(run[0])), f.at(f.edgeOf(run[1]))
			for x := run[0]; x < run[1]; x++ {
				f.columns[x].isUnit = true
			}
			for _, back := range s.faces {
				behind := back.before(from.Add(to).Scale(0.5))
				if back.way.Dot(f.way) > sameWay && behind > shallowestM && behind < deepestM && s.reachesUp(f, run) {
					back.capBelow(spanOf(back.along(from), back.along(to)), f.columns[(run[0]+run[1])/2].foot)
				}
			}
		}
	}
}

// hangsLow reports whether a column ends between a worktop and a person's height, with something close behind the gap.
func (f *face) hangsLow(x int) bool {
	const worktopM = 1.1
	c := f.columns[x]
	return c.foot > worktopM && c.foot < headroomM && c.beams > 0 && c.deepBeams == 0
}

// reachesUp reports whether the middle of a run of columns rises to the ceiling.
func (s *storey) reachesUp(f *face, run [2]int) bool {
	x := (run[0] + run[1]) / 2
	return f.columns[x].topSolid > s.ceilingBefore(f, x)-underCeilingM
}

// capBelow takes a stretch for wall where it rises to the underside of a cupboard, and nobody saw beyond it.
func (f *face) capBelow(stretch span, underside float64) {
	for x := range f.columns {
		c := &f.columns[x]
		if overlap(stretch, span{f.edgeOf(x), f.edgeOf(x + 1)}) > 0 && c.topSolid > underside-underCeilingM {
			c.isCapped = c.isCapped || c.topBeyond < c.topSolid
		}
	}
}
