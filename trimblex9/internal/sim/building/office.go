package building

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Office returns one room that is nearly the same turned round, with a stop in its middle and one near each corner.
// Between scans its chairs and people move, blinds go up and down, and the door opens and shuts.
func Office(seed uint64) *Building {
	b := newBuilder(seed, Offices)
	half := geom.XY{b.between(4, 6), b.between(3, 4)}
	for _, way := range []geom.XY{{0, 0}, {-1, -1}, {1, -1}, {1, 1}, {-1, 1}} {
		at := geom.XY{way[0] * (half[0] - b.between(1, 1.5)), way[1] * (half[1] - b.between(0.9, 1.2))}
		b.stop(at, 0, at)
	}
	b.box(-half[0]-3, half[0]+3, -half[1]-3, half[1]+1, b.height, b.height+slab)
	b.box(-half[0]-b.wall, -half[0], -half[1]-2, half[1], 0, b.height)
	b.box(half[0], half[0]+b.wall, -half[1]-2, half[1], 0, b.height)
	b.box(-half[0], half[0], -half[1]-2.2, -half[1]-2, 0, b.height) // across the corridor
	b.officeDoor(half)
	for i := range 3 {
		b.windowBay(half[0]*(2*float64(i)-3)/3, half[0]*(2*float64(i)-1)/3, half[1])
	}
	for _, side := range []float64{-1, 1} {
		b.box(side*half[0], side*(half[0]-0.4), -b.between(0.6, 1.4), b.between(0.6, 1.4), 0, b.between(1.2, 2.3))
		b.desks(geom.XY{side * half[0] / 2, 0})
	}
	return b.Building
}

func (b *builder) officeDoor(half geom.XY) {
	door := Opening{Centre: geom.XY{b.between(-1.5, 1.5), -half[1]}, WidthM: b.door, HeightM: doorHeight}
	b.pierced(-half[0], half[0], -1, door)
	hinge := door.Centre.Sub(geom.XY{b.door / 2, 0.02})
	for i := range b.Stops {
		leaf := world.Box{Pose: geom.Pose{Shift: hinge.At(0)}, Min: geom.Vec{Y: -0.02}, Max: geom.XY{b.door, 0.02}.At(2)}
		if b.chance(0.5) {
			leaf.Pose.Turn = b.between(20, 100) * geom.Degree
		}
		b.passing(i, leaf)
	}
}

// windowBay builds a stretch of wall with a window, whose blind hangs at a new height for each scan.
func (b *builder) windowBay(from, to, y float64) {
	middle := (from + to) / 2
	b.pierced(from, to, 1, Opening{Centre: geom.XY{middle, y}, SillM: sill, WidthM: 1.8, HeightM: 1.5})
	for i := range b.Stops {
		drop := b.between(0.1, 1.6)
		b.passing(i, block(geom.XY{middle, y - b.between(0.04, 0.07)}, 0, geom.XY{2, 0.01}, 2.45-drop, drop))
	}
}

// desks builds two that face each other, with a screen between them and someone who comes and goes at each.
func (b *builder) desks(at geom.XY) {
	b.Site.Block(at, 0, geom.XY{1.6, 1.6}, 0.7, 0.74)
	b.Site.Block(at, 0, geom.XY{0.5, 1.4}, 0, 0.7)
	b.Site.Block(at, b.between(-0.2, 0.2), geom.XY{0.6, 0.05}, 0.85, 1.25)
	for i := range b.Stops {
		for _, side := range []float64{-1, 1} {
			seat := at.Add(geom.XY{b.between(-0.3, 0.3), side * b.between(1, 1.3)})
			if seat.Dist(b.Stops[i].Pose.Shift.XY()) > 0.8 {
				b.passing(i, block(seat, b.between(0, math.Pi), geom.XY{0.5, 0.45}, 0, b.between(0.9, 1.8)))
			}
		}
	}
}
