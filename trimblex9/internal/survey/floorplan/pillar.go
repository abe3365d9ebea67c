package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A pillar that was seen from one quarter shows two faces, and one under a beam ends below the ceiling. Either way it
// makes no hole among the cells. So pillars are also sought as pairs of narrow faces that meet in an outer corner.

// widestPillarM is the most that is taken for a pillar's face.
const widestPillarM = 1.0

// redrawPillars finds the pillars afresh where cells gave one a guessed side, and keeps the old hole if it finds none.
func (s *storey) redrawPillars() {
	rough := map[*room][]ring{}
	for _, r := range s.rooms {
		for i := len(r.rings) - 1; i > 0; i-- {
			isNarrow := !slices.ContainsFunc(r.rings[i], func(e *side) bool { return e.length() > widestPillarM })
			if isNarrow && slices.ContainsFunc(r.rings[i], func(e *side) bool { return !e.isFitted }) {
				rough[r] = append(rough[r], r.rings[i])
				r.rings = slices.Delete(r.rings, i, i+1)
			}
		}
	}
	s.addPillars()
	for _, r := range s.rooms {
		for _, hole := range rough[r] {
			bounds := geom.BoundsOf(hole.corners()...)
			if !slices.ContainsFunc(
				r.rings[1:],
				func(other ring) bool { return bounds.Meets(geom.BoundsOf(other.corners()...)) },
			) {
				r.rings = append(r.rings, hole)
			}
		}
	}
}

// addPillars makes a hole in its room for each pillar that has none.
func (s *storey) addPillars() {
	const square, meetM, narrowestM = 0.98, 0.25, 0.15
	var shafts []*wall
	for _, f := range s.faces {
		shafts = append(shafts, s.shaftsOf(f)...)
	}
	for _, a := range shafts {
		for _, b := range shafts {
			if a.way.Cross(b.way) > -square {
				continue
			}
			corner := a.meet(b.line)
			if corner.Dist(a.at(a.span[1])) > meetM || corner.Dist(b.at(b.span[0])) > meetM {
				continue
			}
			from, to := a.at(a.span[0]), b.at(b.span[1])
			if min(from.Dist(corner), to.Dist(corner)) > narrowestM {
				s.addPillar(pillarRing([]geom.XY{from, corner, to, from.Add(to).Sub(corner)}, shafts))
			}
		}
	}
	for _, r := range s.rooms {
		s.addRoundPillars(r)
	}
}

// shaftsOf returns the narrow stretches of a face that rise from the floor to a ceiling or a beam.
func (s *storey) shaftsOf(f *face) (shafts []*wall) {
	rises := func(x int) bool { // with no gap above a person's height
		head := f.columns[x].head
		return head > 0 && head < headroomM+2*cellM && f.isFilled(x, headroomM)
	}
	for _, run := range runs(f.W, rises) {
		var top float64
		for _, c := range f.columns[run[0]:run[1]] {
			top = max(top, c.topSolid)
		}
		w := &wall{face: f, span: span{f.edgeOf(run[0]), f.edgeOf(run[1])}}
		if f.columns[run[0]].beams > 0 { // so it is only partly the face's
			w.span[0] += cellM / 2
		}
		if f.columns[run[1]-1].beams > 0 {
			w.span[1] -= cellM / 2
		}
		isShaft := w.span.Length() < widestPillarM && !f.isStacked(run[0], run[1])
		if isShaft && s.endsOverhead(w.at((w.span[0]+w.span[1])/2), top) {
			shafts = append(shafts, w)
		}
	}
	return shafts
}

// endsOverhead reports whether a shaft ends at the ceiling or a beam. A wardrobe beside a door passes the door's head.
func (s *storey) endsOverhead(p geom.XY, top float64) bool {
	soffit := s.soffitNear(p)
	return top > soffit-cellM && (top < soffit+underCeilingM || top > s.ceilingAt(p)-underCeilingM)
}

// soffitNear returns the height of the lowest thing overhead near a place. Where none was seen, it is a person's.
func (s *storey) soffitNear(p geom.XY) float64 {
	const reach = 3 // cells
	lowest := math.Inf(1)
	if i, ok := s.levels.Index(p); ok {
		s.levels.Around(i, reach, func(j int) {
			if soffit := s.levels.Cells[j].soffit; soffit > 0 {
				lowest = min(lowest, float64(soffit))
			}
		})
	}
	if math.IsInf(lowest, 1) {
		return max(headroomM, s.ceiling-deepestBeamM)
	}
	return lowest
}

// pillarRing joins clockwise corners, and gives each side the shaft that lies along it.
func pillarRing(corners []geom.XY, shafts []*wall) (r ring) {
	for i, from := range corners {
		to := corners[(i+1)%len(corners)]
		e := &side{line: lineThrough(from, to), from: from, to: to}
		for _, w := range shafts {
			if w.way.Dot(e.way) > sameWay && e.isNear(w.at((w.span[0]+w.span[1])/2), capErrorM) {
				e.walls = append(e.walls, w)
			}
		}
		r = append(r, e)
	}
	r.fit()
	return r
}

// addPillar adds a ring to the room in which it stands clear of all sides.
func (s *storey) addPillar(pillar ring) {
	corners := pillar.corners()
	centre := geom.BoundsOf(corners...).Centre()
	if slices.ContainsFunc(s.flights, func(f flight) bool { return f.covers(centre) }) { // the top of a solid stair
		return
	}
	for _, r := range s.rooms {
		isClear := !slices.ContainsFunc(corners, func(p geom.XY) bool {
			return !geom.Inside(p, r.polygon()...) ||
				slices.ContainsFunc(r.sides(), func(e *side) bool { return e.isNear(p, capM) })
		})
		if isClear {
			pillar.square(r.way())
			r.rings = append(r.rings, pillar)
		}
	}
}
