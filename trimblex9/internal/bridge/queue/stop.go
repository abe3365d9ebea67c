package queue

import (
	"errors"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// EveryGrant is the id of the stop that pauses them all.
const EveryGrant = "grants"

// StopAll pauses the grants, even if it comes between two scans. It then cancels the scans that are running, queued or
// lost from sight, and returns their jobs. It takes the last first, so that none starts in the place of another.
func (q *Queue) StopAll(by api.Caller) ([]api.Job, error) {
	pauseErr := q.DB.Stop(store.Stop{ID: EveryGrant, By: by.Name})
	live, err := job.Live(q.DB)
	err = errors.Join(pauseErr, err)
	stopped := []api.Job{}
	for _, r := range slices.Backward(live) {
		if r.Kind == api.ScanJob && (r.State == api.Queued || r.State == api.Running || isUnstopped(r)) {
			j, cancelErr := q.Jobs.Cancel(by, r.JobID)
			stopped = append(stopped, j)
			err = errors.Join(err, cancelErr)
		}
	}
	return stopped, err
}

// WriteCancel records that somebody cancelled a job. Whoever stops another's running scan may have seen a danger,
// so no grant starts the scanner again by itself.
func (q *Queue) WriteCancel(tx *store.Tx, stop store.Stop) error {
	r, err := job.Get(tx, stop.ID)
	if err != nil {
		return err
	}
	mayBeMoving := r.Kind == api.ScanJob && r.State == api.Running || isUnstopped(r)
	if mayBeMoving && stop.By != r.RequestedBy {
		if err := grant.PauseAll(tx, stop.By); err != nil {
			return err
		}
	}
	if isUnstopped(r) {
		r.CancelReason = stop.By + " cancelled it"
		r.CancelledBy = stop.By
		job.Save(tx, r)
		r.Entry(fieldlog.Scan, stop.By).Write(tx, "Cancelled what the scanner may still be doing for this failed job")
		return nil
	}
	return q.Jobs.WriteCancel(tx, stop)
}
