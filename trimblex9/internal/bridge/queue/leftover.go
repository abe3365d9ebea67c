package queue

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// absentToClear is for how many polls an ended job's task must be off the list.
const absentToClear = 3

// isLeftover reports a job that ended while the scanner may still be working on it.
func isLeftover(r job.Record) bool { return r.State.Final() && r.Launch != nil && !r.Launch.Cleared }

// isUnstopped reports a leftover that nobody has cancelled, as when its job failed because the link dropped.
func isUnstopped(r job.Record) bool { return isLeftover(r) && r.CancelReason == "" }

// clearLeftovers takes one look at scans that were cancelled or lost from sight, and reports whether none is left.
func (q *Queue) clearLeftovers(ctx context.Context) (done bool, err error) {
	live, err := job.Live(q.DB)
	if err != nil {
		return false, err
	}
	leftovers := slices.DeleteFunc(live, func(r job.Record) bool { return !isLeftover(r) })
	for _, r := range leftovers {
		if err := q.clearLeftover(ctx, r); err != nil {
			return false, err
		}
	}
	return len(leftovers) == 0, nil
}

// clearLeftover repeats a stop that may not have arrived, and records any scan that the task leaves.
func (q *Queue) clearLeftover(ctx context.Context, r job.Record) error {
	look, err := q.Scanner.Look(ctx)
	if err != nil {
		return err
	}
	w := q.leftovers[r.JobID]
	if w == nil {
		w = q.watch(r)
		q.leftovers[r.JobID] = w
	}
	w.Observe(look)
	_, stopIsOwed := q.DB.Owed(r.JobID)
	mustStop := r.Launch.Stop || r.CancelReason != "" || stopIsOwed
	switch {
	case w.Task != nil && mustStop:
		return q.Scanner.Stop(ctx, *w.Task)
	case w.Absent() < absentToClear*q.Poll:
		return nil
	}
	delete(q.leftovers, r.JobID)
	r.Launch.Clear()
	if w.Scan == nil {
		return q.DB.Update(func(tx *store.Tx) error {
			job.Save(tx, r)
			return catalogue.LaunchEnded(tx)
		})
	}
	return q.recordLeftover(ctx, r, filedBy(r, *w.Scan))
}

func (q *Queue) recordLeftover(ctx context.Context, r job.Record, scan api.Scan) error {
	sweep, unreadable := q.Catalogue.CheckSweep(ctx, scan)
	verdict := "its points are whole"
	switch {
	case unreadable != nil:
		verdict = "it may be partial"
	case sweep.Partial:
		verdict = "it is partial, with " + sweep.Percent() + " of its sweep"
	}
	scan.Sweep = sweep
	entered := r.Launch.ScanID == scan.ScanID
	r.PartialScanID = scan.ScanID
	r.Launch.ScanID = scan.ScanID
	return q.DB.Update(func(tx *store.Tx) error {
		job.Save(tx, r)
		r.Entry(fieldlog.Scan, "").
			Write(tx, "The scanner filed a scan of station %d for this %s job; %s", scan.Station, r.State, verdict)
		if !entered {
			if err := q.enter(tx, scan); err != nil {
				return err
			}
		}
		return catalogue.LaunchEnded(tx)
	})
}
