package wall

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// clump is a tree, bush or hedge, with the run along its length.
type clump struct {
	outline []geom.XY
	run     run
	seenBy  []int
}

// clumps finds where rough patches stand close together under the open sky, with few smooth ones among them.
func clumps(stations []station.Placed) []clump {
	const cell = 0.4 // m
	type tally struct {
		rough, smooth int32
		low, high     float32
		roofed        bool
	}
	var bounds geom.Bounds
	for _, s := range stations {
		bounds.Add(s.Pose.Shift.XY())
	}
	grid := geom.GridOver[tally](bounds.Grown(station.MaxRange/2), cell)
	telling := func(p *station.Patch) bool { // the ground says nothing
		return p.Kind() == station.Rough || p.Kind() == station.Flat && p.Normal().Z <= 0.9
	}
	for _, s := range stations {
		s.EachOf(telling, func(p *station.Patch, at, normal geom.Vec) {
			switch t, z := grid.At(at.XY()), float32(at.Z); {
			case t == nil:
			case p.Kind() == station.Rough:
				t.rough++
				if t.rough == 1 {
					t.low, t.high = z, z
				}
				t.low, t.high = min(t.low, z), max(t.high, z)
			case p.Kind() == station.Flat && normal.Z < -0.99:
				t.roofed = true
			case p.Kind() == station.Flat && !p.Level():
				t.smooth++
			}
		})
	}
	leafy := func(i int) bool {
		t, roofed := grid.Cells[i], false
		if t.rough < 8 || t.rough < 4*t.smooth || t.high-t.low < 0.5 {
			return false
		}
		grid.Around(i, 2, func(j int) { roofed = roofed || grid.Cells[j].roofed })
		return !roofed
	}
	var found []clump
	for _, region := range grid.Regions(leafy, nil) {
		if len(region) < 6 {
			continue
		}
		var points []geom.XY
		var lows, highs []float64
		for _, i := range region {
			points = append(points, grid.Centre(i).Round())
			lows, highs = append(lows, float64(grid.Cells[i].low)), append(highs, float64(grid.Cells[i].high))
		}
		c := clump{outline: hull(points), run: run{low: slices.Min(lows), high: slices.Max(highs)}}
		c.run.from, c.run.to = diameter(c.outline)
		c.seenBy = witnesses(c.run, stations)
		found = append(found, c)
	}
	return found
}

func witnesses(r run, stations []station.Placed) []int {
	numbers := []int{}
	for _, s := range stations {
		rough := 0
		s.Along(r.from, r.to, 1, func(p *station.Patch, _, _ geom.Vec) {
			if p.Kind() == station.Rough {
				rough++
			}
		})
		if rough >= 10 {
			numbers = append(numbers, s.Number)
		}
	}
	return numbers
}

// hull returns the closed convex outline of the points.
func hull(points []geom.XY) []geom.XY {
	slices.SortFunc(points, func(p, q geom.XY) int { return cmp.Or(cmp.Compare(p[0], q[0]), cmp.Compare(p[1], q[1])) })
	var ring []geom.XY
	for range 2 {
		start := len(ring)
		for _, p := range points {
			for n := len(ring); n >= start+2 && ring[n-1].Sub(ring[n-2]).Cross(p.Sub(ring[n-1])) <= 0; n-- {
				ring = ring[:n-1]
			}
			ring = append(ring, p)
		}
		ring = ring[:len(ring)-1]
		slices.Reverse(points)
	}
	return append(ring, ring[0])
}

func diameter(points []geom.XY) (from, to geom.XY) {
	for i, p := range points {
		for _, q := range points[:i] {
			if p.Dist(q) > from.Dist(to) {
				from, to = q, p
			}
		}
	}
	return from, to
}
