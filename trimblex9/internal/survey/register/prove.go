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
		n.rivals = slices.DeleteFunc(n.rivals, func(r *rival) bool { return ctx.Err() != nil || r.ruledOut(n) })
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
		broken := slices.ContainsFunc(n.rivals, func(r *rival) bool { return r.breaks(e) })
		if !broken || n.sure.Of(e.a) == n.sure.Of(e.b) {
			sets.Join(e.a, e.b)
		}
	}
	return sets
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
		chain, move := ties.chain(e.a, e.b), n.moveFor(e, *f)
		for _, cut := range n.cuts(chain, move) {
			if n.outweighs(n.edge(chain[cut-1], chain[cut]), e, *f) {
				continue
			}
			r := &rival{move: move, chain: chain}
			r.takeSides(n, ties, chain[:cut], chain[cut:])
			if !slices.ContainsFunc(ties.edges, func(t *edge) bool { return r.parts(t) && n.outweighs(t, e, *f) }) {
				rivals = append(rivals, r)
			}
		}
	}
	return rivals
}

// outweighs reports whether a tie rules out a rival that would break it, by the rival's own fit. That must be much the
// smaller, and either flawed or of so few planes that it may well be chance. Any other fit stands however large
// the tie, since that may join two exact copies.
func (n *network) outweighs(tie *edge, e *edge, f Fit) bool {
	const (
		small          = 0.4
		chancePlanes   = 4
		leastChangedM2 = 0.5
	)
	if tie.fit == nil {
		return false
	}
	morePlanes := tie.fit.Planes - f.Planes
	if f.Walls >= small*tie.fit.Walls {
		return f.Planes < chancePlanes && morePlanes >= 3
	}
	noise := max(n.usual[e.a].noise, n.usual[e.b].noise, finestGapM)
	flawed := !f.firm() || f.Noise > 2*noise || f.Changed > max(leastChangedM2, f.Same)
	return flawed || f.Planes <= chancePlanes && morePlanes >= 2
}

// cuts returns the positions at which a chain could break, with the stations from there on being moved.
func (n *network) cuts(chain []int, move geom.Motion) (open []int) {
	for cut := 1; cut < len(chain); cut++ {
		open = append(open, cut)
	}
	// The stations near the two ends are the likeliest to meet, and their objection rules out most cuts.
	for span := len(chain) - 1; span > 0 && len(open) > 0; span-- {
		for i := 0; i+span < len(chain); i++ {
			between := func(cut int) bool { return i < cut && cut <= i+span }
			if slices.ContainsFunc(open, between) && n.objects(chain[i], chain[i+span], move) {
				open = slices.DeleteFunc(open, between)
			}
		}
	}
	return open
}

// defections returns the rivals in which one of an edge's stations leaves its group for that of the other, which
// the guess could not join to it. That explains as much as the guess does, if the fit is as large as its ties.
func (n *network) defections(e *edge, f Fit, ties *graph) (rivals []*rival) {
	const comparable = 0.5
	move := n.moveFor(e, f)
	for _, i := range []int{e.a, e.b} {
		outweighed := slices.ContainsFunc(ties.at[i], func(t *edge) bool {
			return t.fit == nil || f.Walls < comparable*t.fit.Walls || n.sure.Of(t.a) == n.sure.Of(t.b)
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
			r := &rival{move: geom.Still, sides: make([]side, len(n.stations))}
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
	plain := func(f *Fit) bool { return n.contradicts(stays, moves, f) }
	return plain(n.witness(stays, moves, n.poses[stays], moved, plain))
}
