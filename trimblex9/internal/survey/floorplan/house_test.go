//go:build !race

package floorplan_test

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// skinM is how thick a house's walls are built behind each room's face, and so the least gap between two rooms.
const skinM = 0.12

// house builds one storey of rooms of any outline. Declare the openings before the rooms that they pierce.
type house struct {
	building.Building
	gaps []building.Opening // pierce walls, and are neither door nor window
}

// opening returns one whose middle is so far along a side of an outline.
func opening(outline []geom.XY, side int, along, width, sill, head float64) (o building.Opening, at geom.Pose) {
	way := outline[(side+1)%len(outline)].Sub(outline[side]).Unit()
	o = building.Opening{Centre: outline[side].Add(way.Scale(along)), SillM: sill, WidthM: width, HeightM: head - sill}
	return o, geom.Pose{Turn: way.Angle(), Shift: o.Centre.At(0)}
}

// put adds a block in a frame. That of an opening has x along the wall from its middle, and y into the room.
func (h *house) put(at geom.Pose, x0, x1, y0, y1, z0, z1 float64) *world.Box {
	h.Site.Boxes = append(h.Site.Boxes, world.Box{
		Pose: at,
		Min:  geom.Vec{X: x0, Y: y0, Z: z0},
		Max:  geom.Vec{X: x1, Y: y1, Z: z1},
	})
	return &h.Site.Boxes[len(h.Site.Boxes)-1]
}

func (h *house) block(x0, x1, y0, y1, z0, z1 float64) *world.Box {
	return h.put(geom.Pose{}, x0, x1, y0, y1, z0, z1)
}

func (h *house) open(outline []geom.XY, side int, along, width, sill, head float64) geom.Pose {
	o, at := opening(outline, side, along, width, sill, head)
	h.Openings = append(h.Openings, o)
	return at
}

// shut adds a door whose leaf is closed, so far behind the wall's face.
func (h *house) shut(outline []geom.XY, side int, along, width, setBack float64) geom.Pose {
	at := h.open(outline, side, along, width, 0, 2.04)
	h.put(at, -width/2, width/2, -setBack-0.04, -setBack, 0, 2.04)
	return at
}

// trim puts an architrave round a door, on the side of its room.
func (h *house) trim(at geom.Pose, width, head float64) {
	const wide, proud = 0.07, 0.018
	h.put(at, -width/2-wide, -width/2, 0, proud, 0, head)
	h.put(at, width/2, width/2+wide, 0, proud, 0, head)
	h.put(at, -width/2-wide, width/2+wide, 0, proud, head, head+wide)
}

// room builds walls round an anticlockwise outline, and stands a station at each place.
func (h *house) room(outline []geom.XY, height float64, stations ...geom.XY) {
	h.Rooms = append(h.Rooms, building.Room{Outline: outline, HeightM: height, Visited: len(stations) > 0})
	for i := range outline {
		h.wall(outline[i], outline[(i+1)%len(outline)], height)
	}
	h.stand(stations...)
}

func (h *house) stand(stations ...geom.XY) {
	for _, at := range stations {
		h.Stops = append(h.Stops, building.Stop{Pose: geom.Pose{Turn: 1.3 * float64(len(h.Stops)), Shift: at.At(1.5)}})
	}
}

func (h *house) wall(from, to geom.XY, height float64) {
	at := geom.Pose{Turn: to.Sub(from).Angle(), Shift: from.At(0)}
	length := from.Dist(to)
	var holes []building.Opening
	for _, o := range slices.Concat(h.Openings, h.gaps) {
		o.Centre = at.Inverse().Motion().XY(o.Centre)
		if o.Centre[0] > 0 && o.Centre[0] < length && math.Abs(o.Centre[1]) < 2*skinM+0.01 {
			holes = append(holes, o)
		}
	}
	slices.SortFunc(holes, func(a, b building.Opening) int { return int(1000 * (a.Centre[0] - b.Centre[0])) })
	done := 0.0
	for _, o := range holes {
		left, right := o.Centre[0]-o.WidthM/2, o.Centre[0]+o.WidthM/2
		h.put(at, done, left, -skinM, 0, 0, height)
		h.put(at, left, right, -skinM, 0, -0.1, o.SillM)
		h.put(at, left, right, -skinM, 0, o.SillM+o.HeightM, height+0.01)
		done = right
	}
	h.put(at, done, length, -skinM, 0, 0, height)
}

// roof lays a ceiling over some outlines.
func (h *house) roof(height float64, outlines ...[]geom.XY) {
	b := geom.BoundsOf(slices.Concat(outlines...)...).Grown(skinM)
	h.block(b.Min[0], b.Max[0], b.Min[1], b.Max[1], height, height+0.2)
}

func rectangle(x0, x1, y0, y1 float64) []geom.XY {
	return []geom.XY{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}
}
