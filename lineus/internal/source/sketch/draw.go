package sketch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// The allowance of a drawing up to the size of the page, at a detail of 1.
const (
	pageMM2      = 80 * 45
	mostStrokes  = 140
	mostSeconds  = 275
	toleranceMM  = 0.07
	leastWorthMM = 0.9
)

// What the arm takes at its default speed.
const (
	commandS = 0.05
	strokeS  = 0.45 // lifting, travelling and landing
	mmPerS   = 83
)

// mark is a stroke, and how much the drawing would lose without it: about its length of plain line.
type mark struct {
	stroke geom.Stroke
	worth  float64
}

func (m mark) seconds() float64 {
	total := strokeS + commandS
	for i := 1; i < len(m.stroke); i++ {
		total += max(commandS, m.stroke[i-1].Dist(m.stroke[i])/mmPerS)
	}
	return total
}

func (e *easel) draw(ctx context.Context) ([]geom.Stroke, error) {
	if figure, found := e.shapes(); found {
		return e.afford(e.silhouette(figure)), nil
	}
	ink := e.inkiness()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var marks []mark
	for _, s := range link(e.cover(ink)) {
		// A picture whose ink all touches is one stroke, which must not be kept or dropped whole.
		const longest = int(400 / sampleMM)
		for start := 0; start == 0 || start < len(s)-1; start += longest {
			part := s[start:min(start+longest+1, len(s))]
			marks = append(marks, mark{geom.Simplify(part, toleranceMM), e.worth(part, ink)})
		}
	}
	marks = slices.Concat(marks, e.outlines(ink), e.hatching())
	return e.afford(marks), ctx.Err()
}

// worth sums the strength of the ink along a finely sampled stroke. A face's counts most.
func (e *easel) worth(s geom.Stroke, ink field) float64 {
	const strongest, inFace = 3, 3
	total := 0.0
	for _, p := range s {
		p = p.Scale(e.perMM)
		weight := 1.0
		if len(e.faces) > 0 && e.inFocus(p) {
			weight = inFace
		}
		total += weight * sampleMM * clamp(ink.at(p), 0, strongest)
	}
	return total
}

// afford keeps the marks that are worth most for their time, as far as the allowance goes.
func (e *easel) afford(marks []mark) (strokes []geom.Stroke) {
	allowance := e.Detail * math.Max(e.sizeMM.X*e.sizeMM.Y/pageMM2, 1)
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(b.worth/b.seconds(), a.worth/a.seconds()) })
	seconds := 0.0
	for _, m := range marks {
		fits := float64(len(strokes)) < mostStrokes*allowance && seconds+m.seconds() <= mostSeconds*allowance
		if fits && m.worth*e.Detail >= leastWorthMM {
			strokes = append(strokes, m.stroke)
			seconds += m.seconds()
		}
	}
	return strokes
}
