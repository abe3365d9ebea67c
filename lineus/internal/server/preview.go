package server

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// showing is what every preview tool takes.
type showing struct {
	onSheet
	Simulate bool `json:"simulate" default:"true" desc:"Show the ink as the arm will leave it, with rounded corners and landing ticks."`
}

func (s showing) how() showing { return s }

type previewInput interface {
	input
	how() showing
}

func previewTool[In previewInput](t *tools, decl mcpserver.Decl) mcpserver.Tool {
	return mcpserver.NewTool(decl, func(ctx context.Context, in In) (mcpserver.Content, error) {
		return inTurn(ctx, func() (mcpserver.Content, error) {
			p, err := t.plan(ctx, in)
			if err == nil {
				return t.preview(p, in.how())
			}
			if _, isScene := any(in).(scenePreview); isScene {
				err = sceneError{err}
			}
			return nil, err
		})
	})
}

func (t *tools) preview(p *drawing.Plan, how showing) (mcpserver.Content, error) {
	inks := t.inkUnder(p, how.onSheet)
	diagnostic, diagnosticScale := preview.Diagnostic(t.Arm, p).PNG()
	ink, inkScale := t.Pen.Plan(t.Arm, p, how.Simulate, plot.PaleMarks(t.Arm, inks)...).PNG()
	content := mcpserver.Content{mcpserver.Image(diagnostic)}
	note := fmt.Sprintf("The picture is the plan, at %s; simulate shows what the arm will make of it.", diagnosticScale)
	if how.Simulate {
		content = append(content, mcpserver.Image(ink))
		const both = "The first picture is the plan, at %s. Trust the second, at %s: it is the simulated ink."
		note = fmt.Sprintf(both, diagnosticScale, inkScale)
	}
	if len(inks) > 0 {
		note += " Pale lines are what has been drawn on this sheet; if the paper was changed, call new_sheet."
	}
	text, err := t.previewNote(note, ink, p.Report())
	return append(content, text), err
}

// previewNote saves the ink picture, and completes the note with that and the figures.
func (t *tools) previewNote(note string, ink canvas.Picture, report drawing.Report) (mcpserver.Block, error) {
	if err := filedir.WriteFile(string(t.Preview), ink.Data, 0o644); err != nil {
		note += fmt.Sprintf(" The preview file could not be written: %v.", err)
	} else {
		note += fmt.Sprintf(" The ink picture is saved as %s.", t.Preview)
	}
	figures, err := schema.Marshal(report)
	return mcpserver.Text(fmt.Sprintf("%s\n%s\n%v", note, figures, report)), err
}
