package register

import (
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// A tie that the adjustment leaves further than this from its own fit is an outlier, and ties nothing.
const (
	outlierM    = 0.10
	outlierTurn = 0.3 * geom.Degree
)

// offLevel is more than two levelled scans stand tilted to each other: a compensator is ten times better,
// but a scanner's error in elevation also shows as a tilt.
const offLevel = 0.08 * geom.Degree

// adjusted returns where the adjustment put an edge's b in the frame of its a.
func (n *network) adjusted(e *edge) geom.Motion {
	return n.results[e.a].adjusted.To(n.results[e.b].adjusted)
}

func (n *network) outlier(e *edge) bool {
	return !n.adjusted(e).Near(e.Tie.Pose.Motion(), outlierM, outlierTurn)
}

// judge gives every station its verdict.
func (n *network) judge() []report.Station {
	stations := make([]report.Station, len(n.stations))
	for i, s := range n.stations {
		stations[i] = unjudged(s)
		if n.results[i].placed {
			n.describePose(&stations[i], i)
		}
	}
	ties := n.soundTies()
	loops := ties.loops()
	for _, core := range n.cores() {
		n.doubtHangers(core, ties)
		looped := loops.Largest(core)
		for _, i := range core {
			n.judgePlaced(&stations[i], i, len(ties.at[i]), len(looped) > 1 && slices.Contains(looped, i))
		}
	}
	for i := range stations {
		if !n.results[i].placed {
			n.judgeOutsider(&stations[i], i)
		}
		stations[i].CountsForCoverage = stations[i].Verdict.Trusted()
	}
	return stations
}

func unjudged(s Station) report.Station {
	return report.Station{Station: s.Number, ScanID: s.ScanID, TiedTo: []int{}, Reasons: []string{}}
}

// describePose gives a station of a core its pose and what its neighbours make of it, and notes their objections.
func (n *network) describePose(s *report.Station, i int) {
	r := &n.results[i]
	s.Place(r.pose.Pose())
	s.Level = r.level
	var neighbours []*edge
	for _, j := range n.proved.Members(i) {
		if j == i || n.edge(i, j).fit == nil {
			continue
		}
		e := n.edge(i, j)
		neighbours = append(neighbours, e)
		if e.adjusted && !n.outlier(e) {
			s.TiedTo = append(s.TiedTo, n.stations[j].Number)
		}
	}
	s.Checks = n.checks(neighbours)
	r.against = append(r.against, n.objections(neighbours)...)
}

// objections returns the tests on which most of a station's neighbours object, by how much of it they saw.
func (n *network) objections(neighbours []*edge) (found []string) {
	tests := []struct {
		complaint string
		applies   func(e *edge) bool
		objects   func(e *edge) bool
	}{
		{
			"fit it over 15 mm or 0.1° from here",
			func(e *edge) bool { return e.adjusted },
			func(e *edge) bool { return !agrees(n.adjusted(e), e.Tie.Pose.Motion(), e.fit.Noise) },
		},
		{
			"stand tilted to it, though both say that they were levelled",
			func(e *edge) bool { return e.adjusted && n.stations[e.a].Levelled && n.stations[e.b].Levelled },
			func(e *edge) bool { return e.Tie.Lean > offLevel },
		},
		{
			"saw through over 5% of its walls",
			func(*edge) bool { return true },
			func(e *edge) bool { return e.fit.Through > maxThrough },
		},
		{
			"have walls that stand apart from its own",
			func(e *edge) bool { return e.fit.overlaps() },
			func(e *edge) bool { return e.fit.Misfit > misfitLimit(e.fit.Noise) },
		},
	}
	for _, test := range tests {
		var asked, against int
		var balance float64
		for _, e := range neighbours {
			switch {
			case !test.applies(e):
			case test.objects(e):
				asked++
				against++
				balance += e.fit.Seen
			default:
				asked++
				balance -= e.fit.Seen
			}
		}
		if balance > 0 {
			found = append(found, fmt.Sprintf("%d of %d neighbours %s", against, asked, test.complaint))
		}
	}
	return found
}

// sound reports whether a station is in a core with nothing against it, or on a person's word.
func (n *network) sound(i int) bool {
	return n.results[i].placed && (len(n.results[i].against) == 0 || n.accepted[i])
}

// soundTies returns the adjusted ties between sound stations.
func (n *network) soundTies() *graph {
	return newGraph(len(n.stations), slices.DeleteFunc(slices.Clone(n.edges), func(e *edge) bool {
		return !e.adjusted || n.outlier(e) || !n.sound(e.a) || !n.sound(e.b)
	}))
}

// doubtHangers doubts the stations that only doubted ones tie to the rest of their core, or to a supplied pose.
func (n *network) doubtHangers(core []int, ties *graph) {
	sets := geom.NewSets(len(n.stations))
	for _, e := range append(n.pinned(), ties.edges...) {
		sets.Join(e.a, e.b)
	}
	sound := slices.DeleteFunc(slices.Clone(core), func(i int) bool { return !n.sound(i) })
	held := sets.Largest(sound)
	for _, i := range sound {
		if n.supplied(i) {
			held = append(held, sets.Members(i)...)
		}
	}
	for _, i := range sound {
		if !slices.Contains(held, i) {
			n.results[i].against = []string{"it hangs only on doubted stations"}
		}
	}
}

// judgePlaced gives the verdict of a station in a core. Only the largest set of loops confirms its stations:
// any other hangs on a single tie, and would be wrong as a whole.
func (n *network) judgePlaced(s *report.Station, i, ties int, looped bool) {
	r := n.results[i]
	s.Reasons = append(s.Reasons, r.against...)
	switch {
	case n.accepted[i]:
		s.Verdict = report.Accepted
	case !n.sound(i):
		s.Verdict = report.Doubtful
		s.Places = n.lettered(i, []place{{pose: r.pose, note: r.against[0]}})
		return
	case looped:
		s.Verdict = report.Confirmed
	case ties > 0:
		s.Verdict = report.Single
	case n.supplied(i):
		s.Verdict = report.Supplied
		s.Reasons = append(s.Reasons, "its pose is as supplied; no trusted scan overlaps it enough to check that")
		return
	default:
		s.Verdict = report.Frame
	}
	if r.note != "" {
		s.Reasons = append(s.Reasons, r.note)
	}
	if r.spread != nil && ties > 0 {
		s.UncertaintyMM = new(roundUp(1000*r.spread.metres, 1))
		s.UncertaintyDeg = new(roundUp(r.spread.radians/geom.Degree, 4))
		s.PointsUncertaintyMM = new(roundUp(1000*(r.spread.metres+r.spread.radians*n.scans[i].reachM), 1))
	}
}
