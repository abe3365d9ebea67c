package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// The files that a survey writes.
const (
	registrationFile = "registration.json"
	minimapFile      = "minimap.png"
	svgFile          = "minimap.svg"
	planFile         = "plan.png"
	mergedFile       = "merged.las"
)

// placesFile shows where a station that is not trusted may have stood.
func placesFile(station int) string { return fmt.Sprintf("places-%d.png", station) }

// outputs are the files being written.
type outputs struct {
	names []string
	files map[string]*filedir.File
}

func (r *run) createOutputs(context.Context) error {
	r.out.files = map[string]*filedir.File{}
	for _, name := range []string{registrationFile, minimapFile, svgFile, planFile, mergedFile} {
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

func (o outputs) write(name string, data []byte) error {
	_, err := o.files[name].Write(data)
	return err
}

func (o outputs) commit() (paths []string, err error) {
	for _, name := range o.names {
		if err := o.files[name].Commit(); err != nil {
			return nil, err
		}
		paths = append(paths, o.files[name].Path())
	}
	// An earlier survey's picture of places would pass for this one's.
	prefix := strings.TrimSuffix(o.files[registrationFile].Path(), registrationFile)
	for number := 1; number <= survey.MaxStations; number++ {
		if name := placesFile(number); o.files[name] == nil {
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

func (r *run) draw(site *survey.Site, result *Result) error {
	drawing := site.Minimap(nil)
	result.Minimap = canvas.Fit(drawing.Image(), canvas.MaxSide, canvas.PNG)
	pictures := map[string][]byte{
		minimapFile: result.Minimap.Data,
		svgFile:     drawing.SVG(),
		planFile:    canvas.PNG(site.Plan(nil)).Data,
	}
	for _, s := range result.Registration.Stations {
		rivals, ok := site.Rivals(s.Station)
		if !ok {
			continue
		}
		if err := r.create(placesFile(s.Station)); err != nil {
			return err
		}
		picture := canvas.Fit(rivals.Image(), canvas.MaxSide, canvas.PNG)
		pictures[placesFile(s.Station)] = picture.Data
		result.Places = append(result.Places, picture)
	}
	for name, data := range pictures {
		if err := r.out.write(name, data); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) writeRegistration(result *Result) error {
	result.Registration.PlanURL = filepath.Base(r.out.files[planFile].Path())
	text, err := json.MarshalIndent(result.Registration, "", "  ")
	if err != nil {
		return err
	}
	return r.out.write(registrationFile, append(text, '\n'))
}

// writeMerged writes the trusted stations, in the control's coordinates if there is control.
func (r *run) writeMerged(ctx context.Context, result *Result) error {
	var toControl cloud.Pose
	if fit := result.Registration.Control; fit != nil {
		toControl = control.Pose(fit)
	}
	var merged cloud.Cloud
	for i, s := range result.Registration.Stations {
		if !s.Verdict.Trusted() {
			continue
		}
		own := r.scans[i].Scan
		merged = append(merged, cloud.Scan{
			Points:       cloud.Cloud{own}.Points,
			Pose:         toControl.Mul(station.CloudPose(s.Pose())),
			Records:      own.Records,
			HasIntensity: own.HasIntensity,
			HasColor:     own.HasColor,
			System:       r.system,
		})
	}
	progress := func(done, total float64) {
		r.Progress("writing the merged cloud", registeredShare+(1-registeredShare)*done/total)
	}
	_, err := format.Convert(
		ctx,
		format.Contents{Cloud: merged},
		format.Reduction{},
		las.Write,
		r.out.files[mergedFile],
		progress,
	)
	result.Merged = r.describeMerged(len(merged))
	return err
}
