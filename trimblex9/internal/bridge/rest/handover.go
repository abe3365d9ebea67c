package rest

import (
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

func (s *Server) startHandover(c *call, in api.HandoverRequest) (api.Job, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return api.Job{}, err
	}
	return s.Deliveries.Start(c.origin(), c.id(), in)
}

func (s *Server) handover(c *call) (api.Handover, error) { return s.Deliveries.Latest(c.ctx(), c.id()) }

func (s *Server) handoverFile(c *call) (*os.File, error) {
	return s.Deliveries.File(c.id(), c.r.PathValue("handover"), c.r.PathValue("name"))
}

func (s *Server) projectView(c *call) (*os.File, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return nil, err
	}
	return s.Deliveries.View(c.ctx(), c.id())
}
