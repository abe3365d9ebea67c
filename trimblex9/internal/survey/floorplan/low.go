package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// lowFace is a stretch of a face that stands on the floor and was seen over.
type lowFace struct {
	*face
	span span
	top  float64
}

// lowWalls returns both faces of each partition that stops short of the ceiling. It is longer than a door's leaf, and
// thinner than furniture.
func (r reporter) lowWalls() [][2]geom.XY {
	const thickestM, sameM = 0.22, 0.15
	var lows []lowFace
	for _, f := range r.faces {
		lows = append(lows, r.lowFacesOf(f)...)
	}
	out := [][2]geom.XY{}
	for i, a := range lows {
		for _, b := range lows[:i] {
			other := spanOf(a.along(b.at(b.span[0])), a.along(b.at(b.span[1])))
			shared := common(a.span, other)
			middle := a.at((shared[0] + shared[1]) / 2)
			thickness, ok := a.backOf(b.line, middle)
			holds := func(one *room) bool { return geom.Inside(middle, one.polygon()...) }
			if !ok || thickness > thickestM || shared.Length() < singleDoorM || math.Abs(a.top-b.top) > sameM ||
				!slices.ContainsFunc(r.rooms, holds) {
				continue
			}
			from, to := a.at(min(a.span[0], other[0])), a.at(max(a.span[1], other[1]))
			out = append(out,
				[2]geom.XY{r.place(from), r.place(to)},
				[2]geom.XY{r.place(b.nearest(to)), r.place(b.nearest(from))})
		}
	}
	return out
}

func (s *storey) lowFacesOf(f *face) (lows []lowFace) {
	const lowestM = 1.0 // above the back of a sofa
	isLow := func(x int) bool { return f.columns[x].topSolid > lowestM && s.reachOf(f, x) != closed }
	for _, run := range runs(f.W, isLow) {
		middle := (run[0] + run[1]) / 2
		if top := f.columns[middle].topSolid; f.isFilled(middle, top) {
			own := span{f.extent[0] - cellM, f.extent[1] + cellM} // past that, the walls that it meets look solid too
			lows = append(lows, lowFace{f, common(span{f.edgeOf(run[0]), f.edgeOf(run[1])}, own), top})
		}
	}
	return lows
}
