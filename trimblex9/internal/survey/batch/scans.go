package batch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// scan is one station. Its name becomes its scan id.
type scan struct {
	cloud.Scan
	name, file string
	levelled   bool
	statesUnit bool
	partial    string // how much it covers, if not all

	supplied   *geom.Pose
	suppliedIn *cloud.System
}

func (s scan) isSupplied() bool { return s.supplied != nil }

func (r *run) openScans(ctx context.Context) error {
	for _, name := range r.Names {
		found, err := r.scansIn(ctx, name)
		if err != nil {
			return err
		}
		r.scans = append(r.scans, found...)
		if len(r.scans) > survey.MaxStations {
			return fmt.Errorf("a survey takes at most %d stations; split the site", survey.MaxStations)
		}
	}
	for _, c := range r.Choices {
		if n := max(c.Station, c.Other); n > len(r.scans) {
			return fmt.Errorf("there is no station %d: they are numbered 1 to %d, in the order of the files", n, len(r.scans))
		}
	}
	nameScans(r.scans)
	return takePoses(r.scans, r.Poses)
}

// nameScans names a scan after its file, unless that gives it a name of its own.
func nameScans(scans []scan) {
	bearers := map[string]int{}
	for _, s := range scans {
		bearers[s.About.Name]++
	}
	for i, s := range scans {
		if s.About.Name == "" || bearers[s.About.Name] > 1 {
			scans[i].About.Name = format.Stem(s.file) + strings.TrimPrefix(s.name, s.file)
		}
	}
}

// scansIn returns the stations in a file.
func (r *run) scansIn(ctx context.Context, name string) ([]scan, error) {
	f, err := r.open(name)
	if err != nil {
		return nil, err
	}
	if err := r.noteFingerprint(name, f); err != nil {
		return nil, err
	}
	contents, err := format.Open(f)
	switch {
	case err != nil:
		return nil, err
	case len(contents.Cloud) == 0:
		return nil, fmt.Errorf("%s holds no scan", name)
	case contents.System() != nil && !contents.System().InMetres():
		return nil, fmt.Errorf("%s is in %s; a station must be in metres", name, contents.Unit())
	case contents.TZF != nil:
		dome, err := domeIn(ctx, name, contents)
		if info, err := f.Stat(); err == nil {
			dome.About.Taken = info.ModTime()
			dome.About.Description = "The scan holds no date. The one given is when its file was written."
		}
		return []scan{dome}, err
	}
	var scans []scan
	for i, s := range contents.Cloud {
		one := scan{Scan: s, name: name, file: name, statesUnit: contents.StatesUnit()}
		if len(contents.Cloud) > 1 {
			one.name = fmt.Sprintf("%s#%d", name, i+1)
		}
		scans = append(scans, one)
	}
	return scans, nil
}

func domeIn(ctx context.Context, name string, contents format.Contents) (scan, error) {
	if !contents.TZF.IsDome() {
		return scan{}, fmt.Errorf("%s is an area scan; only full domes are stations", name)
	}
	coverage, err := contents.TZF.Coverage(ctx, 2*math.Pi)
	if err != nil {
		return scan{}, fmt.Errorf("%s: %w", name, err)
	}
	dome := scan{Scan: contents.Cloud[0], name: name, file: name, levelled: contents.TZF.Levelled, statesUnit: true}
	if !coverage.Whole() {
		dome.partial = coverage.String()
	}
	return dome, nil
}

func (r *run) prepare(ctx context.Context) ([]survey.Input, error) {
	tick := parallel.Counter(len(r.scans), func(done float64) { r.Progress("reading scans", readShare*done) })
	inputs, err := parallel.Map(ctx, len(r.scans), func(i int) (survey.Input, error) {
		defer tick()
		s := r.scans[i]
		in := survey.Input{Number: i + 1, ScanID: s.name, Levelled: s.levelled, Supplied: s.supplied}
		var swept sweep
		overhead := newCeiling()
		var err error
		in.Station, err = station.Prepare(ctx, sampling(station.Of(s.Scan), swept.add, overhead.add))
		if err == nil && !r.isLeftOut(in) {
			err = checkViewpoint(in.Station, &swept, overhead)
		}
		switch {
		case errors.Is(err, station.ErrNotAStation):
			return in, fmt.Errorf("%s: %w", s.name, err)
		case err == nil && len(in.Station.Patches) == 0 && !r.isLeftOut(in):
			return in, fmt.Errorf("%s has no points from 0.5 to %g m from its origin", s.name, station.MaxRange)
		}
		return in, err
	})
	if err != nil {
		return nil, err
	}
	used := slices.DeleteFunc(slices.Clone(inputs), r.isLeftOut)
	if err := checkUnit(r.scans, used); err != nil {
		return nil, err
	}
	return inputs, checkDistinct(used)
}

func (r *run) isLeftOut(in survey.Input) bool {
	return slices.ContainsFunc(r.Choices, func(c report.Choice) bool {
		return c.Kind == report.LeaveOut && c.Station == in.Number
	})
}
