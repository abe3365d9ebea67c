package worker

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var (
	laptop   = api.Caller{Name: "laptop", Role: api.Worker}
	stranger = api.Caller{Name: "other", Role: api.Worker}
)

func resultWith(stations ...report.Station) Result {
	return Result{State: &survey.State{Registration: report.Registration{Stations: stations}}}
}

func TestOffer(t *testing.T) {
	claim := func(t *testing.T, p *Pool) {
		a, err := p.Claim(laptop, Claim{Worker: "w"})
		require.NoError(t, err)
		require.Equal(t, "job", a.JobID)
	}
	finish := func(r Result) func(*testing.T, *Pool) {
		return func(t *testing.T, p *Pool) {
			claim(t, p)
			assert.True(t, api.Conflict.Is(p.Finish(stranger, "job", r)))
			_ = p.Finish(laptop, "job", r)
		}
	}
	for name, c := range map[string]struct {
		worker func(*testing.T, *Pool)
		want   string
		after  time.Duration
	}{
		"done":            {finish(resultWith(report.Station{Station: 1, ScanID: "a"})), "", 0},
		"another station": {finish(resultWith(report.Station{Station: 1, ScanID: "b"})), "not one of", 0},
		"none":            {finish(resultWith()), "either registered or skipped", 0},
		"no pose":         {finish(resultWith(report.Station{Station: 1, ScanID: "a", Verdict: report.Frame})), "no pose", 0},
		"unclaimed":       {func(*testing.T, *Pool) {}, "no worker claimed", 10 * time.Second},
		"silent":          {claim, "went silent", 15 * time.Second},
		"failed": {func(t *testing.T, p *Pool) {
			claim(t, p)
			require.NoError(t, p.Fail(laptop, "job", Failure{"out of memory"}))
		}, "out of memory", 0},
		"endless": {func(t *testing.T, p *Pool) {
			for claim(t, p); p.Progress(laptop, "job", Progress{}) == nil; {
				time.Sleep(time.Second)
			}
		}, "10 minutes", 10 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, began := NewPool("1", 15*time.Second), time.Now()
				_, err := p.Claim(laptop, Claim{Worker: "w"})
				require.NoError(t, err)
				ended := make(chan error, 1)
				go func() {
					_, err := p.Offer(
						t.Context(),
						Assignment{JobID: "job", Stations: []Dome{{Station: 1, ScanID: "a"}}},
						func(string, float64) {},
					)
					assert.InDelta(t, c.after.Seconds(), time.Since(began).Seconds(), 1)
					ended <- err
				}()
				synctest.Wait()
				c.worker(t, p)
				if err := <-ended; c.want == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, c.want)
				}
				assert.True(t, api.Conflict.Is(p.Progress(laptop, "job", Progress{})), "the job is no longer the worker's")
			})
		})
	}
}

func TestListing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool("1", 15*time.Second)
		_, err := p.Claim(laptop, Claim{Worker: "w", Version: "2"})
		assert.True(t, api.Conflict.Is(err))
		_, err = p.Claim(laptop, Claim{Worker: "my laptop"})
		assert.True(t, api.InvalidRequest.Is(err))
		_, err = p.Claim(laptop, Claim{Worker: "w", Version: "1"})
		require.NoError(t, err)
		time.Sleep(14 * time.Second)
		assert.Equal(t, []api.WorkerStatus{{Worker: "w", Token: "laptop", SeenSAgo: 14}}, p.List())
		time.Sleep(2 * time.Second)
		_, err = p.Offer(t.Context(), Assignment{}, nil)
		assert.ErrorIs(t, err, ErrNoWorker)
	})
}
