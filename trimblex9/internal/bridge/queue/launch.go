package queue

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// launch sends a scan to the scanner, once.
// If the reply is lost it returns nil, and the follower finds out what happened.
func (q *Queue) launch(ctx context.Context, task *job.Task) error {
	q.acting.Lock()
	defer q.acting.Unlock()
	err := q.prepare(ctx, task)
	if task.Launch == nil {
		return cmp.Or(ctx.Err(), err)
	}
	// Neither a cancellation nor a shutdown may cut this short, or nobody would know the task.
	ctx = context.WithoutCancel(ctx)
	request := instrument.Request(task.ProjectName, *task.Request)
	started, err := q.Scanner.Launch(ctx, request)
	if errors.Is(err, scanner.ErrReplyLost) {
		return nil
	}
	if err != nil {
		task.Launch.Clear()
		return err
	}
	differences := started.Differences(request)
	task.Launch.TaskUUID = started.UUID
	task.Launch.Stop = len(differences) > 0
	q.saveLaunch(task)
	if !task.Launch.Stop {
		return nil
	}
	ending := "its task was cancelled"
	if err := q.Scanner.Stop(ctx, started); err != nil {
		ending = "its task could NOT be cancelled and the scanner may still be moving: " + err.Error()
	}
	return api.Conflict.Errorf(
		"the scanner did not accept the request as sent (%s); %s",
		strings.Join(differences, ", "),
		ending,
	)
}

// prepare makes the last checks and then sets task.Launch, which is on disk when it returns.
func (q *Queue) prepare(ctx context.Context, task *job.Task) error {
	readings, err := q.ready(ctx, *task.Request)
	if err != nil {
		return err
	}
	tasks, err := q.Scanner.Tasks(ctx)
	if err != nil {
		return err
	}
	if len(tasks) > 0 {
		return api.ScannerBusy.Errorf("another client's task is running: %s", tasks[0]).
			WithHint("Wait for it to end.")
	}
	project, scans, err := q.Catalogue.Live(ctx, task.ProjectID)
	if err != nil {
		return err
	}
	launch := &job.Launch{At: api.Now(), Before: api.Views(scans, func(s api.Scan) string { return s.ScanID })}
	err = q.DB.Update(func(tx *store.Tx) error {
		r, err := job.Get(tx, task.JobID)
		if err != nil {
			return err
		}
		if err := stillAllowed(tx, r); err != nil {
			return err
		}
		r.Launch = launch
		r.ProjectName = project.Name
		job.Save(tx, r)
		r.Entry(fieldlog.Scan, "").Write(tx, "Starting %s", describe(*r.Request))
		return catalogue.Launching(tx, readings.MovedSinceLastScan)
	})
	if err == nil {
		task.Launch = launch
		task.ProjectName = project.Name
	}
	return err
}

// stillAllowed refuses a scan whose permission or aim has lapsed while it waited.
func stillAllowed(tx *store.Tx, r job.Record) error {
	if r.CancelReason != "" {
		return job.ErrCancelled
	}
	if r.GrantID != "" {
		if _, holds, err := grant.Get(tx, r.GrantID); !holds {
			return cmp.Or[error](
				err,
				api.Conflict.Errorf("its grant expired before its turn came").WithHint("Ask for permission again."),
			)
		}
	}
	here, err := catalogue.Here(tx)
	if err == nil && r.Request.Kind == api.Area && here.Moves != r.Moves {
		return catalogue.Moved("the tripod was moved after this window was requested")
	}
	return err
}

// saveLaunch saves what has been learnt of a launch. If the disk fails, a restart learns it again from the scanner.
func (q *Queue) saveLaunch(task *job.Task) {
	_ = q.DB.Update(func(tx *store.Tx) error {
		return job.Edit(tx, task.JobID, func(r *job.Record) { r.Launch = task.Launch })
	})
}
