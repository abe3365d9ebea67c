package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	// carriedM is how far a wall's line goes on past what was seen of it, to find a hidden corner.
	carriedM = 2.0
	// capM is how far a line across a wall's end goes each way: through the wall, so that it can end freely.
	capM = 0.3
	// leastPartitionM is the length from which a wall that was seen from one side is given a body, in case a room
	// lies behind it.
	leastPartitionM = 1.0
	// hairM is below any real length, and above rounding.
	hairM = 1e-6
)

// cut is a line that parts cells. It has the walls of its face, or none if it only closes an end or the whole plan.
type cut struct {
	line
	walls []*wall
}

// cell is a convex piece of the plan, anticlockwise. Side i runs from corner i to the next.
type cell struct {
	corners []geom.XY
	sides   []*cut
	bounds  geom.Bounds
}

// partition cuts a storey into cells along its walls, the longest first.
func (s *storey) partition(walls []*wall) []*cell {
	low := s.levels.Origin
	high := low.Add(geom.XY{float64(s.levels.W), float64(s.levels.H)}.Scale(s.levels.Cell))
	whole := &cell{corners: []geom.XY{low, {high[0], low[1]}, high, {low[0], high[1]}}}
	for i, corner := range whole.corners {
		whole.sides = append(whole.sides, &cut{line: lineThrough(corner, whole.corners[(i+1)%4])})
	}
	whole.bounds = geom.BoundsOf(low, high)
	cells := []*cell{whole}
	slices.SortStableFunc(walls, byDescending(func(w *wall) float64 { return w.span.Length() }))
	for _, w := range walls {
		inLine := slices.DeleteFunc(slices.Clone(walls), func(other *wall) bool { return other.face != w.face })
		cells = (&cut{w.line, inLine}).through(cells, span{w.span[0] - carriedM, w.span[1] + carriedM})
	}
	for _, w := range walls {
		hasBody := slices.ContainsFunc(walls, w.isBackedBy) || slices.ContainsFunc(walls, w.standsOutFrom)
		if w.span.Length() > leastPartitionM && !hasBody {
			back := line{w.origin.Sub(w.front().Scale(report.NominalThicknessM)), w.way}
			cells = (&cut{line: back}).through(cells, w.span)
		}
	}
	// The ends of a chimney breast go first, or another wall's would cut one sliver along it and both its alcoves.
	breasts := slices.DeleteFunc(slices.Clone(walls), func(w *wall) bool {
		return !slices.ContainsFunc(walls, w.standsOutFrom)
	})
	for _, w := range slices.Concat(breasts, walls) {
		for _, end := range w.span {
			cells = (&cut{line: line{w.at(end), w.front()}}).through(cells, span{-capM, capM})
		}
	}
	for _, f := range s.flights {
		cells = (&cut{line: line{f.at(f.run[1]), f.front()}}).through(cells, span{-f.widthM / 2, f.widthM / 2})
	}
	if len(walls) > 0 {
		cells = s.cutAtFrontier(cells, walls[0].way)
	}
	return cells
}

// cutAtFrontier parts each cell at the plan's edge where what was seen of it ends, square to a direction. So a room
// that no wall closes ends where the scans do.
func (s *storey) cutAtFrontier(cells []*cell, way geom.XY) []*cell {
	const strays = 0.01
	inner := geom.BoundsOf(s.levels.Centre(0), s.levels.Centre(len(s.levels.Cells)-1))
	for i := range len(cells) {
		if inner.Holds(cells[i].bounds.Min) && inner.Holds(cells[i].bounds.Max) {
			continue
		}
		seen := s.seenIn(cells[i])
		if float64(len(seen))*levelCellM*levelCellM < leastRoomM2 {
			continue
		}
		for _, out := range []geom.XY{way, way.Left(), way.Scale(-1), way.Left().Scale(-1)} {
			reaches := make([]float64, len(seen))
			for k, p := range seen {
				reaches[k] = p.Dot(out)
			}
			frontier := &cut{line: line{out.Scale(geom.Quantile(reaches, 1-strays) + capM), out.Left()}}
			if near, far := cells[i].clipped(frontier, 1), cells[i].clipped(frontier, -1); near != nil && far != nil {
				cells[i] = near
				cells = append(cells, far)
			}
		}
	}
	return cells
}

// seenIn returns the places in a cell where floor or ceiling was seen, or a beam went across.
func (s *storey) seenIn(c *cell) (places []geom.XY) {
	for x := c.bounds.Min[0]; x < c.bounds.Max[0]; x += levelCellM {
		for y := c.bounds.Min[1]; y < c.bounds.Max[1]; y += levelCellM {
			if p := (geom.XY{x, y}); s.isSeen(p) && geom.Inside(p, c.corners) {
				places = append(places, p)
			}
		}
	}
	return places
}

func (w *wall) isBackedBy(other *wall) bool {
	shared := overlap(w.span, spanOf(w.along(other.at(other.span[0])), w.along(other.at(other.span[1]))))
	_, ok := w.backOf(other.line, other.at((other.span[0]+other.span[1])/2))
	return ok && shared > w.span.Length()/2
}

