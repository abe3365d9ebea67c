package motion

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// MaxPoints is the most points that a job may put on one sheet.
const MaxPoints = 20_000

// Program is a drawing as the arm will make it.
type Program struct {
	Speed, Travel int // step sizes with the pen down and up
	Strokes       [][]Pos
}

// Compile maps strokes to the machine. It does not check the reach.
func (a Arm) Compile(strokes []geom.Stroke, speed int) Program {
	p := Program{Speed: a.Speed(&speed), Travel: a.travel()}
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
