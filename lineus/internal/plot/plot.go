// Package plot joins drawings to the device: a plan becomes a job's work, and
// what jobs have drawn becomes part of a preview.
package plot

import (
	"fmt"
	"image/color"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

// Work returns a plan's passes as a job's.
func Work(p *drawing.Plan) jobs.Work {
	work := make(jobs.Work, len(p.Passes))
	for i, pass := range p.Passes {
		work[i] = jobs.Pass{Sheet: pass.Sheet, Label: pass.Tile.String(), Pen: pass.Pen.Name, Program: pass.Program}
		if shown := p.ColorOf(pass); shown.A != 0 {
			work[i].Color = layer.Hex(shown)
		}
	}
	return work
}

// Strokes returns all of some work in page millimetres.
func Strokes(arm motion.Arm, work jobs.Work) (strokes []geom.Stroke) {
	for _, pass := range work {
		strokes = append(strokes, arm.OnPage(pass.Program)...)
	}
	return strokes
}

// Figures returns the report for work that has no plan, such as the rest of a job.
func Figures(arm motion.Arm, work jobs.Work, order string) drawing.Report {
	p := drawing.Plan{Source: scene.Drawing{Stack: layer.Of(Strokes(arm, work))}, Order: plan.Order(order)}
	for _, pass := range work {
		p.Passes = append(p.Passes, drawing.Pass{Strokes: arm.OnPage(pass.Program), Program: pass.Program})
		p.Estimate += arm.Estimate(pass.Program)
	}
	return p.Report()
}

// Marks returns the ink on a sheet, in its pens' colours.
func Marks(arm motion.Arm, inks []jobs.Ink) (marks []preview.Marks) {
	for _, ink := range inks {
		for _, pass := range ink.Drawn {
			pen, _ := layer.ParseColor(pass.Color) // with none it is black
			marks = append(marks, preview.Marks{Color: pen, Strokes: arm.OnPage(pass.Program)})
		}
	}
	return marks
}

// PaleMarks returns that ink as it is shown beneath a new drawing.
func PaleMarks(arm motion.Arm, inks []jobs.Ink) []preview.Marks {
	pale := color.RGBA{190, 200, 215, 255}
	marks := Marks(arm, inks)
	for i := range marks {
		marks[i].Color = pale
	}
	return marks
}

// NoteCrossing adds a finding to a plan that would be drawn over ink on the sheet.
func NoteCrossing(arm motion.Arm, p *drawing.Plan, inks []jobs.Ink) {
	ink, at, crosses := jobs.Crossing(Work(p), inks)
	if !crosses {
		return
	}
	const message = "This crosses what job %s drew, unless the paper has been changed since; if it has, call new_sheet."
	p.Findings = append(p.Findings, check.Finding{
		Kind:    check.Overprint,
		Message: fmt.Sprintf(message, ink.Job.ID),
		Places:  []geom.Point{arm.ToPage(at)},
	})
}
