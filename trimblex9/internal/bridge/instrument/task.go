package instrument

import (
	"context"
	"errors"
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Request words a request for the scanner.
func Request(projectName string, r api.ScanRequest) scanner.Request {
	project := scanner.Project{Name: projectName, UUID: r.ProjectID}
	return scanner.NewRequest(project, r.Mode, r.Color, (*scanner.Window)(r.Window))
}

// Tasks lists what the scanner is doing.
func (x *Instrument) Tasks(ctx context.Context) ([]scanner.Task, error) {
	tasks, err := x.client.Tasks(ctx)
	return tasks, explain(err)
}

// Look reads the tasks and the scans together.
func (x *Instrument) Look(ctx context.Context) (scanner.Look, error) {
	look, err := x.client.Look(ctx)
	return look, explain(err)
}

// Launch sends a scan request, once. Unless the error is scanner.ErrReplyLost, an error means that nothing started.
func (x *Instrument) Launch(ctx context.Context, r scanner.Request) (scanner.Task, error) {
	task, err := x.client.Start(ctx, r)
	if errors.Is(err, scanner.ErrReplyLost) {
		return task, err
	}
	return task, explain(err)
}

// Stop cancels a task, which stays listed for some seconds more.
func (x *Instrument) Stop(ctx context.Context, task scanner.Task) error {
	status, err := x.client.Stop(ctx, task)
	switch {
	case status == http.StatusNotFound: // it has just ended
		return nil
	case err != nil && status != 0:
		const why = "it would not cancel the task, and may still be moving"
		return explain(&httplink.StatusError{Status: status, Body: []byte(why)})
	}
	return explain(err)
}
