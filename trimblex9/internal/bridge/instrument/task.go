package instrument

import (
	"context"
	"errors"
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// ErrReplyLost marks a launch that the scanner may have started.
var ErrReplyLost = scanner.ErrReplyLost

// Task is something that the scanner is doing.
type Task struct {
	UUID    string
	Running bool    // it has finished levelling
	Done    float64 // 0 to 1, once for the sweep and again for colour

	listed scanner.Task
}

func newTask(t scanner.Task) Task {
	task := Task{UUID: t.UUID, Running: t.State == "running", listed: t}
	if t.Share != nil {
		task.Done = min(max(*t.Share, 0), 1)
	}
	return task
}

func (t Task) String() string { return t.listed.String() }

// Differences lists what the task does not echo of a request.
func (t Task) Differences(project api.Project, r api.ScanRequest) []string {
	return t.listed.Differences(request(project, r))
}

// Filed reports whether the task names a dome of its project as its file. Area scans share their station's number.
func (t Task) Filed(scan api.Scan) bool {
	station, kind := place(t.listed.File)
	return kind == api.FullDome && scan.Kind == kind && scan.Station == station
}

func request(project api.Project, r api.ScanRequest) scanner.Request {
	return scanner.NewRequest(
		scanner.Project{Name: project.Name, UUID: project.ProjectID},
		r.Mode,
		r.Color,
		(*scanner.Window)(r.Window),
	)
}

// Tasks lists what the scanner is doing.
func (x *Instrument) Tasks(ctx context.Context) ([]Task, error) {
	tasks, err := x.client.Tasks(ctx)
	return api.Views(tasks, newTask), explain(err)
}

// Launch sends a scan request, once. Unless the error is ErrReplyLost, an error means that nothing started.
func (x *Instrument) Launch(ctx context.Context, project api.Project, r api.ScanRequest) (Task, error) {
	task, err := x.client.Start(ctx, request(project, r))
	if errors.Is(err, ErrReplyLost) {
		return Task{}, err
	}
	return newTask(task), explain(err)
}

// Stop cancels a task, which stays listed for some seconds more.
func (x *Instrument) Stop(ctx context.Context, task Task) error {
	status, err := x.client.Stop(ctx, task.listed)
	switch {
	case status == http.StatusNotFound: // it has just ended
		return nil
	case err != nil && status != 0:
		return explain(
			&httplink.StatusError{Status: status, Body: []byte("it would not cancel the task, and may still be moving")},
		)
	}
	return explain(err)
}
