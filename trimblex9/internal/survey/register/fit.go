package register

import (
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// What a fit must meet to tie two stations.
const (
	maxRMS        = 0.015
	minMatches    = 2000
	minConstraint = 0.01
	maxThrough    = 0.05
	maxTilt       = 0.15 * geom.Degree
)

// Fit is one way to place station B in station A's frame, with the evidence for and against it.
type Fit struct {
	Pose       geom.Pose   `json:"pose"`
	RMS        float64     `json:"rms_m"`
	Matches    int         `json:"matches"`
	Upright    int         `json:"upright"` // matches on walls
	Constraint float64     `json:"constraint"`
	Through    float64     `json:"through"`
	Weight     [][]float64 `json:"weight,omitempty"` // lower triangle of the normal equations in shift and turn
}

// refine settles a close pose and weighs the result.
func refine(a, b *scan, pose geom.Pose, of detail, from ...float64) Fit {
	const matched = 0.05 // m between surfaces
	r := rigidOf(pose)
	ls, usual := settle(a, b, of, &r, levelled, from...)
	var held holding
	var squares float64
	for _, l := range ls {
		if at, normal, gap := l.measure(&r); math.Abs(gap) < matched {
			held.add(at, normal, l.weight)
			squares += l.weight * gap * gap
		}
	}
	return Fit{
		Pose:       r.pose(),
		RMS:        math.Sqrt(geom.Share(squares, held.all)),
		Matches:    int(held.all),
		Upright:    int(held.upright),
		Constraint: held.weakest(),
		Through:    look(a, b, r.pose()).share(),
		Weight:     equations(ls, &r, usual, levelled).A,
	}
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
	const fewest = 100
	n := h.normals
	slide := n.Least()
	if slide < fewest {
		return geom.Share(max(0, slide), max(h.upright, 2*fewest/minConstraint))
	}
	c := h.coupling
	turn := h.turn - (c[0]*c[0]*n.YY-2*c[0]*c[1]*n.XY+c[1]*c[1]*n.XX)/(n.XX*n.YY-n.XY*n.XY)
	centre := h.centre.Scale(1 / h.upright)
	armSquared := min(100, h.spread/h.upright-centre.Dot(centre))
	return max(0, min(slide/h.upright, geom.Share(turn, armSquared)/h.upright, h.vertical/h.all))
}

func (f Fit) firm() bool { return f.Constraint >= minConstraint }

// close reports whether the surfaces agree, whether or not they hold the pose.
func (f Fit) close() bool { return f.Matches >= minMatches && f.RMS <= maxRMS }

func (f Fit) plausible() bool { return f.close() && f.Through <= maxThrough }

func (f Fit) good() bool { return f.plausible() && f.firm() }

// fault says why a fit is not good.
func (f Fit) fault() string {
	switch {
	case f.Matches < minMatches:
		return fmt.Sprintf("too little shared surface (%d matches, %d needed)", f.Matches, minMatches)
	case f.Through > maxThrough:
		return fmt.Sprintf("no fit: the best puts %.0f%% of the walls where the other station saw empty space", 100*f.Through)
	case f.RMS > maxRMS:
		return fmt.Sprintf("no fit: the best leaves the surfaces %.0f mm apart (RMS), over the %.0f mm allowed", 1000*f.RMS, 1000*maxRMS)
	}
	return "the shared surfaces let it slide or turn, as a corridor or a lone wall does"
}

// sightings counts the solid patches of each station that the other could see, and those it saw through.
type sightings struct{ seen, through int }

func (s sightings) share() float64 { return geom.Share(s.through, s.seen) }

func look(a, b *scan, pose geom.Pose) (s sightings) {
	count := func(from, of *scan, move geom.Motion) {
		for _, p := range of.solids {
			switch from.Sees(move.Point(p)) {
			case station.Through:
				s.through++
				s.seen++
			case station.Reached:
				s.seen++
			}
		}
	}
	count(a, b, pose.Motion())
	count(b, a, pose.Inverse().Motion())
	return s
}
