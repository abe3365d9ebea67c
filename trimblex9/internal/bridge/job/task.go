package job

import (
	"math"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Task is a job in the hands of its handler, which sets Result, and for a scan Launch and PartialScanID.
type Task struct {
	Record

	db        *store.DB
	reporting sync.Mutex
	reported  int // percent
}

// Report records the phase, and the progress in steps of 2%. Progress never goes back.
// A failed write is dropped, since the work does not depend on it.
func (t *Task) Report(phase string, progress float64) {
	t.reporting.Lock()
	defer t.reporting.Unlock()
	percent := max(t.reported, int(100*math.Min(progress, 0.99)))
	if phase == t.Phase && percent < t.reported+2 {
		return
	}
	t.Phase = phase
	t.reported = percent
	_ = t.db.Update(func(tx *store.Tx) error {
		return Edit(tx, t.JobID, func(r *Record) {
			if !r.State.Final() {
				r.Phase = phase
				r.Progress = new(max(*r.Progress, float64(percent)/100))
			}
		})
	})
}

// LogFailed writes a log entry for each check that failed.
func (r Record) LogFailed(tx *store.Tx, checks []report.Check) {
	for _, check := range checks {
		if !check.OK {
			r.Entry(fieldlog.Check, "").Write(tx, "The check %s failed. %s", check.Name, check.Detail)
		}
	}
}
