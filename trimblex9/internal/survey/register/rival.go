package register

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// rival is another way for a group to stand: some of its stations moved, all by one motion.
type rival struct {
	edge  *edge
	fit   *Fit // of the edge, which suggests it
	move  geom.Motion
	chain []int // of the ties between the edge's stations; nil if they are of two groups
	sides []side
	// ousted are the sets of stations that it tears from their ties and gives no other.
	ousted [][]int
	// crowded are the stations that it puts on one spot. They may rather have changed places.
	crowded []int
	slight  bool // see weighAgainst
}

// side says what a station does if a rival is the truth.
type side uint8

const (
	apart   side = iota // it is of another group
	stays               //
	moves               //
	torn                // it could stay or move
	crushed             // it can do neither, so it rules the rival out once it is proved to be where it is
)

// breaks reports whether a tie would not hold.
func (r *rival) breaks(e *edge) bool {
	a, b := r.sides[e.a], r.sides[e.b]
	return a == torn || b == torn || a != b && a != crushed && b != crushed
}

// cuts returns the positions at which the chain could break, with the stations from there on being moved.
func (r *rival) cuts(n *network) (open []int) {
	for cut := 1; cut < len(r.chain); cut++ {
		if !r.outweighed(n, n.edge(r.chain[cut-1], r.chain[cut])) {
			open = append(open, cut)
		}
	}
	// The stations near the two ends are the likeliest to meet, and their objection rules out most cuts.
	for span := len(r.chain) - 1; span > 0 && len(open) > 0; span-- {
		for i := 0; i+span < len(r.chain); i++ {
			between := func(cut int) bool { return i < cut && cut <= i+span }
			if slices.ContainsFunc(open, between) && r.opposed(n, r.chain[i], r.chain[i+span]) {
				open = slices.DeleteFunc(open, between)
			}
		}
	}
	return open
}

// opposed reports whether a station that stays and one that moves rule the rival out.
func (r *rival) opposed(n *network, stays, moves int) bool {
	return r.outweighed(n, n.edge(stays, moves)) || n.objects(stays, moves, r.move)
}

// chancePlanes is the most planes that two scans of different places often have in common.
const chancePlanes = 4

// outweighed reports whether the rival's fit has too little merit to break a tie.
func (r *rival) outweighed(n *network, tie *edge) bool {
	if !tie.tied() {
		return false
	}
	a, b := r.edge.a, r.edge.b
	m := n.normFor(a, b, r.move)
	if n.groups.Of(a) != n.groups.Of(b) || n.changesFloor(b, r.move) && tie.fit.sameSpot() {
		m = m.overTwins()
	}
	return m.merit(tie.fit)-m.merit(r.fit) >= decisive
}

// takeSides sorts a group between the two parts of a broken chain. A station that hangs on one part alone goes
// with it. One that is tied to both goes where it is not contradicted, and those that hang on it follow.
func (r *rival) takeSides(n *network, ties *graph, staying, moving []int) {
	r.sides = make([]side, len(n.stations))
	staying, moving = slices.Clone(staying), slices.Clone(moving)
	for _, i := range staying {
		r.sides[i] = stays
	}
	for _, i := range moving {
		r.sides[i] = moves
	}
	for decided := true; decided; {
		decided = false
		withStaying, withMoving := ties.reach(staying, moving), ties.reach(moving, staying)
		var both []int
		for i := range r.sides {
			switch {
			case r.sides[i] != apart && r.sides[i] != torn:
			case withStaying[i] && withMoving[i]:
				both = append(both, i)
			case withStaying[i]:
				r.sides[i] = stays
			case withMoving[i]:
				r.sides[i] = moves
			}
		}
		for _, i := range both {
			r.sides[i] = r.sideOf(n, i, staying, moving)
			switch r.sides[i] {
			case stays:
				staying = append(staying, i)
				decided = true
			case moves:
				moving = append(moving, i)
				decided = true
			default:
			}
		}
	}
}

