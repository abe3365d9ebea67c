package rest

import (
	"net/http"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func (s *Server) workers(*call) ([]api.WorkerStatus, error) { return s.Workers.List(), nil }

func (s *Server) claim(c *call) error {
	claim, err := decode[worker.Claim](c)
	if err != nil {
		return err
	}
	assignment, err := s.Workers.Claim(c.by, claim)
	if assignment != nil {
		return c.reply(http.StatusOK, assignment)
	}
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (s *Server) workProgress(c *call, p worker.Progress) error {
	return s.Workers.Progress(c.by, c.id(), p)
}

func (s *Server) workStation(c *call) ([]byte, error) {
	if err := s.Workers.CheckStation(c.by, c.id(), c.query("scan_id")); err != nil {
		return nil, err
	}
	st, err := s.Stations.Get(c.ctx(), c.query("scan_id"))
	if err != nil {
		return nil, err
	}
	return st.MarshalBinary()
}

func (s *Server) putWorkStation(c *call, upload worker.Upload) error {
	if err := s.Workers.CheckStation(c.by, c.id(), c.query("scan_id")); err != nil {
		return err
	}
	st := new(station.Station)
	if err := st.UnmarshalBinary(upload.Station); err != nil {
		return api.InvalidRequest.Errorf("%v", err)
	}
	return s.Stations.Put(c.query("scan_id"), st)
}

func (s *Server) workResult(c *call, result worker.Result) error {
	return s.Workers.Finish(c.by, c.id(), result)
}

func (s *Server) workFailed(c *call, f worker.Failure) error { return s.Workers.Fail(c.by, c.id(), f) }
