package floorplan

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	// Cosines between a patch's normal and a face's.
	facingAlike = 0.97
	facingAskew = 0.6
	// ledgeM is how near a face's plane a ledge or the edge of a slab lies.
	ledgeM = 0.15
)

// beamEnd is a patch as it lies to a face. Lengths are in metres.
type beamEnd struct {
	*spot
	before, along, height float64
	facing                float64 // the cosine between its normal and the face's
	belowCeiling          float64 // infinite unless it is overhead and near the plane
}

// isHigh reports whether it may as well be a moulding or the ceiling's own edge.
func (e beamEnd) isHigh() bool { return math.Abs(e.belowCeiling) < corniceM }

func (e beamEnd) isOverhead() bool { return math.Abs(e.before) < ledgeM && e.height > headroomM }

func (e beamEnd) isLikeFace() bool { return e.isFlat() && e.facing > facingAlike }

func (s *storey) beamEndAt(f *face, p *spot) beamEnd {
	e := beamEnd{
		spot:         p,
		before:       f.before(p.at.XY()),
		along:        f.along(p.at.XY()),
		height:       p.at.Z - s.floor,
		facing:       p.normal.XY().Dot(f.front()),
		belowCeiling: math.Inf(1),
	}
	if e.isOverhead() {
		e.belowCeiling = s.ceilingAt(p.at.XY().Add(f.front().Scale(2*levelCellM))) - e.height
	}
	return e
}

// cast takes each of a station's patches as the end of a beam, and returns which columns those reached.
func (s *storey) cast(f *face, v *view) (reached map[*column]bool) {
	const coverM = 0.25 // how far in front of a face a ceiling is its cover
	reached = map[*column]bool{}
	standoff := f.before(v.at.XY())
	v.between(f.at(f.edgeOf(0)), f.at(f.edgeOf(f.W)), func(p *spot) {
		e := s.beamEndAt(f, p)
		s.noteRelief(f, e)
		switch {
		case s.endsOnFace(e) && !e.isHigh():
			reached[f.note(solid, e.along, e.height)] = true
		case s.endsOnFace(e):
			if c := f.note(0, e.along, e.height); c != nil {
				c.cornice = max(c.cornice, e.height)
			}
		case s.endsBehindFace(e) && standoff > grazingM:
			if c := s.noteCrossing(f, v, standoff, e); c != nil {
				reached[c] = true
			}
		case e.before > 0 && e.before < coverM && s.isCeiling(p):
			if c := f.note(0, e.along, 0); c != nil && (c.cover == 0 || e.height < c.cover) {
				c.cover = e.height
			}
		}
	})
	return reached
}

func (s *storey) endsOnFace(e beamEnd) bool {
	mayBeFace := e.Kind() < station.Smooth || e.facing > facingAskew
	return math.Abs(e.before) < s.slack*onFaceM && mayBeFace && !e.facesDown()
}

func (s *storey) endsBehindFace(e beamEnd) bool {
	isOnCeilingBehind := math.Abs(e.belowCeiling) < onFaceM && e.before < -s.slack*sameFaceM
	return e.before < -max(pastFaceM, s.slack*onFaceM) || isOnCeilingBehind
}

// noteRelief notes the panels, posts, steps and soffits near a face's plane.
func (s *storey) noteRelief(f *face, e beamEnd) {
	if e.isLikeFace() && !e.isHigh() {
		s.noteFlat(f, e.spot)
	}
	if e.before < onFaceM && e.before > -cellM && !e.Level() {
		f.note(framing, e.along, e.height)
	}
	if e.before > -proudM && e.before < frameM && (!e.isClean || e.before > proudM) {
		f.note(uneven, e.along, e.height)
	}
	if e.isOverhead() && !e.isHigh() && e.before < onFaceM/2 && e.isSoffit() {
		f.note(solid, e.along, e.height+onFaceM) // the wall above an opening may be too low for patches of its own
	}
}

// noteCrossing notes where a beam went through a face's plane, and returns that column or nil.
func (s *storey) noteCrossing(f *face, v *view, standoff float64, e beamEnd) *column {
	const bulkheadM = 0.9
	crossing := v.at.Add(e.at.Sub(v.at).Scale(standoff / (standoff - e.before)))
	along := f.along(crossing.XY())
	height := crossing.Z - s.floor
	if height > s.highest-onFaceM && e.before > -ledgeM { // it met the slab's edge, in a stairwell
		return nil
	}
	c := f.note(through, along, height)
	if c == nil {
		return nil
	}
	c.beams++
	if e.before < -shallowestM {
		c.topBeyond = max(c.topBeyond, height)
	}
	if e.before < -deepRevealM {
		f.note(beyond, along, height)
	}
	if e.before < -bulkheadM {
		c.deepBeams++
	} else if e.before < -deepRevealM && e.isLikeFace() {
		c.isBacked = true
	}
	return c
}
