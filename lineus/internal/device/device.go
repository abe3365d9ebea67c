// Package device sets up an arm, real or simulated, with its queue of jobs.
package device

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/shared/config"
)

// Plotter is an arm and its jobs.
type Plotter struct {
	Driver  *driver.Driver
	Jobs    *jobs.Queue
	JobsDir string

	sim     *simulator.Sim
	scratch string
}

// Open touches neither the arm nor the saved jobs. In mock mode it starts a
// simulator, whose jobs are kept apart so that none is ever resumed on paper.
func Open(link driver.Config, a motion.Arm) (*Plotter, error) {
	p := &Plotter{}
	dir := filepath.Join(string(link.StateDir), "jobs")
	address := link.Address()
	if link.Mock {
		sim, err := simulator.Start("127.0.0.1:0", simulator.Options{Speed: link.MockSpeed})
		if err != nil {
			return nil, err
		}
		p.sim = sim
		dir += "-simulated"
		address = "simulator"
		p.scratch = filepath.Join(dir, "link-"+strconv.Itoa(p.sim.Addr().Port))
		link.Host = "127.0.0.1"
		link.Port = sim.Addr().Port
		link.StateDir = config.Path(p.scratch)
	}
	p.JobsDir = dir
	p.Driver = driver.New(link, a)
	p.Jobs = jobs.New(dir, address, a, p.Driver)
	return p, nil
}

// Close interrupts this process's jobs and waits, until ctx ends, for the pen to lift.
func (p *Plotter) Close(ctx context.Context) error {
	err := p.Jobs.Close(ctx)
	if p.sim != nil {
		p.sim.Close()
		err = errors.Join(err, os.RemoveAll(p.scratch))
	}
	return err
}
