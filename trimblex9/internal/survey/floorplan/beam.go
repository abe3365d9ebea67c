package floorplan

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// What hangs from the ceiling, with room to walk under it, is either the lintel of an opening, which closes a room, or
// a beam or bulkhead, which does not.

const (
	// singleDoorM is the widest opening that needs no wall beside it: a door that fills the end of a passage.
	singleDoorM = 1.2
	// widestDoorM and highestDoorM bound the openings that need no more than a jamb.
	widestDoorM, highestDoorM = 2.8, 2.6
	// deepestBeamM is the most that a beam hangs below its ceiling.
	deepestBeamM = 0.8
	// widePier is how many of the pierColumns beside an opening must be wall, for that to be more than a column.
	widePier, pierColumns = 9, 12
)

// overhead says what closes a room, of the things that hang from its ceiling.
type overhead int

const (
	onlyLintels overhead = iota
	beamsToo
)

// closeAtBeams ends a room that the scans do not close at its beams, if these and its walls close the part where
// all its stations stood. That part can be measured, and the rest was only glimpsed.
func (s *storey) closeAtBeams() {
	const leastWalled = 0.4 // of its outline; a bay of a hall has less
	var bays []*room
	for i, r := range s.rooms {
		if r.isEnclosed() {
			continue
		}
		if bays == nil {
			bays = s.findRooms(s.findWalls(beamsToo))
		}
		for _, bay := range bays {
			if slices.Equal(bay.stations, r.stations) && bay.isEnclosed() && bay.share(column.isWall) > leastWalled {
				bay.endsAtBeams = true
				s.rooms[i] = bay
			}
		}
	}
}

func (c column) isSolid() bool { return c.topSolid > 0 }
func (c column) isWall() bool  { return c.isSolid() && !c.hangs() }
func (c column) hangs() bool   { return c.head > 0 && !c.stands() && c.topThrough > 0 }
func (c column) stands() bool  { return c.lowSolids > 1 }
func (c column) isWhole() bool { return c.stands() && (c.isCapped || 2*c.beams < c.lowSolids) }

func (c column) isOpenAbove() bool { return c.topThrough > headroomM && !c.isWhole() }

// isOpenBelow reports whether a column has room under whatever is overhead.
func (f *face) isOpenBelow(x int) bool { return !f.columns[x].stands() || f.columns[x].isOpenAbove() }

// openUnderBeams takes away what hangs from the ceiling and is no lintel, and whatever stands under it.
func (f *face) openUnderBeams(reaches []reach) {
	const leastHanging = 3
	for _, run := range runs(f.W, f.isOpenBelow) {
		hanging := slices.DeleteFunc(slices.Clone(f.columns[run[0]:run[1]]), func(c column) bool { return !c.hangs() })
		if len(hanging) >= leastHanging && !f.isLintel(run[0], run[1]) {
			for x := run[0]; x < run[1]; x++ {
				reaches[x] = seenOver
			}
		}
	}
}

// isLintel judges a run of columns that are open below something.
func (f *face) isLintel(first, end int) bool {
	var heads, drops []float64
	var under span // in columns
	var beams, deep int
	for x := first; x < end; x++ {
		if c := f.columns[x]; c.hangs() || c.head > 0 && c.isOpenAbove() {
			if heads == nil {
				under[0] = float64(x)
			}
			under[1] = float64(x + 1)
			heads = append(heads, c.head)
			drops = append(drops, c.topSolid-c.head)
			beams += c.beams
			deep += c.deepBeams
		}
	}
	width := under.Length() * cellM
	for _, c := range f.columns[int(under[0]):int(under[1])] {
		if !c.isSolid() && c.topThrough == 0 { // hidden, as is the wall between two doors by their open leaves
			width -= cellM
		}
	}
	before, after := f.pier(first-pierColumns, first), f.pier(end, end+pierColumns)
	goesOn := first == 0 && f.columns[0].isOpenAbove() || end == f.W && f.columns[end-1].isOpenAbove()
	switch {
	case f.showsSky(first, end), f.columns[int(under[0]+under[1])/2].isGlazed, min(before, after) >= widePier:
		return true
	case max(before, after) >= widePier && geom.Median(drops) > deepestBeamM:
		return true
	case width > widestDoorM || slices.Min(heads) > highestDoorM:
		return false
	case goesOn:
		return max(before, after) >= widePier && width <= singleDoorM
	case width <= singleDoorM:
		return true
	}
	isBulkhead := min(before, after) == 0 && 10*deep < beams // a wall stands close behind it
	return max(before, after) > 0 && !isBulkhead
}

// pier counts the columns in which flat wall stands.
func (f *face) pier(first, end int) (n int) {
	for _, c := range f.columns[max(first, 0):min(end, f.W)] {
		if c.standsFlat && !c.isOpenAbove() {
			n++
		}
	}
	return n
}

// showsSky reports whether most beams that rose through some columns never came back.
func (f *face) showsSky(first, end int) bool {
	const eyeM = 1.8
	var blanks, throughs int
	for y := int(eyeM / cellM); y < f.H; y++ {
		for x := first; x < end; x++ {
			switch found := f.Cells[y*f.W+x]; {
			case float64(y)*cellM > f.columns[x].head:
			case found&(blank|beyond) == blank: // though a slanting beam met the frame
				blanks++
			case found&through != 0:
				throughs++
			}
		}
	}
	return blanks > max(throughs, leastOpenCells)
}
