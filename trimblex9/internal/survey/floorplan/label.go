package floorplan

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// What a choice of cells costs. Lengths are per metre of outline, and areas per square metre.
const (
	onWallCost    = 0.02 // the outline follows a wall that faces the room
	carriedCost   = 0.35 // it follows that wall's line beyond its end; up to twice as much far from it
	guessedCost   = 1.0  // it follows any other line
	behindCost    = 2.0  // the room lies behind a wall's face
	leftOutCost   = 3.0  // floor or ceiling was seen, and is in no room
	crossedCost   = 1.0  // only a beam went across, and it is in none
	notSeenCost   = 0.15 // nothing was seen, and it is in one
	carriedScaleM = 2.0
)

// sight is how much of a cell's floor and ceiling was seen, in square metres.
type sight struct {
	any, ceiling float64
	clear        float64 // where neither was, but a beam went across
}

func (s *storey) sightOf(c *cell) (seen sight) {
	const stepM = levelCellM / 2
	var samples, some, ceilings, clears float64
	sample := func(p geom.XY) {
		samples++
		if level := s.levels.At(p); level != nil && (level.ceiling > 0 || level.aloft) {
			some++
			ceilings++
		} else if level != nil && level.floor {
			some++
		} else if level != nil && level.clear {
			clears++
		}
	}
	for x := c.bounds.Min[0] + stepM/2; x < c.bounds.Max[0]; x += stepM {
		for y := c.bounds.Min[1] + stepM/2; y < c.bounds.Max[1]; y += stepM {
			if geom.Inside(geom.XY{x, y}, c.corners) {
				sample(geom.XY{x, y})
			}
		}
	}
	if samples == 0 {
		sample(c.bounds.Centre())
	}
	each := area(c.corners) / samples
	return sight{each * some, each * ceilings, each * clears}
}

// chooseCells returns whether each cell is in a room.
func chooseCells(cells []*cell, sights []sight, borders []border) []bool {
	n := newNetwork(len(cells))
	for i, c := range cells {
		n.join(n.source, i, leftOutCost*sights[i].any+crossedCost*sights[i].clear, 0)
		n.join(i, n.sink, notSeenCost*max(area(c.corners)-sights[i].any, 0), 0)
	}
	for _, b := range borders {
		if b.back == outside {
			n.join(b.front, n.sink, guessedCost*b.span.Length(), 0)
			continue
		}
		n.join(b.front, b.back, b.costFacingFront(), guessedCost*b.span.Length())
		behind := b.surelyWalled()
		if b.wall != nil && cells[b.back].isBetweenFaces(b) { // so even where this face was hidden
			behind = max(overlap(b.span, b.wall.core), 0)
		}
		n.join(b.back, n.sink, behindCost*behind, 0)
	}
	return n.sourceSide()
}

// costFacingFront is that of an outline along the border, with the room in front of it.
func (b border) costFacingFront() float64 {
	if b.wall == nil {
		return guessedCost * b.span.Length()
	}
	beyondM := max(-overlap(b.span, b.wall.span), 0) + (b.span.Length()-b.walled())/2
	carried := carriedCost * (1 + min(beyondM/carriedScaleM, 1))
	return onWallCost*b.walled() + carried*(b.span.Length()-b.walled())
}

// isShut allows for a wall that was seen only to near its corner, or to where it is hidden.
func (b border) isShut() bool {
	const shortM = 0.4
	if b.wall == nil {
		return false
	}
	short := min(shortM, b.wall.span.Length()/2)
	shut := span{min(b.wall.span[0]-short, b.wall.unbroken[0]), max(b.wall.span[1]+short, b.wall.unbroken[1])}
	return overlap(b.span, shut) > b.span.Length()/2
}

// isHiddenEnd reports whether a cell behind a border is the unseen end of a partition: both faces stop short at it.
func (c *cell) isHiddenEnd(b border) bool {
	if !b.isShut() || c.bounds.Size().Len() > 2*capM {
		return false
	}
	for i, other := range c.sides {
		back := border{cut: other, wall: other.nearestWall(c.spanOn(i)), span: c.spanOn(i)}
		if back.isShut() && b.wall.isBackedBy(back.wall) && back.wall.isBackedBy(b.wall) {
			return true
		}
	}
	return false
}

// group numbers the chosen cells that are joined by borders with no wall. The others get outside.
func group(cells []*cell, chosen []bool, borders []border) (groups []int, n int) {
	sets := geom.NewSets(len(cells))
	inner := slices.DeleteFunc(slices.Clone(borders), func(b border) bool {
		return b.back == outside || !chosen[b.front] || !chosen[b.back]
	})
	for _, b := range inner {
		if !b.isShut() {
			sets.Join(b.front, b.back)
		}
	}
	areas := make([]float64, len(cells))
	for i, c := range cells {
		areas[sets.Of(i)] += area(c.corners)
	}
	// A scrap that was cut off only by where a wall might go on belongs to the room beside it.
	slices.SortStableFunc(inner, byDescending(func(b border) float64 { return b.span.Length() - b.walled() }))
	for _, b := range inner {
		front, back := areas[sets.Of(b.front)], areas[sets.Of(b.back)]
		if cells[b.back].isHiddenEnd(b) {
			continue
		}
		if sets.Of(b.front) != sets.Of(b.back) && min(front, back) < leastRoomM2 && b.walled() < b.span.Length()/2 {
			sets.Join(b.front, b.back)
			areas[sets.Of(b.front)] = front + back
		}
	}
	groups = slices.Repeat([]int{outside}, len(cells))
	numbers := map[int]int{}
	for i := range cells {
		if !chosen[i] {
			continue
		}
		if _, known := numbers[sets.Of(i)]; !known {
			numbers[sets.Of(i)] = len(numbers)
		}
		groups[i] = numbers[sets.Of(i)]
	}
	return groups, len(numbers)
}
