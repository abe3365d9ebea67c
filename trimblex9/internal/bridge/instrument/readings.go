package instrument

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

type reading struct {
	api.Readings
	err  error
	at   time.Time
	took time.Duration
}

// Readings asks the scanner for its state. Nothing of its Wi-Fi is ever read.
func (x *Instrument) Readings(ctx context.Context) (api.Readings, error) {
	status, err := x.client.Status(ctx)
	if err != nil {
		return api.Readings{}, explain(err)
	}
	r := api.Readings{
		BatteryPct: status.BatteryLevel, OnACPower: status.PluggedToAC, MovedSinceLastScan: status.Moved,
		Leveling: api.Leveling{
			State: status.Leveling.LevelingStatus, CompensatorOn: status.Leveling.CompensatorStatus == "on",
			TiltRad: [2]float64{status.Leveling.Sighting, status.Leveling.Trunnion},
		},
	}
	if state := r.Leveling.State; state != "ok" && state != "none" && state != "error" {
		r.Leveling.State = "in_progress"
	}
	if card := status.Storage; card != nil {
		r.StorageFreeBytes = card.AvailableSize
		r.NoCard = card.IsPresent != nil && !*card.IsPresent
		if card.IsReadOnly || r.NoCard {
			r.StorageFreeBytes = new(int64(0))
		}
	}
	return r, nil
}

// HasCard reports whether the scanner answers, and does not say that its card is out.
func (x *Instrument) HasCard(ctx context.Context) bool {
	status, err := x.client.Status(ctx)
	return err == nil && (status.Storage == nil || status.Storage.IsPresent == nil || *status.Storage.IsPresent)
}

// Prompt is how long a reader waits for the scanner before it is told that the scanner hangs.
const Prompt = 1500 * time.Millisecond

// ErrHangs says that the scanner has neither answered nor refused.
var ErrHangs = fmt.Errorf("the scanner has not answered within %v", Prompt)

// Recent returns readings, with Busy, for any number of callers at the cost of a few requests a second.
// It never waits longer than Prompt.
func (x *Instrument) Recent(ctx context.Context) (api.Readings, error) {
	last := x.last.Load()
	switch {
	case last == nil || time.Since(last.at) > x.fresh+min(2*last.took, 2*Prompt):
		ctx, cancel := context.WithTimeout(ctx, Prompt)
		defer cancel()
		r, err := x.asking.Do(ctx, x.workers, "", x.refresh)
		if errors.Is(err, context.DeadlineExceeded) {
			return r, ErrHangs
		}
		return r, err
	case time.Since(last.at) > x.fresh/2 && x.refreshing.CompareAndSwap(false, true):
		x.workers.Go(func(ctx context.Context) {
			defer x.refreshing.Store(false)
			_, _ = x.asking.Do(ctx, x.workers, "", x.refresh) // kept for the next caller
		})
	}
	return last.Readings, last.err
}

func (x *Instrument) refresh(ctx context.Context) (api.Readings, error) {
	began := time.Now()
	r, err := x.Readings(ctx)
	if err == nil {
		var tasks []scanner.Task
		tasks, err = x.Tasks(ctx)
		r.Busy = len(tasks) > 0
	}
	took := time.Since(began)
	if err != nil && took > Prompt {
		err = ErrHangs
	}
	x.last.Store(&reading{r, err, time.Now(), took})
	return r, err
}
