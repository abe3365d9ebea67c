package survey_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// coarse is five times the step of the scanner's quickest mode, in radians.
const coarse = 0.008

// visit is a simulated site being scanned.
type visit struct {
	t        testing.TB
	site     world.Site
	scanners []sitetest.Scanner
	inputs   []survey.Input
	state    *survey.State
}

func walk(t testing.TB, site world.Site, seed uint64, step float64, places ...geom.XY) *visit {
	v := &visit{t: t, site: site}
	for i, at := range places {
		v.scan(sitetest.Tripod(site, at, step, 100*seed+uint64(i)))
	}
	v.register()
	return v
}

func (v *visit) scan(sc sitetest.Scanner) {
	s := sitetest.Placed(v.t, v.site, len(v.inputs)+1, sc)
	v.scanners = append(v.scanners, sc)
	v.inputs = append(v.inputs, survey.Input{Number: s.Number, ScanID: s.ScanID, Station: s.Station, Levelled: true})
}

func (v *visit) register() report.Registration {
	var err error
	v.state, err = survey.Register(v.t.Context(), v.inputs, survey.Options{Previous: v.state})
	require.NoError(v.t, err)
	return v.state.Registration
}

func (v *visit) asSite() *survey.Site { return survey.NewSite(v.state, v.inputs) }

func (v *visit) count(verdicts ...report.Verdict) (n int) {
	for _, s := range v.state.Registration.Stations {
		if slices.Contains(verdicts, s.Verdict) {
			n++
		}
	}
	return n
}

func (v *visit) trusted() int { return v.count(report.Frame, report.Single, report.Confirmed) }

// fromTruth returns the pose that takes true coordinates into the project frame.
func (v *visit) fromTruth() geom.Pose {
	stations := v.state.Registration.Stations
	i := max(0, slices.IndexFunc(stations, func(s report.Station) bool { return s.Verdict.Trusted() }))
	return stations[i].Pose().Mul(v.scanners[i].Pose.Inverse())
}

func (v *visit) inFrame(face report.Face) report.Face { return face.Moved(v.fromTruth()) }

// worst returns the largest error among the trusted stations.
func (v *visit) worst() (worst offset) {
	for i, s := range v.state.Registration.Stations {
		if s.Verdict.Trusted() {
			worst = worst.max(v.errorOf(i))
		}
	}
	return worst
}

func (v *visit) errorOf(i int) offset {
	return offsetOf(v.state.Registration.Stations[i].Pose(), v.fromTruth().Mul(v.scanners[i].Pose))
}

type offset struct{ metres, degrees float64 }

func offsetOf(got, want geom.Pose) offset {
	return offset{got.Shift.Sub(want.Shift).Len(), got.To(want).Motion().Angle() / geom.Degree}
}

func (o offset) max(p offset) offset {
	return offset{max(o.metres, p.metres), max(o.degrees, p.degrees)}
}

func (o offset) within(metres, degrees float64) bool {
	return o.metres <= metres && o.degrees <= degrees
}

func (o offset) String() string { return fmt.Sprintf("%.2f mm, %.4f°", 1000*o.metres, o.degrees) }

func marshal(t testing.TB, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}

func TestAStoredStateSavesItsPairsAndKeepsWallIDs(t *testing.T) {
	site, places := world.Furnished(1, 8, 6, 3)
	v := walk(t, site, 1, 0.015, places[:2]...)
	before := v.state.Registration.Walls
	var stored survey.State
	require.NoError(t, json.Unmarshal([]byte(marshal(t, v.state)), &stored))

	v.scan(sitetest.Tripod(site, places[2], 0.015, 9))
	matched := 0
	count := func(phase string, _ float64) {
		if phase == "matching stations" {
			matched++
		}
	}
	after, err := survey.Register(t.Context(), v.inputs, survey.Options{Previous: &stored, Progress: count})
	require.NoError(t, err)
	assert.Equal(t, 2, matched, "only the new station's pairs")
	assert.Equal(t, 3, after.Registration.PairsTried)
	require.GreaterOrEqual(t, len(before), 4)
	for _, old := range before {
		now, ok := after.Wall(old.WallID)
		require.True(t, ok, old.WallID)
		assert.InDelta(t, 0, old.From.Sub(now.From).Dot(now.Face().Outward()), 0.02, old.WallID)
		assert.InDelta(t, 1, old.Face().Outward().Dot(now.Face().Outward()), 0.001, old.WallID)
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	many, err := survey.Register(t.Context(), v.inputs, survey.Options{})
	require.NoError(t, err)
	assert.Equal(
		t,
		marshal(t, after.Registration.Stations),
		marshal(t, many.Registration.Stations),
		"all at once or one by one",
	)
	runtime.GOMAXPROCS(1)
	one, err := survey.Register(t.Context(), walk(t, site, 1, 0.015, places[:2]...).inputs, survey.Options{})
	require.NoError(t, err)
	assert.Equal(t, marshal(t, stored), marshal(t, one), "on any number of threads")
}

func TestNoStationsAndAnEmptyScan(t *testing.T) {
	state, err := survey.Register(t.Context(), nil, survey.Options{})
	require.NoError(t, err)
	assert.Contains(t, state.Registration.Summary, "Not registered yet")
	assert.Contains(t, string(survey.NewSite(nil, nil).Minimap(nil).SVG()), "Not registered yet")

	v := &visit{t: t}
	v.scan(sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{Z: 100}}, Step: 0.05})
	v.scan(sitetest.Tripod(v.site, geom.XY{}, 0.02, 1))
	r := v.register()
	assert.Contains(t, r.Stations[1].Reasons[0], "with station 1: no walls in common; one scan does not go all round")
	assert.NotContains(t, marshal(t, v.state), "NaN")
	assert.NotEmpty(t, v.asSite().Plan(nil).Bounds())

	_, err = survey.Register(t.Context(), make([]survey.Input, survey.MaxStations+1), survey.Options{})
	assert.ErrorContains(t, err, "split the site")
}
