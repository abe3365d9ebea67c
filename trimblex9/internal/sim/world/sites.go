package world

import (
	"math"
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Window is a hole in a wall, from X along it and from height Z.
type Window struct {
	X, Z, Width, Height float64
	Trim                bool // boards 25 mm proud, and a sill
	Glass               bool // gives no return; otherwise a blind hangs behind the frame
}

// Wall is 25 cm thick, to the left of the line from From to To. Its top leans to the right, towards its face.
type Wall struct {
	From, To    geom.XY
	Bottom, Top float64
	Lean        float64
	Windows     []Window // in order along the wall
}

// Face returns the wall's face.
func (w Wall) Face() report.Face { return report.Face{From: w.From, To: w.To, Side: report.Right} }

// Build adds a wall.
func (s *Site) Build(w Wall) {
	const thick, board, frame = 0.25, 0.09, 0.05
	add := func(x0, x1, y0, y1, z0, z1 float64) *Box {
		pose := geom.Pose{Turn: w.To.Sub(w.From).Angle(), Shift: w.From.At(0)}
		s.Boxes = append(
			s.Boxes,
			Box{Pose: pose, Min: geom.Vec{X: x0, Y: y0, Z: z0}, Max: geom.Vec{X: x1, Y: y1, Z: z1}, Lean: -w.Lean},
		)
		return &s.Boxes[len(s.Boxes)-1]
	}
	ring := func(x0, x1, y0, y1, z0, z1, width float64) {
		add(x0, x0+width, y0, y1, z0, z1)
		add(x1-width, x1, y0, y1, z0, z1)
		add(x0, x1, y0, y1, z0, z0+width)
		add(x0, x1, y0, y1, z1-width, z1)
	}
	done := 0.0
	for _, o := range w.Windows {
		x0, x1, z0, z1 := o.X, o.X+o.Width, o.Z, o.Z+o.Height
		add(done, x0, 0, thick, w.Bottom, w.Top)
		add(x0, x1, 0, thick, w.Bottom, z0)
		add(x0, x1, 0, thick, z1, w.Top)
		ring(x0, x1, 0.1, 0.16, z0, z1, frame)
		add(x0, x1, 0.13, 0.14, z0, z1).Glass = o.Glass
		if o.Trim {
			ring(x0-board, x1+board, -0.025, 0, z0-board, z1+board, board)
			add(x0-board, x1+board, -0.06, 0, z0-0.04, z0)
		}
		done = x1
	}
	add(done, w.From.Dist(w.To), 0, thick, w.Bottom, w.Top)
}

// Block adds a box of some size, centred on a place.
func (s *Site) Block(at geom.XY, turn float64, size geom.XY, bottom, top float64) *Box {
	s.Boxes = append(
		s.Boxes,
		Box{Pose: geom.Pose{Turn: turn, Shift: at.At(0)}, Min: size.Scale(-0.5).At(bottom), Max: size.Scale(0.5).At(top)},
	)
	return &s.Boxes[len(s.Boxes)-1]
}

// Hall returns a bare room on flat ground, centred on the origin, with a ceiling at 3 m.
func Hall(length, width float64) Site {
	var s Site
	corners := rectangle(length, width)
	for i, corner := range corners {
		s.Build(Wall{From: corners[(i+1)%4], To: corner, Top: 3})
	}
	s.Block(geom.XY{}, 0, geom.XY{length + 1, width + 1}, 3, 3.2)
	return s
}

func rectangle(length, width float64) [4]geom.XY {
	x, y := length/2, width/2
	return [4]geom.XY{{-x, -y}, {x, -y}, {x, y}, {-x, y}}
}

// Furnished returns a hall with cupboards and crates strewn about, and free places for tripods.
func Furnished(seed uint64, length, width float64, tripods int) (Site, []geom.XY) {
	s, random := Hall(length, width), rand.New(rand.NewPCG(seed, 3))
	var places []geom.XY
	for tries := 0; tries < 1000 && len(places) < tripods+int(length*width/12); tries++ {
		at, free := geom.XY{(random.Float64() - 0.5) * (length - 2), (random.Float64() - 0.5) * (width - 2)}, true
		for _, p := range places {
			free = free && p.Dist(at) > 2
		}
		if free {
			places = append(places, at)
		}
	}
	for _, at := range places[tripods:] {
		s.Block(
			at,
			7*random.Float64(),
			geom.XY{0.5 + 1.3*random.Float64(), 0.4 + 0.6*random.Float64()},
			0,
			0.7+1.6*random.Float64(),
		)
	}
	return s, places[:tripods]
}

// Garden returns a house centred on the origin, in a sloping garden with walls, sheds, posts and a tree,
// and its four facades. Everything varies with the seed.
func Garden(seed uint64) (Site, []Wall) {
	random := rand.New(rand.NewPCG(seed, 4))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	s := Site{Slope: geom.XY{between(-0.06, 0.06), between(-0.06, 0.06)}}
	length, width, height := between(10, 15), between(7, 9), between(3.5, 6)
	corners, garden := rectangle(length, width), rectangle(length+between(16, 22), width+between(16, 22))
	var facades []Wall
	for i, corner := range corners {
		w := Wall{From: corner, To: corners[(i+1)%4], Bottom: -2, Top: height, Lean: between(-0.005, 0.005)}
		for x := between(1, 2); x < w.From.Dist(w.To)-2.5; x += between(2.5, 4) {
			w.Windows = append(
				w.Windows,
				Window{x, between(1.2, 1.5), between(0.7, 1.6), between(0.9, 1.4), true, random.IntN(2) == 0},
			)
		}
		s.Build(w)
		facades = append(facades, w)

		from, to := garden[(i+1)%4], garden[i]
		s.Build(Wall{From: from, To: to, Bottom: -3, Top: max(s.Slope.Dot(from), s.Slope.Dot(to)) + between(0.6, 1.2)})
		at := from.Add(to.Sub(from).Scale(between(0.2, 0.8))).Scale(0.8)
		ground := s.Slope.Dot(at)
		switch i {
		case 0:
			s.Block(at, 0, geom.XY{0.4, 0.4}, -3, ground+3)
			s.Block(at, 1, geom.XY{3.5, 3.5}, ground+2.5, ground+5.5).Leafy = true
		case 1:
			s.Block(at, 0, geom.XY{0.15, 0.15}, -3, ground+3)
		default:
			s.Block(at, between(0, math.Pi), geom.XY{between(2, 4), 2}, -3, ground+between(1.8, 2.3))
		}
	}
	s.Block(geom.XY{}, 0, geom.XY{length + 0.6, width + 0.6}, height, height+0.2)
	return s, facades
}
