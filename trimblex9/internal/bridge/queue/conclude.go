package queue

import (
	"context"
	"errors"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	scanAgain = "The scanner filed what it had as a partial scan. Request the scan again."
	endUnseen = "The end of the sweep was not seen, and its file could not be read, so it may have been stopped early. " +
		"Look at its preview before relying on it."
)

// filedBy returns a job's scan, with what only the job knows of it.
func filedBy(r job.Record, filed scanner.Scan) api.Scan {
	scan := instrument.Describe(filed, r.ProjectID)
	scan.CreatedAt = &r.Launch.At
	scan.Window = r.Request.Window
	return scan
}

func (q *Queue) enter(tx *store.Tx, scan api.Scan) error {
	if err := catalogue.Record(tx, scan); err != nil {
		return err
	}
	return q.Filed(tx, scan)
}

// conclude ends a job whose scan is filed. The file says whether the sweep is whole; if it cannot
// be read, or a cancellation ends the wait for it, what the looks showed has to do.
func (f *follower) conclude(ctx context.Context) (job.Outcome, error) {
	timings := &f.task.Launch.Timings
	timings.DoneS = f.elapsedS()
	timings.SweepS = geom.Round(max(0, timings.GeometryReadyS-timings.LevelingS), 3)

	f.task.Report("checking", 0.95)
	scan := filedBy(f.task.Record, *f.Scan)
	sweep, unreadable := f.Catalogue.CheckSweep(ctx, scan)
	result := &api.JobResult{ScanID: scan.ScanID}
	switch {
	case f.Workers.Life().Err() != nil:
		return nil, f.Workers.Life().Err()
	case sweep.Partial:
		f.task.PartialScanID = scan.ScanID
		return nil, api.Conflict.Errorf("the sweep was stopped at %s", sweep.Percent()).WithHint(scanAgain)
	case unreadable != nil && f.Outcome() == scanner.Unconfirmed && errors.Is(context.Cause(ctx), job.ErrCancelled):
		return nil, job.ErrCancelled // the cancel may be what ended it; the file is judged as a leftover's
	case unreadable != nil && f.Outcome() == scanner.Partial:
		f.task.PartialScanID = scan.ScanID
		return nil, api.Conflict.Errorf("the sweep was stopped early").WithHint(scanAgain)
	case unreadable != nil && f.Outcome() == scanner.Unconfirmed:
		result.Note = endUnseen
	}
	scan.Timings = timings
	scan.Sweep = sweep
	f.task.Result = result
	f.task.Launch.Clear()
	return func(tx *store.Tx, r job.Record) error {
		entry := r.Entry(fieldlog.Scan, "")
		entry.Write(tx, "Scanned station %d: %s, %d points", scan.Station, describe(*r.Request), scan.PointCount)
		if result.Note != "" {
			entry.Write(tx, "%s", result.Note)
		}
		if f.recorded {
			return catalogue.Record(tx, scan)
		}
		return f.enter(tx, scan)
	}, nil
}
