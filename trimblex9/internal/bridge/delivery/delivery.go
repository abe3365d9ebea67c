// Package delivery makes and keeps each project's handover, and its points for the 3D view.
package delivery

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/budget"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/cache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
)

// registrationWait is how long a handover waits for a registration that is running.
const registrationWait = 30 * time.Minute

// Deliveries makes handovers.
type Deliveries struct {
	DB        *store.DB
	Catalogue *catalogue.Catalogue
	Files     *cache.Cache
	Jobs      *job.Runner
	Registrar *registrar.Registrar
	Missions  *mission.Missions
	About     api.BridgeStatus
}

type record struct {
	api.Handover
	Basis string `json:"basis"` // the digest of what it shows
}

var table = store.Table[record]{Name: "handovers", Thing: "handover", Key: func(r *record) store.Key {
	return store.Key{ID: r.ProjectID}
}}

func cacheName(handoverID, name string) string { return handoverID + "." + name }

// handoverID follows from the job's, so that a job taken up again replaces its own files.
func handoverID(r job.Record) string { return "hand" + strings.TrimPrefix(r.JobID, "job") }

// Latest returns a project's handover.
func (s *Deliveries) Latest(ctx context.Context, projectID string) (api.Handover, error) {
	r, err := table.Get(s.DB, projectID)
	if err != nil {
		return api.Handover{}, err
	}
	now, err := s.gather(ctx, projectID)
	gone := func(f api.HandoverFile) bool { return !s.Files.Has(cacheName(r.HandoverID, f.Name)) }
	r.Current = now.digest() == r.Basis && !slices.ContainsFunc(r.Files, gone)
	return r.Handover, err
}

// File opens a file of a project's handover. Its id is asked for, so that nobody gets files of two.
func (s *Deliveries) File(projectID, id, name string) (*os.File, error) {
	r, err := table.Get(s.DB, projectID)
	if err != nil {
		return nil, err
	}
	if r.HandoverID != id {
		return nil, api.NoSuch("handover", id).WithHint("A newer one may have replaced it.")
	}
	if !slices.ContainsFunc(r.Files, func(f api.HandoverFile) bool { return f.Name == name }) {
		return nil, api.NoSuch("file", name)
	}
	f, err := s.Files.Open(cacheName(id, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, api.NoSuch("file", name).WithHint("It made room for newer files, or was damaged. Hand over again.")
	}
	return f, err
}

// Start begins a handover, or returns the job of one that is being made.
func (s *Deliveries) Start(origin job.Origin, projectID string, how api.HandoverRequest) (api.Job, error) {
	return store.Change(s.DB, func(tx *store.Tx) (api.Job, error) {
		live, err := job.Live(tx)
		if err != nil {
			return api.Job{}, err
		}
		for _, j := range live {
			if j.Kind != api.HandoverJob || j.ProjectID != projectID || j.CancelReason != "" {
				continue
			}
			if j.Handover != how {
				return api.Job{}, api.Conflict.Errorf("a handover in other units is being made").WithHint("Ask again after it.")
			}
			return j.Job, nil
		}
		registration, err := registrar.Describe(tx, projectID)
		if err != nil {
			return api.Job{}, err
		}
		if len(registration.Stations) == 0 && registration.RegisteringJobID == nil {
			return api.Job{}, registrar.Unregistered()
		}
		wanted := api.Job{Kind: api.HandoverJob, ProjectID: projectID}
		return s.Jobs.Start(tx, origin, job.Record{Job: wanted, Handover: how})
	})
}

// Handler returns the handler of handover jobs.
func (s *Deliveries) Handler() job.Handler {
	return job.Handler{Work: s.work, Finished: func(tx *store.Tx, r job.Record) error {
		if r.State != api.Succeeded {
			tx.After(func() { s.Files.Drop(handoverID(r)) })
		}
		return nil
	}}
}

func (s *Deliveries) work(ctx context.Context, task *job.Task) (job.Outcome, error) {
	task.Report("waiting", 0)
	s.Registrar.Await(ctx, task.ProjectID, registrationWait)
	release, err := budget.Take(ctx, handover.PeakBytes)
	if err != nil {
		return nil, err
	}
	defer release()
	shown, err := s.gather(ctx, task.ProjectID)
	if err != nil {
		return nil, err
	}
	made := record{Basis: shown.digest(), Handover: api.Handover{
		HandoverRequest: task.Handover,
		HandoverID:      handoverID(task.Record),
		ProjectID:       task.ProjectID,
		MadeBy:          task.RequestedBy,
		MadeAt:          api.Now(),
	}}
	if err := s.write(ctx, shown, &made.Handover, task.Report); err != nil {
		return nil, err
	}
	return func(tx *store.Tx, r job.Record) error {
		old, err := table.Find(tx, r.ProjectID)
		if old != nil && old.HandoverID != made.HandoverID {
			tx.After(func() { s.Files.Drop(old.HandoverID) })
		}
		table.Put(tx, made)
		r.Entry(fieldlog.Export, "").Write(tx, "Made the handover: %d files", len(made.Files))
		return err
	}, nil
}

// write makes the files, and lists them in made.
func (s *Deliveries) write(ctx context.Context, shown basis, made *api.Handover, progress func(string, float64)) error {
	if shown.snapshot.State == nil {
		return registrar.Unregistered()
	}
	survey, err := s.open(ctx, shown)
	if err != nil {
		return err
	}
	survey.Made = made.MadeAt.Local()
	survey.Imperial = made.Imperial
	survey.Progress = progress
	survey.Put = func(name string, write func(*os.File) error) error {
		return s.Files.Put(cacheName(made.HandoverID, name), func(f *os.File) error {
			if err := write(f); err != nil {
				return err
			}
			info, err := f.Stat()
			if err == nil {
				made.Files = append(made.Files, api.HandoverFile{Name: name, Bytes: info.Size()})
			}
			return err
		})
	}
	written, err := survey.Write(ctx)
	if err != nil {
		return err
	}
	made.Warnings = written.Warnings
	for _, f := range made.Files {
		if !s.Files.Has(cacheName(made.HandoverID, f.Name)) {
			return api.CacheError.Errorf("the handover does not fit in the cache").WithHint("Raise BRIDGE_CACHE_MB.")
		}
	}
	return nil
}

// open joins what a handover shows to the stations' points and the evidence pictures.
func (s *Deliveries) open(ctx context.Context, shown basis) (survey handover.Survey, err error) {
	survey = handover.Survey{Visit: shown.Visit, Registration: shown.Registration, Targets: shown.Targets}
	survey.Registration.PlanURL = handover.PlanFile
	for i, evidence := range shown.evidence {
		survey.Findings[i].Evidence, err = evidence()
		if err != nil && !api.NotFound.Is(err) {
			return survey, err
		}
	}
	for i, f := range survey.Findings {
		if f.DXFName != "" {
			survey.Findings[i].DXF, err = measure.SiteDrawing(s.DB, shown.drawings[f.DXFName])
			if err != nil {
				return survey, err
			}
		}
	}
	if fit := shown.Registration.Control; fit != nil {
		survey.System, err = control.System(fit.CRS)
		if err != nil {
			return survey, api.Conflict.Errorf("%v", err)
		}
	}
	survey.Site, err = s.Registrar.Open(ctx, shown.snapshot)
	if err != nil {
		return survey, err
	}
	survey.Scans, err = s.scans(ctx, shown.Registration)
	return survey, err
}
