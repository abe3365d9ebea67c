package register

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// prove finds which ties of the guess no rival can break.
//
// A rival is a plausible fit between stations a and b that the guess does not follow. For it to be the truth, the
// chain of ties from a to b must break somewhere, and all that hangs on b's end must move with b. So each place to
// break is tried, and is ruled out when a station that moves and one that stays contradict each other.
//
// At first only the stations of the chain may object. Any other may itself be in the wrong place: two scans of
// look-alike rooms would each keep the other out of its room, though they could change places. The ties that no open
// rival breaks then prove more stations, which may object in the next round, until nothing changes.
func (n *network) prove(ctx context.Context) error {
	ties := n.tieGraph()
	n.proved = geom.NewSets(len(n.stations))
	for _, e := range n.edges {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		n.rivals = append(n.rivals, n.rivalsOf(e, ties)...)
	}
	for open := -1; open != len(n.rivals); {
		open = len(n.rivals)
		n.proved = n.unbroken(ties)
		before := slices.Clone(n.rivals)
		n.rivals = slices.DeleteFunc(n.rivals, func(r *rival) bool {
			return ctx.Err() != nil || r.strands(before) || r.ruledOut(n)
		})
	}
	return ctx.Err()
}

// tieGraph returns the ties of the guess, and the acceptances that stand in for ties.
func (n *network) tieGraph() *graph {
	edges := slices.DeleteFunc(slices.Clone(n.edges), func(e *edge) bool { return !e.tied() })
	return newGraph(len(n.stations), append(edges, n.pinned()...))
}

// unbroken returns the sets of stations held together by ties that no open rival breaks.
func (n *network) unbroken(ties *graph) geom.Sets {
	sets := geom.NewSets(len(n.stations))
	for _, e := range ties.edges {
		broken := n.suspect(e) || slices.ContainsFunc(n.rivals, func(r *rival) bool { return r.breaks(e) })
		if !broken || n.sure.Of(e.a) == n.sure.Of(e.b) {
			sets.Join(e.a, e.b)
		}
	}
	return sets
}

// suspect reports whether a tie may join two like rooms, though no rival says so: furniture stands elsewhere in it,
// on a site where furniture stays put. After a gap in the walk, the true place gives no fit that could be a rival.
func (n *network) suspect(e *edge) bool {
	if !e.tied() || e.fit.Outdoors || e.near != nil {
		return false
	}
	return e.fit.rearranged() && e.fit.Moved > clearly*n.norm.moved+furnitureM2
}

// rivalsOf returns the ways in which an edge's unused fits could hold, as far as the chain between them can tell.
func (n *network) rivalsOf(e *edge, ties *graph) (rivals []*rival) {
	if e.forbidden || n.sure.Of(e.a) == n.sure.Of(e.b) {
		return nil
	}
	for i := range e.Places {
		f := &e.Places[i]
		if f == e.fit || e.tooFar(f.Pose.Shift.Len()) || n.contradicts(e.a, e.b, f) {
			continue
		}
		if n.groups.Of(e.a) != n.groups.Of(e.b) {
			rivals = append(rivals, n.defections(e, *f, ties)...)
			continue
		}
		const slideM = 0.6 // a fit that slides stops anywhere near the place where a firm one holds
		if !f.firm() && f.Pose.Near(n.relative(e).Pose(), slideM, sameTurn) {
			continue
		}
		rivals = append(rivals, n.longings(e, f, ties)...)
		whole := rival{edge: e, fit: f, move: n.moveFor(e, *f), chain: ties.chain(e.a, e.b)}
		for _, cut := range whole.cuts(n) {
			r := whole
			r.takeSides(n, ties, r.chain[:cut], r.chain[cut:])
			r.findOusted(ties)
			r.weighAgainst(ties)
			rivals = append(rivals, &r)
		}
	}
	return rivals
}

// defections returns the rivals in which one of an edge's stations leaves its group for that of the other, which
// the guess could not join to it. That explains as much as the guess does, if the fit is as large as its ties.
func (n *network) defections(e *edge, f Fit, ties *graph) (rivals []*rival) {
	const comparable = 0.5
	move := n.moveFor(e, f)
	for _, i := range []int{e.a, e.b} {
		outweighed := slices.ContainsFunc(ties.at[i], func(t *edge) bool {
			r := rival{edge: e, fit: &f}
			return t.fit == nil || f.Walls < comparable*t.fit.Walls || n.sure.Of(t.a) == n.sure.Of(t.b) || r.outweighed(n, t)
		})
		if len(ties.at[i]) == 0 || outweighed || !f.good() || f.Bare {
			continue
		}
		unwelcome := slices.ContainsFunc(n.groups.Members(e.other(i)), func(j int) bool {
			if i == e.a {
				return n.objects(i, j, move)
			}
			return n.objects(j, i, move)
		})
		if !unwelcome {
			r := &rival{edge: e, fit: &f, move: geom.Still, sides: make([]side, len(n.stations))}
			r.sides[i] = torn
			rivals = append(rivals, r)
		}
	}
	return rivals
}

// longings returns the rivals in which one of an edge's stations belongs with the other, wherever that one stands,
// because the fit is far richer than any of its ties, and nobody vouches for one. They last until the other is proved
// to stand with those ties.
func (n *network) longings(e *edge, f *Fit, ties *graph) (rivals []*rival) {
	const richer = 3 // planes
	for _, i := range []int{e.a, e.b} {
		held := slices.ContainsFunc(ties.at[i], func(t *edge) bool {
			return !t.tied() || t.near != nil || t.fit.Planes+richer > f.Planes
		})
		if !held && f.good() && len(ties.at[i]) > 0 {
			r := &rival{edge: e, fit: f, move: geom.Still, sides: make([]side, len(n.stations))}
			r.sides[i] = torn
			r.until = [2]int{e.other(i), ties.at[i][0].other(i)}
			rivals = append(rivals, r)
		}
	}
	return rivals
}

// objects reports whether a station that stays and one that is moved rule the move out.
func (n *network) objects(stays, moves int, move geom.Motion) bool {
	moved := move.Mul(n.poses[moves])
	if n.sure.Of(stays) == n.sure.Of(moves) || n.edge(stays, moves).tooFar(distance(n.poses[stays], moved)) {
		return true
	}
	plain := func(f *Fit) bool { return n.contradicts(stays, moves, f) }
	return plain(n.witness(stays, moves, n.poses[stays], moved, plain))
}
