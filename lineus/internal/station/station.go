// Package station sets up an arm, real or simulated, with its queue of jobs.
package station

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/devicemcp/devicemcp/lineus/internal/arm"
	"github.com/devicemcp/devicemcp/lineus/internal/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/robot"
	"github.com/devicemcp/devicemcp/lineus/internal/robotsim"
	"github.com/devicemcp/devicemcp/shared/config"
)

// Station is an arm and its jobs.
type Station struct {
	Robot *robot.Robot
	Jobs  *jobs.Queue

	sim     *robotsim.Sim
	scratch string
}

// Open touches neither the arm nor the saved jobs. In mock mode it starts a
// simulator, whose jobs are kept apart so that none is ever resumed on paper.
func Open(link robot.Config, a arm.Arm) (s *Station, err error) {
	s = &Station{}
	dir, address := filepath.Join(string(link.StateDir), "jobs"), link.Address()
	if link.Mock {
		if s.sim, err = robotsim.Start("127.0.0.1:0", robotsim.Options{Speed: link.MockSpeed}); err != nil {
			return nil, err
		}
		dir, address = dir+"-simulated", "simulator"
		s.scratch = filepath.Join(dir, "link-"+strconv.Itoa(s.sim.Addr().Port))
		link.Host, link.Port, link.StateDir = "127.0.0.1", s.sim.Addr().Port, config.Path(s.scratch)
	}
	s.Robot = robot.New(link, a)
	s.Jobs = jobs.New(dir, address, a, s.Robot)
	return s, nil
}

// Close interrupts this process's jobs and waits, until ctx ends, for the pen to lift.
func (s *Station) Close(ctx context.Context) error {
	err := s.Jobs.Close(ctx)
	if s.sim != nil {
		s.sim.Close()
		err = errors.Join(err, os.RemoveAll(s.scratch))
	}
	return err
}
