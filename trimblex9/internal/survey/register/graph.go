package register

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// graph is ties between stations.
type graph struct {
	edges  []*edge
	at     [][]*edge // by station
	toward [][]int   // by station, once it is needed: every other's next step to it
}

func newGraph(stations int, edges []*edge) *graph {
	g := &graph{edges: edges, at: make([][]*edge, stations), toward: make([][]int, stations)}
	for _, e := range edges {
		g.at[e.a] = append(g.at[e.a], e)
		g.at[e.b] = append(g.at[e.b], e)
	}
	return g
}

// walk returns the stations that can be reached from some without passing others, the nearest first,
// and for each the one that it was reached from, or −1 if it was not.
func (g *graph) walk(from, avoiding []int) (order, previous []int) {
	const unreached, avoided = -1, -2
	previous = slices.Repeat([]int{unreached}, len(g.at))
	for _, i := range avoiding {
		previous[i] = avoided
	}
	for _, i := range from {
		previous[i] = i
	}
	order = slices.Clone(from)
	for k := 0; k < len(order); k++ {
		for _, e := range g.at[order[k]] {
			if next := e.other(order[k]); previous[next] == unreached {
				previous[next] = order[k]
				order = append(order, next)
			}
		}
	}
	return order, previous
}

// reach marks the stations that walk finds.
func (g *graph) reach(from, avoiding []int) []bool {
	order, _ := g.walk(from, avoiding)
	reached := make([]bool, len(g.at))
	for _, i := range order {
		reached[i] = true
	}
	return reached
}

// chain returns the stations on a shortest way from a to b, or nil if there is none.
func (g *graph) chain(a, b int) []int {
	if g.toward[b] == nil {
		_, g.toward[b] = g.walk([]int{b}, nil)
	}
	chain := []int{a}
	for i := a; i != b; chain = append(chain, i) {
		i = g.toward[b][i]
		if i < 0 {
			return nil
		}
	}
	return chain
}

// forest returns the strongest ties that hold the same stations together, with no loop.
func (g *graph) forest(strength func(*edge) float64) *graph {
	edges := slices.Clone(g.edges)
	slices.SortStableFunc(edges, func(e, f *edge) int { return cmp.Compare(strength(f), strength(e)) })
	trees := geom.NewSets(len(g.at))
	return newGraph(len(g.at), slices.DeleteFunc(edges, func(e *edge) bool {
		closes := trees.Of(e.a) == trees.Of(e.b)
		trees.Join(e.a, e.b)
		return closes
	}))
}

// loops returns the sets of stations that would stay together if any one tie were cut.
func (g *graph) loops() geom.Sets {
	trees, loops := geom.NewSets(len(g.at)), geom.NewSets(len(g.at))
	var spanning, closing []*edge
	for _, e := range g.edges {
		if trees.Of(e.a) == trees.Of(e.b) {
			closing = append(closing, e)
			continue
		}
		trees.Join(e.a, e.b)
		spanning = append(spanning, e)
	}
	forest := newGraph(len(g.at), spanning)
	for _, e := range closing {
		for _, i := range forest.chain(e.a, e.b) {
			loops.Join(e.a, i)
		}
	}
	return loops
}
