//go:build !race

package batch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// onTheMap takes a room to Swiss coordinates.
var onTheMap = geom.Pose{Turn: 0.6, Shift: geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 410}}

// mapped is a room whose scans carry their true poses on the map.
type mapped struct {
	*folder
	scans []cloud.Scan
	truth []geom.Pose
}

func newMapped(t *testing.T, stations int) *mapped {
	t.Parallel()
	m := &mapped{folder: &folder{Dir: filedir.New(t.TempDir()), t: t}}
	system, err := crs.Parse("EPSG:2056")
	require.NoError(t, err)
	site, places := world.Furnished(1, 8, 6, stations)
	for i, place := range places {
		tripod := sitetest.Tripod(site, place, 0.02, uint64(i+1))
		scan := sitetest.Scan(sitetest.Dome(site, tripod))
		m.truth = append(m.truth, onTheMap.Mul(tripod.Pose))
		scan.Pose = station.CloudPose(m.truth[i])
		scan.System = system
		m.scans = append(m.scans, scan)
	}
	return m
}

// assertMergedIsTheRoom takes the merged cloud back off the map.
func (m *mapped) assertMergedIsTheRoom() {
	f, err := m.Open("merged.las")
	require.NoError(m.t, err)
	defer f.Close()
	merged, err := format.Open(f)
	require.NoError(m.t, err)
	require.NotNil(m.t, merged.System())
	assert.Equal(m.t, "EPSG:2056", merged.System().Name)
	var got, want cloud.Extent
	measure := func(c cloud.Cloud, extent *cloud.Extent) {
		require.NoError(m.t, c.Points(m.t.Context(), func(points []cloud.Point) error {
			station.CloudPose(onTheMap.Inverse()).Apply(points)
			extent.Add(points)
			return nil
		}))
	}
	measure(merged.Cloud, &got)
	measure(m.scans, &want)
	assert.InDeltaSlice(m.t, want.Min[:], got.Min[:], 0.004)
	assert.InDeltaSlice(m.t, want.Max[:], got.Max[:], 0.004)
}

func (m *mapped) mustRun(job batch.Job) []report.Station {
	result, err := m.run(job)
	require.NoError(m.t, err)
	m.t.Log(result)
	return result.Registration.Stations
}

func TestSuppliedPosesAreKeptWithTheirSystem(t *testing.T) {
	m := newMapped(t, 3)
	m.write("site.e57", m.scans[:2]...)
	raw := m.scans[2]
	raw.Pose, raw.System = cloud.Pose{}, nil
	m.write("later.e57", raw)
	for i, s := range m.mustRun(batch.Job{Names: []string{"site.e57", "later.e57"}}) {
		tolerance := []float64{2e-5, 2e-5, 0.003}[i] // the last is not supplied, and joins the others
		assert.True(t, s.Verdict.Trusted(), s.Reasons)
		assert.True(t, s.Pose().Near(m.truth[i], tolerance, tolerance), "station %d is at %v", s.Station, s.Pose())
	}
	m.assertMergedIsTheRoom()
	drawing, err := m.ReadFile("floorplan-1.dxf", 1<<20)
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(drawing), "\n10\n26830"), "the plan's DXF lies over the clouds")

	afresh := m.mustRun(batch.Job{Names: []string{"site.e57"}, Poses: batch.Afresh})
	assert.Zero(t, afresh[0].Pose().Shift.Len())
	assert.True(t, afresh[0].Pose().To(afresh[1].Pose()).Near(m.truth[0].To(m.truth[1]), 0.003, 0.001))
}

func TestAWrongSuppliedPoseIsFlaggedOrRefined(t *testing.T) {
	m := newMapped(t, 4)
	m.scans[2].Pose.Shift[0] += 0.08
	m.write("site.e57", m.scans...)
	for _, s := range m.mustRun(batch.Job{Names: []string{"site.e57"}}) {
		assert.Equal(t, s.Station != 3, s.Verdict.Trusted(), "station %d: %v", s.Station, s.Reasons)
	}
	refined := m.mustRun(batch.Job{Names: []string{"site.e57"}, Poses: batch.Refine})
	assert.True(t, refined[2].Verdict.Trusted())
	assert.True(t, refined[0].Pose().To(refined[2].Pose()).Near(m.truth[0].To(m.truth[2]), 0.003, 0.001))
	assert.Less(t, refined[0].Pose().Shift.Sub(m.truth[0].Shift).Len(), 0.03, "it stays on the map")
}

func TestPosesThatOnlyLevelAreNotKept(t *testing.T) {
	m := newMapped(t, 2)
	for i := range m.scans {
		m.scans[i].Pose = cloud.Pose{Turn: cloud.Identity, Shift: [3]float64{0, 0, 1.5}}
	}
	m.write("raw.e57", m.scans...)
	stations := m.mustRun(batch.Job{Names: []string{"raw.e57"}})
	assert.True(t, stations[0].Pose().To(stations[1].Pose()).Near(m.truth[0].To(m.truth[1]), 0.003, 0.001))
	_, err := m.run(batch.Job{Names: []string{"raw.e57"}, CRS: "EPSG:2056"})
	assert.ErrorContains(t, err, "needs control points or supplied poses")
}

func TestControlPutsTheCloudOnTheMapDespiteABlunder(t *testing.T) {
	m := newMapped(t, 4)
	job := batch.Job{Control: "control.csv", CRS: "epsg:2056"}
	text := "name,station,east,north,height,instrument_height\n"
	for i, scan := range m.scans {
		scan.Pose, scan.System = cloud.Pose{}, nil
		job.Names = append(job.Names, fmt.Sprintf("scan-%c.ply", 'a'+i))
		m.write(job.Names[i], scan)
		at := m.truth[i].Shift
		taped := []float64{1.5, 1.55, 1.5, 1.5}[i]
		text += fmt.Sprintf("P%d,%s,%.4f,%.4f,%.4f,%g\n", i+1, job.Names[i], at.X, at.Y, at.Z-1.5, taped)
	}
	save := func(text string) {
		require.NoError(t, os.WriteFile(filepath.Join(m.Path(), job.Control), []byte(text), 0o600))
	}
	save(text)
	result, err := m.run(job)
	require.NoError(t, err)
	assert.Contains(t, result.String(), "P2 is a blunder: 50 mm")
	m.assertMergedIsTheRoom()

	save(strings.Replace(text, "scan-c", "scan-z", 1))
	m.progress = nil
	_, err = m.run(job)
	assert.ErrorContains(t, err, `control point "P3": there is no station "scan-z.ply"`)
	assert.Empty(t, m.progress, "it is refused before the work")
}
