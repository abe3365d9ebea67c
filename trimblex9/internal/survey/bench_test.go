//go:build unix && !race

package survey_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/floorplan"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/register"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/sheet"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// domeStep is that of the scanner's quickest mode, which gives some 6.5 million points indoors.
const domeStep = 0.001508

// BenchmarkJoin adds a dome to a project of earlier ones in a furnished hall: it reads and prepares the points,
// matches the new pairs, adjusts, finds the walls and draws the minimap.
func BenchmarkJoin(b *testing.B) {
	for _, earlier := range []int{20, 60, 120, survey.MaxStations - 1} {
		b.Run(fmt.Sprint(earlier, "-stations"), func(b *testing.B) {
			side := math.Sqrt(float64(max(earlier, 50)) / 50)
			site, places := world.Furnished(1, 36*side, 22*side, earlier+1)
			v := &visit{t: b, site: site}
			for i, at := range places[:earlier] {
				v.scan(sitetest.Tripod(site, at, coarse, uint64(i)))
			}
			if earlier > 60 {
				v.passOverFarPairs()
			}
			v.register()
			dome := stored(b, sitetest.Dome(site, sitetest.Tripod(site, places[earlier], domeStep, 7)))
			peak := watchMemory()
			began := cpuSeconds(b)
			for b.Loop() {
				prepared, err := station.Prepare(b.Context(), dome)
				require.NoError(b, err)
				joining := survey.Input{Number: earlier + 1, ScanID: strconv.Itoa(earlier + 1), Station: prepared, Levelled: true}
				inputs := append(slices.Clip(v.inputs), joining)
				state, err := survey.Register(b.Context(), inputs, survey.Options{Previous: v.state})
				require.NoError(b, err)
				require.True(b, state.Registration.Stations[earlier].Verdict.Trusted())
				survey.NewSite(state, inputs).Minimap(nil).Image()
			}
			b.ReportMetric((cpuSeconds(b)-began)/float64(b.N), "CPU-s/op")
			b.ReportMetric(peak()/1e6, "peak-MB")
			b.ReportMetric(float64(v.trusted()), "trusted-before")
		})
	}
}

// passOverFarPairs stores the pairs of distant stations as searched in vain, since searching all of 250 takes
// a quarter of an hour. They are still weighed where the others put them, but give no rivals.
func (v *visit) passOverFarPairs() {
	const farM = 8
	v.state = &survey.State{PairsVersion: register.Version}
	for j, second := range v.inputs {
		for i, first := range v.inputs[:j] {
			if v.scanners[i].Pose.Shift.Sub(v.scanners[j].Pose.Shift).Len() > farM {
				v.state.Pairs = append(v.state.Pairs, register.Pair{A: first.ScanID, B: second.ScanID, Searched: true})
			}
		}
	}
}

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// stored returns a source that reads the points back from a file, so that casting them is not timed.
func stored(b *testing.B, source station.Source) station.Source {
	file, err := os.Create(filepath.Join(b.TempDir(), "dome.las"))
	require.NoError(b, err)
	defer file.Close()
	_, err = las.Write(b.Context(), file, cloud.Cloud{sitetest.Scan(source)})
	require.NoError(b, err)
	return sitetest.File(file.Name())
}

// watchMemory returns a function that gives the most bytes that the heap held meanwhile.
func watchMemory() (stop func() float64) {
	runtime.GC()
	ctx, cancel := context.WithCancel(context.Background())
	var peak uint64
	var watcher sync.WaitGroup
	watcher.Go(func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			metrics.Read(sample)
			peak = max(peak, sample[0].Value.Uint64())
		}
	})
	return func() float64 {
		cancel()
		watcher.Wait()
		return float64(peak)
	}
}

// BenchmarkFloorPlan goes from ten registered domes of a furnished building to the bytes of its sheets.
// It reads the points again, from LAS files, for the edges of the openings.
func BenchmarkFloorPlan(b *testing.B) {
	const domes = 10
	made := building.Generate(9)
	require.GreaterOrEqual(b, len(made.Stops), domes)
	var stations []floorplan.Station
	var sources []station.Source
	for i, stop := range made.Stops[:domes] {
		scanner := sitetest.Scanner{Pose: stop.Pose, Step: domeStep, Seed: uint64(i)}
		sources = append(sources, stored(b, sitetest.Dome(made.At(stop), scanner)))
		prepared, err := station.Prepare(b.Context(), sources[i])
		require.NoError(b, err)
		stations = append(stations, floorplan.Station{Placed: station.Placed{Station: prepared, Number: i, Pose: stop.Pose}})
	}
	peak := watchMemory()
	for b.Loop() {
		plan, err := floorplan.Find(b.Context(), stations, func(number int) station.Source { return sources[number] })
		require.NoError(b, err)
		require.NotEmpty(b, plan.Storeys[0].Openings)
		for _, s := range sheet.Storeys(plan, sheet.Options{}) {
			_, _, _ = s.PDF(), s.PNG(), s.DXF()
		}
	}
	b.ReportMetric(peak()/1e6, "peak-MB")
}
