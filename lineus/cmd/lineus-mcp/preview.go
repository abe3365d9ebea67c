package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/preview"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

func previewFile(ctx context.Context, inv *invocation) error {
	flags := declareFileFlags(inv.Flags)
	rows := declareBatchFlags(inv.Flags)
	out := inv.Flags.String("out", "", "the `PNG` for the simulated ink (default LINEUS_PREVIEW)")
	diagnostic := inv.Flags.String("diagnostic", "", "a `PNG` for the reach, the travel and the findings")
	clean := inv.Flags.Bool("clean", false, "show the strokes as planned, without the arm's faults")
	args, s, err := begin(inv, 1, 1)
	if err != nil {
		return err
	}
	if err := distinct(args[0], *out, *diagnostic); err != nil {
		return err
	}
	inkPath := cmp.Or(*out, string(s.Preview))
	if rows.given() {
		if *diagnostic != "" {
			return cli.Usagef("--diagnostic is for one drawing, and --rows makes many")
		}
		if err := distinct(rows.csv, *out); err != nil {
			return err
		}
		b, err := rows.plan(ctx, s, flags, args[0])
		if err != nil {
			return err
		}
		fmt.Fprintf(inv.Stdout, "%d sheets: %v\n", len(b), b.Report())
		return savePicture(inv, b.Picture(s.Arm, s.Pen, !*clean), inkPath)
	}
	p, err := flags.plan(ctx, s, args[0])
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.Stdout, p.Report())
	if *diagnostic != "" {
		if err := savePicture(inv, preview.Diagnostic(s.Arm, p), *diagnostic); err != nil {
			return err
		}
	}
	return savePicture(inv, s.Pen.Plan(s.Arm, p, !*clean), inkPath)
}

func savePicture(inv *invocation, picture preview.Picture, path string) error {
	encoded, _ := picture.PNG()
	err := filedir.WriteFile(path, encoded.Data, 0o644)
	if err == nil {
		fmt.Fprintln(inv.Stdout, "Saved", path)
	}
	return err
}
