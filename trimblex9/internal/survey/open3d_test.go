//go:build !race

package survey_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func BenchmarkCarPark(b *testing.B) {
	c := loadCarPark(b)
	for b.Loop() {
		registerPoints(b, c.scans...)
	}
}

// BenchmarkPairsBesideOpen3D times every car-park pair with 30% overlap, from points in memory to a pose,
// here and in Open3D at two sizes of voxel. A pose within 10 cm and 0.3° counts as placed.
func BenchmarkPairsBesideOpen3D(b *testing.B) {
	c, python := loadCarPark(b), cmp.Or(os.Getenv("OPEN3D_PYTHON"), "python3")
	run := func(name string, place func(b *testing.B, i, j int) (geom.Pose, float64)) {
		b.Run(name, func(b *testing.B) {
			var pairs, placed, seconds float64
			for b.Loop() {
				for _, pair := range c.Pairs {
					if pair.Overlap < 0.3 {
						continue
					}
					pose, took := place(b, pair.A, pair.B)
					pairs, seconds = pairs+1, seconds+took
					if offsetOf(pose, c.pose(pair.A).To(c.pose(pair.B))).within(0.1, 0.3) {
						placed++
					}
				}
			}
			b.ReportMetric(seconds/pairs, "s/pair")
			b.ReportMetric(100*placed/pairs, "%placed")
		})
	}
	run("survey", func(b *testing.B, i, j int) (geom.Pose, float64) {
		start := time.Now()
		return registerPoints(b, c.scans[i], c.scans[j]).Registration.Stations[1].Pose(), time.Since(start).Seconds()
	})
	if exec.Command(python, "-c", "import open3d").Run() != nil {
		b.Skip("Open3D is not installed: run make setup-bench, or set OPEN3D_PYTHON")
	}
	for _, voxel := range []string{"0.2", "0.5"} {
		run("open3d-"+voxel+"m", func(b *testing.B, i, j int) (pose geom.Pose, seconds float64) {
			file := func(k int) string { return testenv.Data(b, "trimblex9/garage/"+c.Stations[k].File) }
			out, err := exec.Command(python, "testdata/open3d_pair.py", voxel, file(i), file(j)).Output()
			require.NoError(b, err)
			lines := strings.Split(strings.TrimSpace(string(out)), "\n") // its warnings come first
			_, err = fmt.Sscan(lines[len(lines)-1], &seconds, &pose.Turn, &pose.Shift.X, &pose.Shift.Y, &pose.Shift.Z)
			require.NoError(b, err)
			return pose, seconds
		})
	}
}
