package rest

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
)

func (s *Server) missions(*call) ([]api.Mission, error) { return mission.List(s.DB) }

func (s *Server) mission(c *call) (api.Mission, error) { return mission.Get(s.DB, c.id()) }

func (s *Server) setMission(c *call, request api.MissionRequest) (api.Mission, error) {
	return s.Missions.Set(c.ctx(), c.by, c.id(), request)
}

func (s *Server) updateTargets(c *call, request api.TargetsRequest) (api.Mission, error) {
	return s.Missions.Update(c.ctx(), c.by, c.id(), request.Targets)
}

func (s *Server) ask(c *call) (api.AskResult, error) {
	return s.Missions.Ask(c.ctx(), c.id(), c.r.PathValue("target"))
}

func (s *Server) askImage(c *call) ([]byte, error) {
	return s.Missions.Evidence(c.id(), c.r.PathValue("target"))
}

func (s *Server) ready(c *call, request api.ReadyRequest) (api.Mission, error) {
	return s.Missions.Ready(c.by, c.id(), request.Summary)
}

func (s *Server) signOff(c *call, request api.SignOff) (api.Mission, error) {
	return s.Missions.SignOff(c.by, c.id(), request)
}
