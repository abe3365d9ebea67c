package register

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (j Job) leftOut(number int) bool {
	return slices.ContainsFunc(j.Choices, func(c report.Choice) bool {
		return c.Kind == report.LeaveOut && c.Station == number
	})
}

// chosen returns the positions of the two stations of a choice, or false if one of them was left out.
func (n *network) chosen(c report.Choice) (i, other int, ok bool) {
	i = slices.IndexFunc(n.stations, func(s Station) bool { return s.Number == c.Station })
	other = slices.IndexFunc(n.stations, func(s Station) bool { return s.Number == c.Other })
	return i, other, i >= 0 && other >= 0 && i != other
}

// steer marks the edges that choices speak of, and joins each accepted station to the one that it was pinned to.
// Of two acceptances of one station, the later holds.
func (n *network) steer() {
	for _, c := range slices.Backward(n.job.Choices) {
		i, other, ok := n.chosen(c)
		if !ok {
			continue
		}
		switch e := n.edge(i, other); {
		case c.Kind == report.Forbid:
			e.forbidden = true
		case c.Kind == report.Near && e.near == nil:
			e.near = &c
		case c.Kind == report.Accept && !n.accepted[i] && n.groups.Of(i) != n.groups.Of(other):
			n.accepted[i] = true
			n.merge(other, i, n.poses[other].Mul(c.Pose.Motion()).Mul(n.poses[i].Inverse()))
		}
	}
}

// tooFar reports whether a distance between an edge's stations goes against someone's word that they are near.
// With no distance given, near means at the nearest place where the two fit, or in the same room or the next.
func (e *edge) tooFar(distance float64) bool {
	const marginM, nextRoomM = 0.5, 10.0
	if e.near == nil {
		return false
	}
	if e.near.WithinM > 0 {
		return distance > e.near.WithinM
	}
	nearest := -1.0
	for _, f := range e.Places {
		if d := f.Pose.Shift.Len(); f.good() && (nearest < 0 || d < nearest) {
			nearest = d
		}
	}
	if nearest < 0 {
		return distance > nextRoomM
	}
	return distance > nearest+marginM
}

// pinned returns, for each accepted station, the edge to the one that it was pinned to.
func (n *network) pinned() (edges []*edge) {
	for _, c := range n.job.Choices {
		i, other, ok := n.chosen(c)
		if ok && c.Kind == report.Accept && n.accepted[i] && n.groups.Of(i) == n.groups.Of(other) {
			edges = append(edges, n.edge(i, other))
		}
	}
	return edges
}

func distance(p, q geom.Motion) float64 { return p.Shift.Sub(q.Shift).Len() }
