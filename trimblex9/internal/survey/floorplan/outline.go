package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// jogM is the largest step in a wall that is taken for two sightings of one face.
	jogM = 0.04
	// parallelSine is that of 4°. Sides closer to parallel than that meet too vaguely to give a corner.
	parallelSine = 0.07
	// The uncertainties of a side that only ends a wall or lies on its line, and of one that is guessed.
	capErrorM, guessErrorM = 0.1, 0.5
)

// side is a straight piece of a room's outline, with the room to its left.
type side struct {
	line
	from, to geom.XY
	walls    []*wall // that face the room along it; none if it is guessed
	// errorM is the uncertainty of its place, square to it.
	errorM float64
	// isFitted says that patches lie on it. isScreened is for one that closes its room without any: at a curtain,
	// or where a flight goes into the ceiling.
	isFitted, isScreened bool
	isRound              bool // it stands for an arc of a round pillar
	// carriedM is how far from its start, and from its end, nothing at all was seen of it.
	carriedM [2]float64
}

func (e *side) length() float64 { return e.from.Dist(e.to) }

func (e *side) isNear(p geom.XY, metres float64) bool {
	along := e.along(p)
	return math.Abs(e.before(p)) < metres && overlap(e.extentOn(e.line), span{along, along}) > -metres
}

func (e *side) seenBy() (views []*view) {
	for _, w := range e.walls {
		views = append(views, w.seenBy...)
	}
	return views
}

// extentOn returns the side's stretch on another line.
func (e *side) extentOn(l line) span { return spanOf(l.along(e.from), l.along(e.to)) }

// ring is a closed outline.
type ring []*side

func (r ring) corners() (points []geom.XY) {
	for _, e := range r {
		points = append(points, e.from)
	}
	return points
}

// hasWholeWall tells a column from a beam with a car under it.
func (r ring) hasWholeWall() bool {
	return slices.ContainsFunc(r, func(e *side) bool {
		return e.lengthOf(column.isWhole) > e.length()/2
	})
}

// sidesOf returns the borders of each group, in no order.
func sidesOf(groups []int, n int, borders []border) [][]*side {
	sides := make([][]*side, n)
	for _, b := range borders {
		front, back := groups[b.front], outside
		if b.back != outside {
			back = groups[b.back]
		}
		from, to := b.at(b.span[0]), b.at(b.span[1])
		if front != back && front != outside {
			e := &side{line: b.line, from: from, to: to}
			if b.wall != nil {
				e.walls = []*wall{b.wall}
			}
			sides[front] = append(sides[front], e)
		}
		if front != back && back != outside {
			sides[back] = append(sides[back], &side{line: line{b.origin, b.way.Scale(-1)}, from: to, to: from})
		}
	}
	return sides
}

// chain joins sides end to start, and returns the rings with the largest first.
func chain(sides []*side) (rings []ring) {
	for len(sides) > 0 {
		r := ring{sides[0]}
		sides = sides[1:]
		for len(sides) > 0 {
			end := r[len(r)-1].to
			next := 0
			for i, e := range sides {
				if e.from.Dist(end) < sides[next].from.Dist(end) {
					next = i
				}
			}
			if r[0].from.Dist(end) < sides[next].from.Dist(end) {
				break
			}
			r = append(r, sides[next])
			sides = slices.Delete(sides, next, next+1)
		}
		r = r.simplified(jogM)
		if len(r) >= 3 {
			rings = append(rings, r)
		}
	}
	slices.SortStableFunc(rings, byDescending(func(r ring) float64 { return area(r.corners()) }))
	return rings
}

// simplified joins the sides that run on, drops the slightest steps, and takes out slits.
func (r ring) simplified(stepM float64) ring {
	for changed := true; changed && len(r) >= 3; {
		r = r.joined(stepM)
		short := r.firstSlight(stepM)
		changed = short >= 0
		if changed {
			r = slices.Delete(r, short, short+1)
		}
	}
	return r
}

// firstSlight returns the first side that is a step too small to be real, or a short one that cuts a corner, or -1.
func (r ring) firstSlight(stepM float64) int {
	const chamferM, squareSine = 0.25, 0.9
	for i, e := range r {
		before, after := r[(i+len(r)-1)%len(r)], r[(i+1)%len(r)]
		cutsCorner := e.length() < chamferM && math.Abs(before.way.Cross(after.way)) > squareSine
		if e.length() < stepM || cutsCorner && min(before.length(), after.length()) > e.length() {
			return i
		}
	}
	return -1
}

// joined makes one side of neighbours that lie along each other, on the line of the one with more wall.
func (r ring) joined(stepM float64) ring {
	for i := 0; i < len(r) && len(r) >= 3; {
		k := (i + 1) % len(r)
		a, b := r[i], r[k]
		keep, other := a, b
		if b.weight() > a.weight() {
			keep, other = b, a
		}
		off := max(math.Abs(keep.before(other.from)), math.Abs(keep.before(other.to)))
		if math.Abs(a.way.Cross(b.way)) > parallelSine || off > stepM {
			i++
			continue
		}
		merged := new(*keep)
		merged.from, merged.to = keep.nearest(a.from), keep.nearest(b.to)
		if a.way.Dot(b.way) < 0 && other.length() > keep.length() { // a slit, whose longer side is left
			merged.line, merged.walls = other.line, other.walls
		}
		for _, w := range other.walls {
			if w.way.Dot(merged.way) > 0 && !slices.Contains(merged.walls, w) {
				merged.walls = append(slices.Clip(merged.walls), w)
			}
		}
		r[i] = merged
		r = slices.Delete(r, k, k+1)
		i = max(i-2, 0)
	}
	return r
}

func (e *side) weight() float64 {
	if e.walls == nil {
		return e.length() / 100
	}
	return e.length()
}

// lengthOf returns how much of a side has columns that pass a test.
func (e *side) lengthOf(test func(column) bool) float64 {
	length := e.length()
	for _, gap := range e.unseen(test) {
		length -= gap.Length()
	}
	return length
}

// unseen returns the stretches, from the side's start, where no surface of a wall was found.
func (e *side) unseen(isSeen func(column) bool) []span {
	gaps := []span{{0, e.length()}}
	for _, w := range e.walls {
		var left []span
		start := w.along(e.from)
		for _, gap := range gaps {
			for _, part := range w.unseen(span{start + gap[0], start + gap[1]}, isSeen) {
				left = append(left, span{part[0] - start, part[1] - start})
			}
		}
		gaps = left
	}
	return gaps
}
