package queue

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// tally is the queue's length until a change closes the channel.
type tally struct {
	until   <-chan struct{}
	waiting int
	running *string
}

// Length returns how many scans are queued or held, and the id of the one that may be moving the scanner, or nil.
// It reads the database only after a change.
func (q *Queue) Length() (waiting int, running *string, err error) {
	until := q.DB.Changed()
	if last := q.counted.Load(); last != nil && last.until == until {
		return last.waiting, last.running, nil
	}
	waiting, running, err = length(q.DB)
	if err == nil {
		q.counted.Store(&tally{until, waiting, running})
	}
	return waiting, running, err
}

func length(r store.Reader) (waiting int, running *string, err error) {
	live, err := job.Live(r)
	for _, j := range live {
		switch {
		case j.State == api.Queued || j.State == api.AwaitingApproval:
			waiting++
		case j.State == api.Running && j.Kind == api.ScanJob, j.State == api.Failed && isLeftover(j):
			running = &j.JobID
		}
	}
	return waiting, running, err
}
