package floorplan

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// A stair's well counts as floor. Most are smaller than leastVoidM2, and one over a flight may be up to largestWellM2.
const leastVoidM2, largestWellM2 = 10.0, 25.0

// void is a part of a room that has no floor, as before a gallery.
type void struct {
	corners []geom.XY // of the rectangle round it
	area    estimate
}

// voidsIn returns the large regions of a room in which beams crossed the level of its floor.
func (s *storey) voidsIn(r *room, below []flight) (voids []void) {
	const rim, cellM2 = 2, levelCellM * levelCellM // beams are not known to be clear within that many cells of a surface
	polygon := r.polygon()
	grid := geom.GridOver[bool](geom.BoundsOf(polygon[0]...), levelCellM)
	isFloorless := func(i int) bool {
		return !s.levelAt(grid.Centre(i)).floor && geom.Inside(grid.Centre(i), polygon...)
	}
	for _, v := range s.views {
		back := v.move.Inverse()
		for i := range grid.Cells {
			under := grid.Centre(i).At(r.floor.value - cellM)
			grid.Cells[i] = grid.Cells[i] || v.Sees(back.Point(under)) == station.Through && isFloorless(i)
		}
	}
	for _, region := range grid.Regions(func(i int) bool { return grid.Cells[i] }, nil) {
		if float64(len(region))*cellM2 < leastVoidM2 {
			continue
		}
		cells := map[int]bool{}
		for _, i := range region {
			grid.Around(i, rim, func(j int) { cells[j] = cells[j] || isFloorless(j) })
		}
		var places []geom.XY
		for i, isVoid := range cells {
			if isVoid {
				places = append(places, grid.Centre(i))
			}
		}
		size := estimate{float64(len(places)) * cellM2, float64(len(cells)-len(region)) * cellM2 / 2}
		corners := rectangleRound(places, r.way())
		risesIn := func(f flight) bool { return geom.Inside(f.at((f.run[0]+f.run[1])/2), corners) }
		if size.value > largestWellM2 || !slices.ContainsFunc(below, risesIn) {
			voids = append(voids, void{corners, size})
		}
	}
	return voids
}

// rectangleRound returns the corners of the least one that holds some places, with a side along a direction.
func rectangleRound(places []geom.XY, way geom.XY) []geom.XY {
	var b geom.Bounds
	for _, p := range places {
		b.Add(geom.XY{p.Dot(way), p.Dot(way.Left())})
	}
	corners := []geom.XY{b.Min, {b.Max[0], b.Min[1]}, b.Max, {b.Min[0], b.Max[1]}}
	for i, p := range corners {
		corners[i] = p.Turn(way)
	}
	return corners
}
