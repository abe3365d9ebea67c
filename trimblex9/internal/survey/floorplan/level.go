package floorplan

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// level is what was seen above and below a place.
type level struct {
	floor   bool    // or something that stands on it
	clear   bool    // a beam went across it
	aloft   bool    // the ceiling of a higher storey
	ceiling float32 // height above the storey's floor of the highest seen, or zero
	soffit  float32 // and of the lowest
}

func (s *storey) isCeiling(p *spot) bool {
	const slabM = 0.05
	lowest := headroomM
	if p.isClean && p.normal.Z > -0.95 {
		lowest = lowestEavesM
	}
	return p.isFlat() && p.facesDown() && p.at.Z > s.floor+lowest && p.at.Z < s.top-slabM
}

// isAloft reports whether a spot is of a higher storey's ceiling, seen from this one.
func (s *storey) isAloft(v *view, p *spot) bool {
	return p.isFlat() && p.facesDown() && p.at.Z > s.top+headroomM && v.at.Z < s.floor+highestTripodM
}

func (s *storey) isUnderfoot(p *spot) bool {
	return p.isFlat() && p.normal.Z > 0.9 && p.at.Z > s.floor-leastStoreyM/2 && p.at.Z < min(s.floor+leastStoreyM, s.top)
}

// gatherLevels maps where floor and ceiling were seen, and finds the height of the ceiling.
func (s *storey) gatherLevels() {
	var bounds geom.Bounds
	s.eachSpot(func(v *view, p *spot) {
		if v.isRoofed && (s.isCeiling(p) || s.isAloft(v, p)) {
			bounds.Add(p.at.XY())
		}
	})
	const marginM = 8 // for a stairwell, and the far end of a corridor, whose ceiling the beams only graze
	s.levels = geom.GridOver[level](bounds.Grown(marginM), levelCellM)
	lowestFirst := func(a, b *view) int { return cmp.Compare(a.at.Z, b.at.Z) }
	for _, v := range slices.SortedStableFunc(slices.Values(s.views), lowestFirst) {
		v.each(func(p *spot) { s.noteLevel(v, p) })
	}
	var heights []float64
	for _, cell := range s.levels.Cells {
		if cell.ceiling > 0 {
			heights = append(heights, float64(cell.ceiling))
		}
	}
	if m2 := float64(len(heights)) * levelCellM * levelCellM; m2 >= leastCeilingM2 {
		s.ceiling = geom.Quantile(heights, 0.9)
		s.highest = max(s.ceiling, geom.Quantile(heights, 1-leastCeilingM2/m2))
	}
}

// noteLevel must be given the lowest stations first.
func (s *storey) noteLevel(v *view, p *spot) {
	switch cell := s.levels.At(p.at.XY()); {
	case cell == nil:
	case s.isCeiling(p):
		if height := float32(p.at.Z - s.floor); !s.looksOverCeiling(v, p) {
			cell.ceiling = max(cell.ceiling, height)
			cell.soffit = min(cmp.Or(cell.soffit, height), height)
		}
	case s.isUnderfoot(p):
		cell.floor = true
	case s.isAloft(v, p):
		cell.aloft = true
	}
}

// looksOverCeiling reports whether a station, as on a stair, stands higher than the ceiling at a spot's place.
func (s *storey) looksOverCeiling(v *view, p *spot) bool {
	cell := s.levels.At(p.at.XY())
	return cell != nil && cell.soffit > headroomM && s.floor+float64(cell.soffit) < v.at.Z
}

// isOverSlab reports whether a spot lies a storey above a broad ceiling, past which it was seen up a stair's well.
func (s *storey) isOverSlab(p *spot) bool {
	const reach, leastCells = 1, 5 // no lamp covers that many of the nine
	i, ok := s.levels.Index(p.at.XY())
	below := 0
	if ok {
		s.levels.Around(i, reach, func(j int) {
			if soffit := float64(s.levels.Cells[j].soffit); soffit > 0 && s.floor+soffit+leastStoreyM < p.at.Z {
				below++
			}
		})
	}
	return below >= leastCells
}

// markClear follows each station's longest beams. They show the far end of a corridor, whose floor they hardly touch.
func (s *storey) markClear() {
	const shortM = 2 * levelCellM // so that no cell of a wall is marked
	for _, v := range s.views {
		if !v.isRoofed || v.at.Z < s.floor || v.at.Z > s.floor+s.ceiling {
			continue
		}
		for sector := range bearings {
			var longest geom.XY
			v.sweep(sector, sector, func(p *spot) {
				beam := p.at.Sub(v.at).XY()
				if p.at.Z > s.floor && p.at.Z < s.floor+s.ceiling && beam.Dot(beam) > longest.Dot(longest) {
					longest = beam
				}
			})
			way := longest.Unit()
			for along, end := 0.0, longest.Len()-shortM; along < end; along += levelCellM {
				if cell := s.levels.At(v.at.XY().Add(way.Scale(along))); cell != nil {
					cell.clear = true
				}
			}
		}
	}
}

// isSeen reports whether anything shows a place to be open.
func (s *storey) isSeen(p geom.XY) bool { return s.levelAt(p) != level{} }

// levelAt is zero outside the map.
func (s *storey) levelAt(p geom.XY) level { return *cmp.Or(s.levels.At(p), &level{}) }

func (s *storey) eachSpot(visit func(*view, *spot)) {
	for _, v := range s.views {
		v.each(func(p *spot) { visit(v, p) })
	}
}

// ceilingAt returns the height above the floor of the ceiling near a place, or the storey's.
func (s *storey) ceilingAt(p geom.XY) float64 {
	var highest float32 // of some cells, since the underside of a lintel fills one
	if i, ok := s.levels.Index(p); ok {
		s.levels.Around(i, 1, func(j int) { highest = max(highest, s.levels.Cells[j].ceiling) })
	}
	if highest == 0 {
		return s.ceiling
	}
	return min(float64(highest), s.ceiling)
}
