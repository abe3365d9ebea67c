package building

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// piece is a piece of furniture that stands against a side wall.
type piece struct {
	farWall bool    // the wall away from the door
	in      float64 // of its middle, from the corridor's wall
	size    geom.XY // out from the wall, and along it
	height  float64
	builtIn bool // so it stands in the same place in every room of one drawing
}

func (b *builder) drawFurniture() []piece {
	wardrobe := piece{farWall: true, in: 0.7, size: geom.XY{0.6, 1.4}, height: b.between(1.9, 2.3), builtIn: true}
	bed := piece{farWall: true, in: b.depth - b.between(1.1, 1.6), size: geom.XY{1.5, b.between(0.9, 1.6)}, height: 0.55}
	desk := piece{in: b.depth - b.between(0.8, 1), size: geom.XY{0.55, b.between(0.8, 1.3)}, height: b.between(0.7, 1.2)}
	return []piece{wardrobe, bed, desk}
}

func (b *builder) furnish(r room) {
	pieces := b.furniture
	switch b.kind {
	case Shell:
		return
	case Ward, Offices:
		pieces = b.drawFurniture()[b.random.IntN(2):]
	case Hotel:
	}
	for _, p := range pieces {
		across := p.size[0] / 2
		if p.farWall {
			across = r.width() - across
		}
		if !p.builtIn {
			p.in += b.between(-b.pushedAbout, b.pushedAbout)
		}
		box := block(r.at(across, p.in), -r.side*math.Atan(r.skew), p.size, r.floor, p.height)
		if b.restless > 0 && !p.builtIn {
			b.loose = append(b.loose, box)
		} else {
			b.Site.Boxes = append(b.Site.Boxes, box)
		}
	}
}

// pushFurniture stands each loose piece in every scan, now and then a little off where it stood, and still square.
func (b *builder) pushFurniture() {
	for _, home := range b.loose {
		box := home
		for i := range b.Stops {
			if b.chance(b.restless) {
				box.Pose.Shift = home.Pose.Shift.Add(geom.Vec{X: b.between(-0.1, 0.1), Y: b.between(-0.2, 0.2)})
			}
			b.Stops[i].Passing = append(b.Stops[i].Passing, box)
		}
	}
}

// moveChair puts a chair somewhere new in a room, for the latest stop.
func (b *builder) moveChair(r room) {
	if !b.busy || b.kind == Shell {
		return
	}
	at := r.at(b.between(0.8, r.width()-0.8), b.between(3.3, r.depth-0.4))
	stop := &b.Stops[len(b.Stops)-1]
	stop.Passing = append(stop.Passing, block(at, b.between(0, math.Pi), geom.XY{0.5, 0.5}, r.floor, 0.85))
}

// leaf is a room's door leaf, which opens into it.
type leaf struct{ room }

// swingDoors stands every leaf open, and in a busy building moves some of them from stop to stop.
func (b *builder) swingDoors() {
	const thick, inUseM = 0.04, 3.0
	for _, l := range b.doors {
		angle := b.between(88, 105) * geom.Degree
		for i := range b.Stops {
			if b.busy && b.chance(0.3) {
				angle = b.between(88, 105) * geom.Degree
			}
			hinge := l.at(l.door-b.door/2-thick, 0)
			open := geom.Polar(angle)
			if b.shutting && b.Stops[i].Pose.Shift.XY().Dist(l.at(l.door, 0)) > inUseM && b.chance(0.7) {
				open = geom.Polar(0)
			}
			way := l.at(l.door-b.door/2-thick+open[0], open[1]).Sub(hinge)
			b.Stops[i].Passing = append(b.Stops[i].Passing, world.Box{
				Pose: geom.Pose{Turn: way.Angle(), Shift: hinge.At(l.floor)},
				Min:  geom.Vec{Y: -thick / 2},
				Max:  geom.Vec{X: b.door, Y: thick / 2, Z: doorHeight},
			})
		}
	}
}
