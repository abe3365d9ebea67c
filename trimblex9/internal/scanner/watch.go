package scanner

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Look is what the scanner showed at one time.
type Look struct {
	Began, Ended time.Time
	Tasks        []Task
	Scans        []Scan
}

// Look reads the tasks and the scans, in an order that lets both be trusted: a scan shown beside
// a task was filed while that task was listed, and with no task, all that will be filed is shown.
func (c *Client) Look(ctx context.Context) (look Look, err error) {
	look.Began = time.Now()
	look.Scans, err = c.Scans(ctx)
	if err != nil {
		return look, err
	}
	look.Tasks, err = c.Tasks(ctx)
	if err == nil && len(look.Tasks) == 0 {
		look.Scans, err = c.Scans(ctx)
	}
	look.Ended = time.Now()
	return look, err
}

// Stage is how far a scan has come.
type Stage string

// The stages, in order. The first three are also the bridge's names for them.
const (
	Levelling Stage = "leveling"
	Sweeping  Stage = "sweeping"
	Imaging   Stage = "imaging"
	Ending    Stage = "ending" // its task has left the list, but another may follow
	Over      Stage = "over"
)

// Outcome is what became of a scan.
type Outcome string

// The outcomes.
const (
	NoneSeen     Outcome = "no scan seen"
	NothingFiled Outcome = "nothing filed"
	Whole        Outcome = "whole"
	NoColour     Outcome = "colour cancelled" // the points are whole
	Partial      Outcome = "partial"
	Unconfirmed  Outcome = "unconfirmed" // filed, but its end was not seen
)

// Lengths of time, in the scanner's seconds.
const (
	followUpGap = 3  // a colour scan's follow-up task appears within this
	standstill  = 10 // of the 13 for which a cancelled task stays listed
	freshSight  = 5  // too short for a sweep to finish, be filed and leave the list
)

// Watch follows one scan from look to look. It reads no clock but the times of the looks.
//
// The scanner never says how a task ended: it leaves the list alike whether it finished or was
// cancelled. The signs are that a finished sweep is filed while its task is listed, and that a
// cancelled one stands still, and is filed only as its task leaves. Only the file itself is proof.
type Watch struct {
	Request Request
	Before  []string // the UUIDs of the scans from before the launch
	// Second is how long a second of the scanner's lasts; a simulator's is shorter.
	Second time.Duration
	// TaskUUID and ScanUUID are filled in as they are learnt. Until then, the request identifies both.
	TaskUUID, ScanUUID string
	// Stopped is set by whoever cancels the task.
	Stopped bool

	// What the latest look showed; nil if it did not.
	Task *Task
	Scan *Scan

	last    Task // as it was last listed
	swept   bool // the end of the sweep was seen
	busy    bool // some task is listed
	now     time.Time
	moved   time.Time // the first look that showed the task as it last was
	seen    time.Time // the last look that listed it
	cleared time.Time // the first look since then
	quiet   time.Time // since when no task at all has been listed
}

// UUIDs returns those of some scans.
func UUIDs(scans []Scan) []string {
	uuids := make([]string, len(scans))
	for i, scan := range scans {
		uuids[i] = scan.UUID
	}
	return uuids
}

// Observe takes in the next look.
func (w *Watch) Observe(look Look) {
	w.now = look.Ended
	w.busy = len(look.Tasks) > 0
	if w.busy || w.quiet.IsZero() {
		w.quiet = look.Ended
	}
	w.observeTask(look)
	w.Scan = w.findScan(look.Scans)
	if w.Scan != nil {
		w.ScanUUID = w.Scan.UUID
	}
	if w.Task != nil && !w.Stopped && (w.Scan != nil || w.Task.Done() == 1) {
		w.swept = true
	}
}

func (w *Watch) observeTask(look Look) {
	i := slices.IndexFunc(look.Tasks, w.owns)
	if i < 0 {
		w.Task = nil
		if w.cleared.IsZero() {
			w.cleared = look.Ended
		}
		return
	}
	task := look.Tasks[i]
	if w.moved.IsZero() || task.State != w.last.State || task.Done() != w.last.Done() {
		w.moved = look.Ended
	}
	w.Task = &task
	w.TaskUUID = task.UUID
	w.last = task
	w.seen = look.Began
	w.cleared = time.Time{}
}

func (w *Watch) owns(task Task) bool {
	if w.TaskUUID == "" {
		return len(task.Differences(w.Request)) == 0
	}
	return strings.EqualFold(task.UUID, w.TaskUUID)
}

// findScan prefers the scan that the task names, then the one found before, then the first that is as requested.
func (w *Watch) findScan(scans []Scan) *Scan {
	named := func(s Scan) bool { return w.last.File != "" && s.File.Name == w.Request.ProjectName+"/"+w.last.File }
	known := func(s Scan) bool { return s.UUID == w.ScanUUID }
	fitting := func(s Scan) bool { return w.ScanUUID == "" && !slices.Contains(w.Before, s.UUID) && w.Request.fits(s) }
	for _, isOurs := range []func(Scan) bool{named, known, fitting} {
		if i := slices.IndexFunc(scans, isOurs); i >= 0 {
			return &scans[i]
		}
	}
	return nil
}

// fits reports whether a scan could have come of the request. A field that either lacks rules nothing out.
func (r Request) fits(s Scan) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	_, scanType := s.File.Place()
	return agree(r.ProjectName, s.File.Project()) && agree(r.Mode, s.Mode) && agree(r.Type, scanType)
}

func (w *Watch) seconds(n time.Duration) time.Duration { return n * w.Second }

// Stage returns how far the scan has come.
func (w *Watch) Stage() Stage {
	colour := w.Request.ColorMode == ColorOn
	switch {
	case w.Task == nil && (w.busy || colour && w.now.Sub(w.quiet) < w.seconds(followUpGap)):
		return Ending
	case w.Task == nil:
		return Over
	case colour && w.Scan != nil:
		return Imaging
	case w.Task.State == "running":
		return Sweeping
	}
	return Levelling
}

// Share returns how much of the scan is done, from 0 to 1, colour included.
func (w *Watch) Share() float64 {
	sweepPart := 1.0
	if w.Request.ColorMode == ColorOn {
		sweepPart = 0.4
	}
	switch w.Stage() {
	case Levelling:
		return 0
	case Sweeping:
		return sweepPart * w.Task.Done()
	case Imaging:
		return sweepPart + (1-sweepPart)*w.Task.Done()
	default:
		return 1
	}
}

// Absent returns for how long the looks have not shown the task.
func (w *Watch) Absent() time.Duration {
	if w.Task != nil {
		return 0
	}
	return w.now.Sub(w.cleared)
}

// Outcome returns what the looks say became of the scan, once its task has left the list.
func (w *Watch) Outcome() Outcome {
	stoodStill := w.seen.Sub(w.moved) >= w.seconds(standstill)
	seenToLeave := w.cleared.Sub(w.seen) < w.seconds(freshSight)
	switch {
	case w.Scan == nil:
		return NothingFiled
	case w.swept && w.Stopped && w.Request.ColorMode == ColorOn:
		return NoColour
	case w.swept:
		return Whole
	case w.Stopped || stoodStill && seenToLeave:
		return Partial
	}
	return Unconfirmed
}
