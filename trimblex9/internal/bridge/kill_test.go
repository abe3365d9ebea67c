//go:build !race

package bridge_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// visitor goes through a visit while the bridge is being killed.
// It repeats a request only when it is sure that it had no effect.
type visitor struct {
	*processRig
	random *rand.Rand
	next   time.Time // of the next kill
	kills  int
}

// do sends a request, and kills the bridge at its time: before, during or after the request.
func (v *visitor) do(c client, route string, body, into any) (answered bool) {
	var r reply
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		r, err = c.try(route, body)
		time.Sleep(2 * time.Millisecond)
	}()
	select {
	case <-done:
	case <-time.After(time.Until(v.next)):
		v.stop()
		<-done
		v.start()
		v.kills++
		// Most lives are short. The odd long one lets slow work finish, however loaded the machine is.
		life := v.random.ExpFloat64() * float64(40*time.Millisecond)
		if v.kills%6 == 0 {
			life *= float64(v.kills)
		}
		v.next = time.Now().Add(time.Duration(life))
	}
	if err != nil {
		return false
	}
	require.Less(v.t, r.status, 300, "%s: %s", route, r.body)
	if into != nil {
		require.NoError(v.t, json.Unmarshal(r.body, into))
	}
	return true
}

func watch[T any](v *visitor, path string, wanted func(T) bool) T {
	for began := time.Now(); ; {
		var value T
		if v.do(v.viewer, "GET "+path, nil, &value) && wanted(value) {
			return value
		}
		require.Less(v.t, time.Since(began), patience, "%s stayed at %+v", path, value)
	}
}

// add posts something that becomes the next item of a list, exactly once.
func add[T any](v *visitor, c client, route string, body any, list string, counts func(T) bool) (added T) {
	read := func() []T {
		return slices.DeleteFunc(watch(v, list, func([]T) bool { return true }), func(item T) bool { return !counts(item) })
	}
	before := len(read())
	for {
		answered := v.do(c, route, body, nil)
		now := read()
		if len(now) > before {
			require.Len(v.t, now, before+1)
			return now[0]
		}
		require.False(v.t, answered, "%s was answered, and then lost", route)
	}
}

func (v *visitor) job(route string, body any, kind api.JobKind) api.Job {
	j := add(v, v.agent, route, body, "/jobs", func(j api.Job) bool { return j.Kind == kind })
	return watch(v, "/jobs/"+j.JobID, func(j api.Job) bool { return j.State.Final() })
}

// neverSent reports the one way in which a kill may fail a scan:
// it came between the record of the launch and the launch.
func neverSent(p *api.Problem) bool {
	return p != nil && strings.Contains(p.Detail, "no sign of this scan")
}

func (v *visitor) scan(request api.ScanRequest) string {
	for {
		if j := v.job("POST /scans", request, api.ScanJob); !neverSent(j.Problem) {
			require.Equal(v.t, api.Succeeded, j.State, "%v", j.Problem)
			return j.Result.ScanID
		}
	}
}

func (v *visitor) run(request api.RunRequest) api.Run {
	for {
		run := add(v, v.agent, "POST /runs", request, "/runs", func(api.Run) bool { return true })
		for !run.State.Final() {
			run = watch(v, "/runs/"+run.RunID, func(r api.Run) bool { return r.State != api.Running })
			if run.WaitingFor != nil {
				v.do(v.person, "POST /runs/"+run.RunID+"/advance", answer(*run.CurrentStepID, api.Object{"width": 900}), nil)
			}
		}
		if !neverSent(run.Problem) {
			return run
		}
	}
}

func TestKilledAtAnyMoment(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			room := world.Room()
			v := &visitor{processRig: newProcessRig(t, room, fine, 10), random: rand.New(rand.NewPCG(seed, 9))}
			v.scanner.sim.Set(func(c *scannersim.Conditions) { c.Speed = 300 })
			add(
				v,
				v.person,
				"POST /grants",
				api.GrantRequest{ProjectID: v.project, ExpiresAt: time.Now().Add(time.Hour)},
				"/grants",
				func(api.Grant) bool { return true },
			)

			var domes []string
			for spot := range 2 {
				v.scanner.moveTo(spot)
				domes = append(domes, v.scan(v.dome()))
				note := api.NoteRequest{Text: fmt.Sprint("at spot ", spot)}
				add(v, v.agent, "POST /log", note, "/log", func(e api.LogEntry) bool { return e.Text == note.Text })
			}
			target := faceTarget("wall", room.Walls[2].Face().Moved(v.fromWorld(domes[0])))
			add(
				v,
				v.agent,
				"PUT "+v.missionPath(),
				`{"goal": "g", "kind": "room", "done_when": "d", "targets": [`+target+`]}`,
				"/missions",
				func(api.Mission) bool { return true },
			)
			run := v.run(v.recipe(closeUpStep + "id = 'a'" + closeUpStep + "id = 'b'" + questions))
			measured := v.job("POST /scans/"+domes[0]+"/measurements", nil, api.MeasureJob)
			exported := v.job("POST /scans/"+domes[1]+"/exports", nil, api.ExportJob)
			watch(
				v,
				"/projects/"+v.project+"/registration",
				func(g report.Registration) bool { return g.RegisteringJobID == nil },
			)
			v.restart()

			require.Equal(t, api.Succeeded, run.State, "%v", run.Problem)
			assert.Equal(t, run, get[api.Run](v.viewer, "/runs/"+run.RunID))
			assert.Equal(t, 2, run.Interventions.Total)
			assert.Equal(t, 1, strings.Count(v.viewer.log(), "The hall is 900 wide"))
			v.viewer.ok("GET /measurements/"+measured.Result.MeasurementID+"/evidence", nil)
			assert.Len(
				t,
				v.viewer.ok("GET /exports/"+exported.Result.ExportID+"/file", nil),
				int(get[api.Export](v.viewer, "/exports/"+exported.Result.ExportID).Bytes),
			)
			v.assertTrue(v.registered(2))
			assert.Equal(t, api.Covered, get[api.Mission](v.viewer, v.missionPath()).Targets[0].Status)

			requested, succeeded := 0, 0
			for _, j := range get[[]api.Job](v.viewer, "/jobs") {
				require.True(t, j.State == api.Succeeded || neverSent(j.Problem), "%+v", j)
				if j.Kind == api.ScanJob {
					requested++
					if j.State == api.Succeeded {
						succeeded++
					}
				}
			}
			assert.Equal(t, succeeded, v.scanner.sim.Launches(), "each scan was started once, and none was lost")
			assert.Len(t, get[[]api.Scan](v.viewer, "/scans"), succeeded)
			assert.Equal(t, requested, get[[]api.Grant](v.viewer, "/grants")[0].ScansUsed)
			assert.Contains(t, v.viewer.log(), "Picked up the scan that was in flight")
			t.Logf("%d kills; %d of %d scans succeeded", v.kills, succeeded, requested)
		})
	}
}
