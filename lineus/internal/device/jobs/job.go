// Package jobs queues plots, runs them one at a time, and keeps them on disk so
// that any process can follow, stop or finish them.
package jobs

import (
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

// State is where a job stands.
type State string

// The states. A job that is Aborted, Failed or Interrupted can be resumed.
const (
	Queued      State = "queued"
	Running     State = "running"
	Done        State = "done"
	Aborted     State = "aborted"
	Failed      State = "error"
	Interrupted State = "interrupted" // its process ended
)

// Live reports whether some process is at work on the job.
func (s State) Live() bool { return s == Queued || s == Running }

// Job is a plot and how far it has come. It is also the form of a state file.
type Job struct {
	Version  int       `json:"version"`
	ID       string    `json:"id"`
	Arm      string    `json:"arm"`   // the address that it was last sent to
	Order    string    `json:"order"` // how its strokes were sorted
	State    State     `json:"state"`
	Error    string    `json:"error,omitempty"`
	Points   int       `json:"points"`
	Drawn    int       `json:"drawn"` // points known to be on paper
	ElapsedS float64   `json:"elapsed_s"`
	Queued   time.Time `json:"queued"` // when it was last submitted or resumed

	// ETA is the time left, or 0 if that is not known.
	ETA time.Duration `json:"-"`
}

// eta scales the estimate for what is left by the pace so far. It is 0 without progress.
func eta(a motion.Arm, program motion.Program, job Job) time.Duration {
	if job.State != Running || job.Drawn == 0 {
		return 0
	}
	pace := job.ElapsedS / a.Estimate(program.Until(job.Drawn)).Seconds()
	return max(time.Duration(pace*float64(a.Estimate(program.From(job.Drawn)))), 1)
}
