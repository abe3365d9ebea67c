package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/batch"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

func (t *tools) batchTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "preview_batch",
			Title: "Preview a batch",
			Hints: looking,
			Description: "Shows a scene once for each row, with the row's values in place of each {name} in its text: " +
				"place cards, labels. All rows share one letter size and baseline. Nothing moves.",
		}, t.previewBatch),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "draw_batch",
			Title:       "Draw a batch",
			Hints:       inking,
			Description: "Draws a sheet for each row, and waits for fresh paper between them." + draws,
		}, t.drawBatch),
	}
}

type batchInput struct {
	sceneInput
	Rows []json.RawMessage `json:"rows,omitempty" desc:"Up to 200 objects, such as {\"name\": \"Ada\"}."`
	File string            `json:"file,omitempty" desc:"In place of rows, a CSV file in the files directory, with a header."`
	Only []int             `json:"only,omitempty" desc:"Just these rows, from 1, laid out as in the whole batch."`
}

type (
	batchPreview struct {
		batchInput
		showing
	}
	batchDraw struct {
		batchInput
		starting
	}
)

func (t *tools) planBatch(ctx context.Context, in batchInput) (batch.Batch, error) {
	options, card := in.options()
	compiler, err := t.compiler.On(card)
	if err != nil {
		return nil, err
	}
	template, err := batch.NewTemplate(in.Scene)
	if err != nil {
		return nil, err
	}
	rows, err := t.readRows(template, in)
	if err != nil {
		return nil, err
	}
	return batch.New(ctx, t.Arm, compiler, batch.Request{Template: template, Rows: rows, Only: in.Only, Options: options})
}

func (t *tools) readRows(template batch.Template, in batchInput) ([]batch.Row, error) {
	if (in.Rows == nil) == (in.File == "") {
		return nil, errors.New("give either rows, or file, the name of a CSV file in the files directory")
	}
	if in.File == "" {
		return template.RowsOf(in.Rows)
	}
	data, err := t.compiler.ReadFile(in.File, batch.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return template.ReadCSV(data)
}

func (t *tools) previewBatch(ctx context.Context, in batchPreview) (mcpserver.Content, error) {
	return inTurn(ctx, func() (mcpserver.Content, error) {
		b, err := t.planBatch(ctx, in.batchInput)
		if err != nil {
			return nil, err
		}
		t.inkUnder(b[0].Plan, in.onSheet)
		picture, scale := b.Picture(t.Arm, t.Pen, in.Simulate).PNG()
		note, err := t.previewNote(fmt.Sprintf("The picture shows %d sheets, at %s.", len(b), scale), picture, b.Report())
		return mcpserver.Content{mcpserver.Image(picture), note}, err
	})
}

func (t *tools) drawBatch(ctx context.Context, in batchDraw) (started, error) {
	b, err := inTurn(ctx, func() (batch.Batch, error) { return t.planBatch(ctx, in.batchInput) })
	if err != nil {
		return started{}, err
	}
	if err := b.Refusal(t.Arm); err != nil {
		return started{}, err
	}
	t.inkUnder(b[0].Plan, in.onSheet)
	return t.start(ctx, b.Work(), b.Report(), in.starting)
}
