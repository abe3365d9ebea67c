// Package world holds sites of known dimensions, and casts a scanner's beams in
// them. Lengths are metres, with z up.
package world

import (
	"math"
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Box is a block that may be turned about the vertical and sheared. In its own frame it lies from Min
// to Max, after y has been moved by Lean metres for each metre of z.
type Box struct {
	Pose     geom.Pose
	Min, Max geom.Vec
	Lean     float64
	Leafy    bool // beams end at random inside it
	Glass    bool // beams end on it with no return
}

// Site is boxes on the ground z = Slope·(x, y).
type Site struct {
	Boxes []Box
	Slope geom.XY
}

// Tripod is where a scanner stands. Its seed decides how far off level it is.
type Tripod struct {
	Pose geom.Pose // of the scanner's levelled frame
	Seed uint64
}

// Stand returns a tripod on the ground, with a heading and height drawn from the seed.
func (s Site) Stand(at geom.XY, seed uint64) Tripod {
	random := rand.New(rand.NewPCG(seed, 0))
	height := s.Slope.Dot(at) + 1.1 + 0.7*random.Float64()
	return Tripod{geom.Pose{Turn: (2*random.Float64() - 1) * math.Pi, Shift: at.At(height)}, seed}
}

// Axes returns the instrument's own x, y and z in its levelled frame. It stands
// up to 1° off level, as real ones do.
func (t Tripod) Axes() [3]geom.Vec {
	random := rand.New(rand.NewPCG(t.Seed, 1))
	z := geom.Polar(7 * random.Float64()).Scale(geom.Degree * random.Float64()).At(1).Unit()
	x := geom.Vec{Y: 1}.Cross(z).Unit()
	return [3]geom.Vec{x, z.Cross(x), z}
}

// World is a site with its true dimensions.
type World struct {
	Site
	// Walls are the room's or the house's own, with their windows and lean.
	Walls []Wall
	// Spots are good places for a tripod, in order.
	Spots []geom.XY
}

// Named returns the room, the house or the corridor.
func Named(name string) *World {
	return map[string]func() *World{"room": Room, "house": House, "corridor": Corridor}[name]()
}

// Room is 9 m by 6 m and 3 m high, unevenly furnished, with two windows.
func Room() *World {
	w := &World{Spots: []geom.XY{{-1.8, 0.6}, {2.2, 0.9}, {0.4, -1.7}}}
	corners := rectangle(9, 6)
	for i, corner := range corners {
		wall := Wall{From: corners[(i+1)%4], To: corner, Top: 3}
		if i == 2 {
			wall.Windows = []Window{{X: 2, Z: 0.9, Width: 1.2, Height: 1.4}, {X: 5.5, Z: 0.9, Width: 0.9, Height: 1.1}}
		}
		w.Build(wall)
		w.Walls = append(w.Walls, wall)
	}
	w.Block(geom.XY{}, 0, geom.XY{10, 7}, 3, 3.2)                // the ceiling
	w.Block(geom.XY{-4.15, -1.4}, 0, geom.XY{0.7, 2.4}, 0, 2.2)  // a wardrobe
	w.Block(geom.XY{-1.6, -2.75}, 0, geom.XY{2, 0.5}, 0, 1.9)    // shelves
	w.Block(geom.XY{3.3, -1.9}, 0.6, geom.XY{1.9, 0.9}, 0, 0.85) // a sofa
	w.Block(geom.XY{4.2, 1.9}, 0, geom.XY{0.6, 1}, 0, 3)         // a chimney breast
	w.Block(geom.XY{0.2, 1.5}, 0.3, geom.XY{1.4, 0.8}, 0.7, 0.75)
	w.Block(geom.XY{0.2, 1.5}, 0.3, geom.XY{0.3, 0.3}, 0, 0.7) // a table, and its foot
	return w
}

// House stands in a sloping garden with walls, sheds, a post and a tree. Its
// windows have trim, and each of its walls has a lean of its own.
func House() *World {
	site, facades := Garden(1)
	w := &World{Site: site, Walls: facades}
	for _, wall := range facades {
		w.Spots = append(w.Spots, wall.From.Add(geom.XY{math.Copysign(4, wall.From[0]), math.Copysign(4, wall.From[1])}))
	}
	return w
}

// Corridor is bare, 2.4 m wide and longer than a scan reaches, so that nothing
// tells one place in it from another.
func Corridor() *World {
	const length, width = 100, 2.4
	w := &World{Site: Hall(length, width), Spots: []geom.XY{{-3, 0.2}, {3, -0.1}}}
	corners := rectangle(length, width)
	for i, corner := range corners {
		w.Walls = append(w.Walls, Wall{From: corners[(i+1)%4], To: corner, Top: 3})
	}
	return w
}
