package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

func export(ctx context.Context, inv *invocation) error {
	flags := declareFileFlags(inv.Flags)
	trueSize := inv.Flags.Bool("true-size", false, "keep an SVG's own size and ignore the arm's limits, for any plotter")
	args, s, err := begin(inv, 2, 2)
	if err != nil {
		return err
	}
	in, out := args[0], args[1]
	format, err := drawing.FormatOf(out)
	if err != nil {
		return cli.Usagef("%v", err)
	} else if err := distinct(in, out); err != nil {
		return err
	}
	if *trueSize {
		if format != drawing.SVG || flags.box != nil || flags.Clip || flags.stipple || flags.Speed != nil {
			return cli.Usagef("--true-size writes SVG, and takes only --order and --fills")
		}
		return exportTrueSize(inv, s, flags, in, out)
	}
	p, err := flags.plan(ctx, s, in)
	if err != nil {
		return err
	}
	data, err := p.Export(s.Arm, format)
	if err == nil {
		err = filedir.WriteFile(out, data, 0o644)
	}
	if err == nil {
		fmt.Fprintf(inv.Stdout, "%v\nSaved %s\n", p.Report(), out)
	}
	return err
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

func exportTrueSize(inv *invocation, s *settings.Settings, flags *fileFlags, in, out string) error {
	debug.SetGCPercent(50) // files for other plotters can be huge, and memory is scarcer than time
	data, err := readFile(in, svg.MaxBytes)
	if err != nil {
		return err
	}
	doc, err := s.Compiler().ParseSVG(data)
	if err != nil {
		return err
	}
	d, size, err := doc.TrueSize(flags.Hatch)
	if err != nil {
		return err
	}
	order, _ := plan.ParseOrder(flags.Order) // the flag has checked it
	strokes, err := drawing.ForAnyPlotter(scene.Drawing{Lines: d.Lines, Hatching: d.Hatching, Warnings: d.Warnings}, order)
	if err != nil {
		return err
	}
	file, err := filedir.Create(out, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := svg.Write(file, strokes, geom.Rect{Max: size}); err != nil {
		return err
	} else if err := file.Commit(); err != nil {
		return err
	}
	fmt.Fprintf(
		inv.Stdout,
		"%d strokes on %.5g by %.5g mm, %.0f mm of line and %.0f mm of travel.\n",
		len(strokes),
		size.X,
		size.Y,
		geom.Ink(strokes),
		geom.Travel(strokes),
	)
	for _, warning := range d.Warnings {
		fmt.Fprintln(inv.Stdout, "-", warning)
	}
	fmt.Fprintln(inv.Stdout, "Saved", out)
	return nil
}
