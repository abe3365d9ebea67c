package queue

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// unsettled reports a job that ended while the scanner may still be working on it.
func unsettled(r job.Record) bool { return r.State.Final() && r.Launch != nil && !r.Launch.Settled }

// settle takes one look at what became of scans that were cancelled or lost sight of, and reports whether none is left.
func (q *Queue) settle(ctx context.Context) (done bool, err error) {
	live, err := job.Live(q.DB)
	done = true
	for _, r := range live {
		if err == nil && unsettled(r) {
			done, err = false, q.settleOne(ctx, r)
		}
	}
	return done, err
}

// settleOne repeats a stop that may not have arrived, and records any scan that the task leaves.
func (q *Queue) settleOne(ctx context.Context, r job.Record) error {
	s, err := q.look(ctx, r)
	if err != nil {
		return err
	}
	if s.task != nil {
		delete(q.absent, r.JobID)
		if r.Launch.Stop {
			return q.Scanner.Stop(ctx, *s.task)
		}
		return nil
	}
	if q.absent[r.JobID]++; q.absent[r.JobID] < idleToSucceed {
		return nil
	}
	delete(q.absent, r.JobID)
	return q.DB.Update(func(tx *store.Tx) error {
		r.Launch.Settled, r.Launch.Before = true, nil
		if s.scan != nil {
			r.PartialScanID, r.Launch.ScanID = s.scan.ScanID, s.scan.ScanID
			r.Entry(fieldlog.Scan, "").
				Write(tx, "The scanner filed a scan of station %d for this %s job; it has %d points and may be partial",
					s.scan.Station, r.State, s.scan.PointCount)
			if err := q.enter(tx, r, *s.scan); err != nil {
				return err
			}
		}
		job.Save(tx, r)
		return catalogue.Settled(tx)
	})
}
