package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// What the arm does at a junction, on paper.
const (
	headingMM = 0.75 // how far along a piece its direction is taken: half of what the arm blends
	pullMM    = 0.2  // the arm misses a corner by this times the sum of its two directions
	nibMM     = 0.5

	crowded = 16 // a node with more ends than this is a blot, however they are paired
)

// An end is twice a piece's index, plus 1 for its last point.
const unpaired = -1

// mesh is pieces whose ends are paired at their nodes. Following the pairs gives the trails.
//
// At each node the ends are sorted by direction, and each is paired with the one half way round. Trails
// then run as straight as they can, and those that meet cross, so that no rounding of corners can part
// them. A node of odd degree leaves one end over, so k odd nodes give k/2 open trails, and besides those
// some closed ones. Each closed trail is spliced into another that it meets, where that bends them least.
type mesh struct {
	pieces  []piece
	around  [][]int      // the ends at each node
	heading []geom.Point // in which each end leaves its node
	mate    []int
}

func newMesh(pieces []piece, nodeCount int) *mesh {
	m := &mesh{pieces: pieces, around: make([][]int, nodeCount)}
	for i, p := range pieces {
		for side, node := range p.ends {
			m.around[node] = append(m.around[node], 2*i+side)
			m.heading = append(m.heading, heading(p.points, side))
			m.mate = append(m.mate, unpaired)
		}
	}
	return m
}

func heading(s geom.Stroke, side int) geom.Point {
	at := func(i int) geom.Point {
		if side == 1 {
			return s[len(s)-1-i]
		}
		return s[i]
	}
	i := 1
	for i < len(s)-1 && at(i).Dist(at(0)) < headingMM {
		i++
	}
	return at(i).Sub(at(0)).Unit()
}

// chain covers the pieces with the fewest trails, and returns the places where two of those turn away from each other.
func chain(pieces []piece, nodeCount int) (trails []geom.Stroke, gaps []geom.Point) {
	m := newMesh(pieces, nodeCount)
	for _, ends := range m.around {
		m.pairAcross(ends)
	}
	m.spliceLoops()
	for _, ends := range m.around {
		if m.parts(ends) {
			gaps = append(gaps, m.point(ends[0]))
		}
	}
	return m.trails(), gaps
}

// mend links lines where just two ends meet exactly. Done before any welding,
// it keeps a curve that came as a great many tiny segments as it was.
func mend(lines []geom.Stroke) []geom.Stroke {
	const exactMM = 0.002
	n := newNodes(exactMM)
	pieces := whole(lines, n)
	m := newMesh(pieces, len(n.at))
	for _, ends := range m.around {
		if len(ends) == 2 && !m.doublesBack(ends[0], ends[1]) {
			m.pair(ends[0], ends[1])
		}
	}
	return m.trails()
}

// doublesBack reports whether two pieces have both their nodes in common, as a line that is given twice does.
func (m *mesh) doublesBack(a, b int) bool {
	return m.pieces[a/2].ends[1-a%2] == m.pieces[b/2].ends[1-b%2]
}

func (m *mesh) point(end int) geom.Point {
	if end%2 == 1 {
		return m.pieces[end/2].points.Last()
	}
	return m.pieces[end/2].points[0]
}

func (m *mesh) pair(a, b int) {
	if a != unpaired {
		m.mate[a] = b
	}
	if b != unpaired {
		m.mate[b] = a
	}
}

// miss returns where the ink passes, from the node, on a trail that goes through two ends.
func (m *mesh) miss(a, b int) geom.Point {
	if a == unpaired || b == unpaired {
		return geom.Point{}
	}
	return m.heading[a].Add(m.heading[b]).Scale(pullMM)
}

// bend is 0 for a trail that goes straight through two ends, and grows with its turn.
func (m *mesh) bend(a, b int) float64 { return m.miss(a, b).Dist(geom.Point{}) }

// pairAcross sorts a node's ends by direction, and pairs each with its opposite.
func (m *mesh) pairAcross(ends []int) {
	angle := func(end int) float64 { return math.Atan2(m.heading[end].Y, m.heading[end].X) }
	slices.SortStableFunc(ends, func(a, b int) int { return cmp.Compare(angle(a), angle(b)) })
	half := len(ends) / 2
	// Pairing starts at first, and with an odd number leaves over the end before that.
	opposites := func(first, i int) (a, b int) { return ends[(first+i)%len(ends)], ends[(first+i+half)%len(ends)] }
	best, least := 0, math.Inf(1)
	for first := 0; len(ends)%2 == 1 && first < min(len(ends), crowded); first++ {
		bends := 0.0
		for i := range half {
			bends += m.bend(opposites(first, i))
		}
		if bends < least {
			best, least = first, bends
		}
	}
	for i := range half {
		m.pair(opposites(best, i))
	}
}

