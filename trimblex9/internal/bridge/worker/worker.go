package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Worker registers stations for a bridge.
type Worker struct {
	Bridge  bridgeclient.Client
	Name    string
	Version string
	Poll    time.Duration // between claims, and between reports of progress
	Log     *slog.Logger

	held map[string]*station.Station // the last assignment's, by scan id
}

// Run works until ctx ends. It outlasts a bridge that is away, and stops if the bridge refuses it.
func (w *Worker) Run(ctx context.Context) error {
	var reached *bool
	for ctx.Err() == nil {
		claimed, err := bridgeclient.Call[Assignment](
			ctx,
			w.Bridge,
			bridgeclient.To(route.ClaimWork),
			Claim{Worker: w.Name, Version: w.Version},
		)
		if p, refused := errors.AsType[*api.Problem](err); refused && p.Status < http.StatusInternalServerError {
			return fmt.Errorf("the bridge refused this worker: %w", err)
		}
		if ok := err == nil; ctx.Err() == nil && (reached == nil || *reached != ok) {
			reached = &ok
			if ok {
				w.Log.Info("waiting for work", "worker", w.Name)
			} else {
				w.Log.Warn("cannot reach the bridge; trying on", "error", err)
			}
		}
		if claimed.Value.JobID != "" && err == nil {
			w.serve(ctx, claimed.Value)
		}
		_ = clock.Sleep(ctx, w.Poll)
	}
	return nil
}

// serve does one assignment. Whatever goes wrong, the bridge does the work itself.
func (w *Worker) serve(life context.Context, a Assignment) {
	ctx, stop := context.WithCancel(life)
	defer stop()
	began := time.Now()
	tell := func(ctx context.Context, pattern route.Pattern, body any) error {
		_, err := w.Bridge.Bytes(ctx, bridgeclient.To(pattern, a.JobID), body)
		return err
	}
	var latest atomic.Pointer[Progress]
	latest.Store(&Progress{Phase: "starting"})
	rescue.Go(func() {
		for clock.Sleep(ctx, w.Poll) == nil {
			if api.Conflict.Is(tell(ctx, route.WorkProgress, latest.Load())) {
				stop() // it was taken back
			}
		}
	})
	previous := w.held
	w.held = map[string]*station.Station{}
	err := rescue.Call(func() error {
		result, err := a.Do(ctx, func(ctx context.Context, d Dome) (*station.Station, error) {
			return w.station(ctx, a.JobID, d, previous[d.ScanID])
		}, func(phase string, done float64) { latest.Store(&Progress{phase, done}) })
		if err != nil {
			return err
		}
		return tell(life, route.WorkResult, result)
	})
	if err == nil {
		w.Log.Info("registered", "stations", len(a.Stations), "took", time.Since(began).Round(time.Millisecond))
		return
	}
	w.Log.Warn("gave the job back", "job", a.JobID, "error", err)
	parting, cancel := context.WithTimeout(context.WithoutCancel(life), 2*time.Second)
	defer cancel()
	_ = tell(parting, route.WorkFailed, Failure{err.Error()}) // the bridge also notices silence
}

// station returns a dome prepared, and sees to it that the bridge has it too.
func (w *Worker) station(
	ctx context.Context,
	jobID string,
	d Dome,
	st *station.Station,
) (_ *station.Station, err error) {
	switch {
	case st != nil:
	case d.Prepared:
		st, err = w.fetch(ctx, jobID, d.ScanID)
	default:
		st, err = w.prepare(ctx, d.ScanID)
	}
	if err != nil {
		return nil, err
	}
	w.held[d.ScanID] = st
	if d.Prepared {
		return st, nil
	}
	data, err := st.MarshalBinary()
	if err != nil {
		return nil, err
	}
	_, err = w.Bridge.Bytes(ctx, bridgeclient.To(route.PutWorkStation, jobID).Query("scan_id", d.ScanID), Upload{data})
	return st, err
}

func (w *Worker) fetch(ctx context.Context, jobID, scanID string) (*station.Station, error) {
	var data bytes.Buffer
	from := bridgeclient.To(route.WorkStation, jobID).Query("scan_id", scanID)
	if _, err := w.Bridge.Copy(ctx, from, &data); err != nil {
		return nil, err
	}
	st := new(station.Station)
	return st, st.UnmarshalBinary(data.Bytes())
}

func (w *Worker) prepare(ctx context.Context, scanID string) (*station.Station, error) {
	f, err := os.CreateTemp("", "x9-worker-*.tzf")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	size, err := w.Bridge.Copy(ctx, bridgeclient.To(route.ScanFile, scanID), f)
	if err != nil {
		return nil, err
	}
	scan, err := tzf.Open(f, size)
	if err != nil {
		return nil, err
	}
	return station.Prepare(ctx, station.Of(scan.Scan(nil)))
}
