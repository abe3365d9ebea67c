package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// noteFingerprint notes what tells a file from another that later takes its name:
// its length, and a checksum of blocks spread through it.
func (r *run) noteFingerprint(name string, f *os.File) error {
	const blocks, blockSize = 16, 16 << 10
	info, err := f.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	for i := range int64(blocks) {
		if _, err := io.Copy(sum, io.NewSectionReader(f, i*info.Size()/blocks, blockSize)); err != nil {
			return err
		}
	}
	if r.fingerprints == nil {
		r.fingerprints = map[string]string{}
	}
	r.fingerprints[name] = fmt.Sprintf("%d-%08x", info.Size(), sum.Sum32())
	return nil
}

// Measuring is a measurement to make of a finished survey, from the files that it was made of.
type Measuring struct {
	gauge.Request
	Registration io.Reader
	// Open opens a scan file by the name that the survey was given.
	Open   func(name string) (*os.File, error)
	Create func(name string) (*filedir.File, error)
}

// Measured is a measurement, and the files written of it.
type Measured struct {
	gauge.Result
	Paths []string
}

func (m *Measured) String() string {
	lines := append([]string{m.Title}, m.Lines()...)
	for _, path := range m.Paths {
		lines = append(lines, "Wrote "+path)
	}
	return strings.Join(lines, "\n")
}

// Run measures, and writes the result as JSON, its picture and any drawing. Their names follow from the request,
// so that one measurement never replaces another. It then adds the result to the survey's report.
func (m Measuring) Run(ctx context.Context) (*Measured, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	var registration report.Registration
	if err := json.NewDecoder(m.Registration).Decode(&registration); err != nil {
		const text = "the survey's %s cannot be read (%w); survey the files again"
		return nil, fmt.Errorf(text, handover.RegistrationFile, err)
	}
	r := &run{Job: Job{Open: m.Open}}
	defer r.close()
	site, err := r.reopen(ctx, registration)
	if err != nil {
		return nil, err
	}
	release, err := budget.Take(ctx, baseBytes)
	if err != nil {
		return nil, err
	}
	defer release()
	result, err := site.Measure(ctx, m.Request)
	if err != nil {
		return nil, err
	}
	paths, err := m.write(ctx, result, digestOf(registration))
	if err != nil {
		return nil, err
	}
	amended, err := m.amendReport(registration)
	if err != nil {
		const text = "It is not in %s: %v. Survey the files again to put it there."
		result.Notes = append(result.Notes, fmt.Sprintf(text, handover.ReportFile, err))
	}
	return &Measured{result, append(paths, amended...)}, nil
}

// reopen opens a registration's scans as its survey did, and refuses any that has changed since.
func (r *run) reopen(ctx context.Context, registration report.Registration) (gauge.Survey, error) {
	partOfFile := regexp.MustCompile(`#\d+$`)
	for _, s := range registration.Stations {
		if name := partOfFile.ReplaceAllString(s.ScanID, ""); !slices.Contains(r.Names, name) {
			r.Names = append(r.Names, name)
		}
	}
	if err := r.openScans(ctx); err != nil {
		return gauge.Survey{}, err
	}
	sources := map[string]station.Source{}
	for _, s := range registration.Stations {
		i := slices.IndexFunc(r.scans, func(found scan) bool { return found.name == s.ScanID })
		switch {
		case i < 0 || s.Fingerprint != r.fingerprints[r.scans[i].file]:
			const text = "%s is not known to be the scan that was surveyed; survey the files again"
			return gauge.Survey{}, fmt.Errorf(text, s.ScanID)
		case s.Verdict.Trusted() && (!s.Placed || s.Matrix == nil && (s.XYZ == nil || s.TurnDeg == nil)):
			return gauge.Survey{}, fmt.Errorf("station %d has lost its pose; survey the files again", s.Station)
		}
		sources[s.ScanID] = station.Of(r.scans[i].Scan)
	}
	return gauge.Survey{
		Registration: registration,
		Open:         func(id string) station.Source { return sources[id] },
		Prepared: func(ctx context.Context, id string) (*station.Station, error) {
			return station.Prepare(ctx, sources[id])
		},
	}, nil
}

func (m Measuring) write(ctx context.Context, result gauge.Result, digest string) (paths []string, err error) {
	kept := measurementRecord{Format: 1, At: time.Now(), Survey: digest, Request: m.Request, Gauging: result.Gauging}
	record, err := json.MarshalIndent(kept, "", "  ")
	if err != nil {
		return nil, err
	}
	request, _ := json.Marshal(m.Request) // it is part of the record
	stem := fmt.Sprintf("%s-%08x", m.Kind, crc32.ChecksumIEEE(request))
	for _, file := range []struct {
		ending string
		data   []byte
	}{{".json", append(record, '\n')}, {".png", result.Evidence.Data}, {".dxf", result.DXF}} {
		if file.data == nil {
			continue
		}
		path, err := m.writeFile(ctx, stem+file.ending, file.data)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (m Measuring) writeFile(ctx context.Context, name string, data []byte) (path string, err error) {
	f, err := m.Create(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if _, err := f.Write(data); err != nil || ctx.Err() != nil {
		return "", cmp.Or(err, ctx.Err())
	}
	return f.Path(), f.Commit()
}
