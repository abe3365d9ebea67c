package floorplan

import "math"

// network finds the cheapest way to part a source from a sink, by Dinic's method: it pushes flow along shortest
// paths until none is left, and what can then still be reached is the source's side.
type network struct {
	arcs         []arc   // each next to its reverse
	out          [][]int // arcs by node
	source, sink int
	depth, next  []int
}

type arc struct {
	to   int
	room float64
}

// trickle is the flow that counts as none.
const trickle = 1e-12

func newNetwork(nodes int) *network {
	return &network{out: make([][]int, nodes+2), source: nodes, sink: nodes + 1}
}

// join sets what it costs to have a on the source's side and b not, and the reverse.
func (n *network) join(a, b int, cost, reverse float64) {
	n.out[a] = append(n.out[a], len(n.arcs))
	n.out[b] = append(n.out[b], len(n.arcs)+1)
	n.arcs = append(n.arcs, arc{b, cost}, arc{a, reverse})
}

// sourceSide returns whether each node is on it.
func (n *network) sourceSide() []bool {
	for n.measureDepths() {
		n.next = make([]int, len(n.out))
		for n.push(n.source, math.Inf(1)) > 0 {
			continue
		}
	}
	side := make([]bool, n.source)
	for i := range side {
		side[i] = n.depth[i] > 0
	}
	return side
}

// measureDepths counts from 1 at the source, and reports whether the sink is reached.
func (n *network) measureDepths() bool {
	n.depth = make([]int, len(n.out))
	n.depth[n.source] = 1
	for queue := []int{n.source}; len(queue) > 0; queue = queue[1:] {
		for _, i := range n.out[queue[0]] {
			if a := n.arcs[i]; a.room > trickle && n.depth[a.to] == 0 {
				n.depth[a.to] = n.depth[queue[0]] + 1
				queue = append(queue, a.to)
			}
		}
	}
	return n.depth[n.sink] > 0
}

func (n *network) push(node int, most float64) float64 {
	if node == n.sink {
		return most
	}
	for ; n.next[node] < len(n.out[node]); n.next[node]++ {
		i := n.out[node][n.next[node]]
		a := &n.arcs[i]
		if a.room <= trickle || n.depth[a.to] != n.depth[node]+1 {
			continue
		}
		if flow := n.push(a.to, min(most, a.room)); flow > 0 {
			a.room -= flow
			n.arcs[i^1].room += flow
			return flow
		}
	}
	return 0
}
