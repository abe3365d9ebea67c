package motion

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// MaxPoints is the most points that one job may have.
const MaxPoints = 20_000

// Lift is the command that raises the pen where it is.
const Lift = "G01 Z1000"

// Program is a drawing as the arm will make it.
type Program struct {
	Speed, Travel int // step sizes with the pen down and up
	Strokes       [][]Pos
}

// Compile maps strokes to the machine. It does not check the reach.
func (a Arm) Compile(strokes []geom.Stroke, speed int) Program {
	p := Program{Speed: a.Speed(&speed), Travel: min(max(a.TravelSpeed, slowest), fastest)}
	for _, s := range strokes {
		if len(s) == 0 {
			continue
		}
		mapped := make([]Pos, len(s))
		for i, point := range s {
			mapped[i] = a.ToMachine(point)
		}
		p.Strokes = append(p.Strokes, mapped)
	}
	return p
}

// Points counts the program's points.
func (p Program) Points() int {
	n := 0
	for _, s := range p.Strokes {
		n += len(s)
	}
	return n
}

// Until returns the part of the program that its first n points make.
func (p Program) Until(n int) Program {
	part := Program{Speed: p.Speed, Travel: p.Travel}
	for _, s := range p.Strokes {
		if n > 0 {
			part.Strokes = append(part.Strokes, s[:min(n, len(s))])
		}
		n -= len(s)
	}
	return part
}

// From returns what is left to draw after the first n points. A stroke that
// was begun starts again at its last drawn point, so that there is no gap.
func (p Program) From(n int) Program {
	rest := Program{Speed: p.Speed, Travel: p.Travel}
	for _, s := range p.Strokes {
		if n < len(s) {
			rest.Strokes = append(rest.Strokes, s[max(n-1, 0):])
		}
		n -= len(s)
	}
	return rest
}

// OnPage returns the program's strokes in page millimetres.
func (a Arm) OnPage(p Program) []geom.Stroke {
	strokes := make([]geom.Stroke, len(p.Strokes))
	for i, s := range p.Strokes {
		for _, pos := range s {
			strokes[i] = append(strokes[i], a.ToPage(pos))
		}
	}
	return strokes
}

// Step is one command of a job.
type Step struct {
	Code     string
	Moves    bool
	From, To Pos
	Drawn    int // the program's points on paper once this step has ended
}

// Steps yields the commands that draw what is left after the first drawn
// points, and go home. The pen must be up at the given place.
func (a Arm) Steps(p Program, drawn int, at Pos) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		drawn, at, more := drawn, at, true
		step := func(code string, moves bool, to Pos) {
			more = more && yield(Step{code, moves, at, to, drawn})
			at = to
		}
		move := func(to Pos) { step(fmt.Sprintf("G01 X%d Y%d Z%d", to.X, to.Y, to.Z), true, to) }
		// A straight hop between two good places can still cut across the body.
		detour := func(to Pos) {
			if _, fault := a.reach().strays(at.xy(), to.xy()); fault == KeepOut || fault == TooNear {
				move(Pos{(max(a.RMin, a.XMin, keepOutX) + a.RMax) / 2, 0, Up})
			}
		}

		rest := p.From(drawn)
		if len(rest.Strokes) > 0 {
			step(fmt.Sprintf("G94 S%d", p.Speed), false, at)
			step(fmt.Sprintf("G94 P%d", p.Travel), false, at)
		}
		left := rest.Points()
		total := p.Points()
		for _, s := range rest.Strokes {
			detour(s[0])
			move(Pos{s[0].X, s[0].Y, Up})
			for _, pos := range s {
				left--
				drawn = total - left
				move(pos)
			}
			move(Pos{at.X, at.Y, Up})
			if !more {
				return
			}
		}
		detour(HomePos)
		step("G28", true, HomePos)
	}
}

// GCode returns the whole program, one command to a line.
func (a Arm) GCode(p Program) []byte {
	var text []byte
	for step := range a.Steps(p, 0, HomePos) {
		text = append(append(text, step.Code...), '\n')
	}
	return text
}

// Estimate returns how long the program should take.
func (a Arm) Estimate(p Program) time.Duration {
	seconds := a.LiftS * float64(len(p.Strokes))
	for step := range a.Steps(p, 0, HomePos) {
		size := p.Travel
		if step.To.Z <= MaxDownZ {
			size = p.Speed
		}
		dx, dy := step.To.X-step.From.X, step.To.Y-step.From.Y
		steps := (max(dx, -dx, dy, -dy) + size - 1) / size
		seconds += max(a.CommandS, float64(steps)*a.StepS)
	}
	const longest = 1e9 // seconds that still fit a Duration
	return time.Duration(min(seconds, longest) * float64(time.Second))
}

// Valid reports whether a program from elsewhere has only step sizes and pen
// heights that Compile could have given it.
func (p Program) Valid() bool {
	for _, s := range p.Strokes {
		if len(s) == 0 || slices.ContainsFunc(s, func(pos Pos) bool { return pos.Z < 0 || pos.Z > MaxDownZ }) {
			return false
		}
	}
	return min(p.Speed, p.Travel) >= slowest && max(p.Speed, p.Travel) <= fastest
}
