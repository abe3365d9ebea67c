package floorplan

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Beams go through a glazed partition as under a beam. Its frame tells them apart: posts, no more than a pane apart.

// markGlazing finds the stretches that hang over a row of posts, and makes each post solid, so that it parts two panes.
func (f *face) markGlazing() {
	const leastPanes, widestPaneM = 3, 1.6
	isTooWide := func(pane [2]int) bool { return float64(pane[1]-pane[0])*cellM > widestPaneM }
	mayBeGlazed := func(x int) bool { // a post may fill its column
		return f.isOpenBelow(x) || x > 0 && x < f.W-1 && f.isOpenBelow(x-1) && f.isOpenBelow(x+1)
	}
	for _, run := range runs(f.W, mayBeGlazed) {
		first, n := run[0], run[1]-run[0]
		panes := runs(n, func(x int) bool { return !f.isPost(first + x) })
		panes = slices.DeleteFunc(panes, func(pane [2]int) bool { return !f.columns[first+(pane[0]+pane[1])/2].hangs() })
		if len(panes) < leastPanes || slices.ContainsFunc(panes, isTooWide) {
			continue
		}
		for x := first + panes[0][0]; x < first+panes[len(panes)-1][1]; x++ {
			f.columns[x].isGlazed = true
			for y := 0; y < f.H && f.isPost(x); y++ {
				f.Cells[y*f.W+x] |= solid
			}
		}
	}
}

// isPost reports whether a column has framing from the floor to a person's height. If that wavers between two
// columns, the fuller has it.
func (f *face) isPost(x int) bool {
	const leastShare = 0.7
	own := f.cellsIn(x, span{0, headroomM}, framing, 0)
	shared := 0
	for y := range min(geom.Floor(headroomM/cellM), f.H) {
		if slices.ContainsFunc(
			f.Cells[y*f.W+max(x-1, 0):y*f.W+min(x+2, f.W)],
			func(c finding) bool { return c&framing != 0 },
		) {
			shared++
		}
	}
	return float64(shared)*cellM > leastShare*headroomM && 2*own >= shared
}

// findKerb makes a window of a pane that seemed a door, if the points show a rail across its foot.
func (o *opening) findKerb(sightings []*sighting) {
	const lowestM = 0.04 // a threshold is lower
	o.isDoor = false
	o.measureEdge(sillEdge, sightings)
	if sill := o.edges[sillEdge]; sill.value-sill.error < o.room.floor.value+lowestM {
		o.isDoor = true
		o.edges[sillEdge] = o.room.floor
	}
}
