package queue

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/crew"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/library"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

const (
	idleToSucceed = 3 // polls; a colour scan is followed by a short task of the scanner's own
	idleToFail    = 10
	failuresLimit = 10
	longestScan   = 45 * time.Minute
)

// sighting is what the scanner shows of one job.
type sighting struct {
	tasks []instrument.Task
	task  *instrument.Task // the job's own
	scan  *api.Scan        // that it filed
}

// look finds a launched job's task and scan.
func (q *Queue) look(ctx context.Context, r job.Record) (s sighting, err error) {
	// Tasks are read first: a task that has gone has by then filed whatever it will.
	if s.tasks, err = q.Scanner.Tasks(ctx); err != nil {
		return s, err
	}
	project := api.Project{ProjectID: r.ProjectID, Name: r.ProjectName}
	for _, t := range s.tasks {
		if t.UUID == r.Launch.TaskUUID || r.Launch.TaskUUID == "" && len(t.Differences(project, *r.Request)) == 0 {
			s.task = &t
		}
	}
	_, scans, err := q.Scanner.Contents(ctx)
	for _, scan := range scans {
		if scan.ProjectID != r.ProjectID || slices.Contains(r.Launch.Before, scan.ScanID) {
			continue
		}
		asRequested := r.Launch.ScanID == "" && s.scan == nil && scan.Kind == r.Request.Kind && scan.Mode == r.Request.Mode
		if asRequested || scan.ScanID == r.Launch.ScanID || s.task != nil && s.task.Filed(scan) {
			s.scan = &scan
		}
	}
	return s, err
}

// watch follows a launched scan to its end.
type watch struct {
	*Queue
	task           *job.Task
	idle, failures int
	filed          bool // the scan has been recorded
}

// run polls until the scan is over. A shutdown leaves the scanner alone; a cancellation stops it.
func (w *watch) run(ctx context.Context) (job.Outcome, error) {
	life, launch := w.Crew.Life(), w.task.Launch
	w.filed = launch.ScanID != ""
	for {
		s, err := w.look(life, w.task.Record)
		if err == nil {
			err = w.stopIfDue(ctx, s)
		}
		if errors.Is(err, job.ErrCancelled) || api.Conflict.Is(err) {
			return nil, err
		}
		if err != nil {
			if w.failures++; w.failures == failuresLimit {
				launch.Stop = launch.Stop || errors.Is(context.Cause(ctx), job.ErrCancelled)
				return nil, api.ScannerDisconnected.Errorf("no answer to %d polls in a row; the last: %s", failuresLimit, api.AsProblem(err).Detail).
					WithHint("The scanner may still be scanning. If it files the scan, the bridge records it once the link is back.")
			}
		} else if over, err := w.observe(s); err != nil {
			return nil, err
		} else if over {
			return w.succeed(*s.scan), nil
		}
		wake := ctx // a cancellation need not wait for the next poll
		if ctx.Err() != nil {
			wake = life
		}
		if crew.Sleep(wake, w.Poll); life.Err() != nil {
			return nil, life.Err()
		}
	}
}

// stopIfDue stops the task of a scan that was cancelled or has overrun, and returns how the job ends.
// A scan that the scanner has already finished is kept.
func (w *watch) stopIfDue(ctx context.Context, s sighting) error {
	launch := w.task.Launch
	var ending error
	switch {
	case s.task == nil && s.scan != nil:
		return nil
	case errors.Is(context.Cause(ctx), job.ErrCancelled):
		ending = job.ErrCancelled
	case s.task != nil && time.Since(launch.At) > longestScan:
		ending = api.Conflict.Errorf("the scan was not over after %v; its task was cancelled", longestScan)
	case launch.Stop:
		ending = api.Conflict.Errorf("the scanner did not accept the request as sent; its task was cancelled")
	default:
		return nil
	}
	launch.Stop = true
	if s.task != nil {
		launch.TaskUUID = s.task.UUID
		if err := w.Scanner.Stop(w.Crew.Life(), *s.task); err != nil {
			return err
		}
	}
	return ending
}

