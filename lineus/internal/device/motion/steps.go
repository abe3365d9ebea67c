package motion

import (
	"fmt"
	"iter"
	"time"
)

// Lift is the command that raises the pen where it is.
const Lift = "G01 Z1000"

// Step is one command of a job.
type Step struct {
	Code     string
	Moves    bool
	Optional bool // the job is as good if the firmware refuses it
	From, To Pos
	Drawn    int // the program's points on paper once this step has ended
}

// stepper yields commands, and keeps track of where they leave the pen.
type stepper struct {
	arm     Arm
	yield   func(Step) bool
	stopped bool
	at      Pos
	drawn   int
}

func (s *stepper) send(step Step) {
	step.From = s.at
	step.Drawn = s.drawn
	s.at = step.To
	s.stopped = s.stopped || !s.yield(step)
}

func (s *stepper) move(to Pos) {
	s.send(Step{Code: fmt.Sprintf("G01 X%d Y%d Z%d", to.X, to.Y, to.Z), Moves: true, To: to})
}

// setTravel sets the pen-up step size, which firmware before 3.2.0 does not have.
func (s *stepper) setTravel(size int) {
	s.send(Step{Code: fmt.Sprintf("G94 P%d", size), Optional: true, To: s.at})
}

// detour goes round the body, which a straight hop between two good places can cut across.
func (s *stepper) detour(to Pos) {
	a := s.arm
	if _, fault := a.reach().strays(s.at.xy(), to.xy()); fault == KeepOut || fault == TooNear {
		s.move(Pos{(max(a.RMin, a.XMin, keepOutX) + a.RMax) / 2, 0, Up})
	}
}

// hop travels to above a place.
func (s *stepper) hop(to Pos) {
	s.detour(to)
	s.move(Pos{to.X, to.Y, Up})
}

func (s *stepper) home() {
	s.detour(HomePos)
	s.send(Step{Code: "G28", Moves: true, To: HomePos})
}

// Steps yields the commands that draw what is left after the first drawn
// points, and go home. The pen must be up at the given place.
func (a Arm) Steps(p Program, drawn int, at Pos) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		s := &stepper{arm: a, yield: yield, at: at, drawn: drawn}
		rest := p.From(drawn)
		if len(rest.Strokes) > 0 {
			s.send(Step{Code: fmt.Sprintf("G94 S%d", p.Speed), To: at})
			s.setTravel(p.Travel)
		}
		left := rest.Points()
		total := p.Points()
		for _, stroke := range rest.Strokes {
			s.hop(stroke[0])
			for _, pos := range stroke {
				left--
				s.drawn = total - left
				s.move(pos)
			}
			s.move(Pos{s.at.X, s.at.Y, Up})
			if s.stopped {
				return
			}
		}
		s.home()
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
