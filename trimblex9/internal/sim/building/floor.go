package building

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// The stair hall lies before the corridor's start, with the stair in a lane beside it, rising towards −x.
const (
	hallLength = 7.0
	laneWidth  = 1.2
	stairFoot  = -1.0
	stairHead  = -5.5
	steps      = 16
)

// room is one room as built. Its own coordinates run from the partition beside its door, and in from the corridor.
type room struct {
	left, right float64 // x of the partitions' faces at the corridor
	side        float64
	front       float64 // distance of its front wall's face from y = 0
	depth, skew float64
	floor       float64
	mirrored    bool
	door        float64 // its middle, in the room's own coordinates
}

func (r room) width() float64 { return r.right - r.left }

// at returns a place given in the room's own coordinates.
func (r room) at(across, in float64) geom.XY {
	x := r.left + across
	if r.mirrored {
		x = r.right - across
	}
	return geom.XY{x + r.skew*in, r.side * (r.front + in)}
}

func (b *builder) buildFloor(number int) {
	floor := float64(number) * (b.height + slab)
	top, half := floor+b.height, b.corridor/2
	length := 0.0
	for _, w := range b.widths {
		length += w
	}
	b.FloorsM = append(b.FloorsM, floor)
	reach := half + b.depth + 3*b.wall
	b.box(0, length+1, -reach, reach, top, top+slab)
	b.box(length, length+b.wall, -half, half, floor, top)
	outline := []geom.XY{{0, -half}, {length, -half}, {length, half}, {0, half}}
	var detailed []geom.XY
	if b.floors > 1 {
		b.stairHall(number, floor)
		lane := -half - laneWidth
		outline = append(outline, geom.XY{-hallLength, half}, geom.XY{-hallLength, lane}, geom.XY{0, lane})
		if len(b.sides) > 1 { // the first room's partition ends the lane
			face := func(y float64) geom.XY {
				return geom.XY{b.skew*(-y-half-b.wall) - b.wall/2*math.Hypot(1, b.skew), y}
			}
			outline[0] = face(-half)
			outline[len(outline)-1] = face(lane)
			detailed = slices.Concat(b.notch(), outline[1:])
		}
	} else {
		b.box(-b.wall, 0, -half, half, floor, top)
	}
	b.Rooms = append(b.Rooms, Room{Outline: outline, Detailed: detailed, FloorM: floor, HeightM: b.height, Visited: true})

	var rooms []room
	for _, side := range b.sides {
		rooms = append(rooms, b.buildSide(side, floor, length)...)
	}
	if len(b.sides) == 1 {
		b.box(0, length, -half-b.wall, -half, floor, top)
	}
	for range 1 + b.random.IntN(2) { // cabinets, which a corridor on the side without doors has room for
		x := b.between(1, length-1)
		clear := !slices.ContainsFunc(rooms, func(r room) bool { return math.Abs(r.at(r.door, 0)[0]-x) < 1.3 })
		if clear {
			b.box(x-0.4, x+0.4, -half, -half+0.35, floor, floor+b.between(0.9, 1.9))
		}
	}
	b.walk(rooms, length)
}

// notch returns the corners where the partition that ends the lane stops short of the corridor.
func (b *builder) notch() []geom.XY {
	way := geom.XY{b.skew, -1}.Unit()
	end := geom.XY{0, -b.corridor/2 - b.wall}.Sub(way.Scale(b.wall / 2))
	across := way.Left()
	return []geom.XY{end.Sub(across.Scale(b.wall / 2)), end.Sub(across.Scale(end[0] / across[0])), {0, -b.corridor / 2}}
}

// buildSide builds the rooms along one side of the corridor.
func (b *builder) buildSide(side, floor, length float64) (rooms []room) {
	front := b.corridor/2 + b.wall
	depth := b.asBuilt(b.depth)
	lines := []float64{0} // the middles of the partitions
	along := 0.0
	for _, w := range b.widths {
		along += w
		lines = append(lines, b.asBuilt(along))
	}
	lines[len(lines)-1] = length
	for _, x := range lines {
		b.Site.Boxes = append(b.Site.Boxes, world.Box{
			Pose: geom.Pose{Turn: math.Atan2(side, b.skew), Shift: geom.Vec{X: x, Y: side * front, Z: floor}},
			Min:  geom.Vec{X: -b.wall / 2, Y: -b.wall / 2},
			Max:  geom.Vec{X: depth + b.wall, Y: b.wall / 2, Z: b.height},
		})
	}
	face := b.wall / 2 * math.Hypot(1, b.skew)
	for i := range b.widths {
		r := room{
			left: lines[i] + face, right: lines[i+1] - face, side: side, front: front, depth: depth, skew: b.skew,
			floor: floor, mirrored: b.mirrored && i%2 == 1, door: b.asBuilt(b.doorAt + b.door/2),
		}
		door := Opening{Centre: r.at(r.door, 0), FloorM: floor, WidthM: b.door, HeightM: doorHeight}
		b.pierced(lines[i], lines[i+1], -side, door)
		window := Opening{
			Centre: r.at(b.asBuilt(r.width()/2), depth), FloorM: floor, SillM: sill, WidthM: b.window,
			HeightM: windowHead - sill,
		}
		b.pierced(lines[i]+b.skew*depth, lines[i+1]+b.skew*depth, side, window)
		b.furnish(r)
		if b.leaves {
			b.doors = append(b.doors, leaf{r})
		}
		rooms = append(rooms, r)
	}
	return rooms
}

