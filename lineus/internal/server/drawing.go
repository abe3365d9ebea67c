package server

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/testcard"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
)

const (
	previews = " Nothing moves. Returns a diagnostic picture (reach green, page grey, travel pink, findings ringed in red), " +
		"the simulated ink, and a note with the figures and findings."
	draws = " This puts ink on paper, so preview it first. It returns a job at once; follow that with get_job. " +
		"A drawing out of reach or over 20,000 points is refused before anything moves."
	aboutSVG = "an SVG as a viewer shows it, fitted into a box. Strokes give centre lines; fills give outlines and hide what is beneath."
)

type simulation struct {
	Simulate bool `json:"simulate" default:"true" desc:"Also show the ink as the arm will really leave it, with rounded corners and landing ticks."`
}

func (s simulation) simulated() bool { return s.Simulate }

type (
	pathsPreview struct {
		pathsInput
		simulation
	}
	svgPreview struct {
		svgInput
		simulation
	}
	textPreview struct {
		textInput
		simulation
	}
	scenePreview struct {
		sceneInput
		simulation
	}
)

type previewInput interface {
	input
	simulated() bool
}

func (t *tools) drawingTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		previewTool[scenePreview](
			t,
			"preview_scene",
			"Preview a scene",
			"Shows a scene: shapes from formulas, paths, text, SVG, doodles and pictures, with fills and occlusion.",
			looking,
		),
		mcpserver.NewTool(mcpserver.Decl{
			Name: "plan_scene", Title: "Plan a scene", Hints: looking,
			Description: "Returns a scene's counts, bounds, estimated time and findings, without pictures. Nothing moves.",
		}, t.planScene),
		drawTool[sceneInput](t, "draw_scene", "Draw a scene", "Draws a scene."),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "export_scene",
			Title:       "Export a scene",
			Hints:       mcpserver.Hints{Destructive: true, Idempotent: true, OpenWorld: true},
			Description: "Writes a scene's planned strokes into the files directory, as SVG in mm or as Line-us G-code. Nothing moves.",
		}, t.exportScene),
		previewTool[svgPreview](t, "preview_svg", "Preview an SVG", "Shows "+aboutSVG, local),
		drawTool[svgInput](t, "draw_svg", "Draw an SVG", "Draws "+aboutSVG),
		previewTool[textPreview](
			t,
			"preview_text",
			"Preview text",
			"Shows text in a single-line font, fitted into a box.",
			local,
		),
		drawTool[textInput](t, "draw_text", "Draw text", "Writes text in a single-line font, fitted into a box."),
		previewTool[pathsPreview](
			t,
			"preview_paths",
			"Preview paths",
			"Shows strokes given as points in page millimetres.",
			local,
		),
		drawTool[pathsInput](t, "draw_paths", "Draw paths", "Draws strokes given as points in page millimetres."),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "draw_orientation_test",
			Title:       "Draw the orientation test",
			Hints:       inking,
			Description: "Puts ink on paper: the page's outline and an F, which should read normally at the top left. It returns a job at once.",
		}, func(ctx context.Context, _ struct{}) (started, error) {
			card := scene.Drawing{Stack: layer.Of(testcard.Orientation(t.Arm))}
			return t.start(drawing.New(ctx, t.Arm, card, drawing.Options{}))
		}),
	}
}

func drawTool[In input](t *tools, name, title, description string) mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{Name: name, Title: title, Description: description + draws, Hints: inking},
		func(ctx context.Context, in In) (started, error) {
			p, err := t.plan(ctx, in)
			if err == nil {
				err = ctx.Err() // a caller that has given up must not start the arm
			}
			return t.start(p, err)
		})
}

func previewTool[In previewInput](t *tools, name, title, description string, hints mcpserver.Hints) mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{Name: name, Title: title, Description: description + previews, Hints: hints},
		func(ctx context.Context, in In) (mcpserver.Content, error) {
			p, err := t.plan(ctx, in)
			if _, isScene := any(in).(scenePreview); err != nil && isScene {
				return nil, sceneError{err}
			} else if err != nil {
				return nil, err
			}
			return t.preview(p, in.simulated())
		})
}

func (t *tools) preview(p *drawing.Plan, simulate bool) (mcpserver.Content, error) {
	diagnostic, diagnosticScale := preview.Diagnostic(t.Arm, p).PNG()
	ink, inkScale := t.Pen.Plan(t.Arm, p, simulate).PNG()
	content := mcpserver.Content{mcpserver.Image(diagnostic)}
	note := "The picture is the plan, at " + diagnosticScale + "; simulate shows what the arm will make of it."
	if simulate {
		content = append(content, mcpserver.Image(ink))
		note = "The first picture is the plan, at " + diagnosticScale + ". Trust the second, at " + inkScale + ": it is the simulated ink."
	}
	if err := filedir.WriteFile(string(t.Preview), ink.Data, 0o644); err != nil {
		note += fmt.Sprintf(" The preview file could not be written: %v.", err)
	} else {
		note += fmt.Sprintf(" The ink picture is saved as %s.", t.Preview)
	}
	report := p.Report()
	figures, err := schema.Marshal(report)
	return append(content, mcpserver.Text(fmt.Sprintf("%s\n%s\n%v", note, figures, report))), err
}

func (t *tools) planScene(ctx context.Context, in sceneInput) (drawing.Report, error) {
	p, err := t.plan(ctx, in)
	if err != nil {
		return drawing.Report{}, err
	}
	return p.Report(), nil
}
