package job

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// Cancel stops a job for its owner or a person. A running job may still be running when it returns.
func (x *Runner) Cancel(by api.Caller, id string) (api.Job, error) {
	r, err := Get(x.db, id)
	if err != nil {
		return api.Job{}, err
	}
	if !by.Steers(r.RequestedBy) {
		return api.Job{}, api.Cannot("cancel another's job")
	}
	err = x.db.Stop(store.Stop{ID: id, By: by.Name})
	x.Interrupt(id) // even if the disk is too full to say so
	if err != nil {
		return api.Job{}, err
	}
	r, err = Get(x.db, id)
	return x.Show(r.Job), err
}

// WriteCancel records that somebody cancelled a job.
func (x *Runner) WriteCancel(tx *store.Tx, stop store.Stop) error {
	r, err := Get(tx, stop.ID)
	if err != nil {
		return err
	}
	return x.Stop(tx, stop.ID, stop.By, cancelReason(r.Job, stop.By))
}

func cancelReason(j api.Job, by string) string {
	if j.State == api.AwaitingApproval && by != j.RequestedBy {
		return by + " denied it"
	}
	return by + " cancelled it"
}

// Show returns a job with any cancellation that the disk has yet to take.
func (x *Runner) Show(j api.Job) api.Job {
	stop, owed := x.db.Owed(j.JobID)
	if !owed || j.State.Final() {
		return j
	}
	j.CancelReason = cancelReason(j, stop.By)
	j.CancelledBy = stop.By
	if j.State != api.Running {
		j.State = api.Cancelled
	}
	return j
}

// stopIsOwed reports whether the job or its run was stopped on a full disk.
func (x *Runner) stopIsOwed(j api.Job) bool {
	_, owed := x.db.Owed(j.JobID)
	if !owed && j.RunID != nil {
		_, owed = x.db.Owed(*j.RunID)
	}
	return owed
}

// Stop ends a waiting job at once and tells a running one to stop. It leaves a finished one alone.
// By is "" if the bridge itself stops it.
func (x *Runner) Stop(tx *store.Tx, id, by, reason string) error {
	r, err := Get(tx, id)
	if err != nil || r.State.Final() || r.CancelReason != "" {
		return err
	}
	r.CancelReason = reason
	r.CancelledBy = by
	if r.State != api.Running {
		_, err := endCancelled(tx, r)
		return err
	}
	Save(tx, r)
	tx.After(func() { x.Interrupt(id) })
	return nil
}

// Interrupt ends the context of a job, if it is running.
func (x *Runner) Interrupt(id string) {
	if interrupt, running := x.running.Load(id); running {
		interrupt.(context.CancelCauseFunc)(ErrCancelled)
	}
}
