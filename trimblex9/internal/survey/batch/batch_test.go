//go:build !race

package batch_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

type folder struct {
	filedir.Dir
	t        *testing.T
	progress []float64
}

func (f *folder) write(name string, scans ...cloud.Scan) {
	to, err := format.ForFile(name)
	require.NoError(f.t, err)
	out, err := os.Create(filepath.Join(f.Path(), name))
	require.NoError(f.t, err)
	defer out.Close()
	_, err = to.Write(f.t.Context(), out, scans)
	require.NoError(f.t, err)
}

func (f *folder) survey(names ...string) (*batch.Result, error) {
	return f.run(batch.Job{Names: names})
}

func (f *folder) run(job batch.Job) (*batch.Result, error) {
	job.Open = f.Open
	job.Create = func(name string) (*filedir.File, error) { return f.Create(name, true) }
	job.Progress = func(_ string, done float64) { f.progress = append(f.progress, done) }
	return job.Run(f.t.Context())
}

func (f *folder) cloud(name string) cloud.Cloud {
	file, err := f.Open(name)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { assert.NoError(f.t, file.Close()) })
	contents, err := format.Open(file)
	require.NoError(f.t, err)
	return contents.Cloud
}

// checkClouds checks that each scan of project.e57 is at its station, and has that station's points in merged.las.
func (f *folder) checkClouds(registration report.Registration, want ...cloud.About) {
	merged := make([]cloud.Extent, len(want))
	require.NoError(f.t, f.cloud("merged.las").Points(f.t.Context(), func(points []cloud.Point) error {
		for i, p := range points {
			merged[p.Station-1].Add(points[i : i+1])
		}
		return nil
	}))
	project := f.cloud("project.e57")
	require.Len(f.t, project, len(want))
	for i, scan := range project {
		assert.Equal(f.t, want[i], scan.About)
		assert.InDeltaSlice(f.t, registration.Stations[i].XYZ[:], scan.Pose.Shift[:], 1e-4)
		var own cloud.Extent
		require.NoError(f.t, project[i:i+1].Points(f.t.Context(), func(points []cloud.Point) error {
			own.Add(points)
			return nil
		}))
		assert.Equal(f.t, merged[i].Points, own.Points)
		assert.InDeltaSlice(f.t, merged[i].Max[:], own.Max[:], 2e-4)
	}
}

func TestStationsFromMixedFilesMergeOntoTheWalls(t *testing.T) {
	site, places := world.Furnished(1, 8, 6, 3)
	first := sitetest.Tripod(site, places[0], 0.02, 1)
	a := sitetest.Scan(sitetest.Dome(site, first))
	b := sitetest.Scan(sitetest.Dome(site, sitetest.Tripod(site, places[1], 0.02, 2)))
	c := sitetest.Scan(sitetest.Dome(site, sitetest.Tripod(site, places[2], 0.02, 3)))
	// c lies on its side in the file, far away, and its pose levels it.
	onItsSide := cloud.Matrix{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}
	c.Pose = cloud.Pose{Turn: onItsSide}
	c.Points = cloud.Cloud{c}.Points
	c.Pose = cloud.Pose{Turn: onItsSide.Transposed(), Shift: [3]float64{500_000, 5_400_000, 300}}
	b.About = cloud.About{Name: "Hall", Vendor: "Acme", Taken: time.Date(2020, 2, 3, 4, 5, 6, 0, time.UTC)}
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("a.ply", a)
	f.write("two.e57", b, c)

	result, err := f.run(batch.Job{Names: []string{"a.ply", "two.e57"}, Poses: batch.Afresh})
	require.NoError(t, err)
	assert.True(t, slices.IsSorted(f.progress))
	assert.Contains(t, result.String(), "Station 3 (two.e57#2): confirmed")
	assert.Len(t, result.Paths, len(handover.Always)+3, "and a plan's three")
	data, err := f.ReadFile("registration.json", 1<<20)
	require.NoError(t, err)
	var written report.Registration
	require.NoError(t, json.Unmarshal(data, &written))
	assert.Equal(t, result.Registration, written)

	var room geom.Bounds
	var count int64
	require.NoError(t, sitetest.File(filepath.Join(f.Path(), "merged.las"))(t.Context(), func(points []geom.Vec) error {
		for _, p := range points {
			room.Add(first.Pose.Motion().XY(p.XY()))
			count++
		}
		return nil
	}))
	var given cloud.Extent
	require.NoError(
		t,
		cloud.Cloud{a, b, c}.Points(t.Context(), func(points []cloud.Point) error { given.Add(points); return nil }),
	)
	assert.Equal(t, given.Points, count)
	assert.InDelta(t, 0, room.Size().Dist(geom.XY{8, 6}), 0.02)

	f.checkClouds(written, cloud.About{Name: "a"}, b.About, cloud.About{Name: "Scan 2"})

	f.write("copy.ply", a)
	f.write("map.las", cloud.Scan{Points: cloud.Of([]cloud.Point{{X: math.Pi, Y: 5_400_000}})})
	f.write("feet.las", cloud.Scan{Points: a.Points, System: &cloud.System{WKT: `LOCAL_CS["site",UNIT["foot",0.3048]]`}})
	f.write("empty.ply", cloud.Scan{Points: cloud.Of(nil)})
	for name, want := range map[string]string{
		"copy.ply": "the same scan", "map.las": "map.las: not a station", "empty.ply": "no points",
		"merged.las": "would be replaced", "feet.las": "is in ft", "plan.png": "plan.png", "absent.tzf": "absent.tzf",
	} {
		_, err = f.survey("a.ply", name)
		assert.ErrorContains(t, err, want)
	}
	after, err := f.ReadFile("registration.json", 1<<20)
	require.NoError(t, err)
	assert.Equal(t, data, after, "a failed survey leaves the last one alone")
}
