package floorplan

import (
	"math"
	"math/bits"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A round pillar has no flat face. It is found as an island in the map of what fills a room from floor to ceiling,
// whose patches lie on a circle.

// roundM is the most that patches scatter about a circle. Those of a square pillar scatter by more.
const roundM = 0.006

// circle is a round pillar's section.
type circle struct {
	centre          geom.XY
	radius, scatter float64
}

// addRoundPillars makes a hole for each, in place of any that its scraps of face made.
func (s *storey) addRoundPillars(r *room) {
	const leastRadiusM = 0.04
	for _, points := range s.islandsIn(r) {
		c, ok := fitCircle(points)
		if ok {
			c, ok = fitCircle(c.withoutStrays(points))
		}
		if !ok || c.radius < leastRadiusM || c.radius > widestPillarM || c.scatter > s.slack*roundM {
			continue
		}
		r.rings = slices.DeleteFunc(r.rings, func(hole ring) bool {
			return area(hole.corners()) < 0 && geom.BoundsOf(hole.corners()...).Centre().Dist(c.centre) < c.radius
		})
		r.rings = append(r.rings, c.ring())
	}
}

// withoutStrays leaves out the few points that are farthest off, as are those that mix its edge with what is behind.
func (c circle) withoutStrays(points []geom.XY) []geom.XY {
	const oneIn = 20
	off := func(p geom.XY) float64 { return math.Abs(p.Dist(c.centre) - c.radius) }
	return slices.SortedStableFunc(slices.Values(points), byDescending(off))[len(points)/oneIn:]
}

// ring returns a clockwise polygon of the circle's area.
func (c circle) ring() (r ring) {
	const corners, errorM = 16, 0.04 // patches cut across the curve, and one station sees only half of it
	const turn = 2 * math.Pi / corners
	radius := c.radius * math.Sqrt(turn/math.Sin(turn))
	at := func(i int) geom.XY { return c.centre.Add(geom.Polar(-turn * float64(i)).Scale(radius)) }
	for i := range corners {
		from, to := at(i), at(i+1)
		r = append(r, &side{line: lineThrough(from, to), from: from, to: to, errorM: errorM, isRound: true})
	}
	return r
}

// islandsIn returns the places of the patches of each small thing that rises to the ceiling, clear of a room's walls,
// and is not square.
func (s *storey) islandsIn(r *room) (islands [][]geom.XY) {
	const mostSquare, highestM = 0.4, 6.0
	type stack struct {
		levels uint64 // a bit for each levelCellM of height, in which a patch cannot be missed
		points []geom.XY
		// squareness sums the normals, each at four times its angle, so that those of a square agree.
		squareness geom.XY
	}
	outline := r.rings[0].corners()
	bounds := geom.BoundsOf(outline...)
	grid := geom.GridOver[stack](bounds, levelCellM)
	for _, v := range s.views {
		v.within(bounds, func(p *spot) {
			height := p.at.Z - r.floor.value
			cell := grid.At(p.at.XY())
			if cell == nil || height < underCeilingM || height > r.extent[1] || p.Level() {
				return
			}
			cell.levels |= 1 << int(height/levelCellM)
			if height < headroomM {
				cell.points = append(cell.points, p.at.XY())
				cell.squareness = cell.squareness.Add(geom.Polar(4 * p.normal.XY().Angle()))
			}
		})
	}
	isShaft := func(i int) bool { return isFilled(grid.Cells[i].levels, underCeilingM, headroomM) }
	isNearShaft := func(i int) (near bool) { // so that a slanting face is not taken apart
		grid.Around(i, 1, func(j int) { near = near || isShaft(j) })
		return near
	}
	for _, region := range grid.Regions(isNearShaft, nil) {
		region = slices.DeleteFunc(region, func(i int) bool { return !isShaft(i) })
		var points []geom.XY
		var squareness geom.XY
		var levels uint64
		for _, i := range region {
			levels |= grid.Cells[i].levels
			squareness = squareness.Add(grid.Cells[i].squareness)
			points = append(points, grid.Cells[i].points...)
		}
		island := geom.BoundsOf(points...)
		touches := func(e *side) bool { return e.isNear(island.Centre(), island.Size().Len()/2+cellM) }
		isSquare := squareness.Len() > mostSquare*float64(len(points))
		rises := isFilled(levels, headroomM, min(s.soffitNear(island.Centre())-cellM, highestM))
		if rises && !isSquare && island.Size().Len() < 3*widestPillarM && geom.Inside(island.Centre(), outline) &&
			!slices.ContainsFunc(r.rings[0], touches) {
			islands = append(islands, points)
		}
	}
	return islands
}

// isFilled reports whether most of the bits between two heights are set.
func isFilled(levels uint64, low, high float64) bool {
	const leastShare = 0.85
	first, end := int(low/levelCellM), int(high/levelCellM)
	return float64(bits.OnesCount64(levels&(1<<end-1)>>first)) >= leastShare*float64(end-first)
}

// fitCircle fails for points that cover less than a quarter of their circle.
func fitCircle(points []geom.XY) (c circle, ok bool) {
	bounds := geom.BoundsOf(points...)
	system := geom.NewSystem(3)
	for _, p := range points {
		p = p.Sub(bounds.Centre())
		system.Observe([]float64{2 * p[0], 2 * p[1], 1}, p.Dot(p), 1)
	}
	solved, ok := system.Solve()
	if !ok {
		return c, false
	}
	c.centre = bounds.Centre().Add(geom.XY{solved[0], solved[1]})
	distances := make([]float64, len(points))
	for i, p := range points {
		distances[i] = p.Dist(c.centre)
	}
	c.radius, c.scatter = middle(distances)
	return c, bounds.Size().Len() > math.Sqrt2*c.radius
}
