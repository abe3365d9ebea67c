package direct

import (
	"context"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
)

func (t *tools) surveyTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{
		Name:  "scanner_survey",
		Title: "Register and map scans",
		Description: "Registers downloaded full domes of one site with no targets, and shows the minimap: " +
			"stations, walls and what is still unseen. " +
			"It saves the registration, the maps and the merged cloud in the download directory. " +
			"Tell the person of every station that is not trusted, while they can still scan again.",
	}, t.survey)
}

type surveyArgs struct {
	Scans     []string `json:"scan_filenames" min:"1" max:"200" desc:"Full domes in the download directory, in any format that scanner_convert reads. They become stations 1, 2 and so on."`
	Name      string   `json:"name" default:"survey" desc:"What the saved files' names begin with."`
	Overwrite bool     `json:"overwrite" default:"false" desc:"Replace the files of an earlier survey of that name."`
}

func (t *tools) survey(ctx context.Context, args surveyArgs) (mcpserver.Content, error) {
	result, done, err := t.surveys.Do(ctx, t.workers, longcall.Work[*batch.Result]{
		Key:     longcall.Key(args),
		Inputs:  t.stamp(args.Scans...),
		Outputs: func(r *batch.Result) []string { return r.Paths },
		Run:     func(ctx context.Context) (*batch.Result, error) { return t.surveyJob(ctx, args).Run(ctx) },
	})
	switch {
	case err != nil:
		return nil, err
	case !done:
		running := stillRunning{Pending: true, Note: "The survey is still running; repeat this call to collect it."}
		return mcpserver.Content{mcpserver.JSON(running)}, nil
	}
	return mcpserver.Content{mcpserver.Text(result.String()), mcpserver.Image(result.Minimap)}, nil
}

func (t *tools) surveyJob(ctx context.Context, args surveyArgs) batch.Job {
	return batch.Job{
		Names: args.Scans,
		Open:  t.open,
		Create: func(name string) (*filedir.File, error) {
			return t.Downloads.Create(args.Name+"-"+name, args.Overwrite)
		},
		Progress: func(phase string, done float64) { mcpserver.Progress(ctx, done, 1, phase) },
	}
}

type stillRunning struct {
	Pending bool   `json:"pending"`
	Note    string `json:"note"`
}
