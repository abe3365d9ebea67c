package jobs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

// MaxWorkPoints is the most points in a job of many sheets.
const MaxWorkPoints = 400_000

// Pass is what is drawn with one pen on one sheet.
type Pass struct {
	Sheet   int    // passes with the same number share their paper
	Label   string // names the sheet to the person, such as "row 2"
	Pen     string // "" is whatever is fitted
	Color   string // for pictures, as #rrggbb
	Program motion.Program
}

// Work is a job's passes, sheet by sheet.
type Work []Pass

// Points counts the points of all passes.
func (w Work) Points() int {
	points := 0
	for _, pass := range w {
		points += pass.Program.Points()
	}
	return points
}

// check refuses what the arm cannot draw.
func (w Work) check(arm motion.Arm) error {
	if len(w) == 0 {
		return errors.New("there is nothing to draw")
	}
	if points := w.Points(); points > MaxWorkPoints {
		return fmt.Errorf("the sheets have %d points, and a job may have %d; send fewer at once", points, MaxWorkPoints)
	}
	for _, sheet := range w.sheets() {
		if points := sheet.Points(); points > motion.MaxPoints {
			const advice = "simplify it or draw it in parts"
			return fmt.Errorf("the drawing has %d points, and a sheet may have %d; %s", points, motion.MaxPoints, advice)
		}
	}
	for _, pass := range w {
		if err := arm.CheckReach(arm.OnPage(pass.Program)); err != nil {
			return err
		}
	}
	return nil
}

// sheets splits the work where the paper changes.
func (w Work) sheets() []Work {
	var sheets []Work
	first := 0
	for i := range w {
		if i == len(w)-1 || w[i+1].Sheet != w[i].Sheet {
			sheets = append(sheets, w[first:i+1])
			first = i + 1
		}
	}
	return sheets
}

// passAt returns the pass that goes on after drawn points, or else the last, and the points before it.
func (w Work) passAt(drawn int) (index, start int) {
	for index < len(w)-1 && start+w[index].Program.Points() <= drawn {
		start += w[index].Program.Points()
		index++
	}
	return index, start
}

// passEnd returns the count at which that pass is complete.
func (w Work) passEnd(drawn int) int {
	i, start := w.passAt(drawn)
	return start + w[i].Program.Points()
}

// sheetStart returns the points before that pass's sheet.
func (w Work) sheetStart(drawn int) int {
	i, _ := w.passAt(drawn)
	for i > 0 && w[i-1].Sheet == w[i].Sheet {
		i--
	}
	return w[:i].Points()
}

// waitAt returns what is needed before the pass that starts after drawn points.
func (w Work) waitAt(drawn int) Wait {
	i, _ := w.passAt(drawn)
	wait := Wait{Paper: drawn == w.sheetStart(drawn), Label: w[i].Label}
	if slices.ContainsFunc(w, func(other Pass) bool { return other.Pen != w[i].Pen }) {
		wait.Pen = w[i].Pen
		if wait.Pen == "" {
			wait.Pen = "default"
		}
	}
	return wait
}

// between returns what is drawn as the count goes from one number to another.
func (w Work) between(from, to int) Work {
	var part Work
	for _, pass := range w {
		points := pass.Program.Points()
		if max(from, 0) < min(to, points) {
			pass.Program = pass.Program.Until(to).From(from)
			part = append(part, pass)
		}
		from -= points
		to -= points
	}
	return part
}
