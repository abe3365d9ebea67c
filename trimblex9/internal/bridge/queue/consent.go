package queue

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// runGrantLife is how long the approval of a whole run holds.
const runGrantLife = 2 * time.Hour

// Patience is how long a request or a permission to go on stays fresh.
func (q *Queue) Patience() time.Duration {
	return time.Duration(q.Rules.ApprovalTimeoutS * float64(time.Second))
}

// ScansLeft says how many more scans a run may need, and whether any is in colour.
type ScansLeft func(r store.Reader, runID string) (scans int, color bool, err error)

// Approve queues a held scan, and resumes its project's grants.
// Given rest, it also allows the scans that the job's run may still need.
func (q *Queue) Approve(by api.Caller, id string, rest ScansLeft) (api.Job, error) {
	return store.Change(q.DB, func(tx *store.Tx) (api.Job, error) {
		r, err := job.Get(tx, id)
		if err != nil {
			return api.Job{}, err
		}
		if r.State != api.AwaitingApproval {
			return api.Job{}, api.Conflict.Errorf("job is %s, not awaiting approval", r.State)
		}
		r.State = api.Queued
		r.ApprovedBy = by.Name
		r.WaitingSince = time.Now()
		job.Save(tx, r)
		r.Entry(fieldlog.Approval, by.Name).Write(tx, "Approved %s", describe(*r.Request))
		if err := grant.Resume(tx, by.Name, r.ProjectID); err != nil {
			return api.Job{}, err
		}
		if rest == nil || r.RunID == nil {
			return r.Job, nil
		}
		scans, color, err := rest(tx, *r.RunID)
		if err == nil && scans > 0 {
			_, err = grant.Give(tx, by, api.GrantRequest{
				ProjectID: r.ProjectID, ExpiresAt: api.Now().Add(runGrantLife), MaxScans: &scans, AllowColor: color,
				RunID: r.RunID, Note: "the rest of the run",
			})
		}
		return r.Job, err
	})
}

// Grant gives a permission for a project and modes that exist.
func (q *Queue) Grant(ctx context.Context, by api.Caller, request api.GrantRequest) (api.Grant, error) {
	if err := api.CheckText("project_id", request.ProjectID, 1, 64); err != nil {
		return api.Grant{}, err
	}
	if _, err := q.Catalogue.Project(ctx, request.ProjectID); err != nil {
		return api.Grant{}, err
	}
	if len(request.AllowedModes) > 0 {
		if err := q.Scanner.CheckModes(ctx, request.AllowedModes...); err != nil {
			return api.Grant{}, err
		}
	}
	return store.Change(q.DB, func(tx *store.Tx) (api.Grant, error) { return grant.Give(tx, by, request) })
}

// Revoke ends a grant, and cancels the scans under it that have not reached the scanner.
func (q *Queue) Revoke(by api.Caller, grantID string) error {
	if err := grant.CheckUnrevoked(q.DB, grantID); err != nil {
		return err
	}
	return q.DB.Stop(store.Stop{ID: grantID, By: by.Name})
}

// WriteRevoke records that somebody revoked a grant.
func (q *Queue) WriteRevoke(tx *store.Tx, stop store.Stop) error {
	if err := grant.Revoke(tx, stop.By, stop.ID); err != nil {
		return err
	}
	charged := func(r job.Record) bool { return r.GrantID == stop.ID }
	return q.stopWhere(tx, stop.By, stop.By+" revoked its grant", charged)
}

// stopWhere cancels the scans that match and have not been launched.
func (q *Queue) stopWhere(tx *store.Tx, by, reason string, match func(job.Record) bool) error {
	live, err := job.Live(tx)
	for _, r := range live {
		if err == nil && r.Kind == api.ScanJob && r.Launch == nil && match(r) {
			err = q.Jobs.Stop(tx, r.JobID, by, reason)
		}
	}
	return err
}

func (q *Queue) overdue(r job.Record) bool { return time.Since(r.WaitingSince) >= q.Patience() }

// expire cancels held scans as their time runs out.
func (q *Queue) expire(ctx context.Context) {
	held := func(r job.Record) bool { return r.State == api.AwaitingApproval && q.overdue(r) }
	for clock.Sleep(ctx, min(q.Patience()/4, 10*time.Second)) == nil {
		_ = q.DB.Update(func(tx *store.Tx) error { // tried again next time
			return q.stopWhere(tx, "", "nobody approved it within "+q.Patience().String(), held)
		})
	}
}
