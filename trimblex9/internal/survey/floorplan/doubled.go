package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// A mirror that covers a whole wall leaves no face to find a hole in. Its room comes out twice as long: the same on
// both sides of its middle, with every station on one. So is an empty room, and there are two more clues: a door has a
// twin, and the furniture has. With both, the room ends at the mirror. With one, a scan cannot tell, and the
// uncertainty of the area takes in half of it.

// mirrorErrorM allows for the glass and its fixings, before the wall.
const mirrorErrorM = 0.015

// fold is a line about which a room is its own image. The stations stand in front of it.
type fold struct {
	line
	extent span // within the room
	clues  int
}

// endAtMirrors drops what shows in the folds that have both clues, and returns those.
func (s *storey) endAtMirrors() (mirrors []fold) {
	for _, r := range s.rooms {
		if f := s.foldOf(r); f.clues > 1 {
			mirrors = append(mirrors, f)
			top := r.floor.value + r.extent[1]
			s.dropImages(f.line, geom.BoundsOf(geom.XY{f.extent[0], r.floor.value}, geom.XY{f.extent[1], top}))
		}
	}
	return mirrors
}

// foldOf returns a room's fold, or one with no clues.
func (s *storey) foldOf(r *room) fold {
	for _, near := range r.rings[0] {
		for _, far := range r.rings[0] {
			f, ok := r.foldBetween(near, far)
			if !ok || !s.isOneSided(r, f) {
				continue
			}
			f.clues = s.cluesTo(r, f)
			if f.clues > 0 {
				return f
			}
		}
	}
	return fold{}
}

// foldBetween returns the line midway between two sides, if the room's corners are their own images in it.
func (r *room) foldBetween(near, far *side) (f fold, ok bool) {
	const cornerM = 0.15
	if !near.isFitted || !far.isFitted || near.way.Dot(far.way) > -sameWay || near.before(far.from) <= 0 {
		return f, false
	}
	middle := far.from.Add(far.to).Scale(0.5)
	f.line = line{middle.Add(near.nearest(middle)).Scale(0.5), far.way.Sub(near.way).Unit()}
	corners := r.rings[0].corners()
	var twins int
	var crossings []float64
	for _, e := range r.rings[0] {
		image := f.turned(e.from.At(0)).XY()
		if slices.ContainsFunc(corners, func(p geom.XY) bool { return p.Dist(image) < cornerM }) {
			twins++
		}
		if f.before(e.from)*f.before(e.to) < 0 {
			crossings = append(crossings, f.along(f.meet(e.line)))
		}
	}
	if len(crossings) != 2 {
		return f, false
	}
	f.extent = spanOf(crossings[0], crossings[1])
	return f, geom.Share(twins, len(corners)) > leastImage
}

// isOneSided reports whether the room's stations stood before a fold, and none saw it from behind.
func (s *storey) isOneSided(r *room, f fold) bool {
	const clearM = 0.4 // of a tripod from a wall
	for _, v := range s.views {
		if slices.Contains(r.stations, v.Number) && f.before(v.at.XY()) < clearM {
			return false
		}
		if f.before(v.at.XY()) > 0 || !s.holds(v) {
			continue
		}
		for along := f.extent[0] + capM; along < f.extent[1]-capM; along += capM {
			if v.Sees(v.move.Inverse().Point(f.at(along).At(v.at.Z))) == station.Through {
				return false
			}
		}
	}
	return r.stations != nil
}

// cluesTo counts what speaks for a mirror at a fold. It is zero if anything speaks against one.
func (s *storey) cluesTo(r *room, f fold) (clues int) {
	const leastFurniture, leastTwinned = 30, 0.7 // patches; a mirror shows sides of things that no station sees
	furniture, twinned, isContradicted := s.compareHalves(r, f)
	if isContradicted {
		return 0
	}
	if twinned >= leastFurniture && geom.Share(twinned, furniture) > leastTwinned {
		clues++
	}
	openings := s.openingsOf(r)
	hasTwinDoor := false
	for _, o := range openings {
		if f.before(o.at(o.extent()[0]))*f.before(o.at(o.extent()[1])) < 0 {
			return 0
		}
		image := f.turned(o.middle().At(0)).XY()
		isTwin := func(other *opening) bool { return other.isDoor && other.middle().Dist(image) < capM }
		hasTwin := o.isDoor && slices.ContainsFunc(openings, isTwin)
		if o.isDoor && !hasTwin && f.before(o.middle()) < 0 {
			return 0
		}
		hasTwinDoor = hasTwinDoor || hasTwin
	}
	if hasTwinDoor {
		clues++
	}
	return clues
}

// compareHalves counts the patches of furniture behind a fold, and those that have an original. The fold is
// contradicted if more than a few patches, on either side of it, have their image where beams found nothing.
func (s *storey) compareHalves(r *room, f fold) (furniture, twinned int, isContradicted bool) {
	const clearM, mostStrays = 0.15, 0.005
	polygon, sides := r.polygon(), r.sides()
	views := slices.DeleteFunc(slices.Clone(s.views), func(v *view) bool { return !slices.Contains(r.stations, v.Number) })
	var all, strays int
	for _, v := range views {
		back := v.move.Inverse()
		v.within(geom.BoundsOf(polygon[0]...).Grown(cellM), func(p *spot) {
			at, height := p.at.XY(), p.at.Z-r.floor.value
			isOnSide := slices.ContainsFunc(sides, func(e *side) bool { return e.isNear(at, clearM) })
			if !p.isClean || !isOnSide && !geom.Inside(at, polygon...) || height < clearM || height > r.extent[0]-clearM {
				return
			}
			all++
			if v.Sees(back.Point(f.turned(p.at))) == station.Through && !v.hasOriginal(f.line, p.at) {
				strays++
			}
			if isOnSide || f.before(at) > -clearM {
				return
			}
			furniture++
			if slices.ContainsFunc(views, func(other *view) bool { return other.hasOriginal(f.line, p.at) }) {
				twinned++
			}
		})
	}
	return furniture, twinned, geom.Share(strays, all) > mostStrays
}

// mirrorFace returns a face that is whole wall along a fold.
func (s *storey) mirrorFace(mirror fold) *face {
	var points []geom.XY
	for along := mirror.extent[0]; along < mirror.extent[1]; along += cellM / 2 {
		points = append(points, mirror.at(along))
	}
	f, _ := newFace(points, mirror.front())
	f.top = s.floor + s.ceiling
	f.leastErrorM = mirrorErrorM
	bounds := geom.BoundsOf(geom.XY{f.extent[0], 0}, geom.XY{f.extent[1], s.highest})
	f.elevation = &elevation{Grid: geom.GridOver[finding](bounds, cellM)}
	f.columns = slices.Repeat([]column{{topFlat: s.ceiling, standsFlat: true, isCapped: true}}, f.W)
	for i := range f.Cells {
		centre := f.Centre(i)
		f.note(solid, centre[0], math.Min(centre[1], s.ceiling))
	}
	return f
}
