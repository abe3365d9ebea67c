package building

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Street returns a facade with rows of like windows, and seven stops along it. Between scans its trees sway,
// people walk by, and cars and a van come and go. The facade lies along y = 0 and faces south.
func Street(seed uint64) *Building {
	b := newBuilder(seed, Offices)
	length := b.between(28, 45)
	b.Site.Slope = geom.XY{b.between(-0.02, 0.02), 0}
	b.facade(0, length, 0)
	b.facade(-b.between(14, 20), -b.between(2, 4), b.between(-1, 3))
	b.box(-10, length*b.between(0.3, 1), -b.between(20, 26), -30, -2, b.between(3, 9)) // across the road
	for i := range 7 {
		at := geom.XY{length*float64(i)/6 + b.between(-1.5, 1.5), -b.between(9.5, 13)}
		b.stop(at, b.Site.Slope.Dot(at), at)
	}
	for x := b.between(0, 5); x < length+5; x += b.between(5, 11) {
		b.tree(geom.XY{x, -b.between(3, 4)})
	}
	for x := -6.0; x < length+6; x += 6.5 {
		b.parkingBay(geom.XY{x, -6.5})
	}
	for i := range b.Stops {
		for range b.random.IntN(6) {
			at := geom.XY{b.between(0, length), -b.between(1, 5)}
			b.passing(i, block(at, b.between(0, math.Pi), geom.XY{0.5, 0.28}, b.Site.Slope.Dot(at), 1.75))
		}
	}
	return b.Building
}

func (b *builder) passing(stop int, boxes ...world.Box) {
	b.Stops[stop].Passing = append(b.Stops[stop].Passing, boxes...)
}

// facade builds three storeys of windows at one pitch, with the ends of the house behind them.
func (b *builder) facade(from, to, y float64) {
	const storey, deep = 3.2, 10
	pitch := b.between(2.4, 3.4)
	for floor := range 3 {
		w := world.Wall{From: geom.XY{from, y}, To: geom.XY{to, y}, Bottom: storey * float64(floor)}
		w.Top = w.Bottom + storey
		for x := 1.0; x < to-from-2; x += pitch {
			window := world.Window{X: x, Z: w.Bottom + 1.1, Width: 1.2, Height: 1.5, Trim: true, Glass: b.chance(0.7)}
			w.Windows = append(w.Windows, window)
		}
		b.Site.Build(w)
	}
	b.box(from, to, y, y+deep, -2, 0)
	b.box(from, to, y+0.25, y+deep, 0, 3*storey)
}

// tree plants one with a shrub at its foot. The wind moves their leaves from stop to stop.
func (b *builder) tree(at geom.XY) {
	const swayM = 0.3
	ground, crown := b.Site.Slope.Dot(at), b.between(3, 5.5)
	b.Site.Block(at, b.between(0, math.Pi), geom.XY{0.3, 0.3}, ground-1, ground+3)
	turn := b.between(0, math.Pi)
	for i := range b.Stops {
		sway := geom.XY{b.between(-swayM, swayM), b.between(-swayM, swayM)}
		leaves := block(at.Add(sway), turn, geom.XY{crown, crown}, ground+2.2, crown)
		shrub := block(at.Add(sway.Scale(0.2)), 0, geom.XY{3, 1.2}, ground, 1.3)
		leaves.Leafy = true
		shrub.Leafy = true
		b.passing(i, leaves, shrub)
	}
}

// parkingBay is taken or empty at each stop, and changes hands before a third of them.
func (b *builder) parkingBay(middle geom.XY) {
	var parked []world.Box
	for i := range b.Stops {
		if i == 0 || b.chance(0.3) {
			parked = b.vehicle(middle.Add(geom.XY{b.between(-0.4, 0.4), b.between(-0.25, 0.25)}))
		}
		b.passing(i, parked...)
	}
}

// vehicle returns a car, a van as tall as a wall, or nothing.
func (b *builder) vehicle(at geom.XY) []world.Box {
	ground, turn := b.Site.Slope.Dot(at), b.between(-0.05, 0.05)
	switch {
	case b.chance(0.3):
		return nil
	case b.chance(0.2):
		return []world.Box{block(at, turn, geom.XY{5.5, 2}, ground+0.3, 2.3)}
	}
	return []world.Box{
		block(at, turn, geom.XY{4.3, 1.8}, ground+0.2, 0.75),
		block(at, turn, geom.XY{2.2, 1.6}, ground+0.95, 0.5),
	}
}
