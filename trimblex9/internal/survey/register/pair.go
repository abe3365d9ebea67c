package register

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Two poses further apart than this are different places.
const (
	samePlaceM = 0.1
	sameTurn   = 1 * geom.Degree
)

// maxPlaces is the most good fits that a pair may have and still tie its stations. With more, it repeats so much
// that the true place may not be among them.
const maxPlaces = 10

// Pair is what is known of two scans. It depends on those two alone, so it can be kept.
type Pair struct {
	A        string `json:"a"`
	B        string `json:"b"`
	Searched bool   `json:"searched,omitempty"`
	Places   []Fit  `json:"places,omitempty"` // the plausible fits that the search found, with most wall first
	Miss     *Miss  `json:"miss,omitempty"`   // if there are none

	Trials []Trial `json:"trials,omitempty"`
	Tie    *Tie    `json:"tie,omitempty"`
}

// Miss is the nearest that a pair came to a fit.
type Miss struct {
	Why     string  `json:"why"`
	RMS     float64 `json:"rms_m,omitempty"`
	Matches int     `json:"matches,omitempty"`
	// Pose is set if the fit was firm and not far off, so that a person may accept it.
	Pose *geom.Pose `json:"pose,omitempty"`
}

// Trial is a fit that started from where other stations, or the files, put the pair.
type Trial struct {
	From geom.Pose `json:"from"`
	Fit  Fit       `json:"fit"`
}

// match finds every place where b may stand in a's frame, or else the nearest miss.
func match(a, b *scan) ([]Fit, *Miss) {
	fits := explore(a, b, search(a, b))
	places := slices.DeleteFunc(slices.Clone(fits), func(f Fit) bool {
		return !f.plausible() || byChance(f) && f.disputed() > 2*chanceM2+maxThrough*f.Seen/10
	})
	if len(places) == 0 {
		return nil, miss(a, b, fits)
	}
	return places, nil
}

// explore refines the guesses into different fits, with most wall first. After the first, it drops
// those that are plainly wrong as soon as that shows.
func explore(a, b *scan, guesses []guess) (fits []Fit) {
	const (
		slacks = 4 // that a guess may be off by, its turn and tilt included
	)
	var reached []geom.Motion
	al := &alignment{}
	for i, g := range guesses {
		if i >= boldGuesses && lookAt(a, b, g.pose, math.MaxInt, g.slack).share() > plainlyThrough {
			continue
		}
		links := al.links
		al = align(a, b, g.pose)
		al.links = links
		al.approach(slacks * g.slack)
		if slices.ContainsFunc(reached, func(m geom.Motion) bool { return m.Near(al.pose, samePlaceM/2, sameTurn) }) {
			continue
		}
		reached = append(reached, al.pose)
		if i > 0 && al.hopeless() {
			continue
		}
		al.converge(a.middling, b.middling, closeGapM, finestGapM)
		fit := al.fit()
		switch known := nearestPlace(fits, fit.Pose, samePlaceM); {
		case known == nil:
			fits = append(fits, fit)
		case fit.good() && (!known.good() || fit.Changed < known.Changed):
			*known = fit
		}
	}
	slices.SortStableFunc(fits, func(f, g Fit) int { return cmp.Compare(g.Walls, f.Walls) })
	return fits
}

const (
	closeGapM  = 0.016  // that is left when a pose has been approached
	finestGapM = 0.0005 // the least noise that any scanner is credited with
)

// plainlyThrough is the share seen through that no refining of a pose will mend.
const plainlyThrough = 1.5 * maxThrough

// hopeless reports whether an approached pose is not worth refining. Most are a corner of one room laid on a corner
// of another, which takes a small overlap through a wall by the size of a door.
func (al *alignment) hopeless() bool {
	const smallM2, doorM2 = 2 * roomM2, 0.8
	linked := 0.0
	for i := range al.links {
		linked += al.links[i].area
	}
	if linked < minSharedM2 {
		return true
	}
	s := look(al.a, al.b, al.pose)
	return s.share() > plainlyThrough || linked < smallM2 && s.through > doorM2 && s.share() > maxThrough/2
}

// try fits a pair from a pose that may be off by some metres.
func try(a, b *scan, from geom.Motion, off float64) Fit {
	al := align(a, b, from)
	al.approach(off)
	al.converge(a.middling, b.middling, closeGapM, finestGapM)
	return al.fit()
}

// miss explains why none of the fits is plausible.
func miss(a, b *scan, fits []Fit) *Miss {
	const (
		allRound = 0.75
		nearMiss = 4 // times the strain allowed
	)
	m := &Miss{Why: "no walls in common"}
	if len(fits) > 0 {
		best := fits[0]
		m = &Miss{Why: best.fault(), RMS: best.RMS, Matches: best.matches()}
		if best.overlaps() && best.firm() && best.strain() <= nearMiss {
			m.Pose = &best.Pose
		}
		if why, tilted := notLevel(a, b, best); tilted {
			return &Miss{Why: why, RMS: best.RMS, Matches: best.matches()}
		}
	}
	if min(a.outline().swept, b.outline().swept) < allRound {
		m.Why += "; one scan does not go all round its origin, so it is partial or not in its scanner's own frame"
	}
	if lean := max(a.upright.Lean(), b.upright.Lean()); lean > station.MaxTilt {
		m.Why = fmt.Sprintf("one of the two scans is tilted by about %.0f°, and at most %.0f° is solved",
			math.Ceil(lean/geom.Degree), station.MaxTilt/geom.Degree)
	}
	return m
}

// notLevel reports whether two scans that are said to be level fit once they may tilt.
func notLevel(a, b *scan, best Fit) (why string, tilted bool) {
	if !a.levelled || !b.levelled || best.Through > 2*maxThrough {
		return "", false
	}
	al := &alignment{a: a, b: b, pose: best.Pose.Motion(), unknowns: allUnknowns}
	al.approach(2 * linkRadiusM)
	al.converge(a.rough, b.rough, closeGapM, finestGapM)
	lean := al.pose.Lean()
	why = fmt.Sprintf("the two scans are tilted %.2f° to each other, though both say that they were levelled",
		lean/geom.Degree)
	return why, lean > offLevel && al.fit().good()
}
