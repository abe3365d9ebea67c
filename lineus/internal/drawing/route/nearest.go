package route

import (
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

type neighbour struct {
	end      end // -1 where there are too few points
	distance float32
}

// nearest returns the k nearest other points of each point, nearest first, one list after another.
func nearest(points []geom.Point, k int) []neighbour {
	t := kdTree{nodes: make([]kdNode, len(points)), found: make([]candidate, k)}
	for i, p := range points {
		t.nodes[i] = kdNode{at: [2]float64{p.X, p.Y}, id: end(i)}
	}
	t.build(t.nodes)
	near := make([]neighbour, k*len(points))
	for i, node := range t.nodes {
		for j := range t.found {
			t.found[j] = candidate{-1, math.Inf(1)}
		}
		t.search(0, len(t.nodes), i)
		for j, c := range t.found {
			near[int(node.id)*k+j] = neighbour{c.id, float32(math.Sqrt(c.square))}
		}
	}
	return near
}

const leafSize = 8

type kdNode struct {
	at   [2]float64
	id   end
	axis uint8
}

type candidate struct {
	id     end
	square float64
}

// kdTree is implicit: the middle node of a range splits the rest of it.
type kdTree struct {
	nodes []kdNode
	found []candidate
}

func (t *kdTree) build(nodes []kdNode) {
	if len(nodes) <= leafSize {
		return
	}
	lo, hi := nodes[0].at, nodes[0].at
	for _, n := range nodes {
		for axis, v := range n.at {
			if v < lo[axis] {
				lo[axis] = v
			} else if v > hi[axis] {
				hi[axis] = v
			}
		}
	}
	var axis uint8
	if hi[1]-lo[1] > hi[0]-lo[0] {
		axis = 1
	}
	mid := len(nodes) / 2
	selectNth(nodes, mid, axis)
	nodes[mid].axis = axis
	t.build(nodes[:mid])
	t.build(nodes[mid+1:])
}

// selectNth puts the nth smallest in its place, with none larger before it and none smaller after.
func selectNth(nodes []kdNode, n int, axis uint8) {
	seed := uint32(len(nodes))
	for lo, hi := 0, len(nodes)-1; lo < hi; {
		// A scattered pivot, since drawings are full of sorted runs.
		seed = seed*1664525 + 1013904223
		pivot := nodes[lo+int(seed>>8)%(hi-lo+1)].at[axis]
		i, j := lo, hi
		for i <= j {
			for nodes[i].at[axis] < pivot {
				i++
			}
			for nodes[j].at[axis] > pivot {
				j--
			}
			if i <= j {
				nodes[i], nodes[j] = nodes[j], nodes[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
}

// search finds the neighbours of the node at index self. It descends by index,
// so that points on one spot do not all pick the same few of their number.
func (t *kdTree) search(lo, hi, self int) {
	if hi-lo <= leafSize {
		for i := lo; i < hi; i++ {
			t.offer(i, self)
		}
		return
	}
	mid := lo + (hi-lo)/2
	first, second := [2]int{lo, mid}, [2]int{mid + 1, hi}
	axis := t.nodes[mid].axis
	gap := t.nodes[self].at[axis] - t.nodes[mid].at[axis]
	if gap > 0 || gap == 0 && self > mid {
		first, second = second, first
	}
	t.search(first[0], first[1], self)
	if gap*gap < t.found[len(t.found)-1].square {
		t.offer(mid, self)
		t.search(second[0], second[1], self)
	}
}

func (t *kdTree) offer(i, self int) {
	p, q := &t.nodes[i], &t.nodes[self]
	dx, dy := p.at[0]-q.at[0], p.at[1]-q.at[1]
	square := dx*dx + dy*dy
	if square > math.MaxFloat32 { // still nearer than nothing
		square = math.MaxFloat32
	}
	j := len(t.found) - 1
	if i == self || square >= t.found[j].square {
		return
	}
	for ; j > 0 && t.found[j-1].square > square; j-- {
		t.found[j] = t.found[j-1]
	}
	t.found[j] = candidate{p.id, square}
}
