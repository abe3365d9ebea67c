// Package batch surveys a list of scans in one go, with no bridge.
package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Scan is one station. Its name becomes its scan id.
type Scan struct {
	Name   string
	Source station.Source
}

// File is one output.
type File struct {
	Name string
	Data []byte
}

// Result is a finished survey. The registration's stations are in the order of the scans.
type Result struct {
	Registration report.Registration
	Minimap      canvas.Picture
	Files        []File // registration.json, minimap.png, minimap.svg and plan.png
}

// Run registers the scans, numbered from 1, and draws the site. Progress goes from 0 to 1 and may be nil.
func Run(ctx context.Context, scans []Scan, progress func(phase string, done float64)) (*Result, error) {
	if err := check(scans); err != nil {
		return nil, err
	}
	if progress == nil {
		progress = func(string, float64) {}
	}
	inputs, err := prepare(ctx, scans, func(done float64) { progress("reading scans", done/2) })
	if err != nil {
		return nil, err
	}
	state, err := survey.Register(ctx, inputs, nil, func(phase string, done float64) { progress(phase, (1+done)/2) })
	if err != nil {
		return nil, err
	}
	site := survey.NewSite(state, inputs)
	drawing := site.Minimap(nil)
	result := &Result{Registration: state.Registration}
	result.Registration.PlanURL = "plan.png"
	if result.Minimap, err = canvas.Fit(drawing.Image(), canvas.PNG); err != nil {
		return nil, err
	}
	plan, err := canvas.PNG(site.Plan(nil))
	if err != nil {
		return nil, err
	}
	registration, err := json.MarshalIndent(result.Registration, "", "  ")
	result.Files = []File{
		{"registration.json", append(registration, '\n')}, {"minimap.png", result.Minimap.Data},
		{"minimap.svg", drawing.SVG()}, {"plan.png", plan.Data},
	}
	return result, err
}

func check(scans []Scan) error {
	if len(scans) == 0 || len(scans) > survey.MaxStations {
		return fmt.Errorf("a survey takes 1 to %d scans; got %d", survey.MaxStations, len(scans))
	}
	given := map[string]bool{}
	for _, scan := range scans {
		if given[scan.Name] {
			return fmt.Errorf("%s is given twice; a scan cannot confirm itself", scan.Name)
		}
		given[scan.Name] = true
	}
	return nil
}

func prepare(ctx context.Context, scans []Scan, progress func(done float64)) ([]survey.Input, error) {
	tick := parallel.Counter(len(scans), progress)
	return parallel.Map(ctx, len(scans), func(i int) (survey.Input, error) {
		prepared, err := station.Prepare(ctx, scans[i].Source)
		if err != nil {
			return survey.Input{}, fmt.Errorf("%s: %w", scans[i].Name, err)
		}
		tick()
		return survey.Input{Number: i + 1, ScanID: scans[i].Name, Station: prepared}, nil
	})
}

// String gives the summary, and a line for each station.
func (r *Result) String() string {
	lines := []string{r.Registration.Summary}
	for _, s := range r.Registration.Stations {
		line := fmt.Sprintf("Station %d (%s): %s", s.Station, s.ScanID, s.Verdict)
		if len(s.Reasons) > 0 {
			line += " – " + s.Reasons[0]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
