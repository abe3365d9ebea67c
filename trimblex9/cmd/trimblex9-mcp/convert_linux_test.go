package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// roomDome writes a dome of the simulated room with about so many points.
func roomDome(b *testing.B, points float64, snappy bool) string {
	room := world.Room()
	path := filepath.Join(b.TempDir(), "dome.tzf")
	writeDome(b, path, room.Site, room.Stand(room.Spots[0], 1).Pose, points, snappy)
	return path
}

func writeDome(b *testing.B, path string, site world.Site, pose geom.Pose, points float64, snappy bool) {
	const height = 141 * geom.Degree
	step := math.Sqrt(2 * math.Pi * height / points)
	grid := tzf.Grid{Rows: int(height / step), Cols: int(2 * math.Pi / step), StepH: step, StepV: step}
	caster := site.Caster(pose, 30, 1)
	data, _ := tzf.Encode(
		tzf.Sweep{Grid: grid, Level: cloud.Identity, Snappy: snappy, Column: func(col int, cells []tzf.Cell) {
			ha := float64(col) * step
			beam := func(row float64) geom.Vec {
				return geom.Polar(-ha).Scale(math.Sin(row * step)).At(math.Cos(row * step))
			}
			caster.Fan(grid.Rows, step, beam, func(row int, _ geom.Vec, back world.Return) {
				cells[row] = tzf.Cell{Range: back.Range, HA: ha, VA: float64(row) * step, Intensity: uint8(255 * back.Brightness)}
			})
		}},
	)
	require.NoError(b, os.WriteFile(path, data, 0o600))
}

// usage is what a command took.
type usage struct{ seconds, cpuSeconds, peakMB float64 }

func (u usage) report(b *testing.B) {
	b.ReportMetric(u.cpuSeconds, "cpu-s")
	b.ReportMetric(u.peakMB, "peak-MB")
}

// measure runs a command, and returns its seconds and peak megabytes. GNU time
// starts it, since a child of this process would inherit this one's peak.
func measure(b *testing.B, command ...string) usage {
	start := time.Now()
	timed := append([]string{"-f", "%U %S %M"}, command...)
	out, err := exec.Command(testenv.Program(b, "time"), timed...).CombinedOutput()
	require.NoError(b, err, "%s", out)
	seconds := time.Since(start).Seconds()
	words := strings.Fields(string(out))
	var user, system, kB float64
	_, err = fmt.Sscan(strings.Join(words[len(words)-3:], " "), &user, &system, &kB)
	require.NoError(b, err)
	return usage{seconds: seconds, cpuSeconds: user + system, peakMB: kB * 1024 / 1e6}
}

func BenchmarkConvertDome(b *testing.B) {
	for _, tc := range []struct {
		name   string
		points float64
		snappy bool
	}{{"6.5M-snappy", 6.55e6, true}, {"6.5M-deflate", 6.55e6, false}, {"65M-snappy", 65.5e6, true}} {
		b.Run(tc.name, func(b *testing.B) {
			binary, dome := string(program(b)), roomDome(b, tc.points, tc.snappy)
			for b.Loop() {
				measure(b, binary, "convert", dome, dome+".las").report(b)
			}
		})
	}
}

func BenchmarkConvertBesidePDAL(b *testing.B) {
	binary, pdal, dome := string(program(b)), testenv.Program(b, "pdal"), roomDome(b, 6.55e6, true)
	for _, pair := range [][2]string{
		{".las", ".las"}, {".e57", ".las"}, {".laz", ".las"}, {".copc.laz", ".las"}, {".las", ".laz"}, {".las", ".copc.laz"},
	} {
		from, to := pair[0], pair[1]
		b.Run(from[1:]+"-to-"+to[1:], func(b *testing.B) {
			measure(b, binary, "convert", dome, dome+from)
			var ours, theirs float64
			for b.Loop() {
				used := measure(b, binary, "convert", dome+from, dome+".ours"+to)
				used.report(b)
				ours += used.seconds
				theirs += measure(b, pdal, "translate", dome+from, dome+".pdal"+to).seconds
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours/float64(b.N), "ours-s")
			b.ReportMetric(theirs/float64(b.N), "pdal-s")
		})
	}
}
