package register

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// rival is another way for a group to stand: some of its stations moved, all by one motion.
type rival struct {
	move  geom.Motion
	chain []int // of the ties between the two stations whose fit suggests it
	sides []side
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

// parts reports whether a tie's stations would surely go different ways.
func (r *rival) parts(e *edge) bool {
	a, b := r.sides[e.a], r.sides[e.b]
	return a == stays && b == moves || a == moves && b == stays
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

func (r *rival) sideOf(n *network, i int, staying, moving []int) side {
	mustMove := slices.ContainsFunc(moving, func(j int) bool { return n.objects(i, j, r.move) })
	mustStay := slices.ContainsFunc(staying, func(j int) bool { return n.objects(j, i, r.move) })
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
func (r *rival) ruledOut(n *network) bool {
	var staying, moving, undecided []int
	for i, s := range r.sides {
		if !slices.ContainsFunc(r.chain, func(j int) bool { return n.proved.Of(i) == n.proved.Of(j) }) {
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
		return n.objects(m.stays, m.moves, r.move)
	})
}
