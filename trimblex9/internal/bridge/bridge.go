// Package bridge is the service that alone talks to the scanner, and applies the same rules to every client.
// This package joins the parts and serves them; each part is a package below it.
package bridge

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/cache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/delivery"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/export"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/options"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/pairing"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/proposal"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/queue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/rest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/run"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/stationcache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Config is what a bridge is made from.
type Config struct {
	Settings  options.Bridge
	Tokens    token.Set
	Version   string
	Simulated bool
	// LockPath, if set, is the file by which it takes turns with direct servers to change the scanner's contents.
	LockPath string
	// OnProposal, if set, hears of each proposed station,
	// with the ground at its marker in that scan's frame, or nil.
	OnProposal func(p api.NextStation, spot *geom.Vec)
	// WorkerPatience is how long a worker may be silent; 0 is 15 seconds.
	WorkerPatience time.Duration
	// RequestPatience is how long a request may take to arrive, or a known caller's body stand still; 0 is 20 seconds.
	RequestPatience time.Duration
	// BootID, if set, stands for this boot of a computer that has no battery clock.
	BootID string
}

// Bridge is a running bridge.
type Bridge struct {
	tls      *tls.Config // nil for plain HTTP
	db       *store.DB
	workers  *lifetime.Group
	handler  http.Handler
	patience time.Duration
}

// Open starts a bridge, which takes up whatever was under way when it last stopped. It needs no scanner.
func Open(c Config) (*Bridge, error) {
	b := &Bridge{workers: lifetime.New(), patience: cmp.Or(c.RequestPatience, 20*time.Second)}
	if cert, key := string(c.Settings.TLSCert), string(c.Settings.TLSKey); cert != "" {
		certificate, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("BRIDGE_TLS_CERT and BRIDGE_TLS_KEY: %w", err)
		}
		b.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	db, err := store.Open(string(c.Settings.Data))
	if err != nil {
		return nil, err
	}
	b.db = db
	if err := b.start(c); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Bridge) start(c Config) error {
	files, err := cache.New(filepath.Join(string(c.Settings.Data), "cache"), c.Settings.CacheMB*1e6, b.workers)
	if err != nil {
		return err
	}
	s := b.assemble(c, files)
	s.Phones = &pairing.Phones{DB: b.db, Tokens: c.Tokens, Port: b.phonePort(c.Settings, s)}
	b.handler = withPage(s.Handler(c.Tokens))
	b.db.OnStop(stopWriter(s))
	b.workers.Go(b.writeOwedStops)
	if err := b.resume(c, s); err != nil {
		return err
	}
	if err := s.Phones.Resume(); err != nil {
		fieldlog.Entry{Kind: fieldlog.Error}.Report(b.db, "Paired phones cannot reach the bridge: %v", err)
	}
	return nil
}

// assemble joins the services. Nothing runs yet.
func (b *Bridge) assemble(c Config, files *cache.Cache) *rest.Server {
	db := b.db
	set := c.Settings
	s := &rest.Server{
		About: api.BridgeStatus{Version: c.Version, StartedAt: api.Now(), Simulated: c.Simulated},
		DB:    db, BodyPatience: b.patience,
		Scanner: instrument.New(set.Base, c.LockPath, set.Poll(), b.workers),
		Jobs:    job.NewRunner(db, b.workers),
		Workers: worker.NewPool(c.Version, cmp.Or(c.WorkerPatience, 15*time.Second)),
		Book: &recipe.Book{Dir: set.RecipeDir(), Skipped: func(fault string) {
			fieldlog.Entry{Kind: fieldlog.Error}.Report(db, "%s", fault)
		}},
	}
	s.Catalogue = &catalogue.Catalogue{DB: db, Workers: b.workers, Scanner: s.Scanner, Files: files}
	s.Stations = stationcache.New(s.Catalogue, files, b.workers, set.PreparedMB*1e6)
	s.Registrar = &registrar.Registrar{
		DB:        db,
		Catalogue: s.Catalogue,
		Stations:  s.Stations,
		Jobs:      s.Jobs,
		Workers:   s.Workers,
		Retry:     5 * set.Poll(),
	}
	s.Queue = &queue.Queue{
		DB:        db,
		Workers:   b.workers,
		Scanner:   s.Scanner,
		Catalogue: s.Catalogue,
		Jobs:      s.Jobs,
		Rules:     set.Rules(),
		Poll:      set.Poll(),
		Filed:     s.Registrar.Changed,
	}
	s.Exports = &export.Exports{DB: db, Catalogue: s.Catalogue, Files: files, Jobs: s.Jobs}
	s.Measurements = &measure.Measurements{DB: db, Workers: b.workers, Catalogue: s.Catalogue, Jobs: s.Jobs}
	s.Proposals = &proposal.Proposals{
		DB:        db,
		Catalogue: s.Catalogue,
		Stations:  s.Stations,
		Registrar: s.Registrar,
		Proposed:  c.OnProposal,
	}
	s.Missions = &mission.Missions{DB: db, Workers: b.workers, Catalogue: s.Catalogue, Registrar: s.Registrar}
	s.Runs = &run.Runs{
		DB:           db,
		Workers:      b.workers,
		Book:         s.Book,
		Catalogue:    s.Catalogue,
		Jobs:         s.Jobs,
		Queue:        s.Queue,
		Exports:      s.Exports,
		Measurements: s.Measurements,
	}
	s.Deliveries = &delivery.Deliveries{
		DB:        db,
		Catalogue: s.Catalogue,
		Files:     files,
		Jobs:      s.Jobs,
		Registrar: s.Registrar,
		Missions:  s.Missions,
		About:     s.About,
	}

	s.Registrar.Follower = s.Missions
	s.Measurements.Registrar = s.Registrar
	s.Measurements.Measured = mission.ResultsChanged
	s.Catalogue.Deleted = func(tx *store.Tx, scan api.Scan) error {
		proposal.Forget(tx, scan.ScanID)
		return errors.Join(
			s.Exports.Forget(tx, scan.ScanID),
			measure.Forget(tx, scan.ScanID),
			measure.ForgetStation(tx, scan),
			mission.Forget(tx, scan),
			registrar.Forget(tx, scan),
			s.Registrar.Changed(tx, scan),
		)
	}
	s.Jobs.Handle(api.ScanJob, s.Queue.Handler())
	s.Jobs.Handle(api.ExportJob, s.Exports.Handler())
	s.Jobs.Handle(api.MeasureJob, s.Measurements.Handler())
	s.Jobs.Handle(api.HandoverJob, s.Deliveries.Handler())
	s.Jobs.Handle(api.RegisterJob, s.Registrar.Handler())
	return s
}

// Close stops the bridge. A scan in flight runs on, and the next start picks it up.
func (b *Bridge) Close() error {
	b.workers.Stop()
	b.workers.Wait(context.Background())
	return b.db.Close()
}
