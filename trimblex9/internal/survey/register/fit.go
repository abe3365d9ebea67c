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
	leastHold     = 100 // matches: half a square metre, counted from both stations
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
	Bare       bool        `json:"bare,omitempty"`   // the matches are the sides of a plain box and no more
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
	through := look(a, b, r).share()
	return Fit{
		Pose:       r.pose(),
		RMS:        math.Sqrt(geom.Share(squares, held.all)),
		Matches:    int(held.all),
		Upright:    int(held.upright),
		Constraint: held.weakest(),
		Through:    through,
		Bare:       bare(ls, &r, through),
		Weight:     equations(ls, &r, usual, levelled).A,
	}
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
		return fmt.Sprintf(
			"no fit: the best leaves the surfaces %.0f mm apart (RMS), over the %.0f mm allowed",
			1000*f.RMS,
			1000*maxRMS,
		)
	}
	return "the shared surfaces let it slide or turn, as a corridor or a lone wall does"
}

// sightings counts the solid patches of each station that the other could see, and those it saw through.
type sightings struct{ seen, through int }

func (s sightings) share() float64 { return geom.Share(s.through, s.seen) }

func look(a, b *scan, r rigid) (s sightings) {
	count := func(from, of *scan, move func(geom.Vec) geom.Vec) {
		for _, p := range of.solids {
			switch from.Sees(move(p)) {
			case station.Through:
				s.through++
				s.seen++
			case station.Reached:
				s.seen++
			}
		}
	}
	count(a, b, r.apply)
	count(b, a, r.undo)
	return s
}
