package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// readControl also checks that each point's station is one of the job's.
func (r *run) readControl(context.Context) error {
	if r.Control == "" {
		return nil
	}
	f, err := r.open(r.Control)
	if err != nil {
		return err
	}
	r.points, err = control.Parse(f)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Control, err)
	}
	var stations []report.Station
	for i, s := range r.scans {
		stations = append(stations, report.Station{Station: i + 1, ScanID: s.name})
	}
	for _, p := range r.points {
		i, err := control.FindStation(stations, p.Station)
		if err == nil && i < 0 {
			err = fmt.Errorf("there is no station %q; give a number from 1 to %d, or a file's name", p.Station, len(stations))
		}
		if err != nil && p.Project == nil {
			return fmt.Errorf("%s: control point %q: %w", r.Control, p.Name, err)
		}
	}
	return nil
}

// chooseSystem finds the merged cloud's coordinate system: the one given, or else that of the supplied poses.
func (r *run) chooseSystem(context.Context) error {
	if err := r.suppliedSystem(); err != nil {
		return err
	}
	if r.points != nil {
		r.system = nil // the control's coordinates replace those
	}
	if r.CRS == "" {
		return nil
	}
	text, err := crs.Text(r.CRS, r.Open)
	if err != nil {
		return err
	}
	given, err := control.System(text)
	switch {
	case err != nil:
		return err
	case r.points == nil && !slices.ContainsFunc(r.scans, scan.isSupplied):
		return errors.New("a coordinate system needs control points or supplied poses; without them the frame is local")
	case r.system != nil && r.system.Name != "" && given.Name != "" && r.system.Name != given.Name:
		const text = "the supplied poses are in %s, not %s, and are never reprojected; fit them to control points"
		return fmt.Errorf(text, crs.Title(r.system), given.Name)
	}
	r.crsText = text
	r.system = given
	return nil
}

func (r *run) suppliedSystem() error {
	var first string
	for _, s := range r.scans {
		switch {
		case s.suppliedIn == nil:
		case r.system == nil:
			r.system = s.suppliedIn
			first = s.name
		case crs.Title(r.system) != crs.Title(s.suppliedIn):
			const text = "%s is in %s and %s in %s; survey them afresh, or apart"
			return fmt.Errorf(text, first, crs.Title(r.system), s.name, crs.Title(s.suppliedIn))
		}
	}
	return nil
}
