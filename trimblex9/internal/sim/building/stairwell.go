package building

import (
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Stairwell returns four identical floors round a dog-leg stair, with a stop on each landing and half landing.
// Each landing has a cupboard, which stands a little elsewhere.
func Stairwell(seed uint64) *Building {
	const (
		floors, storeyM = 4, 2.8
		topM            = floors * storeyM
		widthM, lengthM = 2.4, 5.4
		landingM        = 2.0  // where it ends
		halfLandingM    = 3.96 // where it begins
		flightM         = 1.1  // wide
		treads, goingM  = 7, 0.28
		riseM           = storeyM / 2 / (treads + 1)
	)
	b := &builder{Building: &Building{Turns: 1}, random: rand.New(rand.NewPCG(seed, 5))}
	stop := func(y, floorM float64) {
		at := geom.Vec{X: b.between(1, 1.4), Y: y + b.between(-0.15, 0.15), Z: floorM + b.between(1.35, 1.65)}
		b.Stops = append(b.Stops, Stop{Pose: geom.Pose{Turn: b.between(-3, 3), Shift: at}})
	}
	b.box(-slab, 0, -slab, lengthM+slab, 0, topM)
	b.box(widthM, widthM+slab, -slab, lengthM+slab, 0, topM)
	b.box(0, widthM, -slab, 0, 0, topM)
	b.box(0, widthM, lengthM, lengthM+slab, 0, topM)
	b.box(0, widthM, 0, lengthM, topM-slab, topM)
	for floor := range floors {
		z := float64(floor) * storeyM
		outline := []geom.XY{{0, 0}, {widthM, 0}, {widthM, lengthM}, {0, lengthM}}
		b.FloorsM = append(b.FloorsM, z)
		b.Rooms = append(b.Rooms, Room{Outline: outline, FloorM: z, HeightM: storeyM - slab, Visited: true})
		b.box(0, widthM, 0, landingM, z-slab, z)
		cupboard := b.between(0.2, 0.6)
		b.box(widthM-0.4, widthM, cupboard, cupboard+0.8, z, z+1.2)
		stop(0.9, z)
		if floor == floors-1 {
			break
		}
		z += storeyM / 2
		b.box(0, widthM, halfLandingM, lengthM, z-slab, z)
		stop(4.65, z)
		for i := range treads {
			back := halfLandingM - float64(i)*goingM
			up := float64(i+1) * riseM
			b.box(0, flightM, back-goingM, back, z-up-0.3, z-up)
			b.box(widthM-flightM, widthM, back-goingM, back, z+up-0.3, z+up)
		}
	}
	return b.Building
}
