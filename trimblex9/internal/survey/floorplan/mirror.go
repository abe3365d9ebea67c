package floorplan

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Beams seem to go through a mirror, as through a window. But what they find there, turned back about the wall's
// plane, is the room itself.

const (
	// imageM is how far a turned patch may miss its original: a mirror stands up to half of that proud of its wall.
	// The rooms either side of a real wall miss each other by its thickness, which is more.
	imageM = 0.04
	// leastImage is the share of the patches that must have an original. The mirror sees some that no station does.
	leastImage = 0.6
)

// isMirror goes by all that shows in an opening, and again by what faces it, since floors and side walls match through
// a hatch too. A door is never judged, for the next room may be as deep as this one by chance.
func (o *opening) isMirror(views []*view) bool {
	const facingCosine = 0.5
	if o.isDoor {
		return false
	}
	var all, facing []bool
	for _, v := range views {
		v.between(o.at(o.extent()[0]), o.at(o.extent()[1]), func(p *spot) {
			if !p.isClean || !o.shows(v, p.at) {
				return
			}
			found := v.saw(p.at.Sub(o.front().Scale(2 * o.before(p.at.XY())).At(0)))
			all = append(all, found)
			if p.normal.XY().Dot(o.front()) > facingCosine {
				facing = append(facing, found)
			}
		})
	}
	matches := func(found []bool) bool { return geom.Share(count(found, true), len(found)) > leastImage }
	return len(facing) >= leastPatches && matches(facing) && matches(all)
}

// shows reports whether a station sees a place through the opening.
func (o *opening) shows(v *view, at geom.Vec) bool {
	p, ok := o.crossing(v, at)
	return ok && overlap(o.extent(), span{p.X, p.X}) >= 0 && overlap(o.levels(), span{p.Z, p.Z}) >= 0
}

// crossing returns where a beam meets the opening's plane, in its frame, if it goes from the front to well behind.
func (o *opening) crossing(v *view, at geom.Vec) (geom.Vec, bool) {
	from, to := o.local(v.at), o.local(at)
	if from.Y < grazingM || to.Y > -thickestM/2 {
		return geom.Vec{}, false
	}
	return from.Add(to.Sub(from).Scale(from.Y / (from.Y - to.Y))), true
}

// saw reports whether the station found a surface at a place.
func (v *view) saw(at geom.Vec) bool {
	own := v.move.Inverse().Point(at)
	p := v.Nearest(own, 1.5*cellM)
	return p != nil && math.Abs(own.Sub(p.Position()).Dot(p.Normal())) < imageM
}

// isImage reports whether a place on a wall lies in a mirror, for a station that saw the wall.
func (s *storey) isImage(w *wall, at geom.XY) bool {
	for _, m := range s.mirrors {
		for _, v := range w.seenBy {
			if p, ok := m.crossing(v, at.At(0)); ok && overlap(m.extent(), span{p.X, p.X}) >= 0 {
				return true
			}
		}
	}
	return false
}
