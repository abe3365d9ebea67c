package rest

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/proposal"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (s *Server) registration(c *call) (report.Registration, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return report.Registration{}, err
	}
	return registrar.Describe(s.DB, c.id())
}

func (s *Server) register(c *call, _ struct{}) (api.Job, error) {
	if _, err := s.Catalogue.Project(c.ctx(), c.id()); err != nil {
		return api.Job{}, err
	}
	return store.Change(s.DB, func(tx *store.Tx) (api.Job, error) { return s.Registrar.Register(tx, c.by, c.id()) })
}

func (s *Server) face(c *call, request api.FaceRequest) (report.FaceCoverage, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return report.FaceCoverage{}, err
	}
	return s.Registrar.Cover(c.ctx(), c.id(), request)
}

// drawable returns what the project's maps show.
func (s *Server) drawable(c *call) (registrar.Snapshot, []diagram.Target, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return registrar.Snapshot{}, nil, err
	}
	latest, siteErr := registrar.Latest(s.DB, c.id())
	targets, err := mission.Faces(s.DB, c.id())
	return latest, targets, cmp.Or(siteErr, err)
}

func (s *Server) plan(c *call) ([]byte, error) {
	latest, targets, err := s.drawable(c)
	if err != nil || latest.State == nil {
		return nil, cmp.Or[error](err, api.NoSuch("registration", c.id()))
	}
	opened, err := s.Registrar.Open(c.ctx(), latest)
	if err != nil {
		return nil, err
	}
	if err := chooseStorey(c, opened); err != nil {
		return nil, err
	}
	return canvas.Fit(opened.Plan(targets), canvas.MaxSide, canvas.PNG).Data, nil
}

func chooseStorey(c *call, site *survey.Site) (err error) {
	asked := c.query("storey")
	if asked == "" {
		return nil
	}
	site.Storey, err = strconv.Atoi(asked)
	if err != nil || site.Storey < 1 || site.Storey > site.Storeys() {
		return api.InvalidRequest.Errorf("there is no storey %.16q: the scans show %d", asked, site.Storeys())
	}
	return nil
}

func (s *Server) minimap(c *call) error {
	format := cmp.Or(c.query("format"), "png")
	latest, targets, err := s.drawable(c)
	err = cmp.Or(api.CheckChoice("format", format, "png", "svg"), err)
	if err != nil {
		return err
	}
	site := survey.NewSite(latest.State, nil)
	if latest.State != nil {
		site.Proposed, err = proposal.Ahead(s.DB, c.id(), latest.State.Registration.Stations)
		if err != nil {
			return err
		}
	}
	if err := chooseStorey(c, site); err != nil {
		return err
	}
	drawing := site.Minimap(targets)
	if format == "svg" {
		c.send(http.StatusOK, "image/svg+xml", drawing.SVG())
		return nil
	}
	c.send(http.StatusOK, canvas.PNGType, canvas.Fit(drawing.Image(), canvas.MaxSide, canvas.PNG).Data)
	return nil
}

func (s *Server) planStation(c *call) (report.Plan, error) {
	if c.query("subject") == "" {
		return s.Proposals.Plan(c.ctx(), c.id(), proposal.Subject{TargetID: c.query("target_id")})
	}
	if c.query("target_id") != "" {
		return report.Plan{}, api.InvalidRequest.Errorf("give a target_id or a subject, not both")
	}
	from, to, _ := strings.Cut(c.query("subject"), ",")
	x0, err0 := strconv.Atoi(strings.TrimSpace(from))
	x1, err1 := strconv.Atoi(strings.TrimSpace(to))
	if err0 != nil || err1 != nil {
		return report.Plan{}, api.InvalidRequest.Errorf(
			"subject is %.32q; it must be two columns of the preview, as x0,x1",
			c.query("subject"),
		)
	}
	return s.Proposals.Plan(c.ctx(), c.id(), proposal.Subject{Columns: &[2]int{x0, x1}})
}

func (s *Server) proposeStation(c *call, p report.Proposal) (api.NextStation, error) {
	return s.Proposals.Put(c.ctx(), c.by, c.id(), p)
}

func (s *Server) nextStation(c *call) (api.NextStation, error) { return proposal.Get(s.DB, c.id()) }

func (s *Server) nextStationImage(c *call) ([]byte, error) { return proposal.Image(s.DB, c.id()) }

func (s *Server) nextStations(*call) ([]api.NextStation, error) { return proposal.List(s.DB) }
