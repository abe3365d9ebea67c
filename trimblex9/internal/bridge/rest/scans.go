package rest

import (
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/export"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
)

func (s *Server) modes(c *call) ([]api.Mode, error) { return s.Scanner.Modes(c.ctx()) }

func (s *Server) projects(c *call) ([]api.Project, error) { return s.Catalogue.Projects(c.ctx()) }

func (s *Server) createProject(c *call, request api.ProjectRequest) (api.Project, error) {
	return s.Catalogue.CreateProject(c.ctx(), c.by, request.Name)
}

func (s *Server) scans(c *call) ([]api.Scan, error) {
	return s.Catalogue.Scans(c.ctx(), c.query("project_id"))
}

func (s *Server) scan(c *call) (api.Scan, error) { return s.Catalogue.Scan(c.ctx(), c.id()) }

func (s *Server) deleteScan(c *call) error {
	if c.r.Header.Get("X-Confirm") != c.id() {
		return api.ConfirmMismatch.Errorf("the header X-Confirm must repeat the scan's id")
	}
	return s.Queue.Delete(c.ctx(), c.by, c.id())
}

func (s *Server) preview(c *call) (*os.File, error) { return s.Catalogue.Preview(c.ctx(), c.id()) }

func (s *Server) tzf(c *call) (*os.File, error) { return s.Catalogue.File(c.ctx(), c.id()) }

func (s *Server) view(c *call) ([]byte, error) {
	points, err := c.number("max_points", 2_000_000, 10_000, 8_000_000)
	if err != nil {
		return nil, err
	}
	return s.Exports.View(c.ctx(), c.id(), points)
}

func (s *Server) coverage(c *call) (api.Coverage, error) {
	coverage, err := s.Measurements.Coverage(c.ctx(), c.id())
	if err != nil {
		return api.Coverage{}, err
	}
	scan, err := s.Catalogue.Scan(c.ctx(), c.id())
	return api.Coverage{Coverage: coverage, Sweep: scan.Sweep}, err
}

func (s *Server) coverageImage(c *call) ([]byte, error) {
	return s.Measurements.CoverageImage(c.ctx(), c.id())
}

func (s *Server) aim(c *call, request api.AimRequest) (api.Aim, error) {
	return s.Catalogue.Aim(c.ctx(), request)
}

func (s *Server) startExport(c *call, request api.ExportRequest) (api.Job, error) {
	return s.Exports.Start(c.ctx(), c.origin(), c.id(), request)
}

func (s *Server) export(c *call) (api.Export, error) { return export.Get(s.DB, c.id()) }

func (s *Server) exportFile(c *call) (*os.File, error) { return s.Exports.File(c.id()) }

func (s *Server) startMeasurement(c *call, request api.MeasureRequest) (api.Job, error) {
	return s.Measurements.Start(c.ctx(), c.origin(), c.id(), request)
}

func (s *Server) measurement(c *call) (api.Measurement, error) { return measure.Get(s.DB, c.id()) }

func (s *Server) evidence(c *call) ([]byte, error) { return measure.Evidence(s.DB, c.id()) }

func (s *Server) measureSite(c *call, request gauge.Request) (api.SiteMeasurement, error) {
	return s.Measurements.MeasureSite(c.ctx(), c.by, c.id(), request)
}

func (s *Server) siteMeasurements(c *call) ([]api.SiteMeasurement, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return nil, err
	}
	return measure.OfSite(s.DB, c.id())
}

func (s *Server) siteEvidence(c *call) ([]byte, error) { return measure.SiteEvidence(s.DB, c.id()) }

func (s *Server) siteDrawing(c *call) ([]byte, error) { return measure.SiteDrawing(s.DB, c.id()) }
