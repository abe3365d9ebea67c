package drawing

import (
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

const (
	speckMM       = 0.25 // half a common nib: a shape that is smaller every way is a blot that costs a lift
	letterMM      = 6    // the largest stroke whose full stop could be a speck
	punctuationMM = 1.2  // how far that could be from it
)

func extent(s geom.Stroke) float64 {
	size := s.Bounds().Size()
	return max(size.X, size.Y)
}

func isSpeck(s geom.Stroke) bool { return extent(s) < speckMM }

// dropSpecks leaves out what is too small for the nib, but not what is meant as a dot.
func (w *work) dropSpecks() {
	dropped := 0
	for i := range w.shares {
		s := &w.shares[i]
		s.hatching = slices.DeleteFunc(s.hatching, func(line geom.Stroke) bool { return len(line) > 1 && isSpeck(line) })
		if !slices.ContainsFunc(s.lines, isSpeck) {
			continue
		}
		dots := s.endsOf(func(kind layer.Kind, line geom.Stroke) bool {
			meant := line.Length() == 0 || kind == layer.Lettering || kind == layer.Literal && len(line) == 2
			return meant && isSpeck(line)
		})
		punctuates := besideLetters(s.lines)
		before := len(s.lines)
		s.lines = slices.DeleteFunc(s.lines, func(line geom.Stroke) bool {
			return isSpeck(line) && !dots[line[0]] && !punctuates(line[0])
		})
		dropped += before - len(s.lines)
	}
	if dropped > 0 {
		const note = "Left out: %d detail(s) under %g mm, too small for the nib. Enlarge the drawing to keep them."
		w.notes = append(w.notes, fmt.Sprintf(note, dropped, speckMM))
	}
}

// besideLetters returns a test for places near a stroke of a letter's size.
// Lettering that was turned into paths has nothing else to mark its dots by.
func besideLetters(lines []geom.Stroke) func(geom.Point) bool {
	grid := geom.NewGrid(punctuationMM)
	var points []geom.Point
	for _, line := range lines {
		if size := extent(line); size >= speckMM && size <= letterMM {
			for _, p := range line {
				grid.Add(p)
				points = append(points, p)
			}
		}
	}
	return func(p geom.Point) bool {
		for i := range grid.Near(p, punctuationMM) {
			if points[i].Dist(p) <= punctuationMM {
				return true
			}
		}
		return false
	}
}
