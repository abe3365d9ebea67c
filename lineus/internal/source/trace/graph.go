package trace

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// node is a free end or a junction.
type node struct {
	sum    geom.Point // of its pixels
	pixels float64
	runs   []*run // a loop is here twice
	lone   bool   // its whole blob thinned to this one spot
}

func (n *node) at() geom.Point { return n.sum.Scale(1 / n.pixels) }

// run is a line between two nodes, or with none a plain loop.
type run struct {
	ends   [2]*node
	points geom.Stroke
	gone   bool
}

func (r *run) reverse() {
	slices.Reverse(r.points)
	r.ends[0], r.ends[1] = r.ends[1], r.ends[0]
}

func (r *run) remove() {
	r.gone = true
	for _, n := range r.ends {
		n.runs = slices.DeleteFunc(n.runs, func(other *run) bool { return other == r })
	}
}

// joined counts the run's ends that are at a junction.
func (r *run) joined() (count int) {
	for _, n := range r.ends {
		if n != nil && len(n.runs) > 1 {
			count++
		}
	}
	return count
}

type graph struct {
	nodes []*node
	runs  []*run
}

// newGraph follows a skeleton's lines. Junction pixels that touch are one node.
func newGraph(m *mask) *graph {
	g := &graph{}
	pixels := m.pixels()
	nodeAt := map[int]*node{}
	for _, i := range pixels {
		degree := m.degree(i)
		if degree == 2 || nodeAt[i] != nil {
			continue
		}
		n := &node{}
		g.nodes = append(g.nodes, n)
		m.flood(i, func(j int) bool {
			if nodeAt[j] != nil || j != i && (degree < 2 || m.degree(j) <= 2) {
				return false
			}
			nodeAt[j] = n
			n.sum = n.sum.Add(m.centre(j))
			n.pixels++
			return true
		})
	}

	walked := make([]bool, len(m.on))
	follow := func(first, next int) {
		r := &run{points: geom.Stroke{m.centre(first), m.centre(next)}}
		for last := first; nodeAt[next] == nil && next != first; r.points = append(r.points, m.centre(next)) {
			walked[next] = true
			onward := slices.IndexFunc(m.around[:], func(offset int) bool { return m.on[next+offset] && next+offset != last })
			last, next = next, next+m.around[onward]
		}
		g.runs = append(g.runs, r)
		r.ends = [2]*node{nodeAt[first], nodeAt[next]}
		if r.ends[0] != nil {
			for _, n := range r.ends {
				n.runs = append(n.runs, r)
			}
		}
	}
	for _, fromNodes := range []bool{true, false} { // what is left after the nodes is loops
		for _, i := range pixels {
			if walked[i] || (nodeAt[i] != nil) != fromNodes {
				continue
			}
			walked[i] = true
			for _, offset := range m.around {
				if j := i + offset; m.on[j] && !walked[j] && (nodeAt[j] == nil || nodeAt[j] != nodeAt[i]) {
					follow(i, j)
				}
			}
		}
	}
	for _, n := range g.nodes {
		n.lone = len(n.runs) == 0
	}
	return g
}

// mergeJunctions makes one of two junctions that a short run links, so that an X has one centre.
func (g *graph) mergeJunctions(within float64) {
	short := slices.DeleteFunc(
		slices.Clone(g.runs),
		func(r *run) bool { return r.joined() < 2 || r.points.Length() >= 1.5*within },
	)
	slices.SortStableFunc(short, func(a, b *run) int { return cmp.Compare(len(a.points), len(b.points)) })
	for _, r := range short {
		a, b := r.ends[0], r.ends[1]
		if a == b || a.at().Dist(b.at()) >= within {
			continue
		}
		r.remove()
		for _, other := range b.runs {
			other.ends[slices.Index(other.ends[:], b)] = a
		}
		a.sum = a.sum.Add(b.sum)
		a.pixels += b.pixels
		a.runs = append(a.runs, b.runs...)
		*b = node{}
	}
}

// prune removes whiskers and loops shorter than length, and joins the runs that are left two to a node.
func (g *graph) prune(length float64) {
	const rounds = 3
	for range rounds {
		for _, n := range g.nodes {
			if len(n.runs) > 2 {
				pruneAt(n, length)
			}
		}
		for _, n := range g.nodes {
			if len(n.runs) == 2 {
				dissolve(n)
			}
		}
	}
	g.runs = slices.DeleteFunc(g.runs, func(r *run) bool { return r.gone })
}

func pruneAt(n *node, length float64) {
	var short []*run
	others := 0
	for _, r := range n.runs {
		if stub := r.joined() == 1 || r.ends[0] == r.ends[1]; !stub || r.points.Length() >= length {
			others++
		} else if !slices.Contains(short, r) {
			short = append(short, r)
		}
	}
	if others == 0 { // a small mark that is all whiskers keeps its two longest
		slices.SortStableFunc(short, func(a, b *run) int { return cmp.Compare(len(b.points), len(a.points)) })
		short = short[min(2, len(short)):]
	}
	for _, r := range short {
		r.remove()
	}
}

// dissolve joins the two runs at a node.
func dissolve(n *node) {
	a, b := n.runs[0], n.runs[1]
	*n = node{}
	if a == b {
		a.points = append(a.points, a.points[0])
		a.ends = [2]*node{}
		return
	}
	if len(a.points) < len(b.points) {
		a, b = b, a
	}
	if a.ends[1] != n {
		a.reverse()
	}
	if b.ends[0] != n {
		b.reverse()
	}
	far := b.ends[1]
	a.points = append(a.points, b.points...)
	a.ends[1] = far
	b.gone = true
	far.runs[slices.Index(far.runs, b)] = a
}
