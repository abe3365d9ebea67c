package server

import (
	"context"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/testcard"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

const (
	previews = " Nothing moves. Returns the plan, the simulated ink and the findings."
	draws    = " It puts ink on paper, so preview it first. Returns a job at once."
)

// Each kind of input, with what a preview or a draw adds.
type (
	pathsPreview struct {
		pathsInput
		showing
	}
	svgPreview struct {
		svgInput
		showing
	}
	textPreview struct {
		textInput
		showing
	}
	scenePreview struct {
		sceneInput
		showing
	}
	pathsDraw struct {
		pathsInput
		starting
	}
	svgDraw struct {
		svgInput
		starting
	}
	textDraw struct {
		textInput
		starting
	}
	sceneDraw struct {
		sceneInput
		starting
	}
)

// drawingTools starts with preview_scene, where the parameters that others share are described.
func (t *tools) drawingTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		previewTool[scenePreview](t, mcpserver.Decl{
			Name:  "preview_scene",
			Title: "Preview a scene",
			Hints: looking,
			Description: "Shows a scene: shapes from formulas, paths, text, SVG, doodles and photos. Nothing moves. " +
				"Returns the plan (reach green, page grey, travel pink, findings ringed in red), the simulated ink " +
				"over what is on the sheet, and a note with the figures and findings.",
		}),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "plan_scene",
			Title:       "Plan a scene",
			Hints:       looking,
			Description: "Returns a scene's figures and findings, without pictures. Nothing moves.",
		}, t.planScene),
		drawTool[sceneDraw](t, "draw_scene", "Draw a scene", "Draws a scene."),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "export_scene",
			Title:       "Export a scene",
			Hints:       mcpserver.Hints{Destructive: true, Idempotent: true, OpenWorld: true},
			Description: "Writes a scene's strokes into the files directory, as SVG in mm or as G-code. Nothing moves.",
		}, t.exportScene),
		previewTool[svgPreview](t, mcpserver.Decl{
			Name:  "preview_svg",
			Title: "Preview an SVG",
			Hints: local,
			Description: "Shows an SVG as a viewer does, fitted into a box. Strokes give centre lines; " +
				"fills give outlines and hide what is beneath." + previews,
		}),
		drawTool[svgDraw](t, "draw_svg", "Draw an SVG", "Draws an SVG."),
		previewTool[textPreview](t, mcpserver.Decl{
			Name:        "preview_text",
			Title:       "Preview text",
			Hints:       local,
			Description: "Shows text in a single-line font, fitted into a box." + previews,
		}),
		drawTool[textDraw](t, "draw_text", "Draw text", "Writes text in a single-line font."),
		previewTool[pathsPreview](t, mcpserver.Decl{
			Name:        "preview_paths",
			Title:       "Preview paths",
			Hints:       local,
			Description: "Shows strokes given as points." + previews,
		}),
		drawTool[pathsDraw](t, "draw_paths", "Draw paths", "Draws strokes given as points."),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "draw_orientation_test",
			Title: "Draw the orientation test",
			Hints: inking,
			Description: "Puts ink on paper: the page's outline and an F, which should read normally at the top left. " +
				"Returns a job at once.",
		}, t.drawOrientationTest),
	}
}

func (t *tools) planScene(ctx context.Context, in sceneInput) (drawing.Report, error) {
	return inTurn(ctx, func() (drawing.Report, error) {
		p, err := t.plan(ctx, in)
		if err != nil {
			return drawing.Report{}, err
		}
		return p.Report(), nil
	})
}

func (t *tools) drawOrientationTest(ctx context.Context, in onSheet) (started, error) {
	card := scene.Drawing{Stack: layer.Of(testcard.Orientation(t.Arm))}
	p, err := drawing.New(ctx, t.Arm, card, drawing.Options{})
	if err != nil {
		return started{}, err
	}
	return t.startPlan(ctx, p, starting{onSheet: in})
}
