// Package batch surveys a list of files in one go, with no bridge.
package batch

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// The peak memory of a survey.
const (
	baseBytes    = handover.PeakBytes
	stationBytes = 6 << 20
)

// How far the progress is when each phase ends.
const (
	readShare       = 0.3
	registeredShare = 0.6
)

// Job is a survey to make. Stations are numbered from 1 in the order of the names, and of the scans in each file.
type Job struct {
	Names   []string
	Poses   Poses
	Choices []report.Choice
	// Control names a CSV file of control points, if there is one.
	Control string
	// CRS is the coordinate system of the control, or of supplied poses: a code, WKT, or a .prj or .wkt file.
	CRS string

	// Title heads the report, which also gives the program's Version.
	Title, Version string
	// Imperial draws the plans in feet and inches.
	Imperial bool

	Open     func(name string) (*os.File, error)
	Create   func(name string) (*filedir.File, error)
	Progress func(phase string, done float64) // done rises from 0 to 1
}

// run is a job under way.
type run struct {
	Job
	sources      []*os.File
	scans        []scan
	fingerprints map[string]string // by file
	points       []control.Point
	crsText      string
	system       *cloud.System // of the merged cloud
	out          outputs
}

// Run makes the survey. Whatever is wrong with the inputs or the outputs shows before the work begins,
// and no output is replaced until all are ready.
func (j Job) Run(ctx context.Context) (*Result, error) {
	r := &run{Job: j}
	defer r.close()
	for _, step := range []func(context.Context) error{r.openScans, r.readControl, r.chooseSystem, r.createOutputs} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	release, err := budget.Take(ctx, baseBytes+stationBytes*int64(len(r.scans)))
	if err != nil {
		return nil, err
	}
	defer release()
	result, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Paths, err = r.out.commit()
	return result, err
}

// open keeps a file open until the job ends.
func (r *run) open(name string) (*os.File, error) {
	f, err := r.Open(name)
	if err == nil {
		r.sources = append(r.sources, f)
	}
	return f, err
}

func (r *run) close() {
	for _, f := range r.sources {
		_ = f.Close() // it was only read
	}
	r.out.discard()
}

func (r *run) survey(ctx context.Context) (*Result, error) {
	inputs, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	state, err := survey.Register(ctx, inputs, survey.Options{
		Choices: r.Choices,
		Refine:  r.Poses == Refine,
		Progress: func(phase string, done float64) {
			r.Progress(phase, readShare+(registeredShare-readShare)*done)
		},
	})
	if err != nil {
		return nil, err
	}
	if err := r.checkCopies(ctx, inputs, state.Registration.Stations); err != nil {
		return nil, err
	}
	result := &Result{Registration: state.Registration}
	r.annotate(result)
	if r.points != nil {
		result.Registration.Control, err = control.Fit(r.points, result.Registration, r.crsText)
	}
	if errors.Is(err, control.ErrNoFit) {
		return nil, fmt.Errorf("%w. Nothing was written. The stations:\n%s", err, result)
	}
	if err != nil {
		return nil, err
	}
	return result, r.handOver(ctx, survey.NewSite(state, inputs), result)
}
