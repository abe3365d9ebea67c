// Package register places levelled stations in one frame, with no targets and no starting pose,
// and says how far each can be trusted.
//
// Every pair of stations is searched for all the places where it fits (search, align, pair).
// Stations are joined where one place alone holds up against all that they saw (challenge, group),
// adjusted together (adjust), and then checked by their neighbours (audit, verdict).
package register

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Version changes with anything that makes stored pairs stale.
const Version = 1

// Station is a full dome to be placed.
type Station struct {
	Number  int
	ScanID  string
	Station *station.Station
	// Levelled says that the scanner levelled the scan. Otherwise its tilt is solved, up to 5°.
	Levelled bool
	// Supplied is the pose that the scan's file gave it, or nil.
	Supplied *geom.Pose
}

// Run registers stations, the earliest first. It matches only the pairs that are not among known, and
// returns them all for next time. Progress is told the share of new pairs done, from one thread at a time.
func Run(
	ctx context.Context,
	stations []Station,
	known []Pair,
	progress func(done float64),
) (report.Registration, []Pair, error) {
	if len(stations) == 0 {
		return report.Unregistered(), nil, nil
	}
	n := &network{stations: stations, poses: make([]geom.Pose, len(stations))}
	var err error
	if n.scans, err = parallel.Map(
		ctx,
		len(stations),
		func(i int) (*scan, error) { return newScan(stations[i].Station), nil },
	); err != nil {
		return report.Registration{}, nil, err
	}
	for i := range stations {
		n.group = append(n.group, i)
	}
	if err := n.matchAll(ctx, known, progress); err != nil {
		return report.Registration{}, nil, err
	}
	matched := slices.Clone(n.edges)
	if err := n.challenge(ctx); err != nil {
		return report.Registration{}, nil, err
	}
	group := n.grow()
	bonds, err := n.bind(ctx, group)
	if err != nil {
		return report.Registration{}, nil, err
	}
	inside := graph(n.edges).among(n.members(group))
	audits, err := parallel.Map(ctx, len(inside), func(i int) (audit, error) { return n.audit(inside[i], bonds), nil })
	if err != nil {
		return report.Registration{}, nil, err
	}
	pairs := make([]Pair, len(matched))
	for i, e := range matched {
		pairs[i] = *e.Pair
	}
	return n.describe(group, bonds, audits), pairs, nil
}

func (n *network) matchAll(ctx context.Context, known []Pair, progress func(float64)) error {
	stored := map[[2]string]Pair{}
	for _, p := range known {
		stored[[2]string{p.A, p.B}] = p
	}
	var fresh []edge
	var outlines []func() *outline
	for b, s := range n.stations {
		outlines = append(outlines, sync.OnceValue(func() *outline { return newOutline(s.Station) }))
		for a := range b {
			pair, ok := stored[[2]string{n.stations[a].ScanID, s.ScanID}]
			n.edges = append(n.edges, edge{&pair, a, b})
			if !ok {
				fresh = append(fresh, edge{&pair, a, b})
			}
		}
	}
	tick := parallel.Counter(len(fresh), progress)
	_, err := parallel.Map(ctx, len(fresh), func(i int) (struct{}, error) {
		e := fresh[i]
		a, b := n.scans[e.a], n.scans[e.b]
		*e.Pair = match(a, b, search(outlines[e.a](), outlines[e.b](), b.middling[1]))
		e.A, e.B = n.stations[e.a].ScanID, n.stations[e.b].ScanID
		tick()
		return struct{}{}, nil
	})
	return err
}

func (n *network) describe(group int, bonds []bond, audits []audit) report.Registration {
	r := report.Unregistered()
	r.Frame = fmt.Sprintf(
		"station %d's levelled frame: metres from its scanner, z up; turns are anticlockwise from above",
		n.stations[group].Number,
	)
	r.PairsTried, r.Stations = len(n.edges), n.judge(group, bonds, audits)
	for _, e := range n.edges {
		numbers := [2]int{n.stations[e.a].Number, n.stations[e.b].Number}
		if i := slices.IndexFunc(bonds, func(b bond) bool { return b.Pair == e.Pair }); i >= 0 {
			b := bonds[i]
			r.Pairs = append(r.Pairs, report.Pair{
				Stations:   numbers,
				RMSMM:      millimetres(b.fit.RMS),
				Matches:    b.fit.Matches,
				Constraint: geom.Round(b.fit.Constraint, 4),
				ResolvedBy: b.resolvedBy(),
				LeftMM:     millimetres(n.left(b)),
				Outlier:    n.outlier(b),
			})
			continue
		}
		why := e.Why
		if why == "" {
			why = "the two fit each other, but are not both in the project frame"
		}
		r.RejectedPairs = append(
			r.RejectedPairs,
			report.RejectedPair{Stations: numbers, RMSMM: millimetres(e.RMS), Matches: e.Matches, Why: why},
		)
	}
	r.Summary = summary(r)
	return r
}

func (b bond) resolvedBy() string {
	switch {
	case b.guided:
		return "starting from the other stations' pose"
	case b.unique():
		return "the pair alone"
	}
	return "other stations ruling out its rivals"
}

func summary(r report.Registration) string {
	placed, counts := 0, map[report.Verdict]int{}
	for _, s := range r.Stations {
		counts[s.Verdict]++
		if s.Placed {
			placed++
		}
	}
	text := fmt.Sprintf("%d of %d stations placed", placed, len(r.Stations))
	if len(r.Stations) == 1 {
		return "1 station placed; it is the frame."
	}
	worst := -1.0
	for _, p := range r.Pairs {
		if !p.Outlier {
			worst = max(worst, p.LeftMM, p.RMSMM)
		}
	}
	if worst >= 0 {
		text += fmt.Sprintf("; pairs agree within %.1f mm", worst)
	}
	var tally []string
	for _, v := range []report.Verdict{report.Frame, report.Confirmed, report.Single, report.Doubtful, report.Grouped, report.Ambiguous, report.Unplaced} {
		if counts[v] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[v], v))
		}
	}
	return text + "; " + strings.Join(tally, ", ") + "."
}
