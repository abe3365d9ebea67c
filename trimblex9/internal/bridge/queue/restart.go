package queue

import (
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// Recover is the first change after a start. It sees to it that switching the bridge on next day does not
// start the scanner: a scan that waited too long is cancelled. Given a doubt about the clock, nothing can
// be shown to be fresh, so the grants end and every waiting scan needs approval again.
func (q *Queue) Recover(tx *store.Tx, clockDoubt string) error {
	tx.After(func() { q.recovered.Store(true) })
	if err := q.stopWhere(tx, "", "it had waited too long when the bridge came back", q.overdue); err != nil {
		return err
	}
	if clockDoubt == "" {
		return nil
	}
	live, err := job.Live(tx)
	if err != nil {
		return err
	}
	for _, r := range live {
		if r.Kind != api.ScanJob || r.Launch != nil || r.CancelReason != "" {
			continue
		}
		if err := holdAgain(tx, r, clockDoubt); err != nil {
			return err
		}
	}
	return grant.EndAll(tx, clockDoubt)
}

func holdAgain(tx *store.Tx, r job.Record, why string) error {
	if r.GrantID != "" {
		if err := grant.Refund(tx, r.GrantID); err != nil {
			return err
		}
	}
	if r.State != api.AwaitingApproval {
		r.Entry(fieldlog.Rule, "").Write(tx, "The request for %s needs approval again: %s", describe(*r.Request), why)
	}
	r.State = api.AwaitingApproval
	r.WaitingSince = time.Now()
	r.GrantID, r.ApprovedBy = "", ""
	r.StartedAt = nil
	r.Progress = nil
	r.Phase = ""
	job.Save(tx, r)
	return nil
}
