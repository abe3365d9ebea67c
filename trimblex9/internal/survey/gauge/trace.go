package gauge

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// segment is a straight line of a drawing.
type segment [2]geom.XY

func (s segment) way() geom.XY { return s[1].Sub(s[0]).Unit() }

// leeway says how a line may stray, in metres.
type leeway struct {
	band float64 // how far from it its points may lie
	// It goes on across a gap that follows the spacing of the points thereabouts, between these.
	leastGap, widestGap float64
}

// tracer turns the points of a drawing into lines.
type tracer struct {
	leeway
	points []geom.XY
	reach  []float64 // of each point
	cells  map[[2]int32][]int
	used   []bool
}

func newTracer(points []geom.XY, l leeway) *tracer {
	const neighbours = 4
	t := &tracer{leeway: l, points: points, cells: map[[2]int32][]int{}, used: make([]bool, len(points))}
	for i, p := range points {
		t.cells[p.Cell(l.widestGap)] = append(t.cells[p.Cell(l.widestGap)], i)
	}
	for _, p := range points {
		reach := l.leastGap
		for reach < l.widestGap && len(t.within(p, reach/2)) <= neighbours {
			reach *= 1.25
		}
		t.reach = append(t.reach, min(reach, l.widestGap))
	}
	return t
}

// trace returns the straight lines among some points, and the points that are on none.
//
// A line starts where the points round one are straightest, and grows through neighbours that lie on it, being
// fitted again as it goes.
func trace(points []geom.XY, l leeway) (lines []segment, loose []geom.XY) {
	t := newTracer(points, l)
	crookedness := make([]float64, len(points))
	order := make([]int, len(points))
	for i := range points {
		_, _, crookedness[i] = t.fit(t.around(i))
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(crookedness[a], crookedness[b]) })
	for _, seed := range order {
		if t.used[seed] || crookedness[seed] > t.band/2 {
			continue
		}
		if line, ok := t.grow(seed); ok {
			lines = append(lines, line)
		}
	}
	for i, p := range points {
		if !t.used[i] {
			loose = append(loose, p)
		}
	}
	return lines, loose
}

// around returns the points within a point's reach.
func (t *tracer) around(i int) []int { return t.within(t.points[i], t.reach[i]) }

func (t *tracer) within(p geom.XY, reach float64) (found []int) {
	cell := p.Cell(t.widestGap)
	for k := range int32(9) {
		for _, i := range t.cells[[2]int32{cell[0] + k%3 - 1, cell[1] + k/3 - 1}] {
			if t.points[i].Dist(p) <= reach {
				found = append(found, i)
			}
		}
	}
	return found
}

// fit returns the line through some points, and their RMS distance from it, which for too few is infinite.
func (t *tracer) fit(members []int) (centre, way geom.XY, rms float64) {
	if len(members) < 3 {
		return centre, way, math.Inf(1)
	}
	share := 1 / float64(len(members))
	for _, i := range members {
		centre = centre.Add(t.points[i].Scale(share))
	}
	var scatter geom.Scatter
	for _, i := range members {
		scatter.Add(t.points[i].Sub(centre), share)
	}
	return centre, scatter.Axis(), math.Sqrt(max(0, scatter.Least()))
}

func (t *tracer) grow(seed int) (line segment, ok bool) {
	const leastPoints = 5
	centre, way, _ := t.fit(t.around(seed))
	members := []int{seed}
	t.used[seed] = true
	refitAt := 2 * leastPoints
	for k := 0; k < len(members); k++ {
		for _, i := range t.around(members[k]) {
			if !t.used[i] && math.Abs(way.Cross(t.points[i].Sub(centre))) <= t.band {
				t.used[i] = true
				members = append(members, i)
			}
		}
		if len(members) >= refitAt {
			centre, way, _ = t.fit(members)
			refitAt = len(members) * 5 / 4
		}
	}
	centre, way, _ = t.fit(members)
	low, high := 0.0, 0.0
	for _, i := range members {
		along := way.Dot(t.points[i].Sub(centre))
		low, high = min(low, along), max(high, along)
	}
	if len(members) < leastPoints || high-low < t.reach[seed] {
		for _, i := range members {
			t.used[i] = false
		}
		return line, false
	}
	return segment{centre.Add(way.Scale(low)), centre.Add(way.Scale(high))}, true
}

// joinCorners moves the ends of two lines that stop within reach of their crossing onto it.
func joinCorners(lines []segment, reach float64) []segment {
	type tip struct{ line, end int }
	tips := map[[2]int32][]tip{}
	joined := slices.Clone(lines)
	for i, a := range lines {
		for end, p := range a {
			cell := p.Cell(2 * reach)
			for k := range int32(9) {
				for _, other := range tips[[2]int32{cell[0] + k%3 - 1, cell[1] + k/3 - 1}] {
					b := lines[other.line]
					sine := a.way().Cross(b.way())
					crossing := a[0].Add(a.way().Scale(b[0].Sub(a[0]).Cross(b.way()) / sine))
					if math.Abs(sine) > squareEnough && max(crossing.Dist(p), crossing.Dist(b[other.end])) < reach {
						joined[i][end] = crossing
						joined[other.line][other.end] = crossing
					}
				}
			}
			tips[cell] = append(tips[cell], tip{i, end})
		}
	}
	return joined
}
