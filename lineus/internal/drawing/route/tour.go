package route

import (
	"math"
	"slices"
)

// maxHops is the most hops that one move replaces.
const maxHops = 5

// move replaces the hops (m[0], m[1]), (m[2], m[3]) and so on by (m[1], m[2]),
// (m[3], m[4]) and so on, round to m[0].
type move []end

// tour is a path from the start through every stroke to the finish.
//
// To make a move without touching every stroke, the order is kept as pieces of
// an older order, which is renewed when the pieces grow many. A move then
// costs about the square root of the number of strokes.
type tour struct {
	mate          []end
	start, finish end

	base   []end   // the older order
	places []place // by end
	pieces []piece
	order  []int32 // pieces, as the pen meets them
	spare  []int32
	size   int32 // of a new piece
}

type place struct{ index, piece int32 }

// piece is base[lo:hi], which the pen meets from position offset on.
type piece struct {
	lo, hi, offset int32
	reversed       bool
}

func newTour(mate []end) *tour {
	n := end(len(mate))
	t := &tour{mate: mate, start: n - 2, finish: n - 1, base: make([]end, 0, n), places: make([]place, n)}
	t.size = 4*int32(math.Sqrt(float64(n))) + 1
	t.base = append(t.base, t.start)
	for e := mate[t.start]; e != t.finish; e = mate[e^1] {
		t.base = append(t.base, e, e^1)
	}
	t.base = append(t.base, t.finish)
	t.cutBase()
	return t
}

func (t *tour) cutBase() {
	t.pieces, t.order = t.pieces[:0], t.order[:0]
	for lo, n := int32(0), int32(len(t.base)); lo < n; lo += t.size {
		id, hi := int32(len(t.pieces)), min(lo+t.size, n)
		t.pieces = append(t.pieces, piece{lo, hi, lo, false})
		t.order = append(t.order, id)
		for i := lo; i < hi; i++ {
			t.places[t.base[i]] = place{i, id}
		}
	}
}

func (t *tour) renew() {
	renewed := t.spare[:0]
	for _, id := range t.order {
		p := t.pieces[id]
		renewed = append(renewed, t.base[p.lo:p.hi]...)
		if p.reversed {
			slices.Reverse(renewed[p.offset:])
		}
	}
	t.base, t.spare = renewed, t.base
	t.cutBase()
}

// position counts the ends that the pen meets before e.
func (t *tour) position(e end) int32 {
	at := t.places[e]
	p := &t.pieces[at.piece]
	if p.reversed {
		return p.offset + p.hi - 1 - at.index
	}
	return p.offset + at.index - p.lo
}

// rewiring is what a move does: it cuts the tour before each position in cuts
// and walks the stretches between them in a new order.
type rewiring struct {
	cuts [maxHops]int32
	// walk has the stretches by the cut that they follow, times 2, plus 1 if reversed.
	walk [maxHops]int
}

// plan reports whether a move leaves one path, and no loop apart from it.
func (t *tour) plan(m move, r *rewiring) bool {
	// Sorted by position, ends 2i and 2i+1 lie either side of cut i.
	var sorted, rank [2 * maxHops]int
	var positions [2 * maxHops]int32
	for i, e := range m {
		at, j := t.position(e), i
		for ; j > 0 && positions[j-1] > at; j-- {
			positions[j], sorted[j] = positions[j-1], sorted[j-1]
		}
		positions[j], sorted[j] = at, i
	}
	n := len(m)
	for j, i := range sorted[:n] {
		rank[i] = j
	}
	for walked, j := 0, 0; ; walked++ {
		i := sorted[j]
		j = rank[(i+n-1+2*(i&1))%n] // along the new hop
		r.cuts[walked] = positions[2*walked+1]
		if j == n-1 {
			return walked == n/2-1
		}
		r.walk[walked] = j - 1
		j = ((j - 1) ^ 1) + 1 // through the stretch
	}
}

// apply makes a move that plan has allowed.
func (t *tour) apply(m move, r *rewiring) {
	for i := 1; i < len(m); i += 2 {
		a, b := m[i], m[(i+1)%len(m)]
		t.mate[a], t.mate[b] = b, a
	}
	k := len(m) / 2
	var at [maxHops]int
	for i := range k {
		at[i] = t.split(r.cuts[i])
	}
	walked, offset := t.spare[:0], r.cuts[0]
	for _, w := range r.walk[:k-1] {
		from := len(walked)
		walked = append(walked, t.order[at[w/2]:at[w/2+1]]...)
		reverse := w&1 == 1
		if reverse {
			slices.Reverse(walked[from:])
		}
		for _, id := range walked[from:] {
			p := &t.pieces[id]
			p.offset, p.reversed = offset, p.reversed != reverse
			offset += p.hi - p.lo
		}
	}
	copy(t.order[at[0]:], walked)
	t.spare = walked
	if len(t.pieces) > int(t.size) {
		t.renew()
	}
}

// split makes a piece begin at a position, and returns its index in the order.
func (t *tour) split(position int32) int {
	i, found := slices.BinarySearchFunc(t.order, position, func(id, position int32) int {
		return int(t.pieces[id].offset - position)
	})
	if found {
		return i
	}
	old, fresh := t.order[i-1], int32(len(t.pieces))
	head, tail := t.pieces[old], t.pieces[old]
	tail.offset = position
	if n := position - head.offset; head.reversed {
		head.lo = head.hi - n
		tail.hi = head.lo
	} else {
		head.hi = head.lo + n
		tail.lo = head.hi
	}
	// The smaller part takes the new number, since its ends must be told.
	small, large, where := tail, head, i
	if head.hi-head.lo < tail.hi-tail.lo {
		small, large, where = head, tail, i-1
	}
	t.pieces[old] = large
	t.pieces = append(t.pieces, small)
	t.order = slices.Insert(t.order, where, fresh)
	for _, e := range t.base[small.lo:small.hi] {
		t.places[e].piece = fresh
	}
	return i
}
