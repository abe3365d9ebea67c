package plan

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	cornerCosine = 0.97  // a sharper turn than this can be a junction with another line's side
	backCosine   = -0.99 // a sharper turn than this goes back over the same line

	// Work is counted in corners tested.
	maxWork  = 100_000_000
	lookWork = 10
	cutWork  = 50 // it takes memory
)

// visit is a stroke's vertex and its node.
type visit struct {
	at   geom.Point
	node int
}

// turn returns the cosine of the turn at b: 1 is straight on.
func turn(a, b, c geom.Point) float64 { return b.Sub(a).Unit().Dot(c.Sub(b).Unit()) }

// explode cuts lines at junctions: where they share a node, where the end or
// corner of one lies on the side of another, or where one doubles back.
func explode(ctx context.Context, lines []geom.Stroke, n *nodes) (pieces []piece, err error) {
	corners := newCorners(lines, n)
	walks := make([][]visit, len(lines))
	for i, s := range lines {
		walks[i] = []visit{{s[0], n.of(s[0])}}
		for _, p := range s[1:] {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			walks[i] = corners.walkTo(walks[i], visit{p, n.of(p)})
			if corners.work > maxWork {
				return nil, errors.New("the drawing has too many junctions to explode; lower weld, or join fewer shapes")
			}
		}
	}

	// Samples in a row on one node are one visit.
	visits := make([]int, len(n.at))
	for _, walk := range walks {
		for i, v := range walk {
			if i == 0 || v.node != walk[i-1].node {
				visits[v.node]++
			}
		}
	}
	for _, walk := range walks {
		from := 0
		cutAt := func(to int) {
			p := piece{ends: [2]int{walk[from].node, walk[to].node}}
			for _, v := range walk[from : to+1] {
				p.points = append(p.points, v.at)
			}
			pieces = append(pieces, p)
			from = to
		}
		for first, nearest, i := 0, 0, 1; i < len(walk); i++ {
			node := walk[first].node
			if walk[i].node != node {
				if first > 0 && (visits[node] > 1 || turn(walk[nearest-1].at, walk[nearest].at, walk[nearest+1].at) < backCosine) {
					cutAt(nearest)
				}
				first, nearest = i, i
			} else if walk[i].at.Dist(n.at[node]) < walk[nearest].at.Dist(n.at[node]) {
				nearest = i
			}
		}
		cutAt(len(walk) - 1)
	}
	return pieces, nil
}

// corners finds the nodes at which a segment that passes them is cut: ends,
// corners, and vertices that lines share.
type corners struct {
	*nodes
	ids  []int // the node of each point in grid
	grid geom.Grid
	step float64
	work int
}

func newCorners(lines []geom.Stroke, n *nodes) *corners {
	// Ends and corners become nodes first, so that no sample nearby takes their place.
	for _, s := range lines {
		for i, p := range s {
			if i == 0 || i == len(s)-1 || turn(s[i-1], p, s[i+1]) < cornerCosine {
				n.of(p)
			}
		}
	}
	sharp, visits := len(n.at), map[int]int{}
	for _, s := range lines {
		last := -1
		for _, p := range s {
			if node := n.of(p); node != last {
				visits[node]++
				last = node
			}
		}
	}
	c := &corners{nodes: n}
	for node := range n.at {
		if node < sharp || visits[node] > 1 {
			c.ids = append(c.ids, node)
		}
	}
	box := geom.Stroke(n.at).Bounds()
	c.step = max(4*n.weld, box.Min.Dist(box.Max)/math.Sqrt(float64(len(c.ids)+1)))
	c.grid = geom.NewGrid(c.step)
	for _, node := range c.ids {
		c.grid.Add(n.at[node])
	}
	return c
}

// walkTo extends a walk to a vertex, by way of the corners on that segment.
func (c *corners) walkTo(walk []visit, to visit) []visit {
	from := walk[len(walk)-1]
	var between []visit
	steps := math.Ceil(from.at.Dist(to.at) / c.step)
	for i := 0.5; i < steps; i++ {
		c.work += lookWork
		for found := range c.grid.Near(from.at.Lerp(to.at, i/steps), c.step/2+c.weld) {
			node := c.ids[found]
			foot := from.at.Lerp(to.at, geom.Along(c.at[node], from.at, to.at))
			c.work++
			atAnEnd := node == from.node || node == to.node || foot == from.at || foot == to.at
			if !atAnEnd && foot.Dist(c.at[node]) <= c.weld {
				between = append(between, visit{foot, node})
				c.work += cutWork
			}
		}
	}
	slices.SortFunc(between, func(a, b visit) int {
		return cmp.Or(cmp.Compare(from.at.Dist(a.at), from.at.Dist(b.at)), a.node-b.node)
	})
	return append(append(walk, slices.Compact(between)...), to)
}
