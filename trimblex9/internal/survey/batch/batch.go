// Package batch surveys a list of files in one go, with no bridge.
package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// The files that a survey writes.
const (
	registrationFile = "registration.json"
	minimapFile      = "minimap.png"
	svgFile          = "minimap.svg"
	planFile         = "plan.png"
	mergedFile       = "merged.las"
)

// The peak memory of a survey.
const (
	baseBytes    = 128 << 20
	stationBytes = 6 << 20
)

var outputs = []string{registrationFile, minimapFile, svgFile, planFile, mergedFile}

// Job is a survey to make. Stations are numbered from 1 in the order of the names, and of the scans in each file.
type Job struct {
	Names    []string
	Open     func(name string) (*os.File, error)
	Create   func(name string) (*filedir.File, error)
	Progress func(phase string, done float64) // done rises from 0 to 1
}

// Result is a finished survey.
type Result struct {
	Registration report.Registration
	Minimap      canvas.Picture
	Paths        []string // of the files written
}

// Run makes the survey. Whatever is wrong with the names or the outputs shows before the work begins,
// and no output is replaced until all are ready.
func (j Job) Run(ctx context.Context) (*Result, error) {
	var scans []scan
	var sources []*os.File
	for _, name := range j.Names {
		f, err := j.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		found, err := scansIn(ctx, name, f)
		if err != nil {
			return nil, err
		}
		scans, sources = append(scans, found...), append(sources, f)
		if len(scans) > survey.MaxStations {
			return nil, fmt.Errorf("a survey takes at most %d stations; split the site", survey.MaxStations)
		}
	}
	files := map[string]*filedir.File{}
	for _, name := range outputs {
		out, err := j.Create(name)
		if err != nil {
			return nil, err
		}
		defer out.Close()
		if isOneOf(out.Path(), sources) {
			return nil, fmt.Errorf(
				"%s is a station and would be replaced by the results; write them elsewhere",
				filepath.Base(out.Path()),
			)
		}
		files[name] = out
	}
	release, err := budget.Take(ctx, baseBytes+stationBytes*int64(len(scans)))
	if err != nil {
		return nil, err
	}
	defer release()
	result, err := j.survey(ctx, scans, files)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, name := range outputs {
		if err := files[name].Commit(); err != nil {
			return nil, err
		}
		result.Paths = append(result.Paths, files[name].Path())
	}
	return result, nil
}

func isOneOf(path string, files []*os.File) bool {
	existing, err := os.Stat(path)
	for _, f := range files {
		if info, statErr := f.Stat(); err == nil && statErr == nil && os.SameFile(existing, info) {
			return true
		}
	}
	return false
}

func (j Job) survey(ctx context.Context, scans []scan, files map[string]*filedir.File) (*Result, error) {
	inputs, err := prepare(ctx, scans, func(done float64) { j.Progress("reading scans", 0.35*done) })
	if err != nil {
		return nil, err
	}
	state, err := survey.Register(ctx, inputs, survey.Options{
		Progress: func(phase string, done float64) { j.Progress(phase, 0.35+0.4*done) },
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Registration: state.Registration}
	for i, s := range scans {
		if s.note != "" {
			result.Registration.Summary += fmt.Sprintf(" Station %d: %s", i+1, s.note)
		}
	}
	result.Registration.PlanURL = filepath.Base(files[planFile].Path())
	site := survey.NewSite(state, inputs)
	drawing := site.Minimap(nil)
	plan := canvas.PNG(site.Plan(nil))
	result.Minimap = canvas.Fit(drawing.Image(), canvas.MaxSide, canvas.PNG)
	registration, err := json.MarshalIndent(result.Registration, "", "  ")
	if err != nil {
		return nil, err
	}
	_, err = format.Convert(
		ctx,
		format.Contents{Cloud: merged(scans, state.Registration.Stations)},
		format.Reduction{},
		las.Write,
		files[mergedFile],
		func(done, total float64) { j.Progress("writing the merged cloud", 0.75+0.25*done/total) },
	)
	for name, data := range map[string][]byte{
		registrationFile: append(registration, '\n'), minimapFile: result.Minimap.Data, svgFile: drawing.SVG(),
		planFile: plan.Data,
	} {
		_, writeErr := files[name].Write(data)
		err = cmp.Or(err, writeErr)
	}
	return result, err
}

// String gives the summary, a line for each station, and the files written.
func (r *Result) String() string {
	lines := []string{r.Registration.Summary}
	for _, s := range r.Registration.Stations {
		line := fmt.Sprintf("Station %d (%s): %s", s.Station, s.ScanID, s.Verdict)
		if len(s.Reasons) > 0 {
			line += " – " + s.Reasons[0]
		}
		lines = append(lines, line)
	}
	for _, path := range r.Paths {
		lines = append(lines, "Wrote "+path)
	}
	return strings.Join(lines, "\n")
}
