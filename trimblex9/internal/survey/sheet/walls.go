package sheet

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// band is a room's wall with the body behind its face, in the project frame.
type band struct {
	report.RoomWall
	thickness float64
	// backFrom and backTo are the ends of its back, mitred with its neighbours.
	backFrom, backTo geom.XY
	joints           [][]geom.XY // fill it out to where a partition meets it
	holes            []report.Span
	isOfPillar       bool // which is filled whole
}

func (b band) along(p geom.XY) float64 { return p.Sub(b.From).Dot(b.Way()) }

// at returns a place so far along the face, and so far behind it.
func (b band) at(along, behind float64) geom.XY {
	return b.From.Add(b.Way().Scale(along)).Sub(b.Way().Left().Scale(behind))
}

func (b band) back(along float64) geom.XY {
	const endM = 0.005
	switch {
	case along < endM:
		return b.backFrom
	case along > b.LengthM-endM:
		return b.backTo
	}
	return b.at(along, b.thickness)
}

func bandsOf(room report.Room, openings []report.Aperture) (bands []band) {
	walls := room.Walls
	for _, corners := range append([][]geom.XY{room.Outline}, room.Holes...) {
		ring := make([]band, len(corners))
		for i := range ring {
			ring[i] = newBand(walls[i], openings)
			ring[i].isOfPillar = len(bands) > 0 && isPillar(corners)
		}
		for i := range ring {
			next := &ring[(i+1)%len(ring)]
			mitre(&ring[i], next)
		}
		bands = append(bands, ring...)
		walls = walls[len(ring):]
	}
	return bands
}

// isPillar tells a hole in a room from a room within it.
func isPillar(hole []geom.XY) bool {
	const widestM = 1.5
	return geom.BoundsOf(hole...).Size().Len() < widestM
}

func (s *Sheet) fillPillar(hole []geom.XY) {
	centre := geom.BoundsOf(hole...).Centre()
	for i, p := range hole {
		s.fill(unbackedLayer, s.place(centre, p, hole[(i+1)%len(hole)])...)
	}
}

func newBand(w report.RoomWall, openings []report.Aperture) band {
	b := band{RoomWall: w, thickness: *cmp.Or(w.ThicknessM, new(report.NominalThicknessM))}
	b.backFrom, b.backTo = b.at(0, b.thickness), b.at(w.LengthM, b.thickness)
	for _, o := range openings {
		if hole, ok := b.PiercedBy(o); ok {
			b.holes = append(b.holes, hole)
		}
	}
	return b
}

// holds reports whether a place along a wall is in one of some stretches.
func holds(spans []report.Span, along float64) bool {
	const nearM = 0.01
	return slices.ContainsFunc(spans, func(s report.Span) bool { return along > s[0]-nearM && along < s[1]+nearM })
}

// mitre carries two walls' backs on to where they cross, round a room's corner.
func mitre(a, b *band) {
	const leastSine = 0.3
	sine := a.Way().Cross(b.Way())
	if math.Abs(sine) < leastSine || sine < 0 && min(a.LengthM, b.LengthM) < 2*max(a.thickness, b.thickness) {
		return
	}
	if holds(a.Unseen, a.LengthM) || holds(b.Unseen, 0) {
		return
	}
	cross := func(p geom.XY, way geom.XY, q geom.XY, other geom.XY) geom.XY {
		return p.Add(way.Scale(q.Sub(p).Cross(other) / way.Cross(other)))
	}
	corner := cross(a.backTo, a.Way(), b.backFrom, b.Way())
	aMeasured, bMeasured := holds(a.Backed, a.LengthM), holds(b.Backed, 0)
	aEnd, bEnd := corner, corner
	if aMeasured && !bMeasured && sine > 0 { // a partition ends at an outer wall's face
		aEnd = cross(a.backTo, a.Way(), b.From, b.Way())
		b.joints = append(b.joints, []geom.XY{b.From, aEnd, corner})
	}
	if bMeasured && !aMeasured && sine > 0 {
		bEnd = cross(b.backFrom, b.Way(), a.To, a.Way())
		a.joints = append(a.joints, []geom.XY{a.To, bEnd, corner})
	}
	a.backTo = aEnd
	b.backFrom = bEnd
}