// standsOutFrom reports whether a wall hides a stretch of another close behind it, as a chimney breast does.
func (w *wall) standsOutFrom(other *wall) bool {
	own := spanOf(other.along(w.at(w.span[0])), other.along(w.at(w.span[1])))
	depth := other.before(w.at((w.span[0] + w.span[1]) / 2))
	isWithin := own[0] > other.span[0] && own[1] < other.span[1]
	return w.way.Dot(other.way) > sameWay && depth > report.NominalThicknessM && depth < thickestM && isWithin &&
		other.supported(own) < own.Length()/2
}

// through splits each cell that a stretch of the cut enters.
func (c *cut) through(cells []*cell, stretch span) []*cell {
	near := geom.BoundsOf(c.at(stretch[0]), c.at(stretch[1]))
	for i, old := range cells {
		if !near.Meets(old.bounds) {
			continue
		}
		front, back := old.clipped(c, 1), old.clipped(c, -1)
		if front != nil && back != nil && overlap(front.spanOn(slices.Index(front.sides, c)), stretch) > 0 {
			cells[i] = front
			cells = append(cells, back)
		}
	}
	return cells
}

// clipped returns the part of a cell that is in front of a cut, or with a sign of -1 behind it. It is nil if that
// is none of it, or all.
func (c *cell) clipped(by *cut, sign float64) *cell {
	part := &cell{}
	add := func(corner geom.XY, side *cut) {
		part.corners = append(part.corners, corner)
		part.sides = append(part.sides, side)
		part.bounds.Add(corner)
	}
	var in, out bool
	for i, a := range c.corners {
		b := c.corners[(i+1)%len(c.corners)]
		da, db := sign*by.before(a), sign*by.before(b)
		in, out = in || da > hairM, out || da < -hairM
		crossing := a.Add(b.Sub(a).Scale(da / (da - db)))
		switch {
		case da > hairM && db < -hairM:
			add(a, c.sides[i])
			add(crossing, by)
		case da < -hairM && db > hairM:
			add(crossing, c.sides[i])
		case math.Abs(da) <= hairM && db < -hairM:
			add(a, by)
		case da >= -hairM:
			add(a, c.sides[i])
		}
	}
	if !in || !out || !slices.Contains(part.sides, by) {
		return nil
	}
	return part
}

func (c *cell) ends(side int) (from, to geom.XY) {
	return c.corners[side], c.corners[(side+1)%len(c.corners)]
}

// isBetweenFaces reports whether a cell behind a border ends on the line of that wall's other face.
func (c *cell) isBetweenFaces(b border) bool {
	return slices.ContainsFunc(c.sides, func(other *cut) bool {
		_, ok := b.backOf(other.line, c.corners[0])
		return ok && other.walls != nil
	})
}

func (c *cell) spanOn(side int) span {
	from, to := c.ends(side)
	return spanOf(c.sides[side].along(from), c.sides[side].along(to))
}

// border is a stretch of a cut with one cell in front and one behind. Beyond the plan, that is outside.
type border struct {
	*cut
	wall        *wall // the nearest of the cut's, or nil
	span        span
	front, back int
}

const outside = -1

func borders(cells []*cell) (found []border) {
	type side struct {
		cell int
		span span
	}
	var cuts []*cut
	fronts, backs := map[*cut][]side{}, map[*cut][]side{}
	for i, c := range cells {
		for k, by := range c.sides {
			from, to := c.ends(k)
			if to.Sub(from).Dot(by.way) < 0 {
				backs[by] = append(backs[by], side{i, c.spanOn(k)})
				continue
			}
			if fronts[by] == nil {
				cuts = append(cuts, by)
			}
			fronts[by] = append(fronts[by], side{i, c.spanOn(k)})
		}
	}
	for _, by := range cuts {
		for _, front := range fronts[by] {
			if backs[by] == nil {
				found = append(found, border{by, nil, front.span, front.cell, outside})
			}
			for _, back := range backs[by] {
				if overlap(front.span, back.span) > hairM {
					shared := common(front.span, back.span)
					found = append(found, border{by, by.nearestWall(shared), shared, front.cell, back.cell})
				}
			}
		}
	}
	return found
}

func (c *cut) nearestWall(to span) *wall {
	if c.walls == nil {
		return nil
	}
	return slices.MinFunc(c.walls, byDescending(func(w *wall) float64 { return overlap(w.span, to) }))
}

// walled returns how much of a border is its wall, and was seen to be.
func (b border) walled() float64 {
	if b.wall == nil {
		return 0
	}
	return b.wall.supported(common(b.span, b.wall.span))
}

// surelyWalled leaves out the wall's ends, which are only as good as its columns.
func (b border) surelyWalled() float64 {
	if b.wall == nil {
		return 0
	}
	return b.wall.supported(common(b.span, b.wall.core))
}
