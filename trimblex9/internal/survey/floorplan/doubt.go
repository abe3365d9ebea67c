package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// carried returns how far from a side's start and end nothing was seen of its wall. Far along a corridor, beams leave
// only scattered patches on a wall, which make no face but show that it goes on.
func (s *storey) carried(e *side) (metres [2]float64) {
	const leastStrays = 3
	length := e.length()
	own := lineThrough(e.from, e.to)
	for _, gap := range e.unseen(column.isSolid) {
		var strays []float64
		for _, v := range e.seenBy() {
			v.between(own.at(gap[0]), own.at(gap[1]), func(p *spot) {
				along, height := own.along(p.at.XY()), p.at.Z-s.floor
				isOn := math.Abs(own.before(p.at.XY())) < s.slack*sameFaceM && along > gap[0] && along < gap[1]-capM
				if isOn && along > capM && height > headroomM && height < s.ceilingAt(p.at.XY())-cellM {
					strays = append(strays, along)
				}
			})
		}
		slices.Sort(strays)
		unseen := [2]float64{gap.Length(), gap.Length()}
		if len(strays) >= leastStrays {
			unseen = [2]float64{strays[leastStrays-1] - gap[0], gap[1] - strays[len(strays)-leastStrays]}
		}
		if gap[0] < cellM {
			metres[0] = unseen[0]
		}
		if gap[1] > length-cellM {
			metres[1] = unseen[1]
		}
	}
	return metres
}

// isSeenPast reports whether a room's own stations saw through a stretch of its outline that nobody saw as a wall or
// an opening. It then goes on there, as round the corner of a corridor or up a stair.
func (s *storey) isSeenPast(r *room) bool {
	const leastBeams, pastM = 8, 0.1
	for _, e := range r.rings[0] {
		own := lineThrough(e.from, e.to)
		for _, gap := range s.unseenOf(e) {
			if e.isScreened || gap.Length() < thickestM {
				continue
			}
			beams := 0
			for _, v := range s.views {
				from := own.local(v.at)
				if !slices.Contains(r.stations, v.Number) || from.Y < grazingM {
					continue
				}
				v.between(own.at(gap[0]), own.at(gap[1]), func(p *spot) {
					to := own.local(p.at)
					at := from.Add(to.Sub(from).Scale(from.Y / (from.Y - to.Y)))
					isLow := at.Z > r.floor.value && at.Z < r.floor.value+headroomM
					if to.Y < -pastM && isLow && at.X > gap[0] && at.X < gap[1] {
						beams++
					}
				})
			}
			if beams >= leastBeams {
				return true
			}
		}
	}
	return false
}

// lengthError is the uncertainty of the length of the side between two others.
func lengthError(before, after *side) float64 {
	if before.carriedM[1] > widestGapM || after.carriedM[0] > widestGapM {
		return math.Hypot(guessErrorM, errorBetween(before, after))
	}
	return errorBetween(before, after)
}

// areaError adds up what each side may be out by, the floor that nobody saw before a wall that nobody saw, and whatever
// may be a cupboard or an image in a mirror.
func (s *storey) areaError(r *room, projections [][]geom.XY) (m2 float64) {
	for _, e := range r.sides() {
		m2 += e.length() * e.errorM
		for _, carried := range e.carriedM {
			if e.isFitted && carried > widestGapM {
				m2 += carried * guessErrorM
			}
		}
	}
	hidden := map[[2]int32]bool{}
	for _, e := range r.rings[0] {
		for _, p := range s.hiddenBefore(e) {
			hidden[p.Cell(cellM)] = true
		}
	}
	m2 += float64(len(hidden)) * cellM * cellM
	if s.foldOf(r).clues > 0 {
		m2 += r.area() / 2
	}
	for _, v := range r.voids {
		m2 += v.area.error
	}
	for _, corners := range projections {
		m2 += math.Abs(area(corners))
	}
	return m2
}

// hiddenBefore returns places, a cell apart, between a side's unseen ends and the nearest floor or ceiling seen.
func (s *storey) hiddenBefore(e *side) (places []geom.XY) {
	own := lineThrough(e.from, e.to)
	for _, gap := range e.unseen(column.isSolid) {
		if gap[0] > cellM && gap[1] < e.length()-cellM { // it was seen to go straight on
			continue
		}
		for along := gap[0] + cellM/2; along < gap[1]; along += cellM {
			for depth := cellM / 2; depth < widestGapM; depth += cellM {
				p := own.at(along).Add(own.front().Scale(depth))
				if s.isSeen(p) {
					break
				}
				places = append(places, p)
			}
		}
	}
	return places
}

// projections returns the corners of each block of a cupboard's size that stands out from a room's walls. Nothing in a
// scan tells a cupboard that reaches the ceiling from a chimney breast.
func (s *storey) projections(r *room) (blocks [][]geom.XY) {
	const (
		leastDepthM, deepestM = 0.27, 0.75
		narrowestM, widestM   = 0.55, 4.5
		stoutestM             = 0.6 // a partition that is thicker may include a cupboard from wall to wall
		square                = 0.95
	)
	sides := r.rings[0]
	at := func(i int) *side { return sides[(i+len(sides))%len(sides)] }
	for i, front := range sides {
		if front.hasGapAbove() {
			blocks = append(blocks, front.block(deepestM))
			continue
		}
		thickness, backed := s.thicknessOf(front)
		var depth float64
		for _, step := range []int{-1, 1} {
			flank, wall := at(i+step), at(i+2*step)
			isFlank := float64(step)*front.way.Cross(flank.way) < -square && front.way.Dot(wall.way) > square
			if isFlank && flank.length() < min(deepestM, front.length()+hairM) {
				depth = max(depth, flank.length())
			}
		}
		if depth < leastDepthM && backed != nil && thickness.value > stoutestM {
			depth = thickness.value - jogM
		}
		isPierced := slices.ContainsFunc(s.openings, func(o *opening) bool { return o.side == front })
		if depth < leastDepthM || front.length() < narrowestM || front.length() > widestM || isPierced ||
			backed != nil && thickness.value < depth {
			continue
		}
		blocks = append(blocks, front.block(depth))
	}
	return blocks
}

// block returns the corners of a rectangle behind a side.
func (e *side) block(depth float64) []geom.XY {
	back := e.front().Scale(-depth)
	return []geom.XY{e.from, e.to, e.to.Add(back), e.from.Add(back)}
}

// hasGapAbove reports whether beams slipped over much of a side, just under the ceiling, as over a fitted wardrobe.
func (e *side) hasGapAbove() bool {
	const leastShare = 0.4
	var gaps, all int
	for _, w := range e.walls {
		own := e.extentOn(w.line)
		for x, c := range w.columns {
			if w.edgeOf(x) < own[0] || w.edgeOf(x+1) > own[1] || !c.stands() {
				continue
			}
			all++
			if c.topThrough > c.topSolid-cellM/2 && c.topThrough < c.topSolid+2*cellM {
				gaps++
			}
		}
	}
	return e.length() > leastPartitionM && geom.Share(gaps, all) > leastShare
}
