//go:build !race

package survey_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func realPoints(t testing.TB, name string) (points []geom.Vec) {
	require.NoError(t, sitetest.File(testenv.Data(t, "trimblex9/"+name))(t.Context(), func(batch []geom.Vec) error {
		points = append(points, batch...)
		return nil
	}))
	return points
}

func registerPoints(t testing.TB, scans ...[]geom.Vec) *survey.State {
	inputs, err := parallel.Map(t.Context(), len(scans), func(i int) (survey.Input, error) {
		prepared, err := station.Prepare(t.Context(), station.Points(scans[i]))
		return survey.Input{Number: i + 1, ScanID: fmt.Sprint(i), Station: prepared}, err
	})
	require.NoError(t, err)
	state, err := survey.Register(t.Context(), inputs, survey.Options{})
	require.NoError(t, err)
	return state
}

// carPark is seven real scans, with poses from a joint adjustment made by other software.
type carPark struct {
	Stations []struct {
		File string
		Pose report.Matrix
	}
	Pairs []struct {
		A, B    int
		Overlap float64
	}
	scans [][]geom.Vec
}

func loadCarPark(t testing.TB) (c carPark) {
	data, err := os.ReadFile(testenv.Data(t, "trimblex9/garage/reference.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &c))
	for _, s := range c.Stations {
		c.scans = append(c.scans, realPoints(t, "garage/"+s.File))
	}
	return c
}

func (c carPark) pose(i int) geom.Pose { return c.Stations[i].Pose.Pose() }

func TestTheCarParkAtAnyHeadingsHeightsAndOrder(t *testing.T) {
	c := loadCarPark(t)
	var worst offset
	var worstMedian float64
	for seed := range sitetest.Seeds(1) {
		order, between := rand.New(rand.NewPCG(seed, 0)).Perm(len(c.scans)), sitetest.Between(seed)
		scans, truth := make([][]geom.Vec, len(order)), make([]geom.Pose, len(order))
		for i, place := range order {
			// The scans were all taken from one height.
			change := geom.Pose{Turn: between(-math.Pi, math.Pi), Shift: geom.Vec{Z: between(-0.5, 0.5)}}
			for _, p := range c.scans[i] {
				scans[place] = append(scans[place], change.Motion().Point(p))
			}
			truth[place] = c.pose(i).Mul(change.Inverse())
		}
		r := registerPoints(t, scans...).Registration
		for _, s := range r.Stations {
			require.Equal(t, report.Confirmed, s.Verdict, "seed %d: %v", seed, s.Reasons)
			assert.Equal(t, report.LevelAgreed, s.Level, "free tilts would bend it")
		}
		var errors []float64
		for _, pair := range c.Pairs {
			a, b := min(order[pair.A], order[pair.B]), max(order[pair.A], order[pair.B])
			if pair.Overlap < 0.3 {
				continue
			}
			assert.True(t, slices.ContainsFunc(r.Pairs, func(p report.Pair) bool {
				return p.Stations == [2]int{a + 1, b + 1} && p.ResolvedBy == "the pair alone" && !p.Outlier
			}), "seed %d: pair %v", seed, pair)
			off := offsetOf(r.Stations[a].Pose().To(r.Stations[b].Pose()), truth[a].To(truth[b]))
			worst, errors = worst.max(off), append(errors, off.metres)
		}
		worstMedian = max(worstMedian, geom.Median(errors))
	}
	t.Logf("pairs with 30%% overlap: median %.2f mm at most; worst %v", 1000*worstMedian, worst)
	assert.LessOrEqual(t, worstMedian, 0.001)
	assert.True(t, worst.within(0.003, 0.005), worst)
}

func TestARealRoomWhoseScansAreNotLevel(t *testing.T) {
	var reference carPark
	data, err := os.ReadFile(testenv.Data(t, "trimblex9/room/reference.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &reference))
	stations := registerPoints(t, realPoints(t, "room/scan1.ply"), realPoints(t, "room/scan2.ply")).Registration.Stations
	second := stations[1]
	require.Equal(t, report.Single, second.Verdict, second.Reasons)
	assert.Equal(t, report.LevelSolved, second.Level)
	off := offsetOf(stations[0].Pose().To(second.Pose()), reference.pose(1))
	t.Logf("%v from the reference; stated ±%g mm and %g°", off, *second.UncertaintyMM, *second.UncertaintyDeg)
	assert.True(t, off.within(0.015, 0.4), "twice what the reference itself varies by: %v", off)
	assert.True(t, off.within(*second.UncertaintyMM/1000, *second.UncertaintyDeg), off)
}

func TestRealScansThatMustNotBeTrusted(t *testing.T) {
	for _, c := range [][3]string{
		{"tilted/scan1.ply", "tilted/scan2.ply", "tilted"},
		{"tilted/scan2.ply", "tilted/scan1.ply", "tilted"},
		{"garage/station03.ply", "room/scan2.ply", "no fit"},
	} {
		second := registerPoints(t, realPoints(t, c[0]), realPoints(t, c[1])).Registration.Stations[1]
		assert.Equal(t, report.Unplaced, second.Verdict, c)
		assert.Contains(t, fmt.Sprint(second.Reasons), c[2])
	}
}
