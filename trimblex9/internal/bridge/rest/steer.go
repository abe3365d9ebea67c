package rest

import (
	"cmp"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

func (s *Server) choices(c *call) ([]api.Choice, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return nil, err
	}
	return registrar.Choices(s.DB, c.id())
}

func (s *Server) choose(c *call, request api.ChoiceRequest) (api.Steered, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return api.Steered{}, err
	}
	return s.Registrar.Choose(c.by, c.id(), request)
}

func (s *Server) unchoose(c *call, _ struct{}) (api.Job, error) {
	return s.Registrar.Unchoose(c.by, c.id(), c.r.PathValue("choice"))
}

func (s *Server) places(c *call) ([]byte, error) {
	number, err := strconv.Atoi(c.r.PathValue("station"))
	if err != nil {
		return nil, api.NoSuch("station", c.r.PathValue("station")).WithHint("Give the station's number.")
	}
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return nil, err
	}
	drawing, err := s.Registrar.Places(c.ctx(), c.id(), number)
	if err != nil {
		return nil, err
	}
	return canvas.Fit(drawing.Image(), canvas.MaxSide, canvas.PNG).Data, nil
}

func (s *Server) control(c *call) (api.Control, error) { return registrar.ControlOf(s.DB, c.id()) }

func (s *Server) setControl(c *call, request api.ControlRequest) (api.Control, error) {
	if err := s.Catalogue.Known(c.ctx(), c.id()); err != nil {
		return api.Control{}, err
	}
	return store.Change(s.DB, func(tx *store.Tx) (api.Control, error) {
		fitted, err := registrar.SetControl(tx, c.by, c.id(), request)
		return fitted, cmp.Or(err, mission.ResultsChanged(tx, c.id()))
	})
}

func (s *Server) removeControl(c *call) error {
	return s.DB.Update(func(tx *store.Tx) error {
		if err := registrar.RemoveControl(tx, c.by, c.id()); err != nil {
			return err
		}
		return mission.ResultsChanged(tx, c.id())
	})
}
