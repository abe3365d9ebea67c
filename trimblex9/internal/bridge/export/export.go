// Package export writes a scan's points as a file, or thinned for a viewer.
package export

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/cache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

// Exports makes and keeps exports.
type Exports struct {
	DB        *store.DB
	Catalogue *catalogue.Catalogue
	Files     *cache.Cache
	Jobs      *job.Runner
}

var table = store.Table[api.Export]{Name: "exports", Thing: "export", Key: func(e *api.Export) store.Key {
	return store.Key{ID: e.ExportID, Owner: e.ScanID}
}}

// fileName differs from those of the scan's copies, so that an export outlives a change of card.
func fileName(e api.Export) string { return e.ExportID + "." + e.Format }

// Get returns an export.
func Get(r store.Reader, id string) (api.Export, error) { return table.Get(r, id) }

// File opens an export's file.
func (s *Exports) File(id string) (*os.File, error) {
	e, err := Get(s.DB, id)
	if err != nil {
		return nil, err
	}
	f, err := s.Files.Open(fileName(e))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, api.NoSuch("export file", id).
			WithHint("It made room for newer files, or was damaged. Export the scan again.")
	}
	return f, err
}

// Forget removes the exports of a deleted scan.
func (s *Exports) Forget(tx *store.Tx, scanID string) error {
	exports, err := table.List(tx, store.Filter{Owner: scanID})
	for _, e := range exports {
		table.Delete(tx, e.ExportID)
		tx.After(func() { s.Files.Drop(fileName(e)) })
	}
	return err
}

// Start begins an export job.
func (s *Exports) Start(ctx context.Context, origin job.Origin, scanID string, r api.ExportRequest) (api.Job, error) {
	r = api.ExportRequest{
		Format:    strings.ToLower(cmp.Or(r.Format, "ply")),
		Intensity: cmp.Or(r.Intensity, "auto"),
		Frame:     cmp.Or(r.Frame, api.ScannerFrame),
	}
	if err := cmp.Or(
		api.CheckChoice("format", r.Format, format.Written()...),
		api.CheckChoice("intensity", r.Intensity, "auto", "scan", "preview", "none"),
		api.CheckChoice("frame", r.Frame, api.ScannerFrame, api.ProjectFrame, api.ControlFrame),
	); err != nil {
		return api.Job{}, err
	}
	scan, err := s.Catalogue.Scan(ctx, scanID)
	if err == nil {
		_, err = s.place(scan, r.Frame)
	}
	if err != nil {
		return api.Job{}, err
	}
	return store.Change(s.DB, func(tx *store.Tx) (api.Job, error) {
		record := job.Record{Job: api.Job{Kind: api.ExportJob, ProjectID: scan.ProjectID}, ScanID: scanID, Export: &r}
		return s.Jobs.Start(tx, origin, record)
	})
}

// Handler returns the handler of export jobs.
func (s *Exports) Handler() job.Handler {
	return job.Handler{Work: s.work, Finished: func(tx *store.Tx, r job.Record) error {
		if r.State != api.Succeeded {
			tx.After(func() { s.Files.Drop(exportID(r)) })
		}
		return nil
	}}
}

// exportID follows from the job's, so that a job taken up again replaces its own file.
func exportID(r job.Record) string { return "exp" + strings.TrimPrefix(r.JobID, "job") }

func (s *Exports) work(ctx context.Context, task *job.Task) (job.Outcome, error) {
	task.Report("downloading", 0)
	request := *task.Export
	scan, err := s.Catalogue.Scan(ctx, task.ScanID)
	if err != nil {
		return nil, err
	}
	placed, err := s.place(scan, request.Frame)
	if err != nil {
		return nil, err
	}
	in, err := s.open(ctx, task.ScanID, request.Intensity)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	in.askedRad = catalogue.AskedRad(scan)
	e := api.Export{ExportID: exportID(task.Record), ScanID: task.ScanID, Format: request.Format, Frame: request.Frame}
	err = s.Files.Put(fileName(e), func(f *os.File) error {
		return in.write(ctx, f, placed, &e, func(done float64) { task.Report("decoding", 0.2+0.8*done) })
	})
	task.Result = &api.JobResult{ExportID: e.ExportID}
	return func(tx *store.Tx, r job.Record) error {
		table.Put(tx, e)
		r.Entry(fieldlog.Export, "").
			Write(tx, "Exported %d points as %s, in the %s frame", e.PointCount, strings.ToUpper(e.Format), e.Frame)
		r.LogFailed(tx, e.Checks)
		return catalogue.Exists(tx, e.ScanID)
	}, err
}
