package direct

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
)

func (t *tools) convertTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{
		Name:  "scanner_convert",
		Title: "Convert a scan",
		Description: "Turns a point cloud in the download directory into another format: levelled, with its intensity. " +
			"It reads " + strings.Join(format.Readable(), ", ") + " and writes " + strings.Join(format.Written(), ", ") +
			". If pending is true, repeat the call to collect the result.",
	}, t.convert)
}

type convertArgs struct {
	Scan   string    `json:"scan_filename" desc:"A file in the download directory."`
	Format string    `json:"format,omitempty" desc:"Left out, it is the ending of filename, or else las."`
	Crop   []float64 `json:"crop,omitempty" min:"4" max:"6" desc:"Keep [xmin, ymin, xmax, ymax], or the same with z, in the file's units."`
	Thin   float64   `json:"thin,omitempty" min:"0" desc:"Keep one point in each cube of this side, such as 0.01."`
	download.Target
}

// outputName returns the name to write, which decides the format.
func (args convertArgs) outputName() (string, error) {
	to, err := format.Named(cmp.Or(args.Format, "las"))
	if err != nil {
		return "", err
	}
	if args.Filename == "" {
		stem := strings.TrimSuffix(filepath.Base(args.Scan), filepath.Ext(args.Scan))
		return download.Name(stem) + to.Ending, nil
	}
	named, err := format.ForFile(args.Filename)
	if args.Format != "" && named.Name != to.Name {
		return "", fmt.Errorf("filename '%.200s' does not end in the format's %s", args.Filename, to.Ending)
	}
	return args.Filename, err
}

type converted struct {
	Path string `json:"path"`
	format.Converted
	Pending bool `json:"pending,omitempty" desc:"The conversion is still running, and there is no file yet."`
}

func (t *tools) convert(ctx context.Context, args convertArgs) (converted, error) {
	name, err := args.outputName()
	if err != nil {
		return converted{}, err
	}
	result, done, err := t.conversions.Do(ctx, t.workers, longcall.Work[converted]{
		Key:     longcall.Key(args),
		Inputs:  t.stamp(args.Scan),
		Outputs: func(c converted) []string { return []string{c.Path} },
		Run:     func(ctx context.Context) (converted, error) { return t.convertTo(ctx, args, name) },
	})
	result.Pending = !done
	return result, err
}

func (t *tools) convertTo(ctx context.Context, args convertArgs, name string) (converted, error) {
	in, err := t.open(args.Scan)
	if err != nil {
		return converted{}, err
	}
	defer in.Close()
	out, err := t.Downloads.Create(name, args.Overwrite)
	if err != nil {
		return converted{}, err
	}
	defer out.Close()
	progress := func(done, total float64) { mcpserver.Progress(ctx, done, total, "converting") }
	c, err := format.ConvertFile(ctx, in, out, format.Reduction{Crop: args.Crop, Thin: args.Thin}, progress)
	return converted{Path: out.Path(), Converted: c}, err
}
