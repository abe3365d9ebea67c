// Package route orders strokes so that the pen travels little between them.
//
// Every stroke has two ends, and a tour pairs each end with the one that the
// pen hops to. Greedy matching builds a first tour, sequential k-opt moves
// improve it, coarse rounds mend its long hops, and seeded local kicks get it out
// of dead ends. Work is budgeted in steps, so the same strokes always give the
// same order.
package route

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// end numbers the ends: 2i and 2i+1 are the first and last point of stroke i.
// After the strokes come the start, and the finish, which is no distance from anywhere.
type end = int32

// Fast returns the strokes reordered for a pen that starts at from. Some are reversed, and
// closed ones may begin at another point. Empty strokes are dropped. The points must be finite.
func Fast(strokes []geom.Stroke, from geom.Point) []geom.Stroke {
	strokes = slices.DeleteFunc(slices.Clone(strokes), func(s geom.Stroke) bool { return len(s) == 0 })
	if len(strokes) == 0 {
		return nil
	}
	points := endsOf(strokes, from)
	near := nearest(points, neighbours)
	random := rand.New(rand.NewPCG(1, 1))
	mate := bestStart(points, near, random)
	newSearch(newTour(mate), points, near).run(kickSteps, random)
	ordered := follow(strokes, mate)
	if !slices.ContainsFunc(ordered, isLoop) {
		return ordered
	}

	// Where loops begin and in what order they go depend on each other.
	for range loopRounds {
		turnLoops(ordered, from)
		points = endsOf(ordered, from)
		mate = inOrder(len(ordered))
		newSearch(newTour(mate), points, nearest(points, neighbours)).run(0, random)
		ordered = follow(ordered, mate)
	}
	turnLoops(ordered, from)
	return ordered
}

const (
	loopRounds = 2
	twoStarts  = 20_000 // strokes up to which nearestFirst is quick enough to try
)

// bestStart builds a tour and improves it. If long hops weigh in it, it tries harder, and from a second start.
func bestStart(points []geom.Point, near []neighbour, random *rand.Rand) []end {
	strokes := len(points) / 2
	rounds := min(coarseRounds, strokes/2, coarseStrokes/strokes)
	first := greedy(points, near)
	newSearch(newTour(first), points, near).run(0, random)
	if !hasLongHops(points, first) {
		coarsen(points, near, first, rounds/cutDoublings, random)
		return first
	}
	travel := coarsen(points, near, first, rounds, random)
	if strokes > twoStarts {
		return first
	}
	second := make([]end, len(first))
	link(second, nearestFirst(points, near))
	newSearch(newTour(second), points, near).run(0, random)
	if coarsen(points, near, second, rounds, random) < travel {
		return second
	}
	return first
}

// hasLongHops reports whether a fair part of a tour's travel is in hops far longer than the rest.
func hasLongHops(points []geom.Point, mate []end) bool {
	const long, fairPart = 4, 0.1 // times the mean hop; of the travel
	var hops []float64
	total, at := 0.0, points[len(points)-1]
	for _, e := range entries(mate, nil) {
		hops = append(hops, at.Dist(points[e]))
		total += at.Dist(points[e])
		at = points[e^1]
	}
	inLong := 0.0
	for _, hop := range hops {
		if hop > long*total/float64(len(hops)) {
			inLong += hop
		}
	}
	return inLong > fairPart*total
}

func endsOf(strokes []geom.Stroke, from geom.Point) []geom.Point {
	points := make([]geom.Point, 0, 2*len(strokes)+1)
	for _, s := range strokes {
		points = append(points, s[0], s.Last())
	}
	return append(points, from)
}

// inOrder returns each end's mate in the tour that takes strokes as they come.
func inOrder(strokes int) []end {
	order := make([]end, strokes)
	for i := range order {
		order[i] = end(2 * i)
	}
	mate := make([]end, 2*strokes+2)
	link(mate, order)
	return mate
}

// follow returns the strokes as a tour meets them.
func follow(strokes []geom.Stroke, mate []end) []geom.Stroke {
	ordered := make([]geom.Stroke, 0, len(strokes))
	for _, e := range entries(mate, nil) {
		s := strokes[e/2]
		if e&1 == 1 && s[0] != s.Last() {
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
