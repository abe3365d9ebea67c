package plan

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// crossingWelds is how far, in welds, two lines may share nodes and still only be crossing.
const crossingWelds = 5

// dedupe drops each piece that follows an earlier one, in either direction.
// Curves that cross share a few nodes too. That stretch is kept, because
// dropping it would save no ink that shows and would cost a lift.
func dedupe(pieces []piece, weld float64) (kept []piece) {
	repeated := repeats(pieces, weld)
	for i := 0; i < len(pieces); i++ {
		first, length := i, 0.0
		for ; i < len(pieces) && repeated[i]; i++ {
			length += pieces[i].points.Length()
		}
		if i == len(pieces) {
			break
		}
		if first > 0 && length <= crossingWelds*weld && runsOn(pieces[first-1:i+1]) {
			kept = append(kept, pieces[first:i]...)
		}
		kept = append(kept, pieces[i])
	}
	return kept
}

// runsOn reports whether each piece leads into the next with no gap or corner.
func runsOn(pieces []piece) bool {
	for i := 1; i < len(pieces); i++ {
		a, b := pieces[i-1].points, pieces[i].points
		if a.Last() != b[0] || turn(a[len(a)-2], b[0], b[1]) < cornerCosine {
			return false
		}
	}
	return true
}

// repeats reports, for each piece, whether it follows an earlier one.
func repeats(pieces []piece, weld float64) []bool {
	const samples = 8
	type key struct {
		ends   [2]int
		middle int
	}
	endsOf := func(p piece) [2]int { return [2]int{min(p.ends[0], p.ends[1]), max(p.ends[0], p.ends[1])} }
	between := make(map[[2]int]int, len(pieces))
	for _, p := range pieces {
		between[endsOf(p)]++
	}
	repeated := make([]bool, len(pieces))
	seen := map[key][]geom.Stroke{}
	middles := newNodes(weld)
	near := func(p, q geom.Point) bool { return p.Dist(q) <= 2*weld }
	for i, p := range pieces {
		if between[endsOf(p)] == 1 {
			continue
		}
		shape := p.points.Resample(samples)
		back := shape.Reversed()
		k := key{endsOf(p), middles.of(shape[samples/2])}
		repeated[i] = slices.ContainsFunc(seen[k], func(other geom.Stroke) bool {
			return slices.EqualFunc(shape, other, near) || slices.EqualFunc(back, other, near)
		})
		if !repeated[i] {
			seen[k] = append(seen[k], shape)
		}
	}
	return repeated
}
