package route

import (
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// The near neighbours of an end in a cluster, or on the edge of hatching, are all in that cluster or on that
// edge. So the search never finds a better way between them, although those long hops are most of the travel.
//
// A coarse round picks some hops, the longer the likelier, and takes each run of strokes between two of
// them as one stroke. In that small drawing, near neighbours are far apart. What it gains, the tour gains.
const (
	coarseRounds  = 60
	coarseStrokes = 1_000_000 // that all the rounds may walk over
	fewestCuts    = 12        // in the first round; later ones double that, and then begin again
	cutDoublings  = 5
	coarseSteps   = 5_000 // for a round's kicks
)

// coarsen improves the tour in mate by coarse rounds, and returns its travel. Every other round begins
// by flipping a run, and is undone if that was not worth it.
func coarsen(points []geom.Point, near []neighbour, mate []end, rounds int, random *rand.Rand) float64 {
	best := entries(mate, nil)
	least := orient(points, best)
	var order []end
	for round := range rounds {
		order = append(order[:0], best...)
		if round%2 == 1 {
			flipRun(points, order, random)
		}
		link(mate, order)
		solveCoarse(points, mate, pickCuts(points, near, mate, fewestCuts<<(round%cutDoublings), random), random)
		order = entries(mate, order)
		if travel := orient(points, order); travel < least {
			least = travel
			best, order = order, best
		}
	}
	link(mate, best)
	return least
}

// pickCuts marks both ends of about count hops, and of some beside the longest, where a run may be broken into.
func pickCuts(points []geom.Point, near []neighbour, mate []end, count int, random *rand.Rand) []bool {
	finish := end(len(points))
	length := func(e end) float64 {
		if mate[e] == finish {
			return 0
		}
		return points[e].Dist(points[mate[e]])
	}
	total := 0.0
	for e := range finish {
		total += length(e)
	}
	cut := make([]bool, len(mate))
	mark := func(e end) { cut[e], cut[mate[e]] = true, true }
	mark(finish - 1)
	mark(finish)
	for e := range finish {
		chance := float64(count) * length(e) / total
		if random.Float64() < chance {
			mark(e)
		}
		if beside := near[e*neighbours+random.Int32N(neighbours)].end; chance >= 1 && beside >= 0 {
			mark(beside)
		}
	}
	return cut
}

// solveCoarse reorders the runs between the cuts.
func solveCoarse(points []geom.Point, mate []end, cut []bool, random *rand.Rand) {
	start, finish := end(len(points)-1), end(len(points))
	var ends []end // of the runs, in the order met, and then the start and the finish
	for e := mate[start]; e != finish; e = mate[e^1] {
		for _, side := range [2]end{e, e ^ 1} {
			if cut[side] {
				ends = append(ends, side)
			}
		}
	}
	ends = append(ends, start, finish)

	coarsePoints := make([]geom.Point, len(ends)-1)
	for i := range coarsePoints {
		coarsePoints[i] = points[ends[i]]
	}
	coarseMate := inOrder(len(coarsePoints) / 2)
	newSearch(newTour(coarseMate), coarsePoints, nearest(coarsePoints, neighbours)).run(coarseSteps, random)
	for e, other := range coarseMate {
		mate[ends[e]] = ends[other]
	}
}
