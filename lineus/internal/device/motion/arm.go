// Package motion knows the Line-us as geometry: where the page lies under it,
// what it can reach, the commands that draw some strokes, and how long they
// take. It does no input or output.
//
// Units and the keep-out zone are from the maker's programming guide
// (github.com/Line-us/Line-us-Programming). The radii, pen heights and timings
// were published for one arm by github.com/BenTeoNeb/lineus-mcp. We have
// checked none of them on hardware.
package motion

import (
	"math"

	"github.com/caarlos0/env/v11"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// UnitsPerMM is the scale of machine coordinates.
const UnitsPerMM = 20

// The page in machine units.
const (
	pageNearX, pageDepth = 700, 900
	pageLeftY, pageSpan  = -800, 1600
)

// Pos is a position in machine units. X points away from the body and the
// origin is on the servo shafts. Z runs from 0, fully down, to Up.
type Pos struct{ X, Y, Z int }

// HomePos is where G28 goes.
var HomePos = Pos{1000, 1000, Up}

// Arm is how one arm is set up.
type Arm struct {
	Swap  bool `env:"LINEUS_SWAP" envDefault:"1" desc:"The page lies 80 mm wide with the body beyond its top edge. Off, it is 45 mm wide and mirrored until one flip is on."`
	FlipU bool `env:"LINEUS_FLIP_U" envDefault:"0" desc:"Mirror the page left to right."`
	FlipV bool `env:"LINEUS_FLIP_V" envDefault:"0" desc:"Mirror the page top to bottom."`

	RMax int `env:"LINEUS_R_MAX" envDefault:"1850" min:"1000" max:"2500" desc:"Farthest reach from the shoulder, in machine units (20 to the mm)."`
	RMin int `env:"LINEUS_R_MIN" envDefault:"650" min:"0" max:"999" desc:"Nearest reach from the shoulder, in machine units."`
	XMin int `env:"LINEUS_X_MIN" envDefault:"650" min:"0" max:"999" desc:"Least machine X. Where Y is negative it is never under 700, since the pen screw can hit the body there."`

	DefaultSpeed int `env:"LINEUS_SPEED" envDefault:"5" desc:"Default pen-down step size, clamped to LINEUS_MIN_SPEED..30. Small is slow and sharp."`
	MinSpeed     int `env:"LINEUS_MIN_SPEED" envDefault:"2" desc:"Least pen-down step size, clamped to 2..30. Step size 1 can hang the firmware."`
	TravelSpeed  int `env:"LINEUS_TRAVEL_SPEED" envDefault:"30" desc:"Pen-up step size, clamped to 2..30."`

	PenDownZ  int     `env:"LINEUS_PEN_DOWN_Z" envDefault:"300" desc:"Pen height when drawing, clamped to 0..499. Too low leaves hooks; too high skips."`
	PenPlane  Plane   `env:"LINEUS_PEN_PLANE" desc:"a,b,c: the nib touches the paper at Z = a*u + b*v + c. When set, it replaces LINEUS_PEN_DOWN_Z."`
	PenMargin float64 `env:"LINEUS_PEN_MARGIN" envDefault:"250" desc:"How far below the contact plane the pen is pressed, in Z units."`

	CommandS float64 `env:"LINEUS_COMMAND_S" envDefault:"0.05" min:"0.001" max:"10" desc:"For time estimates: the least seconds that a command takes."`
	StepS    float64 `env:"LINEUS_STEP_S" envDefault:"0.003" min:"0" max:"1" desc:"For time estimates: seconds per interpolation step."`
	LiftS    float64 `env:"LINEUS_LIFT_S" envDefault:"0.28" min:"0" max:"10" desc:"For time estimates: seconds per stroke to lower and lift the pen."`
}

// Default returns an arm with every setting at its default.
func Default() Arm {
	return env.Must(env.ParseAsWithOptions[Arm](env.Options{Environment: map[string]string{}}))
}

// Page returns the page in millimetres.
func (a Arm) Page() geom.Rect {
	size := geom.Point{X: pageDepth / UnitsPerMM, Y: pageSpan / UnitsPerMM}
	if a.Swap {
		size.X, size.Y = size.Y, size.X
	}
	return geom.Rect{Max: size}
}

// Shoulder returns the page point over the servo shafts.
func (a Arm) Shoulder() geom.Point { return a.ToPage(Pos{}) }

// Home returns the page point where the pen rests.
func (a Arm) Home() geom.Point { return a.ToPage(HomePos) }

// Radius returns the distance of p from the shoulder, in machine units.
func (a Arm) Radius(p geom.Point) float64 {
	m := a.machine(p)
	return math.Hypot(m.X, m.Y)
}

// ToMachine returns the pen-down position for a page point. Ties round to even.
func (a Arm) ToMachine(p geom.Point) Pos {
	const far = 1e9 // keeps absurd input within int
	m := round(a.machine(p))
	return Pos{int(max(-far, min(m.X, far))), int(max(-far, min(m.Y, far))), a.downZ(p)}
}

// ToPage returns the page point under a position.
func (a Arm) ToPage(pos Pos) geom.Point { return a.page(pos.xy()) }

func (p Pos) xy() geom.Point { return geom.Point{X: float64(p.X), Y: float64(p.Y)} }

// machine is the mapping without rounding, and page its inverse.
func (a Arm) machine(p geom.Point) geom.Point {
	p = a.flip(p)
	if a.Swap {
		p.X, p.Y = p.Y, p.X
	}
	// The conversions forbid a fused multiply-add, which would round ties differently on arm64.
	return geom.Point{X: pageNearX + float64(UnitsPerMM*p.X), Y: pageLeftY + float64(UnitsPerMM*p.Y)}
}

func (a Arm) page(m geom.Point) geom.Point {
	p := geom.Point{X: (m.X - pageNearX) / UnitsPerMM, Y: (m.Y - pageLeftY) / UnitsPerMM}
	if a.Swap {
		p.X, p.Y = p.Y, p.X
	}
	return a.flip(p)
}

func (a Arm) flip(p geom.Point) geom.Point {
	if a.FlipU {
		p.X = a.Page().Max.X - p.X
	}
	if a.FlipV {
		p.Y = a.Page().Max.Y - p.Y
	}
	return p
}

func round(m geom.Point) geom.Point {
	return geom.Point{X: math.RoundToEven(m.X), Y: math.RoundToEven(m.Y)}
}
