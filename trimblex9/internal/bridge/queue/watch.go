package queue

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

const (
	idleToSucceed = 3 // polls; a colour scan is followed by a short task of the scanner's own
	idleToFail    = 10
	failuresLimit = 10
	pollsForLink  = 60 // after a restart, when the computer may have booted too
	standstill    = 10 * time.Second
	longestScan   = 45 * time.Minute
)

// watch follows a launched scan to its end.
type watch struct {
	*Queue
	task           *job.Task
	idle, failures int
	filed          bool // the scan has been recorded
	unseen         bool // the task has not been listed since a restart, nor had it filed its scan before
	sweep          struct {
		done        float64
		since, seen time.Time // the first and the last poll that showed it so
	}
}

// run polls until the scan is over. A shutdown leaves the scanner alone; a cancellation stops it.
func (w *watch) run(ctx context.Context) (job.Outcome, error) {
	life, launch := w.Workers.Life(), w.task.Launch
	w.filed = launch.ScanID != ""
	for {
		s, err := w.look(life, w.task.Record)
		if s.scan != nil && s.task != nil && launch.ScanID == "" { // the task may have left between the two readings
			s, err = w.look(life, w.task.Record)
		}
		if err == nil {
			err = w.stopIfDue(ctx, s)
		}
		if errors.Is(err, job.ErrCancelled) || api.Conflict.Is(err) {
			return nil, err
		}
		if err != nil {
			if w.failures++; w.failures == failuresLimit {
				launch.Stop = launch.Stop || errors.Is(context.Cause(ctx), job.ErrCancelled)
				return nil, lostSight(err)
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
		if _ = clock.Sleep(wake, w.Poll); life.Err() != nil {
			return nil, life.Err()
		}
	}
}

func lostSight(last error) error {
	if !api.ScannerDisconnected.Is(last) {
		return last
	}
	return api.ScannerDisconnected.Errorf("poll after poll went unanswered: %s", api.AsProblem(last).Detail).
		WithHint("The scanner may still be scanning. If it files the scan, the bridge records it once the link is back.")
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
		if err := w.Scanner.Stop(w.Workers.Life(), *s.task); err != nil {
			return err
		}
	}
	return ending
}

// observe takes in one poll, and reports whether the scan has succeeded.
func (w *watch) observe(s sighting) (bool, error) {
	launch := w.task.Launch
	if w.cutShort(s) {
		return false, api.Conflict.Errorf("something other than the bridge stopped the sweep at %.0f%%", 100*w.sweep.done).
			WithHint("The scanner filed what it had as a partial scan. Request the scan again.")
	}
	w.failures, w.unseen = 0, w.unseen && s.task == nil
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
		return false, api.ScannerError.Errorf("the scanner shows no sign of this scan; it was not sent again").
			WithHint("Request it again.")
	}
	return false, api.ScannerError.Errorf("the task ended without filing a scan").
		WithHint("Look at the scanner for an error, and request it again.")
}

// cutShort recognises a sweep that was cancelled at the scanner or by another client. The scanner never says so:
// the task stands still for about 13 s, and its file appears only as it leaves the list.
func (w *watch) cutShort(s sighting) bool {
	now, last := time.Now(), w.sweep
	if s.task != nil && s.task.Running && s.scan == nil {
		if w.sweep.seen = now; last.since.IsZero() || s.task.Done != last.done {
			w.sweep.done, w.sweep.since = s.task.Done, now
		}
	}
	justFiled := s.task == nil && s.scan != nil && w.task.Launch.ScanID == "" && now.Sub(last.seen) < 2*w.Poll+time.Second
	return justFiled && last.done < 1 && last.seen.Sub(last.since) >= standstill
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
	if err := catalogue.Record(tx, scan); err != nil {
		return err
	}
	return q.Filed(tx, scan)
}

const endUnseen = "The sweep ended while the bridge was down, and the scanner does not say whether it was stopped early. " +
	"Look at its preview before relying on it."

func (w *watch) succeed(scan api.Scan) job.Outcome {
	launch := w.task.Launch
	t := &launch.Timings
	t.DoneS, t.SweepS = w.elapsed(), math.Round(1000*max(0, t.GeometryReadyS-t.LevelingS))/1000
	launch.Settled, launch.Before, w.task.Result = true, nil, &api.JobResult{ScanID: scan.ScanID}
	if w.unseen {
		w.task.Result.Note = endUnseen
	}
	return func(tx *store.Tx, r job.Record) error {
		if !w.filed {
			if err := w.enter(tx, r, scan); err != nil {
				return err
			}
		}
		scan.CreatedAt, scan.Window, scan.Timings = &launch.At, r.Request.Window, t
		r.Entry(fieldlog.Scan, "").
			Write(tx, "Scanned station %d: %s, %d points", scan.Station, describe(*r.Request), scan.PointCount)
		if w.unseen {
			r.Entry(fieldlog.Scan, "").Write(tx, "%s", endUnseen)
		}
		return catalogue.Record(tx, scan)
	}
}
