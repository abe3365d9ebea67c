package register

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// maxShown is the most places that a person is asked to choose from.
const maxShown = 8

// place is a pose in the project frame that a station may have.
type place struct {
	pose geom.Motion
	note string
}

// judgeOutsider says why a station is in no core, and where it may have stood.
func (n *network) judgeOutsider(s *report.Station, i int) {
	const scanBetween = "choose one, or scan between it and a trusted station, in sight of something that does not repeat"
	if places := n.rivalPlaces(i); places != nil {
		s.Verdict = report.Ambiguous
		s.Reasons = []string{"it could fit in more than one place, or hangs on a station that could; " + scanBetween}
		s.Places = n.lettered(i, places)
		return
	}
	open, refuted := n.offeredPlaces(i)
	fellows := len(n.groups.Members(i))
	switch {
	case fellows > 1:
		s.Verdict = report.Grouped
		s.Reasons = []string{
			fmt.Sprintf("it is in a separate group of %d stations with no sure tie to the rest; scan between the two", fellows),
		}
		s.Places = n.lettered(i, append(open, refuted...))
	case open != nil:
		s.Verdict = report.Ambiguous
		s.Reasons = []string{"what it shares with the others could fit in more than one place; " + scanBetween}
		s.Places = n.lettered(i, open)
	case refuted != nil:
		s.Verdict = report.Doubtful
		s.Reasons = []string{refuted[0].note}
		s.Places = n.lettered(i, refuted)
		s.Place(refuted[0].pose.Pose())
	default:
		s.Verdict = report.Unplaced
		s.Reasons, s.Places = n.misses(i)
	}
}

// nearest returns the sound station nearest to something among those given, or −1.
func (n *network) nearest(among []int, distanceTo func(j int) float64) int {
	sound := slices.DeleteFunc(slices.Clone(among), func(j int) bool { return !n.sound(j) })
	if len(sound) == 0 {
		return -1
	}
	return slices.MinFunc(sound, func(j, k int) int { return cmp.Compare(distanceTo(j), distanceTo(k)) })
}

// rivalPlaces returns where the guess and its open rivals put a station, or nil if its group has no sound station.
func (n *network) rivalPlaces(i int) []place {
	beside := n.nearest(n.groups.Members(i), func(j int) float64 { return distance(n.poses[i], n.poses[j]) })
	if beside < 0 {
		return nil
	}
	toFrame := n.results[beside].pose.Mul(n.poses[beside].Inverse())
	places := []place{{pose: toFrame.Mul(n.poses[i])}}
	for _, r := range n.likeliestRivals(i) {
		switch own := r.sides[i]; {
		case r.sides[beside] == stays && (own == moves || own == torn):
			places = append(places, place{pose: toFrame.Mul(r.move).Mul(n.poses[i])})
		case r.sides[beside] == moves && (own == stays || own == torn):
			places = append(places, place{pose: toFrame.Mul(r.move.Inverse()).Mul(n.poses[i])})
		}
	}
	return places
}

// likeliestRivals orders the open rivals for a station: those by its own fits first, the least doubtful leading.
func (n *network) likeliestRivals(i int) []*rival {
	rank := func(r *rival) float64 {
		if r.edge.a != i && r.edge.b != i {
			return math.Inf(1)
		}
		return n.norm.distrust(r.edge, r.fit)
	}
	return slices.SortedStableFunc(slices.Values(n.rivals), func(r, s *rival) int { return cmp.Compare(rank(r), rank(s)) })
}

// poseBy returns where a pose of an edge puts its station i, the other being in a core.
func (n *network) poseBy(e *edge, i int, pose geom.Pose) geom.Motion {
	if i == e.a {
		pose = pose.Inverse()
	}
	return n.results[e.other(i)].pose.Mul(pose.Motion())
}

// toSound returns the edges from a station to the sound ones.
func (n *network) toSound(i int) (edges []*edge) {
	for j := range n.stations {
		if j != i && n.sound(j) {
			edges = append(edges, n.edge(i, j))
		}
	}
	return edges
}