// seen returns the stretches of the face that were seen, and are no opening.
func (b band) seen() []report.Span {
	return report.Less(report.Less([]report.Span{{0, b.LengthM}}, b.holes...), b.Unseen...)
}

func (s *Sheet) fillBand(l layer, b band, parts []report.Span) {
	for _, part := range parts {
		s.fill(l, s.place(b.at(part[0], 0), b.at(part[1], 0), b.back(part[1]), b.back(part[0]))...)
	}
}

// drawBack draws a nominal wall's far side, whose inner half the fill then covers.
func (s *Sheet) drawBack(b band) {
	if b.isOfPillar {
		return
	}
	for _, part := range report.Less(b.seen(), b.Backed...) {
		s.line(backLayer, s.place(b.back(part[0]), b.back(part[1]))...)
	}
}

func (s *Sheet) drawNominal(b band) {
	s.fillBand(unbackedLayer, b, report.Less(b.seen(), b.Backed...))
	for _, joint := range b.joints {
		s.fill(unbackedLayer, s.place(joint...)...)
	}
}

func (s *Sheet) drawMeasured(b band) {
	s.fillBand(wallFillLayer, b, report.Less(b.seen(), report.Less(b.seen(), b.Backed...)...))
}

func (s *Sheet) drawFace(b band) {
	for _, part := range b.seen() {
		s.line(wallLayer, s.place(b.at(part[0], 0), b.at(part[1], 0))...)
	}
	for _, part := range report.Less(b.Unseen, b.holes...) {
		s.line(unseenLayer, s.place(b.at(part[0], 0), b.at(part[1], 0))...)
	}
}

// wallOf returns the band on whose face an opening was measured.
func wallOf(o report.Aperture, bands []band) (band, report.Span, bool) {
	for _, b := range bands {
		if hole, ok := b.PiercedBy(o); ok && b.along(o.To) > b.along(o.From) {
			return b, hole, true
		}
	}
	return band{}, report.Span{}, false
}

// drawOpening closes the wall's two ends, and draws what is between them.
func (s *Sheet) drawOpening(o report.Aperture, bands []band) {
	b, hole, ok := wallOf(o, bands)
	if !ok {
		return
	}
	thickness := *cmp.Or(o.DepthM, &b.thickness)
	for _, end := range hole {
		s.line(wallLayer, s.place(b.at(end, 0), b.at(end, thickness))...)
	}
	across := func(l layer, depths ...float64) {
		for _, depth := range depths {
			s.line(l, s.place(b.at(hole[0], depth*thickness), b.at(hole[1], depth*thickness))...)
		}
	}
	switch {
	case o.Kind == report.Window:
		across(windowLayer, windowLines...)
	case o.Leaf != nil:
		s.drawSwing(o)
	case o.Shut:
		across(doorLayer, shutDoorLines...)
	default:
		across(lintelLayer, lintelLines...)
	}
}

// drawSwing draws a door's leaf, or both if the one that was seen is half as wide as the door.
func (s *Sheet) drawSwing(o report.Aperture) {
	const widestOfPair = 0.75
	hinge := o.Leaf[0]
	shut := o.To.Sub(o.From)
	if hinge.Dist(o.To) < hinge.Dist(o.From) {
		shut = shut.Scale(-1)
	}
	open := shut.Left().Scale(math.Copysign(1, shut.Cross(o.Leaf[1].Sub(hinge))))
	if hinge.Dist(o.Leaf[1]) > widestOfPair*shut.Len() {
		s.drawLeaf(hinge, shut, open)
		return
	}
	s.drawLeaf(hinge, shut.Scale(0.5), open.Scale(0.5))
	s.drawLeaf(hinge.Add(shut), shut.Scale(-0.5), open.Scale(0.5))
}

// drawLeaf draws one square to its wall, as is the custom, with the arc that it sweeps.
func (s *Sheet) drawLeaf(hinge, shut, open geom.XY) {
	const pieces = 16
	var points []geom.XY
	for i := range pieces + 1 {
		turned := geom.Polar(math.Pi / 2 * float64(i) / pieces)
		points = append(points, hinge.Add(shut.Scale(turned[0])).Add(open.Scale(turned[1])))
	}
	points = s.place(append(points, hinge)...)
	s.line(doorLayer, points...)
	for i := 1; i < len(points); i++ {
		s.taken = append(s.taken, geom.BoundsOf(points[i-1], points[i]))
	}
}
