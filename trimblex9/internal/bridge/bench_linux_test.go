//go:build !race

package bridge_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// The benchmarks run the built program with its default poll interval, on domes of the real scanner's density.

func (p *processRig) residentMB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	require.NoError(p.t, err)
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	var kB float64
	_, err = fmt.Sscan(rest, &kB)
	require.NoError(p.t, err)
	return kB * 1024 / 1e6
}

// fileDome has the scanner take a dome, and returns as it is filed.
func (p *processRig) fileDome(spot int) api.Job {
	p.scanner.moveTo(spot)
	p.scanner.holdAt(scannersim.Ending)
	j := p.request(p.person, p.dome())
	require.Eventually(p.t, func() bool { return p.scanner.sim.Phase() == scannersim.Ending }, patience, time.Millisecond)
	p.scanner.thaw()
	return j
}

// BenchmarkNewStation times a room's third dome from being filed to the minimap that shows it,
// and reads the bridge's memory when it has just started and 35 s after the work.
func BenchmarkNewStation(b *testing.B) {
	for b.Loop() {
		p := newProcessRig(b, world.Room(), 1, 1000)
		b.ReportMetric(p.residentMB(), "MB-at-start")
		p.stationAt(0)
		p.stationAt(1)
		p.registered(2)
		p.fileDome(2)
		filed := time.Now()
		g := p.registered(3)
		p.viewer.ok("GET /projects/"+p.project+"/minimap", nil)
		b.ReportMetric(time.Since(filed).Seconds(), "s-to-minimap")
		p.assertTrue(g)
		b.ReportMetric(float64(get[[]api.Scan](p.viewer, "/scans")[0].PointCount), "points")
		time.Sleep(35 * time.Second)
		b.ReportMetric(p.residentMB(), "MB-idle-after")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkStatusWhileRegistering has 50 clients ask for the status for as long as a registration runs,
// ten times a second each, or with no pause at all.
func BenchmarkStatusWhileRegistering(b *testing.B) {
	for name, pause := range map[string]time.Duration{"paced": 100 * time.Millisecond, "unpaced": 0} {
		b.Run(name, func(b *testing.B) {
			p := newProcessRig(b, world.Room(), 1, 1000)
			p.stationAt(0)
			p.registered(1)
			var took []float64
			for stations := 2; b.Loop(); stations++ {
				j := p.fileDome((stations - 1) % 3)
				until(
					p.viewer,
					"/projects/"+p.project+"/registration",
					func(g report.Registration) bool { return g.RegisteringJobID != nil },
				)
				took = append(took, p.askStatus(50, pause, func() { p.registered(stations) })...)
				p.viewer.ended(j, api.Succeeded)
			}
			b.ReportMetric(geom.Quantile(took, 0.5), "p50-ms")
			b.ReportMetric(geom.Quantile(took, 0.99), "p99-ms")
			b.ReportMetric(float64(len(took)), "requests")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// askStatus returns how many milliseconds each request took while during ran.
func (p *processRig) askStatus(clients int, pause time.Duration, during func()) (took []float64) {
	var mu sync.Mutex
	var asking sync.WaitGroup
	over := make(chan struct{})
	for i := range clients {
		asking.Go(func() {
			for wait := pause * time.Duration(i) / time.Duration(clients); ; wait = pause {
				select {
				case <-over:
					return
				case <-time.After(wait):
				}
				began := time.Now()
				p.viewer.ok("GET /status", nil)
				ms := time.Since(began).Seconds() * 1000
				mu.Lock()
				took = append(took, ms)
				mu.Unlock()
			}
		})
	}
	during()
	close(over)
	asking.Wait()
	return took
}