// parts reports whether the trails through a node leave ink that does not all touch.
func (m *mesh) parts(ends []int) bool {
	if len(ends) < 4 || len(ends) > crowded {
		return false
	}
	touch := func(i, j int) bool {
		a, b := ends[i], ends[j]
		if m.miss(a, m.mate[a]).Dist(m.miss(b, m.mate[b])) <= nibMM {
			return true
		}
		from, to := i, slices.Index(ends, m.mate[a])
		between := func(k int) bool { return min(from, to) < k && k < max(from, to) }
		other := slices.Index(ends, m.mate[b])
		return to >= 0 && other >= 0 && between(j) != between(other) // they cross
	}
	reached := []int{0}
	for next := 0; next < len(reached); next++ {
		for j := range ends {
			if !slices.Contains(reached, j) && touch(reached[next], j) {
				reached = append(reached, j)
			}
		}
	}
	return len(reached) < len(ends)
}

// splice makes one trail of those through two ends at a node, the better of the two ways, and returns its cost.
func (m *mesh) splice(ends []int, a, c int) float64 {
	const gapCost = 10 // above any bend
	b, d := m.mate[a], m.mate[c]
	try := func(c, d int) float64 {
		m.pair(a, c)
		m.pair(b, d)
		cost := m.bend(a, c) + m.bend(b, d) - m.bend(a, b) - m.bend(c, d)
		if m.parts(ends) {
			cost += gapCost
		}
		return cost
	}
	if oneWay := try(c, d); oneWay < try(d, c) {
		return try(c, d)
	}
	return try(d, c)
}

// spliceLoops takes the cheapest splices first, as Kruskal's method takes edges.
func (m *mesh) spliceLoops() {
	trails := m.trailSets()
	type option struct {
		ends []int
		a, c int
		cost float64
	}
	var options []option
	for _, ends := range m.around {
		for i, a := range ends {
			c := ends[(i+1)%len(ends)]
			if !trails.maySplice(a/2, c/2) {
				continue
			}
			b, d := m.mate[a], m.mate[c]
			options = append(options, option{ends, a, c, m.splice(ends, a, c)})
			m.pair(a, b)
			m.pair(c, d)
		}
	}
	slices.SortStableFunc(options, func(x, y option) int { return cmp.Compare(x.cost, y.cost) })
	for _, o := range options {
		if trails.maySplice(o.a/2, o.c/2) {
			m.splice(o.ends, o.a, o.c)
			trails.unite(o.a/2, o.c/2)
		}
	}
}

// trailSets says which pieces are on one trail, and which trails have ends.
type trailSets struct {
	geom.Sets
	open []bool // by a set's name
}

func (m *mesh) trailSets() trailSets {
	t := trailSets{geom.NewSets(len(m.pieces)), make([]bool, len(m.pieces))}
	for end, mate := range m.mate {
		if mate == unpaired {
			t.open[t.Of(end/2)] = true
		} else {
			t.unite(end/2, mate/2)
		}
	}
	return t
}

func (t trailSets) unite(a, b int) {
	open := t.open[t.Of(a)] || t.open[t.Of(b)]
	t.Unite(a, b)
	t.open[t.Of(a)] = open
}

// maySplice reports whether splicing the trails of two pieces would make one trail fewer.
func (t trailSets) maySplice(a, b int) bool {
	return t.Of(a) != t.Of(b) && (!t.open[t.Of(a)] || !t.open[t.Of(b)])
}

// trails follows the pairs. Each trail runs the way of its earliest piece.
func (m *mesh) trails() (trails []geom.Stroke) {
	used := make([]bool, len(m.pieces))
	for i := range m.pieces {
		if used[i] {
			continue
		}
		var trail geom.Stroke
		for end := m.startOf(i); end != unpaired && !used[end/2]; end = m.mate[end^1] {
			used[end/2] = true
			from := len(trail)
			trail = append(trail, m.pieces[end/2].points...)
			if end%2 == 1 {
				slices.Reverse(trail[from:])
			}
		}
		trails = append(trails, slices.Compact(trail))
	}
	return trails
}

// startOf returns the end by which the trail through a piece begins. A closed one begins with that piece.
func (m *mesh) startOf(piece int) int {
	end := 2 * piece
	for m.mate[end] != unpaired {
		end = m.mate[end] ^ 1
		if end == 2*piece {
			break
		}
	}
	return end
}
