package route

import (
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Hatching can be entered from either side, and to change sides every line of it must be drawn the other
// way. No move of a few hops does that, so directions are chosen here, with the order held still.

// entries returns the end by which a tour enters each stroke, in turn.
func entries(mate []end, order []end) []end {
	start, finish := end(len(mate)-2), end(len(mate)-1)
	order = order[:0]
	for e := mate[start]; e != finish; e = mate[e^1] {
		order = append(order, e)
	}
	return order
}

// link makes mate the tour with these entries.
func link(mate []end, order []end) {
	at, finish := end(len(mate)-2), end(len(mate)-1)
	for _, e := range order {
		mate[at], mate[e] = e, at
		at = e ^ 1
	}
	mate[at], mate[finish] = finish, at
}

// orient gives the strokes the directions with the least travel, by dynamic programming, and returns that travel.
func orient(points []geom.Point, order []end) float64 {
	// travel has the least up to a stroke that is as it is, and that is flipped. after has how the one before then is.
	start := points[len(points)-1]
	travel := [2]float64{start.Dist(points[order[0]]), start.Dist(points[order[0]^1])}
	after := make([][2]end, len(order))
	for i := 1; i < len(order); i++ {
		before := travel
		for flipped := range end(2) {
			entry := points[order[i]^flipped]
			travel[flipped] = before[0] + entry.Dist(points[order[i-1]^1])
			if other := before[1] + entry.Dist(points[order[i-1]]); other < travel[flipped] {
				travel[flipped], after[i][flipped] = other, 1
			}
		}
	}
	var flipped end
	if travel[1] < travel[0] {
		flipped = 1
	}
	for i := len(order) - 1; i >= 0; i-- {
		order[i] ^= flipped
		flipped = after[i][flipped]
	}
	return min(travel[0], travel[1])
}

// flipRun draws the strokes round a random one the other way, as far as that costs about the same.
func flipRun(points []geom.Point, order []end, random *rand.Rand) {
	const alike = 4 // times as long
	free := func(i int) bool {
		now := points[order[i-1]^1].Dist(points[order[i]])
		flipped := points[order[i-1]].Dist(points[order[i]^1])
		return max(now, flipped) <= alike*min(now, flipped) && now < points[order[i]].Dist(points[order[i]^1])
	}
	from := random.IntN(len(order))
	to := from + 1
	for from > 0 && free(from) {
		from--
	}
	for to < len(order) && free(to) {
		to++
	}
	for i := from; i < to; i++ {
		order[i] ^= 1
	}
}

// nearestFirst returns the entries of the tour that always goes on to the nearest free end. It follows
// hatching to its end, where greedy matching may begin it from both sides at once.
func nearestFirst(points []geom.Point, near []neighbour) (order []end) {
	at := end(len(points) - 1)
	drawn := make([]bool, len(points)/2+1)
	drawn[at/2] = true
	for len(order) < len(points)/2 {
		next := end(-1)
		for _, n := range near[at*neighbours:][:neighbours] {
			if n.end >= 0 && !drawn[n.end/2] {
				next = n.end
				break
			}
		}
		if next < 0 {
			next = nearestFree(points, drawn, points[at])
		}
		drawn[next/2] = true
		order = append(order, next)
		at = next ^ 1
	}
	return order
}

func nearestFree(points []geom.Point, drawn []bool, to geom.Point) end {
	best, least := -1, 0.0
	for e, p := range points {
		if d := p.Sub(to); !drawn[e/2] && (best < 0 || d.Dot(d) < least) {
			best, least = e, d.Dot(d)
		}
	}
	return end(best)
}
