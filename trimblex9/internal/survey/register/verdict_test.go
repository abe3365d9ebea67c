package register

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func verdicts(stations []report.Station) (list []report.Verdict) {
	for _, s := range stations {
		list = append(list, s.Verdict)
	}
	return list
}

func TestPlantedErrors(t *testing.T) {
	site, places := world.Furnished(1, 8, 6, 4)
	var stations []Station
	for i, at := range places {
		s := sitetest.Placed(t, site, i+1, sitetest.Tripod(site, at, 0.02, uint64(i)))
		stations = append(stations, Station{Number: s.Number, ScanID: s.ScanID, Station: s.Station})
	}
	run := func(known []Pair) (report.Registration, []Pair) {
		r, pairs, err := Run(t.Context(), stations, known, func(float64) {})
		require.NoError(t, err)
		return r, pairs
	}
	honest, pairs := run(nil)
	require.Equal(t, slices.Repeat([]report.Verdict{report.Confirmed}, 4), verdicts(honest.Stations))
	// planted moves station 4 in the fits of its last few pairs.
	planted := func(count int, by geom.Vec) report.Registration {
		wrong := slices.Clone(pairs)
		for i := len(wrong) - count; i < len(wrong); i++ {
			wrong[i].Fits = slices.Clone(wrong[i].Fits)
			wrong[i].Fits[0].Pose = wrong[i].Fits[0].Pose.Mul(geom.Pose{Shift: by})
		}
		r, _ := run(wrong)
		return r
	}

	r := planted(3, geom.Vec{X: 0.05, Y: 0.03, Z: 0.03})
	assert.Equal(
		t,
		[]report.Verdict{report.Confirmed, report.Confirmed, report.Confirmed, report.Doubtful},
		verdicts(r.Stations),
	)
	assert.Contains(t, strings.Join(r.Stations[3].Reasons, "; "), "of 3 neighbours have shared surfaces over 20 mm apart")

	r = planted(3, geom.Vec{X: 1.5})
	assert.False(t, r.Stations[3].Verdict.Trusted())

	r = planted(1, geom.Vec{X: 0.2})
	assert.True(t, r.Pairs[len(r.Pairs)-1].Outlier)
	assert.True(t, r.Stations[3].Pose().Near(honest.Stations[3].Pose(), 0.001, 0.003*geom.Degree), r.Stations[3].Pose())
}

func TestALoopThatHangsOnOneTie(t *testing.T) {
	n := &network{group: make([]int, 8), poses: make([]geom.Pose, 8)}
	for i := range 8 {
		n.stations = append(n.stations, Station{Number: i + 1, ScanID: strconv.Itoa(i)})
	}
	var bonds []bond
	for _, tie := range [][2]int{{0, 1}, {0, 2}, {1, 2}, {0, 3}, {2, 3}, {3, 4}, {4, 5}, {4, 6}, {5, 6}, {0, 7}} {
		bonds = append(bonds, bond{edge: edge{&Pair{}, tie[0], tie[1]}})
	}
	c, g := report.Confirmed, report.Grouped
	assert.Equal(t, []report.Verdict{c, c, c, c, g, g, g, report.Single}, verdicts(n.judge(0, bonds, nil)))

	agree := []float64{0.001, 0.002}
	support := []audit{{edge: edge{&Pair{}, 2, 4}, surface: agree}, {edge: edge{&Pair{}, 3, 5}, surface: agree}}
	assert.Equal(t, g, n.judge(0, bonds, support[:1])[5].Verdict)
	assert.Equal(t, c, n.judge(0, bonds, support)[5].Verdict)
}
