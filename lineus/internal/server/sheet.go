package server

import (
	"context"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

type sheet struct {
	Jobs []sheetJob `json:"jobs" desc:"The latest jobs on the sheet."`
}

type sheetJob struct {
	JobID string     `json:"job_id"`
	State jobs.State `json:"state"`
	BoxMM [4]float64 `json:"bbox_mm"`
}

func (t *tools) getSheet(context.Context, struct{}) (mcpserver.Content, error) {
	const listed = 30
	inks, err := t.Jobs.Sheet()
	if err != nil {
		return nil, err
	}
	var all []geom.Stroke
	var list sheet
	for i, ink := range inks {
		strokes := t.Arm.OnPage(ink.Drawn)
		if all = append(all, strokes...); i >= len(inks)-listed {
			list.Jobs = append(list.Jobs, sheetJob{ink.Job.ID, ink.Job.State, drawing.Corners(geom.Bounds(strokes))})
		}
	}
	picture, scale := t.Pen.Ink(t.Arm.Page(), preview.Marks{Strokes: all}).PNG()
	return mcpserver.Content{mcpserver.Image(picture), mcpserver.JSON(struct {
		sheet
		Scale     string `json:"scale"`
		Simulated bool   `json:"simulated"`
	}{list, scale, t.Link.Mock})}, nil
}
