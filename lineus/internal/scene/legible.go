package scene

import (
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
)

// Heights of capitals on paper.
const (
	legibleMM = 2   // the arm's rounding makes blots of smaller ones
	crampedMM = 2.5 // text that would be smaller in its box is wrapped
)

// usualSmallLetters is the height of a plain face's x, in capitals, for which crampedMM is meant.
const usualSmallLetters = 2.0 / 3

// crampedIn returns crampedMM, or more where a face's small letters are unusually small, as a script's are.
func crampedIn(lines []font.Line) float64 {
	least := usualSmallLetters
	for _, line := range lines {
		least = min(least, line.Face.SmallLetters())
	}
	return crampedMM * usualSmallLetters / least
}

// wrappedIfCramped returns the layout, broken between words if the text would otherwise be too small in its box.
func wrappedIfCramped(lines []font.Line, layout font.Layout, box geom.Point) font.Layout {
	measure := func(l font.Layout) (block geom.Point, capitalMM float64) {
		strokes, _ := font.Set(lines, l)
		block = geom.Bounds(strokes).Size()
		return block, min(box.X/block.X, box.Y/block.Y)
	}
	block, tallest := measure(layout)
	if tallest >= crampedIn(lines) {
		return layout
	}
	// Begin where a block of the same area has the box's proportions. Ragged ends make the best width somewhat more.
	const tries, step = 8, 1.12
	area := block.X * max(block.Y, layout.Leading)
	trial := layout
	trial.WholeWords = true
	trial.Width = math.Sqrt(area*box.X/box.Y) / (step * step)
	for range tries {
		if _, capitalMM := measure(trial); capitalMM > tallest {
			layout = trial
			tallest = capitalMM
		}
		trial.Width *= step
	}
	return layout
}

func (c *compilation) checkLegible(capitalMM float64) {
	const note = "Some text is only %.1f mm tall on paper, and needs %d mm to be read. Shorten %s, or give it more room."
	const slackMM = 0.01
	if capitalMM >= legibleMM-slackMM {
		return
	}
	culprit := "it"
	if c.batch != nil {
		culprit = "the longest value, which sets every row's size"
	}
	c.warn(fmt.Sprintf(note, math.Floor(10*(capitalMM+slackMM))/10, legibleMM, culprit))
}