// pierced builds a wall along x with one opening. Its thickness lies from the opening's face towards a sign of y.
func (b *builder) pierced(x0, x1, towards float64, o Opening) {
	y0, y1 := o.Centre[1], o.Centre[1]+towards*b.wall
	left, right := o.Centre[0]-o.WidthM/2, o.Centre[0]+o.WidthM/2
	bottom, top := o.FloorM+o.SillM, o.FloorM+o.SillM+o.HeightM
	b.box(x0, left, y0, y1, o.FloorM, o.FloorM+b.height)
	b.box(right, x1, y0, y1, o.FloorM, o.FloorM+b.height)
	b.box(left, right, y0, y1, top, o.FloorM+b.height)
	if o.SillM > 0 {
		b.box(left, right, y0, y1, o.FloorM, bottom)
		b.box(left, right, y1, y1+towards*0.01, bottom, top)
		b.Site.Boxes[len(b.Site.Boxes)-1].Glass = true
	}
	b.Openings = append(b.Openings, o)
}

// stairHall builds one floor of it, and walks it: up the stair if there is a floor below, and then to the corridor.
func (b *builder) stairHall(number int, floor float64) {
	half, rise := b.corridor/2, b.height+slab
	lane, top := -half-laneWidth, floor+b.height
	b.box(-hallLength, 0, half, half+b.wall, floor, top+slab)
	b.box(-hallLength, 0, lane-b.wall, lane, floor, top+slab)
	b.box(-hallLength-b.wall, -hallLength, lane, half, floor, top+slab)
	b.box(0, b.wall/2, lane, -half, floor, top+slab)
	nobody := geom.XY{-hallLength + 0.5, half - 0.3}
	if number > 0 {
		b.box(-hallLength, 0, lane, half, top, top+slab)
		middle := (stairFoot + stairHead) / 2
		b.stop(geom.XY{middle - 0.1, lane + laneWidth/2}, floor-rise/2, geom.XY{middle, lane})
		b.stop(geom.XY{b.between(-6.4, -5.8), -half - b.between(0, 0.6)}, floor, nobody)
	} else {
		b.box(-hallLength, 0, -half, half, top, top+slab)
		b.box(-hallLength, stairHead, lane, -half, top, top+slab)
		for i := range steps {
			nose := stairFoot + (stairHead-stairFoot)*float64(i)/steps
			b.box(stairHead, nose, lane, -half, floor, floor+rise*float64(i+1)/steps)
		}
	}
	b.stop(geom.XY{b.between(-1.5, -0.5), b.between(-0.4, 0.2)}, floor, nobody)
}

// walk goes down the corridor and into some of the rooms.
func (b *builder) walk(rooms []room, length float64) {
	visits := 2
	if b.floors == 1 {
		visits = 3 + b.random.IntN(2)
	}
	visited := b.random.Perm(len(rooms))[:min(visits, len(rooms))]
	slices.SortFunc(visited, func(i, j int) int { return int(rooms[i].left - rooms[j].left) })
	for i, r := range rooms {
		outline := []geom.XY{r.at(0, 0), r.at(r.width(), 0), r.at(r.width(), r.depth), r.at(0, r.depth)}
		truth := Room{Outline: outline, FloorM: r.floor, HeightM: b.height, Visited: slices.Contains(visited, i)}
		if b.floors > 1 && i == len(b.widths) && b.skew < 0 { // the lane's end wall stands out from the partition
			in := laneWidth - b.wall
			step := r.at(0, in)
			truth.Detailed = slices.Concat(outline[1:], []geom.XY{step, {b.wall / 2, step[1]}, {b.wall / 2, outline[0][1]}})
		}
		if truth.Area() < 0 {
			slices.Reverse(truth.Detailed)
			slices.Reverse(truth.Outline)
		}
		b.Rooms = append(b.Rooms, truth)
	}
	const longestStepM = 9.0 // along the corridor
	along := 0.0
	if b.floors == 1 {
		along = rooms[visited[0]].left
	}
	for _, i := range visited {
		r := rooms[i]
		outside := r.at(r.door+b.between(-0.2, 0.2), -b.wall-b.between(0.55, b.corridor/2+0.1))
		inCorridor := geom.XY{b.between(0.5, length-0.5), b.between(-0.5, 0.5)}
		inRoom := r.at(b.between(1.6, r.width()-0.8), b.between(1.5, r.depth-0.5))
		for outside[0]-along > longestStepM {
			along += (outside[0] - along) / math.Ceil((outside[0]-along)/longestStepM)
			b.stop(geom.XY{along, b.between(-0.2, 0.3)}, r.floor, inCorridor)
		}
		along = outside[0]
		b.stop(outside, r.floor, inCorridor)
		if b.doorways {
			b.stop(r.at(r.door+b.between(-0.1, 0.1), b.between(-b.wall, 0.35)), r.floor, inRoom)
			b.moveChair(r)
		}
		b.stop(r.at(r.door+b.between(0, 0.45), b.between(1.6, 2.8)), r.floor, inRoom)
		b.moveChair(r)
	}
}
