package batch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// scan is one station. Its name becomes its scan id.
type scan struct {
	cloud.Scan
	name string
	note string // what is amiss with it, if anything
}

// scansIn returns the stations in a file.
func scansIn(ctx context.Context, name string, f *os.File) ([]scan, error) {
	contents, err := format.Open(f)
	switch {
	case err != nil:
		return nil, err
	case len(contents.Cloud) == 0:
		return nil, fmt.Errorf("%s holds no scan", name)
	case contents.TZF != nil && !contents.TZF.IsDome():
		return nil, fmt.Errorf("%s is an area scan; only full domes are stations", name)
	case contents.System() != nil && !contents.System().InMetres():
		return nil, fmt.Errorf("%s is in %s; a station must be in metres", name, contents.Unit())
	case len(contents.Cloud) == 1:
		note, err := sweepNote(ctx, contents)
		return []scan{{station.Centred(contents.Cloud[0]), name, note}}, err
	}
	var scans []scan
	for i, s := range contents.Cloud {
		scans = append(scans, scan{station.Centred(s), fmt.Sprintf("%s#%d", name, i+1), ""})
	}
	return scans, nil
}

func sweepNote(ctx context.Context, contents format.Contents) (string, error) {
	if contents.TZF == nil {
		return "", nil
	}
	coverage, err := contents.TZF.Coverage(ctx, 2*math.Pi)
	if err != nil || coverage.Whole() {
		return "", err
	}
	return fmt.Sprintf("The scan is partial: it covers %s.", coverage), nil
}

func prepare(ctx context.Context, scans []scan, progress func(done float64)) ([]survey.Input, error) {
	tick := parallel.Counter(len(scans), progress)
	inputs, err := parallel.Map(ctx, len(scans), func(i int) (survey.Input, error) {
		prepared, err := station.Prepare(ctx, station.Of(scans[i].Scan))
		if errors.Is(err, station.ErrNotAStation) {
			err = fmt.Errorf("%s: %w", scans[i].name, err)
		} else if err == nil && len(prepared.Patches) == 0 {
			err = fmt.Errorf("%s has no points from 0.5 to %g m from its origin", scans[i].name, station.MaxRange)
		}
		tick()
		return survey.Input{Number: i + 1, ScanID: scans[i].name, Station: prepared}, err
	})
	if err != nil {
		return nil, err
	}
	for i, in := range inputs {
		for _, earlier := range inputs[:i] {
			if slices.Equal(in.Station.Patches, earlier.Station.Patches) {
				return nil, fmt.Errorf("stations %d (%s) and %d (%s) are the same scan, which cannot confirm itself; leave one out",
					earlier.Number, earlier.ScanID, in.Number, in.ScanID)
			}
		}
	}
	return inputs, nil
}

// merged returns the trusted stations in the project frame.
func merged(scans []scan, stations []report.Station) (all cloud.Cloud) {
	for i, s := range stations {
		if !s.Verdict.Trusted() {
			continue
		}
		placed := scans[i].Scan
		placed.Points, placed.Pose = cloud.Cloud{placed}.Points, station.CloudPose(s.Pose())
		all = append(all, placed)
	}
	return all
}
