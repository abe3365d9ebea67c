package queue

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
)

// sighting is what the scanner shows of one job.
type sighting struct {
	tasks []instrument.Task
	task  *instrument.Task // the job's own
	scan  *api.Scan        // that it filed
}

// look finds a launched job's task and scan.
func (q *Queue) look(ctx context.Context, r job.Record) (s sighting, err error) {
	// Tasks are read first: a task that has gone has by then filed whatever it will.
	if s.tasks, err = q.Scanner.Tasks(ctx); err != nil {
		return s, err
	}
	project := api.Project{ProjectID: r.ProjectID, Name: r.ProjectName}
	for _, t := range s.tasks {
		if t.UUID == r.Launch.TaskUUID || r.Launch.TaskUUID == "" && len(t.Differences(project, *r.Request)) == 0 {
			s.task = &t
		}
	}
	_, scans, err := q.Scanner.Contents(ctx)
	for _, scan := range scans {
		if scan.ProjectID != r.ProjectID || slices.Contains(r.Launch.Before, scan.ScanID) {
			continue
		}
		asRequested := r.Launch.ScanID == "" && s.scan == nil && scan.Kind == r.Request.Kind && scan.Mode == r.Request.Mode
		if asRequested || scan.ScanID == r.Launch.ScanID || s.task != nil && s.task.Filed(scan) {
			s.scan = &scan
		}
	}
	return s, err
}