// observe takes in one poll, and reports whether the scan has succeeded.
func (w *watch) observe(s sighting) (bool, error) {
	launch := w.task.Launch
	w.failures = 0
	if w.idle++; s.task != nil || s.scan != nil && len(s.tasks) > 0 {
		w.idle = 0
	}
	if s.task != nil && (launch.TaskUUID == "" || s.task.Running && launch.Timings.LevelingS == 0) {
		if launch.TaskUUID = s.task.UUID; s.task.Running {
			launch.Timings.LevelingS = w.elapsed()
		}
		w.note(w.task)
	}
	if s.scan != nil && !w.filed {
		launch.ScanID, launch.Timings.GeometryReadyS = s.scan.ScanID, w.elapsed()
		w.filed = w.DB.Update(func(tx *store.Tx) error { return w.file(tx, *s.scan) }) == nil // else at the next poll
	}
	w.report(s)
	switch {
	case s.scan != nil:
		return w.idle >= idleToSucceed || s.task == nil && time.Since(launch.At) > longestScan, nil
	case w.idle < idleToFail:
		return false, nil
	case len(s.tasks) > 0:
		return false, api.ScannerBusy.Errorf("the scanner is running a task that is not the scan requested: %s", s.tasks[0])
	case launch.TaskUUID == "":
		return false, api.ScannerError.Errorf("the scanner shows no sign of this scan; it was not sent again").WithHint("Request it again.")
	}
	return false, api.ScannerError.Errorf("the task ended without filing a scan").WithHint("Look at the scanner for an error, and request it again.")
}

func (w *watch) elapsed() float64 {
	return time.Since(w.task.Launch.At).Round(time.Millisecond).Seconds()
}

// report gives the sweep most of the progress, or half if colour follows.
func (w *watch) report(s sighting) {
	sweep := 0.9
	if w.task.Request.Color {
		sweep = 0.45
	}
	switch {
	case s.task == nil:
	case s.scan != nil && w.task.Request.Color && s.task.Done < 1:
		w.task.Report("imaging", 0.5+0.5*s.task.Done)
	case s.task.Running && w.task.Phase != "imaging":
		w.task.Report("sweeping", 0.05+sweep*s.task.Done)
	case w.task.Launch.Timings.LevelingS == 0:
		w.task.Report("leveling", 0)
	}
}

// file records the scan as soon as it exists, so that registration runs while the scanner finishes.
func (w *watch) file(tx *store.Tx, scan api.Scan) error {
	if err := job.Edit(tx, w.task.JobID, func(r *job.Record) { r.Launch = w.task.Launch }); err != nil {
		return err
	}
	return w.enter(tx, w.task.Record, scan)
}

func (q *Queue) enter(tx *store.Tx, r job.Record, scan api.Scan) error {
	scan.CreatedAt, scan.Window = &r.Launch.At, r.Request.Window
	if err := library.Record(tx, scan); err != nil {
		return err
	}
	return q.Filed(tx, scan)
}

func (w *watch) succeed(scan api.Scan) job.Outcome {
	launch := w.task.Launch
	t := &launch.Timings
	t.DoneS, t.SweepS = w.elapsed(), math.Round(1000*max(0, t.GeometryReadyS-t.LevelingS))/1000
	launch.Settled, launch.Before, w.task.Result = true, nil, &api.JobResult{ScanID: scan.ScanID}
	return func(tx *store.Tx, r job.Record) error {
		if !w.filed {
			if err := w.enter(tx, r, scan); err != nil {
				return err
			}
		}
		scan.CreatedAt, scan.Window, scan.Timings = &launch.At, r.Request.Window, t
		r.Entry(fieldlog.Scan, "").Write(tx, "Scanned station %d: %s, %d points", scan.Station, describe(*r.Request), scan.PointCount)
		return library.Record(tx, scan)
	}
}
