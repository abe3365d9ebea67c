package register

import (
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// prove finds which ties of the guess no rival can break.
//
// A rival is a plausible fit between stations a and b that the guess does not follow. For it to be the truth, the
// strongest chain of ties from a to b must break somewhere, and all that hangs on b's end must move with b. So each
// place to break is tried. It is ruled out if the tie there has decisively more merit than the rival, or when a station
// that moves and one that stays contradict each other.
//
// At first only the stations of the chain may object. Any other may itself be in the wrong place: two scans of
// look-alike rooms would each keep the other out of its room, though they could change places. The ties that no open
// rival breaks then prove more stations, which may object in the next round, until nothing changes.
func (n *network) prove(ctx context.Context) error {
	ties := n.tieGraph()
	n.proved = geom.NewSets(len(n.stations))
	backbone := ties.forest(n.strength)
	for _, e := range n.edges {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		n.rivals = append(n.rivals, n.rivalsOf(e, ties, backbone)...)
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
		breaks := func(r *rival) bool { return r.breaks(e) && !r.outweighed(n, e) || r.unseats(n, e) }
		broken := n.suspect(e) || slices.ContainsFunc(n.rivals, breaks)
		if !broken || n.sure.Of(e.a) == n.sure.Of(e.b) {
			sets.Join(e.a, e.b)
		}
	}
	return sets
}

// suspect reports whether a tie is likelier to join two like rooms, though no rival says so: after a gap in the walk,
// the true place gives no fit that could be one.
func (n *network) suspect(e *edge) bool {
	return e.tied() && e.near == nil && !n.strict.credible(e.fit)
}

// rivalsOf returns the ways in which an edge's unused fits could hold, as far as the chain between them can tell.
func (n *network) rivalsOf(e *edge, ties, backbone *graph) (rivals []*rival) {
	if e.forbidden || n.sure.Of(e.a) == n.sure.Of(e.b) {
		return nil
	}
	for i := range e.Places {
		f := &e.Places[i]
		if f == e.fit || e.tooFar(f.Pose.Shift.Len()) || n.norm.contradicts(f) {
			continue
		}
		if n.groups.Of(e.a) != n.groups.Of(e.b) {
			rivals = append(rivals, n.defections(e, f, ties)...)
			continue
		}
		const slideM = 0.6 // a fit that slides stops anywhere near the place where a firm one holds
		if !f.firm() && f.Pose.Near(n.relative(e).Pose(), slideM, sameTurn) {
			continue
		}
		whole := rival{edge: e, fit: f, move: n.moveFor(e, *f), chain: backbone.chain(e.a, e.b)}
		if n.changesFloor(e.b, whole.move) && n.hasTwins(whole.chain) {
			whole.chain = ties.chain(e.a, e.b) // or it might change floors several times, and need as many cuts
		}
		for _, cut := range whole.cuts(n) {
			r := whole
			r.takeSides(n, ties, r.chain[:cut], r.chain[cut:])
			r.findOusted(ties)
			r.findCrowded(n)
			r.weighAgainst(ties)
			rivals = append(rivals, &r)
		}
	}
	return rivals
}

// vouchedFor reports whether a tie rests on a person's word or on supplied poses.
func (n *network) vouchedFor(e *edge) bool { return !e.tied() || n.sure.Of(e.a) == n.sure.Of(e.b) }

// strength orders the ties.
func (n *network) strength(e *edge) float64 {
	if n.vouchedFor(e) {
		return math.Inf(1)
	}
	return n.norm.merit(e.fit)
}

// defections returns the rivals in which one of an edge's stations leaves its group for that of the other, which
// the guess could not join to it.
func (n *network) defections(e *edge, f *Fit, ties *graph) (rivals []*rival) {
	if !f.good() || f.Bare {
		return nil
	}
	for _, i := range []int{e.a, e.b} {
		r := &rival{edge: e, fit: f, move: n.moveFor(e, *f), sides: make([]side, len(n.stations))}
		held := slices.ContainsFunc(ties.at[i], func(t *edge) bool { return n.vouchedFor(t) || r.outweighed(n, t) })
		if len(ties.at[i]) > 0 && !held {
			r.sides[i] = torn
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
	m := n.normFor(stays, moves, move)
	return m.contradicts(n.witness(stays, moves, n.poses[stays], moved, m.contradicts))
}
