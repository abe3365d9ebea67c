package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Beams seem to go through a mirror, and the wall behind it, as through an opening. But what they find there, turned
// back about the mirror's plane, is the room itself. The plane is not seen, so each that is parallel to the wall and
// no farther out than a wardrobe is tried. The next room may match by chance, but a real opening has a reveal, or was
// seen through from behind; and a mirror has wall above it, or a frame. Patches in a mirror are then left out.

const (
	// imageM is how far a turned patch may miss its original.
	imageM = 0.04
	// leastImage is the share of the patches that must have an original. The mirror sees some that no station does.
	leastImage = 0.6
	// mirrorRangeM is as far as a station looks for mirrors.
	mirrorRangeM = 8.0
	// A mirror stands this far before its wall on a cabinet, and on a wardrobe.
	cabinetM, wardrobeM = 0.2, 0.75
)

// glimpse is what one station saw through one hole in a plane.
type glimpse struct {
	line
	view  *view
	spots []spot
}

// dropMirrorImages reports whether there were any.
func (s *storey) dropMirrorImages() (found bool) {
	for _, f := range s.faces {
		if !s.mayHoldMirror(f) {
			continue
		}
		for _, v := range f.seenBy {
			for _, g := range f.glimpses(v) {
				if mirror, ok := s.mirrorOf(g); ok {
					s.dropImages(mirror.line, mirror.hole())
					found = true
				}
			}
		}
	}
	return found
}

// mayHoldMirror reports whether a face reaches the ceiling, and has a hole or ends at one.
func (s *storey) mayHoldMirror(f *face) bool {
	holed, high := false, false
	for x, c := range f.columns {
		holed = holed || c.deepBeams > 0 || c.topSolid == 0
		high = high || s.reachOf(f, x) == closed
	}
	return holed && high && f.extent.Length() > leastPartitionM/2
}

// glimpses returns what a station saw behind a face, and a wardrobe's length past its ends, hole by hole.
func (f *face) glimpses(v *view) (found []glimpse) {
	const apartM, leastSpots = 0.4, 3 * leastPatches
	standoff, foot := f.before(v.at.XY()), f.along(v.at.XY())
	near := common(
		span{f.extent[0] - widestGapM, f.extent[1] + widestGapM},
		span{foot - mirrorRangeM, foot + mirrorRangeM},
	)
	if standoff < grazingM || standoff > mirrorRangeM || near.Length() <= 0 {
		return nil
	}
	var spots []spot
	var last float64
	finish := func() {
		if len(spots) >= leastSpots {
			found = append(found, glimpse{f.line, v, spots})
		}
		spots = nil
	}
	v.between(f.at(near[0]), f.at(near[1]), func(p *spot) { // which goes round in order
		if at, ok := f.crossing(v, p.at); ok && p.isClean {
			if math.Abs(at.X-last) > apartM {
				finish()
			}
			spots = append(spots, *p)
			last = at.X
		}
	})
	finish()
	return found
}

// mirrorOf returns the glimpse with its line moved to the mirror's plane, if it is into one.
func (s *storey) mirrorOf(g glimpse) (mirror glimpse, ok bool) {
	const facingCosine, enough, enoughOfAll = 0.5, 24, 200
	// Floors and side walls match through any hole, so what faces it must match too.
	var facing []spot
	for _, p := range geom.Thin(g.spots, enoughOfAll) {
		if p.normal.XY().Dot(g.front()) > facingCosine {
			facing = append(facing, p)
		}
	}
	if len(facing) < leastPatches || s.isSeenFromBehind(g) {
		return mirror, false
	}
	facing = geom.Thin(facing, enough)
	best := leastImage
	for proud := 0.0; proud < min(wardrobeM, g.before(g.view.at.XY())-grazingM); proud += imageM / 2 {
		moved := g
		moved.origin = g.origin.Add(g.front().Scale(proud))
		if share := moved.matches(facing); share > best {
			best, mirror = share, moved
		}
	}
	if mirror.view == nil || mirror.matches(geom.Thin(g.spots, enoughOfAll)) < leastImage || s.hasReveal(g) {
		return mirror, false
	}
	proud, hole := g.before(mirror.origin), mirror.hole()
	isOnCabinet := proud < cabinetM && hole.Min[1] > s.floor+lowestTripodM
	hasWallAbove := mirror.isToppedAt(-proud)
	return mirror, (proud < imageM || isOnCabinet) && hasWallAbove || proud >= imageM && mirror.isToppedAt(0)
}

