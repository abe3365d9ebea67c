package rest

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/run"
)

func (s *Server) requestScan(c *call, request api.ScanRequest) (api.Job, error) {
	return s.Queue.Request(c.ctx(), c.origin(), request)
}

func (s *Server) checkScan(c *call, request api.ScanRequest) error {
	return s.Queue.Check(c.ctx(), request)
}

func (s *Server) jobs(c *call) ([]api.Job, error) {
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	jobs, err := job.List(s.DB, c.query("project_id"), limit)
	return api.Views(jobs, s.showJob), err
}

func (s *Server) job(c *call) (api.Job, error) {
	r, err := job.Get(s.DB, c.id())
	return s.showJob(r.Job), err
}

// showJob leaves out a scan's note of doubt once its file has been read and found whole.
func (s *Server) showJob(j api.Job) api.Job {
	if j.Kind == api.ScanJob && j.Result != nil && j.Result.Note != "" {
		scan, err := catalogue.Remembered(s.DB, j.Result.ScanID)
		if err == nil && scan.SweptShare != nil && !scan.Partial {
			j.Result = &api.JobResult{ScanID: scan.ScanID}
		}
	}
	return s.Jobs.Show(j)
}

func (s *Server) cancelJob(c *call) (api.Job, error) { return s.Jobs.Cancel(c.by, c.id()) }

func (s *Server) stopScans(c *call) ([]api.Job, error) { return s.Queue.StopAll(c.by) }

func (s *Server) approve(c *call, approval api.Approval) (api.Job, error) {
	if approval.Run {
		return s.Queue.Approve(c.by, c.id(), run.ScansLeft)
	}
	return s.Queue.Approve(c.by, c.id(), nil)
}

func (s *Server) grants(*call) ([]api.Grant, error) {
	grants, err := grant.List(s.DB)
	return slices.DeleteFunc(grants, func(g api.Grant) bool {
		_, revoked := s.DB.Owed(g.GrantID)
		return revoked
	}), err
}

func (s *Server) grant(c *call, request api.GrantRequest) (api.Grant, error) {
	return s.Queue.Grant(c.ctx(), c.by, request)
}

func (s *Server) revoke(c *call) error { return s.Queue.Revoke(c.by, c.id()) }
