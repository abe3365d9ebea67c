//go:build !race

package floorplan_test

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// villa makes up a house with few right angles: a plot is cut again and again into rooms, each with one station.
// Doors are open, bare or shut, and furniture of any height stands against the walls that have no opening.
type villa struct {
	house
	between func(low, high float64) float64
	height  float64
}

func newVilla(seed uint64) *building.Building {
	v := &villa{between: sitetest.Between(seed)}
	v.height = v.between(2.4, 3.3)
	w, d := v.between(8, 12), v.between(7, 10)
	plot := []geom.XY{{0, 0}, {w, v.between(-1, 1)}, {w + v.between(-1.5, 1.5), d}, {v.between(-1.5, 1.5), d}}
	rooms := v.divide(plot, 2)
	for i, outline := range rooms {
		for side := range outline {
			v.pierce(rooms, i, side)
		}
	}
	for _, outline := range rooms {
		var middle geom.XY
		for _, p := range outline {
			middle = middle.Add(p.Scale(1 / float64(len(outline))))
		}
		v.furnish(outline)
		v.room(outline, v.height, middle.Add(geom.XY{v.between(-0.5, 0.5), v.between(-0.5, 0.5)}))
	}
	v.roof(v.height, plot)
	return &v.Building
}

// divide cuts a quadrilateral across its longer sides, with a wall between the parts.
func (v *villa) divide(q []geom.XY, times int) [][]geom.XY {
	if times == 0 {
		return [][]geom.XY{q}
	}
	if q[0].Dist(q[1]) < q[1].Dist(q[2]) {
		q = []geom.XY{q[1], q[2], q[3], q[0]}
	}
	from := q[0].Add(q[1].Sub(q[0]).Scale(v.between(0.4, 0.6)))
	to := q[3].Add(q[2].Sub(q[3]).Scale(v.between(0.4, 0.6)))
	thickness := v.between(skinM, 2*skinM)
	past := func(p, way geom.XY) geom.XY { return p.Add(way.Scale(thickness / way.Cross(to.Sub(from).Unit()))) }
	first := []geom.XY{q[0], from, to, q[3]}
	second := []geom.XY{past(from, q[1].Sub(q[0])), q[1], q[2], past(to, q[2].Sub(q[3]))}
	return append(v.divide(first, times-1), v.divide(second, times-1)...)
}

// pierce may put a window in an outer wall, or a door in the wall to a later room.
func (v *villa) pierce(rooms [][]geom.XY, room, side int) {
	const clearM = 0.25
	outline := rooms[room]
	length := outline[side].Dist(outline[(side+1)%4])
	door, window := v.between(0.7, 1.1), v.between(0.6, 2)
	along := v.between(clearM+1, length-clearM-1)
	_, at := opening(outline, side, along, 0, 0, 0)
	behind := func(x float64) int {
		return slices.IndexFunc(rooms, func(r []geom.XY) bool { return geom.Inside(at.Motion().XY(geom.XY{x, -0.3}), r) })
	}
	other := behind(-door/2 - clearM)
	switch kind := v.between(0, 1); {
	case other != behind(door/2+clearM):
	case other < 0 && kind < 0.6:
		sill := v.between(0.4, 1.3)
		v.open(outline, side, along, window, sill, v.between(2, v.height-0.2))
		v.put(at, -window/2, window/2, -skinM, -skinM+0.01, sill, v.height).Glass = kind < 0.3
		if kind >= 0.3 { // the beams go through the glass
			v.Site.Boxes = v.Site.Boxes[:len(v.Site.Boxes)-1]
		}
	case other > room && kind < 0.25:
		v.shut(outline, side, along, door, v.between(0.02, 0.06))
	case other > room:
		v.open(outline, side, along, door, 0, 2.04)
		if kind < 0.5 {
			v.trim(at, door, 2.04)
		}
		if kind > 0.4 && kind < 0.8 {
			hinge := at.Mul(geom.Pose{Turn: v.between(88, 130) * geom.Degree, Shift: geom.Vec{X: -door / 2, Y: 0.02}})
			v.put(hinge, 0, door, 0, 0.04, 0, 2.04)
		}
	}
}

func (v *villa) furnish(outline []geom.XY) {
	for side := range outline {
		length := outline[side].Dist(outline[(side+1)%4])
		width := v.between(0.8, 0.6*length)
		_, at := opening(outline, side, v.between(width/2+0.2, length-width/2-0.2), 0, 0, 0)
		inTheWay := slices.ContainsFunc(v.Openings, func(o building.Opening) bool {
			p := at.Inverse().Motion().XY(o.Centre)
			return math.Abs(p[0]) < (width+o.WidthM)/2+0.3 && p[1] > -0.3 && p[1] < 1.5
		})
		if !inTheWay {
			v.put(at, -width/2, width/2, 0.01, v.between(0.3, 0.65), 0, min(v.between(0.6, 3), v.height-0.25))
		}
	}
}
