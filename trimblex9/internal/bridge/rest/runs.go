package rest

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/run"
)

func (s *Server) recipes(*call) ([]api.RecipeSummary, error) {
	recipes, err := s.Book.List()
	return api.Views(recipes, func(r api.Recipe) api.RecipeSummary { return r.RecipeSummary }), err
}

func (s *Server) recipe(c *call) (api.Recipe, error) { return s.Book.Get(c.id()) }

func (s *Server) runs(c *call) ([]api.Run, error) {
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	return run.List(s.DB, c.query("project_id"), limit)
}

func (s *Server) startRun(c *call, request api.RunRequest) (api.Run, error) {
	return s.Runs.Start(c.ctx(), c.by, request)
}

func (s *Server) checkRun(c *call, request api.RunRequest) error {
	return s.Runs.Check(c.ctx(), c.by, request)
}

func (s *Server) run(c *call) (api.Run, error) {
	r, _, err := run.Get(s.DB, c.id())
	return r, err
}

func (s *Server) runRecipe(c *call) (api.Recipe, error) {
	_, recipe, err := run.Get(s.DB, c.id())
	return recipe, err
}

func (s *Server) advance(c *call, answer api.StepAnswer) (api.Run, error) {
	return s.Runs.Advance(c.ctx(), c.by, c.id(), answer)
}

func (s *Server) propose(c *call, answer api.StepAnswer) (api.Run, error) {
	return s.Runs.Propose(c.by, c.id(), answer)
}

func (s *Server) cancelRun(c *call) (api.Run, error) { return s.Runs.Cancel(c.by, c.id()) }
