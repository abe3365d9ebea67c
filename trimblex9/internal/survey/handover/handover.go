// Package handover writes what a client is given of a survey, for the survey command and the bridge alike.
package handover

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

// The files that every handover has.
const (
	RegistrationFile = "registration.json"
	MinimapFile      = "minimap.png"
	SVGFile          = "minimap.svg"
	PlanFile         = "plan.png"
	FloorPlanFile    = "floorplan.json"
	MergedFile       = "merged.las"
	ProjectFile      = "project.e57"
	ReportFile       = "report.html"
)

// Always lists them.
var Always = []string{
	RegistrationFile, MinimapFile, SVGFile, PlanFile, FloorPlanFile, MergedFile, ProjectFile, ReportFile,
}

// PlacesFile shows where a station that is not trusted may have stood.
func PlacesFile(station int) string { return fmt.Sprintf("places-%d.png", station) }

// PeakBytes is the memory that Write needs, beside the stations'.
const PeakBytes = view3d.PeakBytes + 40<<20

// How far the progress is when each cloud is written.
const (
	mergedShare  = 0.35
	projectShare = 0.7
)

// Survey is a finished survey.
type Survey struct {
	Visit
	Registration report.Registration
	Site         *survey.Site
	Targets      []diagram.Target
	// Scans has each trusted station's points about its scanner, by its number.
	Scans  map[int]cloud.Scan
	System *cloud.System // of the clouds, or nil
	// Imperial draws the plans in feet and inches.
	Imperial bool

	// Put makes one file.
	Put      func(name string, write func(*os.File) error) error
	Progress func(phase string, done float64) // done rises from 0 to 1
}

// Written is what a caller may show of a handover.
type Written struct {
	FloorPlan report.FloorPlan
	Minimap   canvas.Picture
	Places    []canvas.Picture
	Stations  int      // in the clouds
	Warnings  []string // those that head the report
}

// writing is a handover under way.
type writing struct {
	Survey
	Written
	names []string
	plans []Picture
}

// Write makes the files. The report comes last, since it lists the others.
func (s Survey) Write(ctx context.Context) (Written, error) {
	w := &writing{Survey: s}
	w.Stations = len(Placed(s.Registration, s.Scans))
	if w.Stations == 0 {
		return Written{}, errors.New("no station is trusted, so there is nothing to hand over")
	}
	steps := []func(context.Context) error{
		w.registration, w.floorPlan, w.maps, w.drawings, w.merged, w.project, w.report,
	}
	for _, step := range steps {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return Written{}, err
		}
	}
	return w.Written, nil
}

func (w *writing) put(name string, write func(*os.File) error) error {
	w.names = append(w.names, name)
	return w.Put(name, write)
}

func (w *writing) putBytes(name string, data []byte) error {
	return w.put(name, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

func (w *writing) registration(context.Context) error {
	text, err := json.MarshalIndent(w.Registration, "", "  ")
	if err != nil {
		return err
	}
	return w.putBytes(RegistrationFile, append(text, '\n'))
}

func (w *writing) maps(context.Context) error {
	drawing := w.Site.Minimap(w.Targets)
	w.Minimap = canvas.Fit(drawing.Image(), canvas.MaxSide, canvas.PNG)
	plan := canvas.PNG(w.Site.Plan(w.Targets)).Data
	err := cmp.Or(
		w.putBytes(MinimapFile, w.Minimap.Data),
		w.putBytes(SVGFile, drawing.SVG()),
		w.putBytes(PlanFile, plan),
		w.storeyMaps(),
	)
	for _, s := range w.Registration.Stations {
		if rivals, ok := w.Site.Rivals(s.Station); ok && err == nil {
			picture := canvas.Fit(rivals.Image(), canvas.MaxSide, canvas.PNG)
			w.Places = append(w.Places, picture)
			err = w.putBytes(PlacesFile(s.Station), picture.Data)
		}
	}
	return err
}

func (w *writing) drawings(context.Context) error {
	for _, f := range w.Findings {
		if f.DXF != nil {
			if err := w.putBytes(f.DXFName, f.DXF); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writing) report(ctx context.Context) error {
	progress := func(done float64) { w.Progress("writing the report", projectShare+(1-projectShare)*done) }
	view, err := view3d.Sample(ctx, Placed(w.Registration, w.Scans), view3d.MaxPoints, progress)
	if err != nil {
		return err
	}
	d := document{Visit: w.Visit, Registration: w.Registration, Plans: w.plans, Files: w.names, View: view}
	d.FloorPlan = w.FloorPlan
	d.Names = stationNames(w.Registration, w.Scans)
	d.DroppedPhotos = w.delivered().DroppedPhotos()
	w.Warnings = d.Warnings()
	return w.put(ReportFile, func(f *os.File) error {
		buffered := bufio.NewWriter(f)
		return cmp.Or(d.write(buffered), buffered.Flush())
	})
}
