package registrar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Register starts a project's registration or, if one is running, makes it run once more.
func (s *Registrar) Register(tx *store.Tx, by api.Caller, projectID string) (api.Job, error) {
	running, err := registering(tx, projectID)
	if err != nil {
		return api.Job{}, err
	}
	if running != nil {
		running.Again = true
		job.Save(tx, *running)
		return running.Job, nil
	}
	return s.Jobs.Start(tx, job.Origin{Caller: by}, job.Record{Job: api.Job{Kind: api.RegisterJob, ProjectID: projectID}})
}

// Changed registers the project of a scan that was filed or deleted, if it is a station.
func (s *Registrar) Changed(tx *store.Tx, scan api.Scan) error {
	if scan.Kind != api.FullDome {
		return nil
	}
	_, err := s.Register(tx, api.Caller{Name: api.Self}, scan.ProjectID)
	return err
}

// Handler returns the handler of registration jobs.
func (s *Registrar) Handler() job.Handler { return job.Handler{Work: s.work, Finished: s.finished} }

func (s *Registrar) finished(tx *store.Tx, r job.Record) error {
	if r.Again {
		if _, err := s.Register(tx, api.Caller{Name: api.Self}, r.ProjectID); err != nil {
			return err
		}
	}
	return announce(tx, r.ProjectID)
}

func announce(tx *store.Tx, projectID string) error {
	registration, err := Describe(tx, projectID)
	tx.Announce("registration", registration)
	return err
}

// work outlasts a scanner that is away and a disk that is full, since nobody else would ask again.
func (s *Registrar) work(ctx context.Context, task *job.Task) (job.Outcome, error) {
	for {
		summary, err := s.register(ctx, task)
		switch {
		case err == nil:
			return func(tx *store.Tx, r job.Record) error {
				r.Entry(fieldlog.Scan, "").Write(tx, "%s", summary)
				return nil
			}, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case api.ScannerDisconnected.Is(err):
			task.Report("waiting for the scanner", 0)
		case store.IsDiskFault(err):
			task.Report("waiting for the disk", 0)
		default:
			return nil, err
		}
		if clock.Sleep(ctx, s.Retry) != nil {
			return nil, ctx.Err()
		}
	}
}

func (s *Registrar) register(ctx context.Context, task *job.Task) (summary string, err error) {
	previous, err := Latest(s.DB, task.ProjectID)
	if err != nil {
		return "", err
	}
	domes, err := s.domes(ctx, task.ProjectID)
	if err != nil {
		return "", err
	}
	if len(domes) == 0 && previous.State == nil {
		return "", api.Conflict.Errorf("the project has no full dome")
	}
	choices, err := Choices(s.DB, task.ProjectID)
	if err != nil {
		return "", err
	}
	assignment := worker.Assignment{
		JobID:     task.JobID,
		Kind:      task.Kind,
		ProjectID: task.ProjectID,
		Stations:  domes,
		Previous:  previous.State,
		Choices:   api.Views(choices, func(c api.Choice) report.Choice { return c.Choice }),
	}
	result, err := s.compute(ctx, task, assignment)
	if err != nil {
		return "", err
	}
	addSkipped(&result.State.Registration, domes, result.Skipped)
	if err := s.DB.Update(func(tx *store.Tx) error { return s.replace(tx, previous, result.State) }); err != nil {
		return "", err
	}
	task.Report("judging the mission", 0.9)
	summary = fmt.Sprintf("Registered on %s: %s", cmp.Or(result.Worker, "the bridge"), result.State.Registration.Summary)
	return summary, s.Follower.Rejudge(ctx, task.ProjectID)
}

func (s *Registrar) domes(ctx context.Context, projectID string) ([]worker.Dome, error) {
	scans, err := s.Catalogue.Scans(ctx, projectID)
	if err != nil {
		return nil, err
	}
	scans = slices.DeleteFunc(scans, func(scan api.Scan) bool { return scan.Kind != api.FullDome })
	if len(scans) > survey.MaxStations {
		const text = "the project has %d stations; at most %d can be registered together"
		return nil, api.Conflict.Errorf(text, len(scans), survey.MaxStations)
	}
	var domes []worker.Dome
	for _, scan := range slices.Backward(scans) {
		levelled, err := s.Catalogue.Levelled(ctx, scan.ScanID)
		if err != nil && !api.DecodeFailed.Is(err) { // such a station is skipped later, with its reason
			return nil, err
		}
		prepared := s.Stations.Has(scan.ScanID)
		domes = append(domes, worker.Dome{Station: scan.Station, ScanID: scan.ScanID, Levelled: levelled, Prepared: prepared})
	}
	return domes, nil
}

// compute gives the work to a worker, and does it here if none does.
func (s *Registrar) compute(ctx context.Context, task *job.Task, a worker.Assignment) (worker.Result, error) {
	result, err := s.Workers.Offer(ctx, a, task.Report)
	if err == nil || ctx.Err() != nil {
		return result, err
	}
	if !errors.Is(err, worker.ErrNoWorker) {
		task.Entry(fieldlog.Error, "").Report(s.DB, "The bridge registers by itself: %v", err)
	}
	return a.Do(ctx, func(ctx context.Context, d worker.Dome) (*station.Station, error) {
		return s.Stations.Get(ctx, d.ScanID)
	}, task.Report)
}

// addSkipped lists the stations that could not be read, so that nobody leaves believing them taken.
func addSkipped(r *report.Registration, domes []worker.Dome, skipped map[string]string) {
	for _, d := range domes {
		if why, ok := skipped[d.ScanID]; ok {
			r.Summary += fmt.Sprintf(" Station %d could not be read.", d.Station)
			r.Stations = append(r.Stations, report.Station{
				Station: d.Station, ScanID: d.ScanID, Verdict: report.Unplaced, TiedTo: []int{},
				Reasons: []string{"its scan could not be read: " + why},
			})
		}
	}
	slices.SortStableFunc(r.Stations, func(a, b report.Station) int { return cmp.Compare(a.Station, b.Station) })
}

func (s *Registrar) replace(tx *store.Tx, previous Snapshot, state *survey.State) error {
	state.Registration.UpdatedAt = new(api.Now())
	table.Put(tx, Snapshot{ProjectID: previous.ProjectID, Revision: previous.Revision + 1, State: state})
	if previous.State != nil {
		var link *geom.Pose
		if pose, linked := state.Carry(previous.State); linked {
			link = &pose
		}
		err := errors.Join(s.Follower.Carry(tx, previous.ProjectID, link), carryControl(tx, previous.ProjectID, link))
		if err != nil {
			return err
		}
	}
	return announce(tx, previous.ProjectID)
}
