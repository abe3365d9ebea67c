package floorplan

import (
	"context"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	// profileM round an opening is as far as its profiles reach.
	profileM = edgeBins * binM / 2
	// wedges of the circle tell which openings a point may concern, since every point of a scan is looked at.
	wedges = 256
)

// sighting is what one station's points show of an opening.
type sighting struct {
	*opening
	profiles [4]profile
	// depths sums how far behind the wall the points of inDeepReveal lie.
	depths [4][edgeBins]depthSum
	// toLocal takes the scan's frame to the opening's: along its side, in front of it, and z.
	toLocal geom.Motion
	// spacingM is the most that its beams lie apart on the wall there.
	spacingM float64
}

// canSee reports whether a station's beams reach some of an opening.
func (v *view) canSee(o *opening) bool {
	back := v.Pose.Inverse().Motion()
	for _, along := range o.extent() {
		for _, edge := range o.edges[sillEdge:] {
			corner := o.at(along).At(edge.value)
			beam := corner.Sub(v.at)
			near := v.at.Add(beam.Scale(max(1-thickestM/2/beam.Len(), 0)))
			if beam.Len() < 1.5 || beam.Len() < edgeRangeM && v.Sees(back.Point(near)) != station.Hidden {
				return true
			}
		}
	}
	return false
}

// spacingAt returns the most that a station's beams lie apart on the wall at an opening.
func (v *view) spacingAt(o *opening) float64 {
	beam := o.middle().Sub(v.at.XY())
	return v.Step * beam.Dot(beam) / max(o.before(v.at.XY()), grazingM)
}

// sight reads a station's points once, for all the openings that it can see.
func (v *view) sight(ctx context.Context, openings []*opening, open func(int) station.Source) ([]*sighting, error) {
	var sightings []*sighting
	var byWedge [wedges][]*sighting
	for _, o := range openings {
		isWalledOff := !o.seenThrough && o.before(v.at.XY()) < 0 // the far face of a partition would pass for a reveal
		if isWalledOff || !v.canSee(o) {
			continue
		}
		own := geom.Pose{Turn: o.way.Angle(), Shift: o.origin.At(0)}
		s := &sighting{opening: o, toLocal: own.Motion().To(v.move)}
		s.spacingM = v.spacingAt(o)
		sightings = append(sightings, s)
		for wedge, concerns := range s.wedges() {
			if concerns {
				byWedge[wedge] = append(byWedge[wedge], s)
			}
		}
	}
	if sightings == nil {
		return nil, nil
	}
	return sightings, open(v.Number)(ctx, func(points []geom.Vec) error {
		for _, p := range points {
			for _, s := range byWedge[wedgeOf(p.X, p.Y)] {
				s.add(s.toLocal.Point(p))
			}
		}
		return nil
	})
}

// wedgeOf goes round a diamond, which is far cheaper than an angle.
func wedgeOf(x, y float64) uint8 {
	half := 1 - x/(math.Abs(x)+math.Abs(y)+hairM) // from 0 to 2
	return uint8(int(wedges/2+math.Copysign(half, y)*wedges/4) % wedges)
}

// wedges marks those of the scan's frame that meet the opening, with its margin and its reveal.
func (s *sighting) wedges() (concerned [wedges]bool) {
	const stepM, closeM, slack = 0.02, 0.4, 4
	back, scanner := s.toLocal.Inverse(), s.toLocal.Shift
	box := geom.BoundsOf(geom.XY{s.extent()[0] - profileM, -deepRevealM}, geom.XY{s.extent()[1] + profileM, frameM})
	isClose := box.Grown(closeM).Holds(scanner.XY())
	for along := box.Min[0]; along < box.Max[0]+stepM; along += stepM {
		for _, depth := range []float64{box.Min[1], box.Min[1] / 2, box.Max[1]} {
			p := back.Point(geom.Vec{X: along, Y: depth, Z: scanner.Z})
			for near := -slack; near <= slack; near++ { // for the gaps between these steps, and a scan's tilt
				concerned[wedgeOf(p.X, p.Y)+uint8(near)] = true
			}
		}
	}
	for i := range concerned {
		concerned[i] = concerned[i] || isClose
	}
	return concerned
}

func (s *sighting) add(p geom.Vec) {
	const clearOfLeafM = 0.007
	if s.isFlush {
		s.addTrim(p)
		return
	}
	if p.Y < -revealFromM && p.Y > -deepRevealM && (s.leafM == 0 || p.Y > clearOfLeafM-s.leafM) {
		s.count(p.X, p.Z, inDeepReveal)
		s.noteDepth(p)
		if p.Y > -revealToM {
			s.count(p.X, p.Z, inReveal)
		}
		if p.Y > -lipM {
			s.count(p.X, p.Z, onLip)
		}
	}
	scanner := &s.toLocal.Shift
	if scanner.Y <= grazingM || p.Y >= scanner.Y {
		return
	}
	share := scanner.Y / (scanner.Y - p.Y) // of the beam, to the wall's plane
	along, z := scanner.X+(p.X-scanner.X)*share, scanner.Z+(p.Z-scanner.Z)*share
	switch {
	case p.Y > frameM:
		s.count(along, z, stoppedShort)
	case p.Y > -behindM:
		s.count(p.X, p.Z, onWall)
		if p.Y < max(leastSetBackM, s.errorM) {
			s.count(p.X, p.Z, onBareWall)
		}
	case p.Y < -revealFromM:
		s.count(along, z, wentPast)
	}
}

// depthSum holds the sums that give the scatter of some depths.
type depthSum struct{ n, sum, squares float32 }

func (s *sighting) noteDepth(p geom.Vec) {
	for edge := range s.edges {
		at, isMidway := p.X, s.isMidway(p.Z, sillEdge, headEdge)
		if edge >= sillEdge {
			at, isMidway = p.Z, s.isMidway(p.X, startEdge, endEdge)
		}
		if bin := inwards(edge)*(at-s.edges[edge].value)/binM + edgeBins/2; isMidway && bin >= 0 && bin < edgeBins {
			d := &s.depths[edge][int(bin)]
			d.n++
			d.sum += float32(p.Y)
			d.squares += float32(p.Y * p.Y)
		}
	}
}

// count adds a place to the profile of each edge that it is near, away from that edge's ends.
func (s *sighting) count(along, z float64, what fate) {
	if s.isMidway(z, sillEdge, headEdge) {
		s.profiles[startEdge].count(along-s.edges[startEdge].value, what)
		s.profiles[endEdge].count(s.edges[endEdge].value-along, what)
	}
	if s.isMidway(along, startEdge, endEdge) {
		s.profiles[sillEdge].count(z-s.edges[sillEdge].value, what)
		s.profiles[headEdge].count(s.edges[headEdge].value-z, what)
	}
}

func (s *sighting) isMidway(value float64, lowEdge, highEdge int) bool {
	const endM = 0.15
	low, high := s.edges[lowEdge].value+s.unseenM[lowEdge], s.edges[highEdge].value-s.unseenM[highEdge]
	fromEnd := min(value-low, high-value)
	return fromEnd > endM || 3*fromEnd > high-low
}
