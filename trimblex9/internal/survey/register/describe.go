package register

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// maxRejected is the most rejected pairs that are listed: those that share most. Every two stations make a pair.
const maxRejected = 100

func (n *network) describe() report.Registration {
	r := report.Unregistered()
	if len(n.job.Stations) == 0 {
		return r
	}
	r.Frame = n.frame
	r.Choices = n.job.Choices
	r.PairsTried = len(n.edges)
	r.Stations = n.judge()
	for _, s := range n.job.Stations {
		if n.job.leftOut(s.Number) {
			out := unjudged(s)
			out.Verdict = report.LeftOut
			r.Stations = append(r.Stations, out)
		}
	}
	slices.SortStableFunc(r.Stations, func(s, t report.Station) int { return cmp.Compare(s.Station, t.Station) })
	for i := range r.Stations {
		noteChoices(&r.Stations[i], n.job.Choices)
	}
	for _, e := range n.edges {
		if e.adjusted {
			r.Pairs = append(r.Pairs, n.describeTie(e))
			continue
		}
		m := e.miss()
		rejected := report.RejectedPair{Stations: n.numbers(e), RMSMM: millimetres(m.RMS), Matches: m.Matches, Why: m.Why}
		r.RejectedPairs = append(r.RejectedPairs, rejected)
	}
	if len(r.RejectedPairs) > maxRejected {
		largestFirst := func(p, q report.RejectedPair) int { return cmp.Compare(q.Matches, p.Matches) }
		slices.SortStableFunc(r.RejectedPairs, largestFirst)
		r.RejectedPairs = slices.Clone(r.RejectedPairs[:maxRejected])
	}
	r.Summary = summary(r.Stations)
	return r
}

func (n *network) numbers(e *edge) [2]int {
	return [2]int{n.stations[e.a].Number, n.stations[e.b].Number}
}

// noteChoices puts the choices that were made about a station before its other reasons.
func noteChoices(s *report.Station, choices []report.Choice) {
	for _, c := range slices.Backward(choices) {
		if c.Station == s.Station || c.Other == s.Station && c.Kind != report.Accept {
			s.Reasons = slices.Insert(s.Reasons, 0, c.String())
		}
	}
}

func (n *network) describeTie(e *edge) report.Pair {
	return report.Pair{
		Stations:   n.numbers(e),
		RMSMM:      millimetres(e.fit.RMS),
		Matches:    e.fit.matches(),
		Constraint: geom.Round(e.fit.Constraint, 4),
		ResolvedBy: n.resolvedBy(e),
		LeftMM:     millimetres(n.adjusted(e).Shift.Sub(e.Tie.Pose.Shift).Len()),
		Outlier:    n.outlier(e),
	}
}

func (n *network) resolvedBy(e *edge) string {
	found, rivalled := false, false
	for i := range e.Places {
		r := rival{edge: e, fit: &e.Places[i], move: n.moveFor(e, e.Places[i])}
		if r.fit == e.fit {
			found = true
		} else if r.fit.good() && !n.norm.contradicts(r.fit) && !r.outweighed(n, e) {
			rivalled = true
		}
	}
	switch {
	case e.vouched != nil:
		return "starting from the supplied poses"
	case !found:
		return "starting from the other stations' pose"
	case rivalled:
		return "other stations ruling out its rivals"
	}
	return "the pair alone"
}

// checks measures, at the final poses, the gaps between a station and its ties.
func (n *network) checks(neighbours []*edge) (c report.StationChecks) {
	var p50, p90, through, ground []float64
	for _, e := range neighbours {
		through = append(through, e.fit.Through)
		if !e.adjusted {
			continue
		}
		if e.gaps == nil {
			e.gaps = n.measureGaps(e)
		}
		if walls := e.gaps.walls; walls != nil {
			p50 = append(p50, geom.Median(walls))
			p90 = append(p90, geom.Quantile(walls, 0.9))
		}
		if e.gaps.floors != nil {
			ground = append(ground, geom.Median(e.gaps.floors))
		}
	}
	if p50 != nil {
		c.SurfaceMM = &[2]float64{millimetres(geom.Median(p50)), millimetres(geom.Median(p90))}
	}
	if through != nil {
		c.FreeSpace = new(geom.Round(geom.Median(through), 4))
	}
	if ground != nil {
		c.GroundMM = new(millimetres(geom.Median(ground)))
	}
	return c
}

// gaps is how far apart the surfaces of two stations lie, in metres.
type gaps struct{ walls, floors []float64 }

func (n *network) measureGaps(e *edge) *gaps {
	a, b := n.scans[e.a], n.scans[e.b]
	al := &alignment{a: a, b: b, pose: n.results[e.a].pose.To(n.results[e.b].pose)}
	al.link(a.rough, b.rough, 2*linkRadiusM)
	g := &gaps{}
	for _, l := range al.links {
		if l.a.Level() && l.normal.Z > 0 {
			g.floors = append(g.floors, math.Abs(l.gap))
		} else {
			g.walls = append(g.walls, math.Abs(l.gap))
		}
	}
	return g
}

// summary counts the stations, and leads with the least certain of those that are trusted.
func summary(stations []report.Station) string {
	if len(stations) == 1 && stations[0].Verdict == report.Frame {
		return "1 station placed; it is the frame."
	}
	placed, counts := 0, map[report.Verdict]int{}
	var worst *report.Station
	for i, s := range stations {
		counts[s.Verdict]++
		if s.Placed {
			placed++
		}
		if s.PointsUncertaintyMM != nil && (worst == nil || *s.PointsUncertaintyMM > *worst.PointsUncertaintyMM) {
			worst = &stations[i]
		}
	}
	text := fmt.Sprintf("%d of %d stations placed", placed, len(stations))
	if worst != nil {
		text += fmt.Sprintf("; least certain is station %d, its points ±%.1f mm", worst.Station, *worst.PointsUncertaintyMM)
	}
	var tally []string
	for _, v := range report.Verdicts {
		if counts[v] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[v], strings.ReplaceAll(string(v), "_", " ")))
		}
	}
	return text + "; " + strings.Join(tally, ", ") + "."
}

func millimetres(m float64) float64 { return geom.Round(1000*m, 1) }

func roundUp(v float64, decimals int) float64 {
	return geom.Round(math.Ceil(v*math.Pow10(decimals))/math.Pow10(decimals), decimals)
}
