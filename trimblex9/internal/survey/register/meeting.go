package register

import (
	"cmp"
	"iter"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// meeting is a station that stays and one that moves.
type meeting struct {
	stays, moves int
	distance     float64 // after the move
}

func byDistance(m, o meeting) int {
	if order := cmp.Compare(m.distance, o.distance); order != 0 {
		return order
	}
	return cmp.Or(m.moves-o.moves, m.stays-o.stays)
}

// meetings returns them all, the nearest first: those are the likeliest to object.
func (n *network) meetings(staying, moving []int, move geom.Motion) []meeting {
	meetings := n.everyMeeting(staying, moving, move)
	slices.SortFunc(meetings, byDistance)
	return meetings
}

func (n *network) everyMeeting(staying, moving []int, move geom.Motion) []meeting {
	meetings := make([]meeting, 0, len(staying)*len(moving))
	for _, j := range moving {
		at := move.Point(n.poses[j].Shift)
		for _, i := range staying {
			meetings = append(meetings, meeting{i, j, at.Sub(n.poses[i].Shift).Len()})
		}
	}
	return meetings
}

// nearestFirst gives one or more meetings in order. The nearest usually ends the matter, so the rest are sorted only
// if they are wanted.
func nearestFirst(meetings []meeting) iter.Seq[meeting] {
	return func(yield func(meeting) bool) {
		if yield(slices.MinFunc(meetings, byDistance)) {
			slices.SortFunc(meetings, byDistance)
			slices.Values(meetings[1:])(yield)
		}
	}
}

// refusals remembers the moves by which two large groups were not joined. Each of the many pairs between them offers
// nearly the same move again, and every station would give it the same answer.
type refusals map[[2]party][]geom.Motion

// party is a group as it is now: its first station and its size.
type party struct{ first, size int }

// ask returns what may says of a move of one group into another, unless it has refused as much before.
func (r refusals) ask(staying, moving []int, move geom.Motion, may func() bool) bool {
	const largeMeetings, sameM, sameTurn = 100, 0.01, 0.02 * geom.Degree
	parties := [2]party{{staying[0], len(staying)}, {moving[0], len(moving)}}
	if slices.ContainsFunc(r[parties], func(m geom.Motion) bool { return m.Near(move, sameM, sameTurn) }) {
		return false
	}
	allowed := may()
	if !allowed && len(staying)*len(moving) > largeMeetings {
		r[parties] = append(r[parties], move)
	}
	return allowed
}
