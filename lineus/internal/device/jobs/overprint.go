package jobs

import (
	"fmt"
	"iter"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

// checkOverprint refuses work whose first sheet would cross the ink of the
// jobs that it follows onto the same paper.
func (q *Queue) checkOverprint(work Work, line []Job) error {
	if len(line) == 0 {
		return nil
	}
	// Ink from before the arm last stood idle is left out: that paper may be gone.
	inks := slices.DeleteFunc(q.inkAfter(line), func(ink Ink) bool {
		return !slices.ContainsFunc(line, func(job Job) bool { return job.Spell == ink.Job.Spell })
	})
	ink, at, crosses := Crossing(work, inks)
	if !crosses {
		return nil
	}
	place := q.arm.ToPage(at)
	return fmt.Errorf(`this would be drawn over job %s, at (%.0f, %.0f) mm, with no time to change the paper; `+
		`give sheet "new" to wait for fresh paper, or sheet "same" to draw over it`, ink.Job.ID, place.X, place.Y)
}

// checkLaterInk refuses the rest of a stopped job if it would cross a drawing
// that was sent since. The paper has then probably been changed, unknown to us.
func (q *Queue) checkLaterInk(job Job, work Work, line []Job) error {
	if keepsPlace(job, line) {
		line = nil // they come after it
	}
	inks := slices.DeleteFunc(q.inkAfter(line), func(ink Ink) bool {
		return ink.Job.Spell == job.Spell || !ink.Job.Queued.After(job.Queued)
	})
	ink, _, crosses := Crossing(work.between(job.Drawn, job.Points), inks)
	if !crosses {
		return nil
	}
	return fmt.Errorf(`the rest of job %s would be drawn over job %s, which was sent after it stopped; `+
		`give sheet "new" to start that sheet again, or sheet "same" to draw over it`, job.ID, ink.Job.ID)
}

// InkToBe returns what will be on the paper when a job that is submitted now has its turn.
func (q *Queue) InkToBe() []Ink { return q.inkAfter(q.line()) }

func (q *Queue) inkAfter(line []Job) []Ink {
	var inks []Ink
	for _, job := range slices.Backward(line) {
		work, err := q.store.work(job)
		if err != nil { // it will not be drawn
			continue
		}
		start := work.sheetStart(job.Points)
		inks = append(inks, Ink{job, work.between(max(start, job.Drawn), job.Points)})
		if changesPaper := job.Until <= start; changesPaper {
			return inks
		}
	}
	drawn, _ := q.Sheet()
	return append(inks, drawn...)
}

// Crossing finds a place where the first sheet of some work touches other ink.
func Crossing(work Work, inks []Ink) (crossed Ink, at motion.Pos, found bool) {
	if len(work) == 0 || len(inks) == 0 {
		return Ink{}, at, false
	}
	covered := new(coverage)
	for pos := range samples(work.sheets()[0]) {
		covered.add(pos)
	}
	for _, ink := range inks {
		for pos := range samples(ink.Drawn) {
			if covered.has(pos) {
				return ink, pos, true
			}
		}
	}
	return Ink{}, at, false
}

const (
	// cellUnits is a quarter of a millimetre. With a cell's neighbours, lines about a nib apart touch.
	cellUnits = motion.UnitsPerMM / 4
	// farthest is beyond any arm's reach, in machine units.
	farthest = 2600
	cells    = 2*farthest/cellUnits + 3
)

// coverage is the cells that ink passes through or beside.
type coverage [cells][cells]bool

func cellOf(pos motion.Pos) (x, y int) {
	return (pos.X+farthest)/cellUnits + 1, (pos.Y+farthest)/cellUnits + 1
}

func (c *coverage) add(pos motion.Pos) {
	x, y := cellOf(pos)
	for i := x - 1; i <= x+1; i++ {
		for j := y - 1; j <= y+1; j++ {
			c[i][j] = true
		}
	}
}

func (c *coverage) has(pos motion.Pos) bool {
	x, y := cellOf(pos)
	return c[x][y]
}

// samples yields places a cell apart along every line that an arm could draw.
func samples(work Work) iter.Seq[motion.Pos] {
	beyond := func(pos motion.Pos) bool { return max(pos.X, -pos.X, pos.Y, -pos.Y) > farthest }
	return func(yield func(motion.Pos) bool) {
		for _, pass := range work {
			for _, stroke := range pass.Program.Strokes {
				for i, to := range stroke {
					from := stroke[max(i-1, 0)]
					if beyond(from) || beyond(to) {
						continue
					}
					dx, dy := to.X-from.X, to.Y-from.Y
					steps := max(dx, -dx, dy, -dy)/cellUnits + 1
					for step := 1; step <= steps; step++ {
						if !yield(motion.Pos{X: from.X + dx*step/steps, Y: from.Y + dy*step/steps}) {
							return
						}
					}
				}
			}
		}
	}
}