// weighAgainst calls the rival slight if its fit could tie nothing, or has few planes beside a tie that it breaks.
// Bare rooms seen through their doors have few planes too, and two of them may have been swapped.
func (r *rival) weighAgainst(ties *graph) {
	const clearlyMore = 2 // planes
	richer := slices.ContainsFunc(ties.edges, func(e *edge) bool {
		return r.breaks(e) && e.tied() && e.fit.Planes >= r.fit.Planes+clearlyMore
	})
	r.slight = !r.fit.good() || r.fit.Bare || r.fit.Planes < chancePlanes && richer
}

// findOusted collects the stations that no unbroken tie connects with either part of the chain.
func (r *rival) findOusted(ties *graph) {
	sets := geom.NewSets(len(r.sides))
	for _, e := range ties.edges {
		a, b := r.sides[e.a], r.sides[e.b]
		if a == b || a == torn && b != crushed || b == torn && a != crushed {
			sets.Join(e.a, e.b)
		}
	}
	for _, i := range r.chain {
		sets.Join(r.chain[0], i)
	}
	for i, s := range r.sides {
		if s != apart && sets.Of(i) == i && i != sets.Of(r.chain[0]) {
			r.ousted = append(r.ousted, sets.Members(i))
		}
	}
}

// findCrowded collects the stations that move to the spot of one that stays, and those.
func (r *rival) findCrowded(n *network) {
	for j, moving := range r.sides {
		if moving != moves {
			continue
		}
		at := r.move.Mul(n.poses[j])
		for i, staying := range r.sides {
			if staying == stays && distance(n.poses[i], at) < sameSpotM {
				r.crowded = append(r.crowded, i, j)
			}
		}
	}
}

// unseats reports whether a tie of a crowded station is no better than the rival's fit.
func (r *rival) unseats(n *network, tie *edge) bool {
	const alikeNats = 1
	crowded := slices.Contains(r.crowded, tie.a) || slices.Contains(r.crowded, tie.b)
	return crowded && !r.fit.sameSpot() && n.strength(tie) < n.norm.merit(r.fit)+alikeNats
}

// strands reports whether the rival ousts stations that have nowhere else to go. Two look-alikes can change places
// only if each fits the other's, so each set needs an open rival of its own, by a fit with a station outside it.
func (r *rival) strands(open []*rival) bool {
	return slices.ContainsFunc(r.ousted, func(set []int) bool {
		return !slices.ContainsFunc(open, func(other *rival) bool {
			return slices.Contains(set, other.edge.a) != slices.Contains(set, other.edge.b)
		})
	})
}

func (r *rival) sideOf(n *network, i int, staying, moving []int) side {
	mustMove := slices.ContainsFunc(moving, func(j int) bool { return r.opposed(n, i, j) })
	mustStay := slices.ContainsFunc(staying, func(j int) bool { return r.opposed(n, j, i) })
	switch {
	case mustMove && mustStay:
		return crushed
	case mustMove:
		return moves
	case mustStay:
		return stays
	}
	return torn
}

// ruledOut reports whether stations that are proved to stand with one of the chain contradict the rival.
// One that rests on a slight fit is not worth moving other stations for, so any of them may contradict it.
func (r *rival) ruledOut(n *network) bool {
	if r.chain == nil {
		return r.unwelcome(n)
	}
	var staying, moving, undecided []int
	for i, s := range r.sides {
		proved := slices.ContainsFunc(r.chain, func(j int) bool { return n.proved.Of(i) == n.proved.Of(j) })
		if s == apart || !proved && !r.slight {
			continue
		}
		switch s {
		case stays:
			staying = append(staying, i)
		case moves:
			moving = append(moving, i)
		default:
			undecided = append(undecided, i)
		}
	}
	if slices.ContainsFunc(undecided, func(i int) bool { return r.sideOf(n, i, staying, moving) == crushed }) {
		return true
	}
	return slices.ContainsFunc(n.meetings(staying, moving, r.move), func(m meeting) bool {
		return r.opposed(n, m.stays, m.moves)
	})
}

// unwelcome reports whether a station that would leave its group is kept out by those proved to be in the other.
func (r *rival) unwelcome(n *network) bool {
	a, b := r.edge.a, r.edge.b
	if r.sides[a] == torn {
		return slices.ContainsFunc(n.proved.Members(b), func(j int) bool { return n.objects(a, j, r.move) })
	}
	return slices.ContainsFunc(n.proved.Members(a), func(i int) bool { return n.objects(i, b, r.move) })
}
