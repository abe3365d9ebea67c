package register

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// bare reports whether under half a square metre of the linked walls lies off the four sides of one box,
// on level ground, beyond as much as the share seen through: rooms of one size match by chance that well.
// Every room and building has such corners, and the other ones may be out of the search's sight.
func bare(ls []link, r *rigid, through float64) bool {
	type wall struct {
		at, normal geom.XY
		weight     float64
	}
	var walls []wall
	var ground geom.Vec
	var square geom.XY // the mean direction, with those a quarter turn apart counted alike
	for _, l := range ls {
		switch at, normal, gap := l.measure(r); {
		case math.Abs(gap) > maxRMS:
		case normal.Z > 0.9:
			ground = ground.Add(normal)
		case normal.Z > -0.9:
			n := normal.XY().Unit()
			walls, square = append(walls, wall{at.XY(), n, l.weight}), square.Add(n.Turn(n).Turn(n).Turn(n))
		}
	}
	if ground.XY().Len() > 0.015*ground.Z {
		return false
	}
	var all, onBox float64
	for _, w := range walls {
		all += w.weight
	}
	for k := range 4 {
		way := geom.Polar((square.Angle() + 2*math.Pi*float64(k)) / 4)
		var offsets []float64
		for _, w := range walls {
			if w.normal.Dot(way) > 0.9 {
				offsets = append(offsets, w.at.Dot(way))
			}
		}
		side := geom.Median(offsets)
		for _, w := range walls {
			if w.normal.Dot(way) > 0.5 && math.Abs(w.at.Dot(way)-side) < 0.06 {
				onBox += w.weight
			}
		}
	}
	return all-onBox < leastHold+through*all
}

// holding sums how matches resist a shift or a turn.
type holding struct {
	all, upright, vertical float64
	normals                geom.Scatter
	centre, coupling       geom.XY
	spread, turn           float64
}

func (h *holding) add(at, normal geom.Vec, weight float64) {
	h.all += weight
	h.vertical += weight * normal.Z * normal.Z
	if math.Abs(normal.Z) > 0.9 {
		return
	}
	p, n := at.XY(), normal.XY()
	h.upright += weight
	h.normals.Add(n, weight)
	h.centre = h.centre.Add(p.Scale(weight))
	h.spread += weight * p.Dot(p)
	h.coupling = h.coupling.Add(n.Scale(weight * p.Cross(n)))
	h.turn += weight * p.Cross(n) * p.Cross(n)
}

// weakest returns the share of the matches that hold the least held direction. Slides and turns are
// counted among the walls alone, so that open ground does not drown them, and a turn is counted on an
// arm of 10 m or the size of the shared part. Under half a square metre of wall holds nothing.
func (h *holding) weakest() float64 {
	n := h.normals
	slide := n.Least()
	if slide < leastHold {
		return geom.Share(max(0, slide), max(h.upright, 2*leastHold/minConstraint))
	}
	c := h.coupling
	turn := h.turn - (c[0]*c[0]*n.YY-2*c[0]*c[1]*n.XY+c[1]*c[1]*n.XX)/(n.XX*n.YY-n.XY*n.XY)
	centre := h.centre.Scale(1 / h.upright)
	armSquared := min(100, h.spread/h.upright-centre.Dot(centre))
	return max(0, min(slide/h.upright, geom.Share(turn, armSquared)/h.upright, h.vertical/h.all))
}
