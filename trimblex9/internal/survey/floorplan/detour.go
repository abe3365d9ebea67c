package floorplan

import (
	"math"
	"slices"
)

// withoutDetours carries two walls on until they meet, where all that lay between them was unseen and stayed close to
// their lines. Behind a wardrobe, the cheapest outline may step over to the line of a wall in the next room.
func (r ring) withoutDetours() ring {
	for i := 0; i < len(r); i++ {
		turned := slices.Concat(r[i:], r[:i])
		next := 1 + slices.IndexFunc(turned[1:], func(e *side) bool { return e.isFitted })
		if turned.startsWithDent() {
			next = 3
		}
		if !turned[0].isFitted || next < 2 || len(r)-next < 2 || !turned[:next+1].isDetour() {
			continue
		}
		r = slices.Delete(turned, 1, next)
		r.meetAtCorners()
		i = 0
	}
	return r
}

// isDetour judges the sides between the first and the last.
func (r ring) isDetour() bool {
	const leastSine = 0.3
	first, last := r[0], r[len(r)-1]
	if sine := math.Abs(first.way.Cross(last.way)); sine < leastSine {
		isInLine := sine < parallelSine && first.way.Dot(last.way) > 0 && math.Abs(first.before(last.from)) < jogM
		if !isInLine {
			return false
		}
	} else if corner := first.meet(last.line); first.along(corner) < first.along(first.from) ||
		last.along(corner) > last.along(last.to) {
		return false
	}
	for _, e := range r[1 : len(r)-1] {
		for _, share := range []float64{0, 0.5, 1} {
			p := e.from.Add(e.to.Sub(e.from).Scale(share))
			if min(math.Abs(first.before(p)), math.Abs(last.before(p))) > capM {
				return false
			}
		}
	}
	return true
}

// startsWithDent reports whether the first side runs on after two scraps, as a far door's jamb leaves.
func (r ring) startsWithDent() bool {
	const scrapM = 0.2
	return len(r) > 4 && max(r[1].length(), r[2].length()) < scrapM && r[3].isFitted && r[0].way.Dot(r[3].way) > sameWay
}

// withoutHangers takes out what juts into a room like a partition and is nowhere whole, as a step or a landing's
// edge is. It would be a wall that is all opening.
func (r ring) withoutHangers() ring {
	const sides = 3
	for i := 0; i < len(r) && len(r) > 2*sides; i++ {
		turned := slices.Concat(r[i:], r[:i])
		out, end, back := turned[0], turned[1], turned[2]
		juts := out.way.Dot(back.way) < -sameWay && out.way.Cross(end.way) < 0 && end.length() < thickestM
		hangs := max(out.lengthOf(column.isWhole), back.lengthOf(column.isWhole)) < 2*cellM
		isPier := out.length() < capM && end.lengthOf(column.isWhole) > end.length()/2 // whose flanks are too slight to show
		before, after := turned[len(r)-1], turned[sides]
		if juts && hangs && !isPier && before.way.Dot(after.way) > sameWay && math.Abs(before.before(after.from)) < jogM {
			r = turned[sides:]
			i = -1
		}
	}
	return r
}
