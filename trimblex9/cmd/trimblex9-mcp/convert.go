package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

var convertCommand = command{
	Name:    "convert",
	Usage:   "[--crop BOX] [--thin SIDE] IN OUT",
	Summary: "Convert a point cloud to the format that OUT's ending says: .las, .laz, .copc.laz, .e57 or .ply.",
	Run:     convert,
}

func convert(ctx context.Context, inv *invocation) error {
	var keep format.Reduction
	inv.Flags.Float64Var(&keep.Thin, "thin", 0, "keep one point in each cube of this `side`, in the input's units")
	inv.Flags.Func("crop", "keep the `box` XMIN,YMIN,XMAX,YMAX or XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX", func(text string) error {
		keep.Crop = nil
		for part := range strings.SplitSeq(text, ",") {
			v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
			if err != nil {
				return fmt.Errorf("%q is not a number", part)
			}
			keep.Crop = append(keep.Crop, v)
		}
		return nil
	})
	args, err := inv.Parse(2, 2)
	if err != nil {
		return err
	}
	in, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := filedir.Create(args[1], 0o644)
	if err != nil {
		return err
	}
	defer out.Close()
	bar := cli.NewBar(inv.Stderr)
	c, err := format.ConvertFile(ctx, in, out, keep, func(done, total float64) { bar.Set(done, total, "converting") })
	bar.Clear()
	if err != nil {
		return err
	}
	for _, warning := range c.Warnings {
		fmt.Fprintln(inv.Stderr, "warning:", warning)
	}
	fmt.Fprintf(
		inv.Stdout,
		"Wrote %d points to %s, within %.12g to %.12g, in %s.\n",
		c.Points,
		args[1],
		c.Min,
		c.Max,
		c.Unit,
	)
	if c.Removed > 0 {
		fmt.Fprintf(inv.Stdout, "Cropped or thinned away %d points.\n", c.Removed)
	}
	if c.Dropped > 0 {
		fmt.Fprintf(inv.Stdout, "Left out %d records that were missed beams or marked invalid.\n", c.Dropped)
	}
	return nil
}