// matches returns the share of some spots that, turned about the line, lie on a surface that the station found.
func (g glimpse) matches(spots []spot) float64 {
	found := 0
	for i, p := range spots {
		if g.view.hasOriginal(g.line, p.at) {
			found++
		}
		if geom.Share(i+1-found, len(spots)) > 1-leastImage {
			break
		}
	}
	return geom.Share(found, len(spots))
}

// hasOriginal reports whether a place, turned about a line, lies on a surface that the station found.
func (v *view) hasOriginal(mirror line, image geom.Vec) bool {
	own := v.move.Inverse().Point(mirror.turned(image))
	original := v.Nearest(own, 1.5*cellM)
	return original != nil && math.Abs(own.Sub(original.Position()).Dot(original.Normal())) < imageM
}

// turned returns a place's image in the line's upright plane.
func (l line) turned(p geom.Vec) geom.Vec { return p.Sub(l.front().Scale(2 * l.before(p.XY())).At(0)) }

// hole returns the rectangle that the beams went through: along the line, and in z.
func (g glimpse) hole() (b geom.Bounds) {
	for _, p := range g.spots {
		if at, ok := g.crossing(g.view, p.at); ok {
			b.Add(geom.XY{at.X, at.Z})
		}
	}
	return b
}

// isSeenFromBehind reports whether a station behind the plane saw through the middle of the hole.
func (s *storey) isSeenFromBehind(g glimpse) bool {
	centre := g.hole().Centre()
	at := g.at(centre[0]).At(centre[1])
	return slices.ContainsFunc(s.views, func(v *view) bool {
		return g.before(v.at.XY()) < 0 && v.Sees(v.move.Inverse().Point(at)) == station.Through
	})
}

// hasReveal reports whether patches lie just behind the face, by the hole's jambs or its head, and no farther.
func (s *storey) hasReveal(g glimpse) bool {
	const rimM, deepestM = 0.2, 0.25
	hole := g.hole()
	found := 0
	g.view.between(g.at(hole.Min[0]-rimM), g.at(hole.Max[0]+rimM), func(p *spot) {
		at := g.local(p.at)
		isRim := hole.Grown(rimM).Holds(geom.XY{at.X, at.Z}) && at.Z > s.floor+underCeilingM
		if isRim && at.Y < -s.slack*sameFaceM && at.Y > -deepestM && at.Z < s.floor+s.ceilingAt(p.at.XY())-cellM {
			found++
		}
	})
	return found >= leastPatches
}

// isToppedAt reports whether wall or frame lies along most of the top of the hole, so far before its plane.
func (g glimpse) isToppedAt(before float64) bool {
	const aboveM, offM, leastShare = 0.35, 0.06, 0.7
	hole := g.hole()
	columns := map[int]bool{}
	g.view.between(g.at(hole.Min[0]), g.at(hole.Max[0]), func(p *spot) {
		at := g.local(p.at)
		isAbove := at.Z > hole.Max[1]-cellM && at.Z < hole.Max[1]+aboveM
		if isAbove && math.Abs(at.Y-before) < offM && !p.Level() {
			columns[geom.Floor(at.X/cellM)] = true
		}
	})
	return float64(len(columns))*cellM > leastShare*hole.Size()[0]
}

// dropImages takes from every station the patches that it saw through a rectangle of a plane.
func (s *storey) dropImages(mirror line, hole geom.Bounds) {
	const rimM = 0.15   // flat patches end short of the mirror's edges
	const cornerM = 0.6 // and where it runs into a corner, what shows in it is too shallow to count for the hole
	hole = hole.Grown(rimM)
	for _, v := range s.views {
		from := mirror.local(v.at)
		if from.Y < 0 {
			continue
		}
		isImage := func(i int32) bool {
			to := mirror.local(v.move.Point(v.Patches[i].Position()))
			at := from.Add(to.Sub(from).Scale(from.Y / (from.Y - to.Y)))
			if to.Y > -pastFaceM || !hole.Grown(cornerM).Holds(geom.XY{at.X, at.Z}) {
				return false
			}
			if !hole.Holds(geom.XY{at.X, at.Z}) && !v.hasOriginal(mirror, v.move.Point(v.Patches[i].Position())) {
				return false
			}
			v.images[&v.Patches[i]] = true
			return true
		}
		for sector := range v.sectors {
			v.sectors[sector] = slices.DeleteFunc(v.sectors[sector], isImage)
		}
	}
}
