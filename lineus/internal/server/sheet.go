package server

import (
	"context"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

func (t *tools) sheetTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "get_sheet",
			Title:       "See the sheet",
			Hints:       local,
			Description: "Shows what has been drawn on the present paper, from the saved jobs. The arm has no camera.",
		}, t.getSheet),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "new_sheet",
			Title:       "Start a new sheet",
			Hints:       mcpserver.Hints{Idempotent: true},
			Description: "Notes that the person has changed the paper. Nothing moves and no job is deleted.",
		}, func(ctx context.Context, _ struct{}) (blankSheet, error) { return blankSheet{}, t.Jobs.NewSheet(ctx) }),
	}
}

// onSheet says which paper a drawing is for.
type onSheet struct {
	Sheet jobs.Paper `json:"sheet,omitempty" enum:"new,same" desc:"new: wait for fresh paper. same: may cross a queued drawing, which is otherwise refused."`
}

// inkUnder returns the ink that a plan would be drawn on, and adds a finding to the plan if it crosses that.
func (t *tools) inkUnder(p *drawing.Plan, on onSheet) []jobs.Ink {
	if on.Sheet == jobs.NewPaper {
		return nil
	}
	inks := t.Jobs.InkToBe()
	if on.Sheet == jobs.AnyPaper {
		plot.NoteCrossing(t.Arm, p, inks)
	}
	return inks
}

type blankSheet struct {
	Jobs []struct{} `json:"jobs"`
}

type sheet struct {
	Jobs      []sheetJob `json:"jobs"` // the latest
	Warnings  []string   `json:"warnings,omitempty"`
	Scale     string     `json:"scale"`
	Simulated bool       `json:"simulated"`
}

type sheetJob struct {
	JobID string     `json:"job_id"`
	State jobs.State `json:"state"`
	BoxMM [4]float64 `json:"bbox_mm"`
	InkMM float64    `json:"ink_mm"`
}

func (t *tools) getSheet(ctx context.Context, _ struct{}) (mcpserver.Content, error) {
	const listed = 30
	return inTurn(ctx, func() (mcpserver.Content, error) {
		inks, warnings := t.Jobs.Sheet()
		picture, scale := t.Pen.Ink(t.Arm.Page(), plot.Marks(t.Arm, inks)...).PNG()
		result := sheet{Warnings: warnings[:min(len(warnings), listed)], Scale: scale, Simulated: t.Link.Mock}
		for _, ink := range inks[max(len(inks)-listed, 0):] {
			strokes := plot.Strokes(t.Arm, ink.Drawn)
			result.Jobs = append(result.Jobs, sheetJob{
				JobID: ink.Job.ID,
				State: ink.Job.State,
				BoxMM: drawing.Corners(geom.Bounds(strokes)),
				InkMM: drawing.Round(geom.Ink(strokes), 1),
			})
		}
		return mcpserver.Content{mcpserver.Image(picture), mcpserver.JSON(result)}, nil
	})
}
