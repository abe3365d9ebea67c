package register

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// judge gives every station its verdict. The group is the one that defines the frame.
func (n *network) judge(group int, bonds []bond, audits []audit) []report.Station {
	stations := make([]report.Station, len(n.stations))
	for i, s := range n.stations {
		stations[i] = report.Station{Station: s.Number, ScanID: s.ScanID, TiedTo: []int{}, Reasons: []string{}}
		if n.group[i] != group {
			n.judgeOutsider(&stations[i], i, group)
			continue
		}
		stations[i].Place(n.poses[i])
		own := slices.DeleteFunc(slices.Clone(audits), func(a audit) bool { return a.a != i && a.b != i })
		stations[i].Checks = checks(own)
		if against := objections(own); against != nil {
			stations[i].Verdict, stations[i].Reasons = report.Doubtful, against
		}
	}

	var ties graph
	for _, b := range bonds {
		if !b.guided && !n.outlier(b) {
			stations[b.a].TiedTo = append(stations[b.a].TiedTo, n.stations[b.b].Number)
			stations[b.b].TiedTo = append(stations[b.b].TiedTo, n.stations[b.a].Number)
			if stations[b.a].Verdict == "" && stations[b.b].Verdict == "" {
				ties = append(ties, b.edge)
			}
		}
	}
	core := ties.core(stations)
	n.judgeBlocks(stations, ties.among(core), audits)
	for _, i := range n.members(group) {
		s := &stations[i]
		slices.Sort(s.TiedTo)
		switch {
		case s.Verdict != "":
		case !slices.Contains(core, i):
			s.Verdict, s.Reasons = report.Doubtful, []string{"it hangs only on doubted stations"}
		default:
			s.Verdict = [...]report.Verdict{report.Frame, report.Single, report.Confirmed}[min(2, ties.trustedAt(i, stations))]
		}
		s.CountsForCoverage = s.Verdict.Trusted()
	}
	return stations
}

// judgeOutsider says why station i did not join the group.
func (n *network) judgeOutsider(s *report.Station, i, group int) {
	open, refuted := n.options(group, n.group[i])
	fellows := n.members(n.group[i])
	switch {
	case len(fellows) > 1:
		s.Verdict = report.Grouped
		s.Reasons = []string{
			fmt.Sprintf(
				"it is in a separate group of %d stations with no sure tie to the rest; scan between the two",
				len(fellows),
			),
		}
	case len(open) > 0:
		s.Verdict = report.Ambiguous
		s.Reasons = []string{
			"it could fit in more than one place; scan between it and a trusted station, in sight of something that does not repeat",
		}
	case len(refuted) > 0:
		s.Place(refuted[0].pose)
		s.Verdict = report.Doubtful
		s.Reasons = []string{"where it fits one station, others saw empty space in place of its walls"}
	default:
		s.Verdict, s.Reasons = report.Unplaced, n.misses(i, group)
	}
}

// misses gives the reasons of a station's three nearest misses with the group.
func (n *network) misses(i, group int) []string {
	edges := slices.DeleteFunc(slices.Clone(n.edges), func(e edge) bool {
		return e.a != i && e.b != i || n.group[e.a+e.b-i] != group
	})
	slices.SortStableFunc(edges, func(e, f edge) int { return cmp.Compare(f.Matches, e.Matches) })
	var reasons []string
	for _, e := range edges[:min(3, len(edges))] {
		reasons = append(reasons, fmt.Sprintf("with station %d: %s", n.stations[e.a+e.b-i].Number, e.Why))
	}
	return reasons
}

// judgeBlocks marks each block that hangs on one tie which fewer than two other pairs support.
// A block has a loop: its stations would confirm each other, and be wrong together.
func (n *network) judgeBlocks(stations []report.Station, ties graph, audits []audit) {
	for k, tie := range ties {
		rest := slices.Delete(slices.Clone(ties), k, k+1)
		block := rest.reach(tie.b)
		if slices.Contains(block, tie.a) {
			continue
		}
		if other := rest.reach(
			tie.a,
		); len(other) < len(block) ||
			len(other) == len(block) && slices.Min(other) > slices.Min(block) {
			block = other
		}
		support := 0
		for _, a := range audits {
			if a.Pair != tie.Pair && slices.Contains(block, a.a) != slices.Contains(block, a.b) && a.supports() {
				support++
			}
		}
		if support >= 2 || len(rest.among(block)) < len(block) {
			continue
		}
		for _, i := range block {
			stations[i].Verdict = report.Grouped
			stations[i].Reasons = []string{
				fmt.Sprintf("its block of %d stations hangs on the one tie between %d and %d; scan between those two",
					len(block), n.stations[tie.a].Number, n.stations[tie.b].Number),
			}
		}
	}
}

// graph is ties between stations.
type graph []edge

// reach returns the stations connected to one, itself included.
func (g graph) reach(from int) []int {
	found := map[int]bool{from: true}
	list := []int{from}
	for before := 0; before < len(list); {
		before = len(list)
		for _, e := range g {
			if found[e.a] != found[e.b] {
				next := e.a
				if found[next] {
					next = e.b
				}
				found[next], list = true, append(list, next)
			}
		}
	}
	return list
}

func (g graph) among(stations []int) graph {
	return slices.DeleteFunc(
		slices.Clone(g),
		func(e edge) bool { return !slices.Contains(stations, e.a) || !slices.Contains(stations, e.b) },
	)
}

// core returns the largest connected set of stations that have nothing against them yet.
func (g graph) core(stations []report.Station) (largest []int) {
	for i, s := range stations {
		if s.Verdict == "" && !slices.Contains(largest, i) {
			if found := g.reach(i); len(found) > len(largest) {
				largest = found
			}
		}
	}
	return largest
}

// trustedAt counts a station's ties to stations that have nothing against them.
func (g graph) trustedAt(i int, stations []report.Station) (count int) {
	for _, e := range g {
		if e.a == i || e.b == i {
			if v := stations[e.a+e.b-i].Verdict; v == "" || v.Trusted() {
				count++
			}
		}
	}
	return count
}
