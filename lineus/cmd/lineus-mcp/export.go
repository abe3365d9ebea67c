package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

func export(ctx context.Context, inv *invocation) error {
	flags := declareFileFlags(inv.Flags)
	trueSize := inv.Flags.Bool("true-size", false, "keep an SVG's own size and ignore the arm's limits, for any plotter")
	split := inv.Flags.Bool("split", false, "write a file for each pen")
	args, s, err := begin(inv, 2, 2)
	if err != nil {
		return err
	}
	in, out := args[0], args[1]
	format, err := drawing.FormatOf(out)
	if err != nil {
		return cli.Usagef("%v", err)
	}
	if err := distinct(in, out); err != nil {
		return err
	}
	flags.Options = flags.ForExport(format, *split)

	var p *drawing.Plan
	switch {
	case *trueSize && (format != drawing.SVG || flags.forArm()):
		return cli.Usagef("--true-size writes SVG, and takes only --order, --fills, --join, --split and the pens' flags")
	case *trueSize:
		p, err = flags.forAnyPlotter(ctx, s, in)
	default:
		p, err = flags.plan(ctx, s, in)
	}
	if err != nil {
		return err
	}
	files, err := p.Export(s.Arm, out, *split)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := distinct(in, file.Name); err != nil {
			return err
		}
	}
	if *trueSize {
		describeForAnyPlotter(inv, p)
	} else {
		fmt.Fprintln(inv.Stdout, p.Report())
	}
	for _, file := range files {
		if err := filedir.WriteFile(file.Name, file.Data, 0o644); err != nil {
			return err
		}
		fmt.Fprintln(inv.Stdout, "Saved", file.Name)
	}
	return nil
}

// distinct refuses to write a result over the file that it came from.
func distinct(in string, outs ...string) error {
	source, err := os.Stat(in)
	for _, out := range outs {
		if target, missing := os.Stat(out); err == nil && missing == nil && os.SameFile(source, target) {
			return cli.Usagef("%s is the file being read; give the result another name", out)
		}
	}
	return nil
}

func (f *fileFlags) forAnyPlotter(ctx context.Context, s *settings.Settings, path string) (*drawing.Plan, error) {
	debug.SetGCPercent(50) // files for other plotters can be huge, and memory is scarcer than time
	data, err := readFile(path, svg.MaxBytes)
	if err != nil {
		return nil, err
	}
	c := s.Compiler()
	c.NibMM = 0 // its pen is not known
	f.svg.Frame = "true"
	source, err := c.FromSVG(ctx, data, nil, f.svg)
	if err != nil {
		return nil, err
	}
	return drawing.ForAnyPlotter(ctx, source, f.Options)
}

// describeForAnyPlotter leaves out the time, which only this arm's plans have.
func describeForAnyPlotter(inv *invocation, p *drawing.Plan) {
	r, size := p.Report(), p.Source.Canvas.Size()
	const figures = "%d strokes on %.5g by %.5g mm, %.0f mm of line and %d mm of travel.\n"
	fmt.Fprintf(inv.Stdout, figures, r.Strokes, size.X, size.Y, r.InkMM, r.TravelMM)
	for _, warning := range r.Warnings {
		fmt.Fprintln(inv.Stdout, "-", warning)
	}
}
