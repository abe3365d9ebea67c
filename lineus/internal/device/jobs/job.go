// Package jobs queues plots, runs them one at a time, and keeps them on disk so
// that any process can follow, stop or finish them.
//
// A job is a list of passes, each with one pen on one sheet. Between two
// passes it waits for the person. A waiting job is only a file: no process
// holds it or the arm, and nothing but Resume makes it go on. The jobs that
// are queued, running or waiting form the arm's line, and keep their order.
package jobs

import (
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
)

// State is where a job stands.
type State string

// The states. A job that is neither live nor Done can be resumed.
const (
	Queued      State = "queued"
	Running     State = "running"
	Waiting     State = "waiting" // for the person
	Done        State = "done"
	Aborted     State = "aborted"
	Failed      State = "error"
	Interrupted State = "interrupted" // its process ended
)

// Live reports whether some process is at work on the job.
func (s State) Live() bool { return s == Queued || s == Running }

func (s State) inLine() bool { return s.Live() || s == Waiting }

// Job is a plot and how far it has come. It is also the form of a state file.
// Places in it are counts of points, over all its passes.
type Job struct {
	Version  int       `json:"version"`
	ID       string    `json:"id"`
	Arm      string    `json:"arm"`   // the address that it was last sent to
	Order    string    `json:"order"` // how its strokes were sorted
	State    State     `json:"state"`
	Error    string    `json:"error,omitempty"`
	Wait     Wait      `json:"wait,omitzero"`
	Points   int       `json:"points"`
	Drawn    int       `json:"drawn"` // points known to be on paper
	Sent     int       `json:"sent"`  // points given to the arm, which draws them even if our process dies
	Until    int       `json:"until"` // where it must next wait, or Points
	Spans    []Span    `json:"spans"`
	ElapsedS float64   `json:"elapsed_s"`
	EarlierS float64   `json:"earlier_passes_s"` // the part of ElapsedS before the present pass
	Queued   time.Time `json:"queued"`           // when it was last submitted or resumed
	Place    time.Time `json:"place"`            // orders the line
	// Spell is shared by jobs that followed each other with the arm never idle, and so on the same paper.
	Spell string `json:"spell"`

	// ETA is the time until it ends or next waits, or 0 if that is not known.
	ETA time.Duration `json:"-"`
	// Behind is the first job in the line, if that is another and this one waits.
	Behind string `json:"-"`
}

// Wait is what a waiting job needs. With neither paper nor a pen, it stood
// behind a job that waited, and needs only to be resumed.
type Wait struct {
	Paper bool   `json:"paper,omitempty"`
	Pen   string `json:"pen,omitempty"`
	Label string `json:"label,omitempty"` // of the sheet that comes next
}

// Task says what the person must do, as a sentence. It is empty if there is nothing.
func (w Wait) Task() string {
	label := ""
	if w.Label != "" {
		label = " for " + w.Label
	}
	switch {
	case w.Paper && w.Pen != "":
		return fmt.Sprintf("Put in fresh paper%s, and fit the pen %q.", label, w.Pen)
	case w.Paper:
		return fmt.Sprintf("Put in fresh paper%s.", label)
	case w.Pen != "":
		return fmt.Sprintf("Fit the pen %q, without moving the paper.", w.Pen)
	}
	return ""
}

// eta scales the estimate for the rest of the pass by its pace so far. It is 0 without progress.
func eta(arm motion.Arm, work Work, job Job) time.Duration {
	if job.State != Running || job.Drawn >= job.Until {
		return 0
	}
	i, start := work.passAt(job.Drawn)
	program, drawn := work[i].Program, job.Drawn-start
	if drawn == 0 {
		return 0
	}
	pace := (job.ElapsedS - job.EarlierS) / arm.Estimate(program.Until(drawn)).Seconds()
	return max(time.Duration(pace*float64(arm.Estimate(program.From(drawn)))), 1)
}
