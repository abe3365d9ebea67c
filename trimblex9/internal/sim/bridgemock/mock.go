// Package bridgemock starts a simulator, a bridge and their tokens together, for a visit with no hardware.
// It also plays the person who carries the tripod: to the spot last proposed.
package bridgemock

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/options"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Mock is a running bridge on loopback, whose state lasts until Close.
type Mock struct {
	URL                     string // the API's base
	AgentToken, PersonToken string
	RecipeDir               string
	Scanner                 *scannersim.Served

	dir    string
	bridge *bridge.Bridge
	stop   context.CancelFunc
	served chan error
}

// Start starts them all. The options must give a speed. version is what the bridge reports as its own.
func Start(sim scannersim.Options, version string) (_ *Mock, err error) {
	m := &Mock{}
	defer func() {
		if err != nil {
			err = errors.Join(err, m.Close())
		}
	}()
	m.dir, err = os.MkdirTemp("", "x9-mock-")
	if err != nil {
		return nil, err
	}
	m.Scanner, err = scannersim.Start(sim)
	if err != nil {
		return nil, err
	}
	c := bridge.Config{
		Settings:   options.Defaults(),
		Tokens:     token.Set{},
		Version:    version,
		Simulated:  true,
		OnProposal: m.carry,
	}
	c.Settings.Data = config.Path(m.dir)
	c.Settings.Base = m.Scanner.URL
	m.RecipeDir = c.Settings.RecipeDir()
	c.Settings.PhoneAddr = "127.0.0.1:0"
	c.Settings.PollMS = int(min(max(float64(c.Settings.PollMS)/sim.Speed, 20), 1000))
	m.AgentToken = c.Tokens.Issue(api.Caller{Name: "agent", Role: api.Agent})
	m.PersonToken = c.Tokens.Issue(api.Caller{Name: "person", Role: api.Operator})
	m.bridge, err = bridge.Open(c)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	m.URL = "http://" + listener.Addr().String() + "/v1"
	m.stop = stop
	m.served = make(chan error, 1)
	go func() { m.served <- m.bridge.Serve(ctx, listener) }()
	return m, nil
}

// carry sets the tripod up where a proposal's marker meets the ground. A marker that is on no ground moves nothing.
func (m *Mock) carry(p api.NextStation, spot *geom.Vec) {
	if from, found := m.Scanner.TripodOf(p.ScanID); found && spot != nil {
		seed := rand.New(rand.NewPCG(from.Seed, uint64(p.Station))).Uint64()
		m.Scanner.MoveTripod(m.Scanner.World().Stand(from.Pose.Motion().XY(spot.XY()), seed))
	}
}

// Close stops everything and removes the bridge's state.
func (m *Mock) Close() (err error) {
	if m.stop != nil {
		m.stop()
		err = <-m.served
	}
	if m.bridge != nil {
		err = errors.Join(err, m.bridge.Close())
	}
	if m.Scanner != nil {
		m.Scanner.Close()
	}
	return errors.Join(err, os.RemoveAll(m.dir))
}
