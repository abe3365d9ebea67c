package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
)

var measureCommand = command{
	Name:    "measure",
	Usage:   "KIND --survey DIR [--at X,Y,Z]...",
	Summary: "Measure a survey: distance, section, elevation, flatness, opening or plumb.",
	Run:     runMeasure,
}

func runMeasure(ctx context.Context, inv *invocation) error {
	var request gauge.Request
	dir := inv.Flags.String("survey", "", "the `folder` that survey wrote; the results go there too")
	scans := inv.Flags.String("scans", "", "the `folder` of the scan files, if they have moved since")
	inv.Flags.Func("at", "a point, `X,Y[,Z]` in the project frame; repeat it for more", func(text string) error {
		point, err := parsePoint(text)
		request.Points = append(request.Points, point)
		return err
	})
	const snapHelp = "`point, plane or corner`, for both ends of a distance; or one for each"
	inv.Flags.Func("snap", snapHelp, func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			request.Snap = append(request.Snap, gauge.Snap(strings.TrimSpace(name)))
		}
		return nil
	})
	inv.Flags.StringVar(&request.WallID, "wall", "", "a wall's `id`, as plan.png shows it")
	inv.Flags.Float64Var(&request.DepthM, "depth", 0, "how many `metres` an elevation looks")
	inv.Flags.Float64Var(&request.RadiusM, "radius", 0, "`metres` round the point of a floor or an opening")
	inv.Flags.Float64Var(&request.ToleranceMM, "tolerance", 0, "`mm` allowed out of plumb, or under a 2 m straightedge")
	inv.Flags.BoolVar(
		&request.Levelled,
		"levelled",
		false,
		"the scanner levelled the scans, though their files do not say",
	)
	args, err := inv.Parse(1, 1)
	if err != nil {
		return err
	}
	request.Kind = gauge.Kind(args[0])
	if err := request.Check(); err != nil {
		return cli.Usagef("%v", err)
	}
	if *dir == "" {
		return cli.Usagef("--survey is missing")
	}
	registration, err := os.Open(filepath.Join(*dir, handover.RegistrationFile))
	if err != nil {
		return fmt.Errorf("%w; --survey names the --out of a survey", err)
	}
	defer registration.Close()
	measured, err := batch.Measuring{
		Request:      request,
		Registration: registration,
		Open:         func(name string) (*os.File, error) { return openSurveyed(name, *dir, *scans) },
		Create:       func(name string) (*filedir.File, error) { return filedir.Create(filepath.Join(*dir, name), 0o644) },
	}.Run(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.Stdout, measured)
	if measured.Failed() {
		return errors.New("a check failed")
	}
	return nil
}

// openSurveyed looks for a scan where the survey found it and then beside the survey's folder, or else only in the
// folder that it has moved to. Whichever it opens is then checked to be the same scan.
func openSurveyed(name, surveyDir, movedTo string) (*os.File, error) {
	var places []string
	if movedTo == "" {
		places = []string{name}
		movedTo = filepath.Join(surveyDir, "..")
	}
	parts := strings.Split(filepath.ToSlash(name), "/")
	for first := range parts {
		places = append(places, filepath.Join(movedTo, filepath.Join(parts[first:]...)))
	}
	for _, path := range places {
		if f, err := os.Open(path); err == nil {
			return f, nil
		}
	}
	return nil, fmt.Errorf("cannot open the scan %s; name the folder that holds it with --scans", name)
}

// parsePoint also takes a point as results print it, in brackets and with spaces.
func parsePoint(text string) (point []float64, err error) {
	for part := range strings.SplitSeq(strings.Trim(text, "()[] "), ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil {
			return nil, errors.New("write it as X,Y or X,Y,Z in metres, with decimal points")
		}
		point = append(point, value)
	}
	return point, nil
}
