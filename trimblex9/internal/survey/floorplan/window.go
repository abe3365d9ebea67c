package floorplan

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// markTallWindows finds the windows that leave too little wall above them to be seen. Each has wall beneath it and at
// both ends, as a worktop between two tall cupboards has too; but only a window shows the sky, with no other
// wall close behind it.
func (s *storey) markTallWindows(f *face) {
	const leastPier, leastSky, mostBacked = 3, 0.2, 0.3 // columns, and shares of them
	isLow := func(x int) bool { return s.reachOf(f, x) != closed }
	isLight := func(x int) bool {
		return f.columns[x].stands() && (isLow(x) || f.columns[x].topThrough > headroomM || f.hasSky(x))
	}
	isBacked := func(x int) bool { return f.columns[x].isBacked }
	isPier := func(x int) bool { return f.columns[x].standsFlat && !isLow(x) }
	among := func(first, end int, test func(int) bool) (n int) {
		for x := max(first, 0); x < min(end, f.W); x++ {
			if test(x) {
				n++
			}
		}
		return n
	}
	for _, run := range runs(f.W, isLight) {
		first, end := run[0], run[1]
		piers := min(among(first-2*leastPier, first, isPier), among(end, end+2*leastPier, isPier))
		sky := geom.Share(among(first, end, f.hasSky), end-first)
		backed := geom.Share(among(first, end, isBacked), end-first)
		if piers < leastPier || sky < leastSky || backed > mostBacked || among(first, end, isLow) == 0 {
			continue
		}
		for x := first; x < end; x++ {
			f.columns[x].isTallWindow = true
			f.columns[x].isCapped = true
		}
	}
}

// hasSky reports whether beams left through a column, above head height, and never came back.
func (f *face) hasSky(x int) bool {
	for y := geom.Floor(headroomM / cellM); y < f.H; y++ {
		if f.Cells[y*f.W+x]&(blank|solid) == blank {
			return true
		}
	}
	return false
}
