package queue

import (
	"errors"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// StopAll cancels the running scan and all that are queued, and returns their jobs. It takes the last first, so
// that none starts in the place of another.
func (q *Queue) StopAll(by api.Caller) ([]api.Job, error) {
	live, err := job.Live(q.DB)
	stopped := []api.Job{}
	for _, r := range slices.Backward(live) {
		if r.Kind == api.ScanJob && (r.State == api.Queued || r.State == api.Running) {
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
	if r.Kind == api.ScanJob && r.State == api.Running && stop.By != r.RequestedBy {
		if err := grant.PauseAll(tx, stop.By); err != nil {
			return err
		}
	}
	return q.Jobs.WriteCancel(tx, stop)
}