// offeredPlaces returns where a station's largest good fits with sound stations put it, and which of those
// places others object to.
func (n *network) offeredPlaces(i int) (open, refuted []place) {
	var offers []offer
	for _, e := range n.toSound(i) {
		for _, f := range e.Places {
			if f.good() && !e.forbidden && !e.tooFar(f.Pose.Shift.Len()) {
				offers = append(offers, offer{edge: e, fit: f})
			}
		}
	}
	slices.SortStableFunc(offers, func(o, p offer) int { return cmp.Compare(p.fit.Walls, o.fit.Walls) })
	for _, o := range offers[:min(len(offers), 2*maxShown)] {
		p := place{pose: n.poseBy(o.edge, i, o.fit.Pose)}
		for _, e := range n.toSound(i) {
			j := e.other(i)
			if f := n.witness(i, j, p.pose, n.results[j].pose, (*Fit).strained); f != nil && f.strained() {
				p.note = fmt.Sprintf("where it fits station %d, station %d saw other walls or empty space",
					n.stations[o.other(i)].Number, n.stations[j].Number)
				break
			}
		}
		if p.note != "" {
			refuted = append(refuted, p)
			continue
		}
		if o.fit.Bare {
			p.note = "only bare walls fit there, so it may have stood at none of these places"
		}
		open = append(open, p)
	}
	return open, refuted
}

// misses gives the reasons of a station's three nearest misses with sound stations, and their places if they have any.
func (n *network) misses(i int) (reasons []string, places []report.Place) {
	edges := n.toSound(i)
	slices.SortStableFunc(edges, func(e, f *edge) int { return cmp.Compare(f.miss().Matches, e.miss().Matches) })
	reasons = []string{}
	var near []place
	for _, e := range edges[:min(3, len(edges))] {
		m := e.miss()
		reason := fmt.Sprintf("with station %d: %s", n.stations[e.other(i)].Number, m.Why)
		reasons = append(reasons, reason)
		if m.Pose != nil {
			near = append(near, place{n.poseBy(e, i, *m.Pose), reason})
		}
	}
	return reasons, n.lettered(i, near)
}

// miss says why an edge is not among the adjusted ties.
func (e *edge) miss() Miss {
	of := func(f Fit, why string) Miss { return Miss{Why: why, RMS: f.RMS, Matches: f.matches()} }
	switch {
	case e.forbidden:
		return Miss{Why: "the tie is forbidden"}
	case e.tied():
		return of(*e.fit, "the two fit each other, but have larger ties or are not both trusted")
	case e.fit != nil && e.fit.overlaps():
		return of(*e.fit, e.fit.fault())
	case len(e.Places) > 0 && e.tooFar(e.Places[0].Pose.Shift.Len()):
		return of(e.Places[0], "they fit only further apart than they were said to be")
	case len(e.Places) > 0:
		return of(e.Places[0], e.Places[0].fault())
	case e.Miss != nil:
		return *e.Miss
	}
	return Miss{Why: "the two share too little at their supplied poses"}
}

// lettered returns the first different places among some. The one nearest to the station scanned just before comes first:
// that suggests it, and proves nothing.
func (n *network) lettered(i int, places []place) (shown []report.Place) {
	var different []place
	for _, p := range places {
		if !slices.ContainsFunc(different, func(q place) bool { return q.pose.Near(p.pose, driftM, sameTurn) }) {
			different = append(different, p)
		}
	}
	different = different[:min(len(different), maxShown)]
	if len(different) > 1 && i > 0 && n.sound(i-1) {
		walk := func(p place) float64 { return distance(p.pose, n.results[i-1].pose) }
		slices.SortStableFunc(different, func(p, q place) int { return cmp.Compare(walk(p), walk(q)) })
		suggestion := fmt.Sprintf("the nearest to station %d, which was scanned just before", n.stations[i-1].Number)
		different[0].note = cmp.Or(different[0].note, suggestion)
	}
	for k, p := range different {
		beside := n.nearest(n.all(), func(j int) float64 { return distance(p.pose, n.results[j].pose) })
		if beside < 0 {
			return nil
		}
		var at report.Station
		at.Place(p.pose.Pose())
		shown = append(shown, report.Place{
			Place: string(rune('A' + k)), TurnDeg: *at.TurnDeg, XYZ: *at.XYZ, Matrix: *at.Matrix,
			Beside: n.stations[beside].Number, Note: p.note,
		})
	}
	return shown
}
