package tzf

import (
	"errors"
	"fmt"
	"math"
)

// Box is a rectangle of a preview, in pixel corners. X1 < X0 crosses a dome's seam.
type Box struct{ X0, Y0, X1, Y1 int }

// Window is the angles of an area scan.
type Window struct{ StartHA, DeltaHA, StartVA, DeltaVA float64 }

// Aim returns the window that a box on the scan's preview shows, widened by a
// margin. The preview is width by height pixels.
func (g Grid) Aim(width, height int, box Box, margin float64) (Window, error) {
	if min(box.X0, box.X1, box.Y0) < 0 || max(box.X0, box.X1) > width || box.Y0 >= box.Y1 || box.Y1 > height {
		return Window{}, fmt.Errorf("box must lie within the %dx%d preview with y0 < y1", width, height)
	}
	across := box.X1 - box.X0
	if across < 0 {
		across += width
	}
	if across == 0 {
		return Window{}, errors.New("box has zero width")
	}
	if box.X1 < box.X0 && !g.IsDome() {
		return Window{}, errors.New("an area scan's preview has no seam to cross: x0 must be less than x1")
	}
	sx, sy := g.CellsPerPixel(width, height)
	margin = max(margin, 0)
	top := max(0, g.StartVA+float64(box.Y0)*sy*g.StepV-margin)
	bottom := min(math.Pi, g.StartVA+float64(box.Y1)*sy*g.StepV+margin)
	if bottom <= top {
		return Window{}, errors.New("box lies outside the scanner's field of view")
	}
	return Window{
		StartHA: Wrap(g.StartHA + float64(box.X0)*sx*g.StepH - margin),
		DeltaHA: min(2*math.Pi, float64(across)*sx*g.StepH+2*margin),
		StartVA: top, DeltaVA: bottom - top,
	}, nil
}

// CellsPerPixel returns the scale of a preview on each axis.
func (g Grid) CellsPerPixel(width, height int) (sx, sy float64) {
	return float64(g.Cols) / float64(width), float64(g.Rows) / float64(height)
}

// Fits reports whether a preview of this size has the grid's shape.
func (g Grid) Fits(width, height int) bool {
	sx, sy := g.CellsPerPixel(width, height)
	return math.Abs(sx/sy-1) <= 0.02+2/float64(min(width, height))
}

// Rounded returns the window to six decimals, still within the scanner's limits.
func (w Window) Rounded() Window {
	const halfTurn, turn = 3141592, 6283185 // microradians, rounded down
	micro := func(angle float64) float64 { return math.Round(angle * 1e6) }
	start := min(micro(w.StartVA), halfTurn-1)
	return Window{
		micro(w.StartHA) / 1e6,
		min(micro(w.DeltaHA), turn) / 1e6,
		start / 1e6,
		min(micro(w.DeltaVA), halfTurn-start) / 1e6,
	}
}
