// Package route orders strokes so that the pen travels little between them.
//
// Every stroke has two ends, and a tour pairs each end with the one that the
// pen hops to. Greedy matching builds a first tour, sequential k-opt moves
// improve it, and seeded local kicks get it out of dead ends. Work is budgeted
// in steps, so the same strokes always give the same order.
package route

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// end numbers the ends: 2i and 2i+1 are the first and last point of stroke i.
// After the strokes come the start, and the finish, which is no distance from anywhere.
type end = int32

// Fast returns the strokes reordered, some reversed, for a pen that starts at
// from. Empty strokes are dropped. The points must be finite.
func Fast(strokes []geom.Stroke, from geom.Point) []geom.Stroke {
	strokes = slices.DeleteFunc(slices.Clone(strokes), func(s geom.Stroke) bool { return len(s) == 0 })
	if len(strokes) == 0 {
		return nil
	}
	points := make([]geom.Point, 0, 2*len(strokes)+1)
	for _, s := range strokes {
		points = append(points, s[0], s[len(s)-1])
	}
	points = append(points, from)

	near := nearest(points, neighbours)
	t := newTour(greedy(points, near))
	newSearch(t, points, near).run()

	ordered := make([]geom.Stroke, 0, len(strokes))
	for e := t.mate[t.start]; e != t.finish; e = t.mate[e^1] {
		s := strokes[e/2]
		if e&1 == 1 && s[0] != s[len(s)-1] {
			s = s.Reversed()
		}
		ordered = append(ordered, s)
	}
	return ordered
}

// greedy pairs ends, shortest hop first, without closing a loop. It returns each end's mate.
func greedy(points []geom.Point, near []neighbour) []end {
	const tried = 5 // neighbours of each end, in each round
	finish := end(len(points))
	mate := make([]end, finish+1)
	far := make([]end, finish+1) // the other end of the chain that an unpaired end is on
	free := make([]end, finish)
	for e := range finish + 1 {
		mate[e], far[e] = -1, e^1
	}
	for e := range finish {
		free[e] = e
	}
	for k := neighbours; len(free) > 1; k = tried {
		// A key is a length's bits, which sort as it does, over an index into near.
		keys := make([]uint64, 0, len(free)*tried)
		for i := range free {
			for j := i * k; j < i*k+tried; j++ {
				if near[j].end >= 0 {
					keys = append(keys, uint64(math.Float32bits(near[j].distance))<<32|uint64(j))
				}
			}
		}
		slices.Sort(keys)
		for _, key := range keys {
			j := int(uint32(key))
			if a, b := free[j/k], free[near[j].end]; mate[a] < 0 && mate[b] < 0 && far[a] != b {
				mate[a], mate[b] = b, a
				far[far[a]], far[far[b]] = far[b], far[a]
			}
		}
		free = slices.DeleteFunc(free, func(e end) bool { return mate[e] >= 0 })
		left := make([]geom.Point, len(free))
		for i, e := range free {
			left[i] = points[e]
		}
		near = nearest(left, tried)
	}
	mate[free[0]], mate[finish] = finish, free[0]
	return mate
}
