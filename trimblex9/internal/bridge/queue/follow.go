package queue

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Limits, in polls.
const (
	absentToFail  = 10 // without the task or a scan
	failuresLimit = 10 // unanswered in a row
	pollsForLink  = 60 // unanswered after a restart, when the computer may have booted too
)

const longestScan = 45 * time.Minute

// follower sees a launched scan to its end. Its Watch says what the scanner is doing; the follower acts on that.
type follower struct {
	*Queue
	*scanner.Watch
	task     *job.Task
	launched time.Time // by a clock that setting the date does not move
	patience int       // polls that may yet go unanswered
	recorded bool      // the scan is in the catalogue
}

// watch takes up a launched job from its record. One poll counts as one of the scanner's seconds.
func (q *Queue) watch(r job.Record) *scanner.Watch {
	return &scanner.Watch{
		Request:  instrument.Request(r.ProjectName, *r.Request),
		Before:   r.Launch.Before,
		TaskUUID: r.Launch.TaskUUID,
		ScanUUID: r.Launch.ScanID,
		Stopped:  r.Launch.Stop,
		Second:   q.Poll,
	}
}

// follow polls until the scan is over. A shutdown leaves the scanner alone; a cancellation stops it.
func (q *Queue) follow(ctx context.Context, task *job.Task, patience int) (job.Outcome, error) {
	f := &follower{
		Queue:    q,
		Watch:    q.watch(task.Record),
		task:     task,
		launched: time.Now().Add(-max(0, time.Since(task.Launch.At))),
		patience: patience,
		recorded: task.Launch.ScanID != "",
	}
	life := q.Workers.Life()
	for life.Err() == nil {
		over, err := f.poll(ctx)
		if err != nil {
			return nil, err
		}
		if over {
			return f.conclude(ctx)
		}
		wake := ctx // a cancellation need not wait for the next poll
		if ctx.Err() != nil {
			wake = life
		}
		_ = clock.Sleep(wake, q.Poll)
	}
	return nil, life.Err()
}

// poll takes one look, and reports whether the scan is filed and over. An error ends the job.
func (f *follower) poll(ctx context.Context) (over bool, err error) {
	cancelled := errors.Is(context.Cause(ctx), job.ErrCancelled)
	look, err := f.Scanner.Look(f.Workers.Life())
	if err != nil {
		return false, f.unanswered(err, cancelled)
	}
	f.Observe(look)
	if reason := f.reasonToStop(cancelled); reason != nil {
		if err := f.stop(); err != nil {
			return false, f.unanswered(err, cancelled)
		}
		return false, reason
	}
	f.patience = failuresLimit
	f.recordProgress()
	switch {
	case f.Task != nil:
		return false, nil
	case f.Scan != nil:
		return f.Stage() == scanner.Over || time.Since(f.launched) > longestScan, nil
	case f.Absent() < absentToFail*f.Poll:
		return false, nil
	}
	return false, f.nothingFiled(look.Tasks)
}

// unanswered counts a poll that failed, and returns the job's failure once too many have.
func (f *follower) unanswered(err error, cancelled bool) error {
	f.patience--
	if f.patience > 0 {
		return nil
	}
	if cancelled {
		f.task.Launch.Stop = true
	}
	if !api.ScannerDisconnected.Is(err) {
		return err
	}
	return api.ScannerDisconnected.Errorf("poll after poll went unanswered: %s", api.AsProblem(err).Detail).
		WithHint("The scanner may still be scanning. If it files the scan, the bridge records it once the link is back.")
}

// reasonToStop returns how a job ends whose task must not go on. A scan that the scanner has finished is kept.
func (f *follower) reasonToStop(cancelled bool) error {
	switch {
	case f.Task == nil && f.Scan != nil:
		return nil
	case cancelled:
		return job.ErrCancelled
	case f.Task != nil && time.Since(f.launched) > longestScan:
		return api.Conflict.Errorf("the scan was not over after %v; its task was cancelled", longestScan)
	case f.task.Launch.Stop:
		return api.Conflict.Errorf("the scanner did not accept the request as sent; its task was cancelled")
	}
	return nil
}

func (f *follower) stop() error {
	f.task.Launch.Stop = true
	f.task.Launch.TaskUUID = f.TaskUUID
	if f.Task == nil {
		return nil
	}
	return f.Scanner.Stop(f.Workers.Life(), *f.Task)
}

// recordProgress saves what the last look added. The scan is entered as soon as it exists, so that
// registration runs while the scanner finishes. What the disk refuses is tried again at the next poll.
func (f *follower) recordProgress() {
	launch := f.task.Launch
	justLevelled := f.Task != nil && f.Stage() != scanner.Levelling && launch.Timings.LevelingS == 0
	if justLevelled {
		launch.Timings.LevelingS = f.elapsedS()
	}
	if justLevelled || launch.TaskUUID != f.TaskUUID {
		launch.TaskUUID = f.TaskUUID
		f.saveLaunch(f.task)
	}
	if f.Scan != nil && !f.recorded {
		launch.ScanID = f.ScanUUID
		launch.Timings.GeometryReadyS = f.elapsedS()
		f.recorded = f.DB.Update(f.recordScan) == nil
	}
	if f.Task != nil {
		f.task.Report(string(f.Stage()), 0.95*f.Share())
	}
}

func (f *follower) recordScan(tx *store.Tx) error {
	err := job.Edit(tx, f.task.JobID, func(r *job.Record) { r.Launch = f.task.Launch })
	if err != nil {
		return err
	}
	return f.enter(tx, filedBy(f.task.Record, *f.Scan))
}

func (f *follower) elapsedS() float64 {
	return time.Since(f.launched).Round(time.Millisecond).Seconds()
}

func (f *follower) nothingFiled(tasks []scanner.Task) error {
	switch {
	case len(tasks) > 0:
		return api.ScannerBusy.Errorf("the scanner is running a task that is not the scan requested: %s", tasks[0])
	case f.TaskUUID == "":
		return api.ScannerError.Errorf("the scanner shows no sign of this scan; it was not sent again").
			WithHint("Request it again.")
	}
	return api.ScannerError.Errorf("the task ended without filing a scan").
		WithHint("Look at the scanner for an error, and request it again.")
}
