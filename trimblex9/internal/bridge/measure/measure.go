// Package measure keeps what is worked out from the scans: the size of an opening, a scan's coverage,
// and measurements across a project's stations.
package measure

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/coalesce"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/opening"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	kindOpening      = "opening"
	defaultMarginRad = 0.017
)

// Measurements measures scans.
type Measurements struct {
	DB        *store.DB
	Workers   *lifetime.Group
	Catalogue *catalogue.Catalogue
	Jobs      *job.Runner
	Registrar *registrar.Registrar
	// Measured is part of the change that records a measurement.
	Measured func(tx *store.Tx, projectID string) error

	assessing coalesce.Group[report.Coverage]
}

var table = store.Table[api.Measurement]{
	Name:  "measurements",
	Thing: "measurement",
	Key: func(m *api.Measurement) store.Key {
		return store.Key{ID: m.MeasurementID, Owner: m.ScanID}
	},
}

// Get returns a measurement.
func Get(r store.Reader, id string) (api.Measurement, error) { return table.Get(r, id) }

// List returns a scan's measurements, oldest first.
func List(r store.Reader, scanID string) ([]api.Measurement, error) {
	return table.List(r, store.Filter{Owner: scanID})
}

// Evidence returns a measurement's picture.
func Evidence(db *store.DB, id string) ([]byte, error) {
	if _, err := Get(db, id); err != nil {
		return nil, err
	}
	return db.Picture(id)
}

// Correct notes the sizes that a person gave in place of a measurement's own, replacing any given before.
func Correct(tx *store.Tx, id string, corrections []api.Correction) error {
	m, err := table.Find(tx, id)
	if m != nil {
		m.Corrections = corrections
		table.Put(tx, *m)
	}
	return err
}

// Forget removes all that was worked out from a deleted scan.
func Forget(tx *store.Tx, scanID string) error {
	measurements, err := table.List(tx, store.Filter{Owner: scanID})
	for _, m := range measurements {
		table.Delete(tx, m.MeasurementID)
		store.PutPicture(tx, m.MeasurementID, nil)
	}
	coverages.Delete(tx, scanID)
	store.PutPicture(tx, coveragePicture(scanID), nil)
	return err
}

// Start begins a measuring job.
func (s *Measurements) Start(
	ctx context.Context,
	origin job.Origin,
	scanID string,
	request api.MeasureRequest,
) (api.Job, error) {
	request.Kind = cmp.Or(request.Kind, kindOpening)
	if err := api.CheckChoice("kind", request.Kind, kindOpening); err != nil {
		return api.Job{}, err
	}
	scan, err := s.Catalogue.Scan(ctx, scanID)
	if err != nil {
		return api.Job{}, err
	}
	return store.Change(s.DB, func(tx *store.Tx) (api.Job, error) {
		return s.Jobs.Start(
			tx,
			origin,
			job.Record{Job: api.Job{Kind: api.MeasureJob, ProjectID: scan.ProjectID}, ScanID: scanID, Measure: &request},
		)
	})
}

// Handler returns the handler of measuring jobs.
func (s *Measurements) Handler() job.Handler { return job.Handler{Work: s.work} }

func (s *Measurements) work(ctx context.Context, task *job.Task) (job.Outcome, error) {
	task.Report("downloading", 0)
	m := api.Measurement{MeasurementID: api.NewID("msr"), ScanID: task.ScanID, Kind: task.Measure.Kind}
	m.EvidenceURL = "/v1/measurements/" + m.MeasurementID + "/evidence"
	source, err := s.source(ctx, &m, *task.Measure)
	if err != nil {
		return nil, err
	}
	task.Report("measuring", 0.4)
	result, evidence, err := opening.Measure(ctx, source)
	if errors.Is(err, opening.ErrNotFound) {
		return nil, api.MeasureFailed.Errorf("%v", err)
	} else if err != nil {
		return nil, err
	}
	m.Opening = result
	task.Result = &api.JobResult{MeasurementID: m.MeasurementID}
	png := canvas.Fit(evidence, canvas.MaxSide, canvas.PNG)
	return func(tx *store.Tx, r job.Record) error {
		table.Put(tx, m)
		store.PutPicture(tx, m.MeasurementID, png.Data)
		if entry := r.Entry(fieldlog.Measure, ""); m.WidthMM != nil {
			entry.Write(tx, "Measured an opening of %d by %d mm, ± %d mm", *m.WidthMM, *m.HeightMM, *m.UncertaintyMM)
		} else {
			entry.Write(tx, "The opening failed its checks, so it has no size")
		}
		r.LogFailed(tx, m.Checks)
		return cmp.Or(catalogue.Exists(tx, m.ScanID), s.Measured(tx, r.ProjectID))
	}, nil
}

// source returns the points to measure. With a box, it also sets m.Crop, whose Points it counts as it is read.
func (s *Measurements) source(
	ctx context.Context,
	m *api.Measurement,
	request api.MeasureRequest,
) (station.Source, error) {
	whole := s.Catalogue.Source(m.ScanID)
	grid, err := s.Catalogue.Grid(ctx, m.ScanID)
	if err != nil || request.Box == nil {
		return whole, err
	}
	box := *request.Box
	margin := max(0, *cmp.Or(request.MarginRad, new(defaultMarginRad)))
	aim, err := s.Catalogue.Window(ctx, m.ScanID, box, margin)
	if api.InvalidRequest.Is(err) {
		return nil, api.MeasureFailed.Errorf("%s", api.AsProblem(err).Detail)
	} else if err != nil {
		return nil, err
	}
	m.Crop = &api.Crop{
		Box: box, MarginRad: margin, AngleStepMrad: geom.Round(1000*grid.StepH, 4),
		Rows: int(math.Round(aim.Window.DeltaVA / grid.StepV)), Cols: int(math.Round(aim.Window.DeltaHA / grid.StepH)),
	}
	view, err := s.Catalogue.View(ctx, m.ScanID)
	cropped := view.Crop(whole, box.X0, box.Y0, box.X1, box.Y1, margin)
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		m.Crop.Points = 0
		return cropped(ctx, func(points []geom.Vec) error {
			m.Crop.Points += len(points)
			return visit(points)
		})
	}, err
}
