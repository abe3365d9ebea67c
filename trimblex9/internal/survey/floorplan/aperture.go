package floorplan

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// apertures gives each opening once, from the side where it was measured better.
func (r reporter) apertures() []report.Aperture {
	out := []report.Aperture{}
	numbers := map[report.ApertureKind]int{}
	doubt := func(o *opening) float64 {
		if !o.isDoor { // from the foot of a step, a door looks like a window
			return 1 + o.width().error + o.height().error
		}
		return o.width().error + o.height().error
	}
	for i, o := range r.openings {
		rooms := []string{r.nameOf(o.room)}
		width := o.width()
		if k := r.backOf(o); k >= 0 {
			other := r.openings[k]
			if doubt(other) < doubt(o) || doubt(other) == doubt(o) && k < i {
				continue
			}
			// If the two faces disagree, as when a leaf's edge was taken for a jamb, either may be right.
			width.error = max(width.error, math.Abs(width.value-other.width().value)-other.width().error+width.error)
		}
		if behind := r.roomBehind(o); behind != nil {
			rooms = append(rooms, r.nameOf(behind))
		}
		kind, letter := report.Window, "W"
		if o.isDoor {
			kind, letter = report.Door, "D"
		}
		numbers[kind]++
		out = append(out, report.Aperture{
			Name:                fmt.Sprintf("%s%d.%02d", letter, r.number, numbers[kind]),
			Kind:                kind,
			Leaf:                r.leaf(o),
			Shut:                o.leafM > 0,
			DepthM:              r.depthOf(o),
			Rooms:               slices.Compact(rooms),
			Place:               r.place(o.middle()),
			From:                r.place(o.at(o.extent()[0])),
			To:                  r.place(o.at(o.extent()[1])),
			WidthM:              metres(width.value),
			WidthUncertaintyMM:  millimetres(width.error),
			HeightM:             metres(o.height().value),
			HeightUncertaintyMM: millimetres(o.height().error),
			SillM:               metres(o.edges[sillEdge].value - o.room.floor.value),
			SillUncertaintyMM:   millimetres(math.Hypot(o.edges[sillEdge].error, o.room.floor.error)),
		})
	}
	return out
}

// leaf looks on both sides of the wall.
func (r reporter) leaf(o *opening) *[2]geom.XY {
	for _, other := range r.openings {
		if other != o && !o.isBackOf(other) {
			continue
		}
		if leaf, found := r.openLeaf(other); found {
			return &[2]geom.XY{r.place(leaf[0]), r.place(leaf[1])}
		}
	}
	return nil
}

// roomBehind returns the room on the other side of an opening's wall, or nil.
func (s *storey) roomBehind(o *opening) *room {
	const pastM = 0.05
	depth := s.depthOf(o)
	for _, r := range s.rooms {
		if depth != nil && geom.Inside(o.middle().Sub(o.front().Scale(*depth+pastM)), r.polygon()...) {
			return r
		}
	}
	return nil
}
