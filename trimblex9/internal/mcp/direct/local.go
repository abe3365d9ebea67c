package direct

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
)

// localTools work on downloaded files, and never contact the scanner.
func (t *tools) localTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "scanner_preview_to_angles",
			Title:       "Aim from a preview",
			Hints:       mcpserver.Hints{ReadOnly: true, Idempotent: true},
			Description: "Turns a box on a downloaded preview into the angles of an area scan. They hold only while the tripod has not moved.",
		}, t.aim),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "scanner_convert",
			Title: "Convert a scan",
			Description: "Turns a downloaded scan into LAS, PLY or E57 in the download directory: levelled, in metres, with its intensity. " +
				"It also reads those formats and PTX. If pending is true, repeat the call to collect the result.",
		}, t.convert),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "scanner_survey",
			Title: "Register and map scans",
			Description: "Registers downloaded full domes of one site with no targets, and shows the minimap: stations, walls and what is still unseen. " +
				"It saves the registration, the maps and the merged cloud in the download directory. " +
				"Tell the person of every station that is not trusted, while they can still scan again.",
		}, t.survey),
	}
}

type convertArgs struct {
	Scan   string `json:"scan_filename" desc:"A file in the download directory."`
	Format string `json:"format,omitempty" desc:"las, ply or e57. Left out, it is the ending of filename, or else las."`
	download.Target
}

type converted struct {
	Path string `json:"path"`
	format.Converted
	Pending bool `json:"pending,omitempty" desc:"The conversion is still running, and there is no file yet."`
}

func (t *tools) convert(ctx context.Context, args convertArgs) (converted, error) {
	ending := "." + cmp.Or(strings.ToLower(args.Format), "las")
	name := cmp.Or(
		args.Filename,
		download.Name(strings.TrimSuffix(filepath.Base(args.Scan), filepath.Ext(args.Scan)))+ending,
	)
	if args.Format != "" && !strings.EqualFold(filepath.Ext(name), ending) {
		return converted{}, fmt.Errorf("filename '%.200s' does not end in the format's %.20s", name, ending)
	}
	result, done, err := t.conversions.Do(
		ctx,
		t.workers,
		args.Scan+"\x00"+name,
		func(ctx context.Context) (c converted, _ error) {
			in, err := t.open(args.Scan)
			if err != nil {
				return c, err
			}
			defer in.Close()
			out, err := t.Downloads.Create(name, args.Overwrite)
			if err != nil {
				return c, err
			}
			defer out.Close()
			c.Path = out.Path()
			c.Converted, err = format.ConvertFile(
				ctx,
				in,
				out,
				func(done, total float64) { mcpserver.Progress(ctx, done, total, "converting") },
			)
			return c, err
		},
	)
	result.Pending = !done
	return result, err
}

type surveyArgs struct {
	Scans     []string `json:"scan_filenames" min:"1" max:"200" desc:"Full domes in the download directory, in any format that scanner_convert reads. They become stations 1, 2 and so on."`
	Name      string   `json:"name" default:"survey" desc:"What the saved files' names begin with."`
	Overwrite bool     `json:"overwrite" default:"false" desc:"Replace the files of an earlier survey of that name."`
}

func (t *tools) survey(ctx context.Context, args surveyArgs) (mcpserver.Content, error) {
	content, done, err := t.surveys.Do(
		ctx,
		t.workers,
		fmt.Sprintf("%q", append(args.Scans, args.Name)),
		func(ctx context.Context) (mcpserver.Content, error) {
			result, err := batch.Job{
				Names: args.Scans, Open: t.open,
				Create: func(name string) (*filedir.File, error) {
					return t.Downloads.Create(args.Name+"-"+name, args.Overwrite)
				},
				Progress: func(phase string, done float64) { mcpserver.Progress(ctx, done, 1, phase) },
			}.Run(ctx)
			if err != nil {
				return nil, err
			}
			return mcpserver.Content{mcpserver.Text(result.String()), mcpserver.Image(result.Minimap)}, nil
		},
	)
	if !done {
		content = mcpserver.Content{
			mcpserver.JSON(stillRunning{true, "The survey is still running; repeat this call to collect it."}),
		}
	}
	return content, err
}

type stillRunning struct {
	Pending bool   `json:"pending"`
	Note    string `json:"note"`
}
