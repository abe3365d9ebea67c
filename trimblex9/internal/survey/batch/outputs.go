package batch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
)

// outputs are the files being written.
type outputs struct {
	names []string
	files map[string]*filedir.File
}

func (r *run) createOutputs(context.Context) error {
	r.out.files = map[string]*filedir.File{}
	for _, name := range handover.Always {
		if err := r.create(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) create(name string) error {
	out, err := r.Create(name)
	if err != nil {
		return err
	}
	r.out.names = append(r.out.names, name)
	r.out.files[name] = out
	existing, err := os.Stat(out.Path())
	isIt := func(source *os.File) bool {
		info, err := source.Stat()
		return err == nil && os.SameFile(existing, info)
	}
	if err == nil && slices.ContainsFunc(r.sources, isIt) {
		return fmt.Errorf(
			"%s is an input and would be replaced by the results; write them elsewhere",
			filepath.Base(out.Path()),
		)
	}
	return nil
}

func (r *run) put(name string, write func(*os.File) error) error {
	if r.out.files[name] == nil {
		if err := r.create(name); err != nil {
			return err
		}
	}
	return write(r.out.files[name].File)
}

func (o outputs) commit() (paths []string, err error) {
	for _, name := range o.names {
		if err := o.files[name].Commit(); err != nil {
			return nil, err
		}
		paths = append(paths, o.files[name].Path())
	}
	// An earlier survey's plans and pictures of places would pass for this one's.
	prefix := strings.TrimSuffix(o.files[handover.RegistrationFile].Path(), handover.RegistrationFile)
	optional := handover.PlanFiles(survey.MaxStations)
	for number := 1; number <= survey.MaxStations; number++ {
		optional = append(optional, handover.PlacesFile(number))
	}
	for _, name := range optional {
		if o.files[name] == nil {
			_ = os.Remove(prefix + name) // there is rarely one
		}
	}
	return paths, nil
}

func (o outputs) discard() {
	for _, f := range o.files {
		_ = f.Close() // a part file that stays is removed by the next writer
	}
}

// handOver writes the files, and notes in the result what can be shown of them.
func (r *run) handOver(ctx context.Context, site *survey.Site, result *Result) error {
	result.Registration.PlanURL = filepath.Base(r.out.files[handover.PlanFile].Path())
	scans := map[int]cloud.Scan{}
	for i, s := range r.scans {
		scans[i+1] = s.Scan
	}
	findings, outdated := findingsBeside(r.out.files[handover.ReportFile].Path(), result.Registration)
	if outdated > 0 {
		const text = "The report leaves out %d earlier measurements, since the stations have changed: measure again."
		result.Notes = append(result.Notes, fmt.Sprintf(text, outdated))
	}
	written, err := handover.Survey{
		Visit:        handover.Visit{Title: r.Title, Made: time.Now(), Version: r.Version, Findings: findings},
		Registration: result.Registration,
		Site:         site,
		Scans:        scans,
		System:       r.system,
		Imperial:     r.Imperial,
		Put:          r.put,
		Progress: func(phase string, done float64) {
			r.Progress(phase, registeredShare+(1-registeredShare)*done)
		},
	}.Write(ctx)
	result.FloorPlan = written.FloorPlan
	result.Minimap = written.Minimap
	result.Places = written.Places
	result.Merged = r.describeMerged(written.Stations)
	return err
}
