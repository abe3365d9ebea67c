//go:build !race

package gauge

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// carPark is seven real scans at their reference poses. warp, if set, moves each point of the site.
func carPark(t *testing.T, warp func(geom.Vec) geom.Vec) Survey {
	text, err := os.ReadFile(testenv.Data(t, "trimblex9/garage/reference.json"))
	require.NoError(t, err)
	var reference struct {
		Stations []struct {
			File string
			Pose report.Matrix
		}
	}
	require.NoError(t, json.Unmarshal(text, &reference))
	scans := map[string][]geom.Vec{}
	s := surveyOfScans(scans)
	for i, known := range reference.Stations {
		st := report.Station{Station: i + 1, ScanID: known.File, Verdict: report.Confirmed, Level: report.LevelAgreed}
		st.Place(known.Pose.Pose())
		s.Registration.Stations = append(s.Registration.Stations, st)
		scans[known.File] = warped(t, sitetest.File(testenv.Data(t, "trimblex9/garage/"+known.File)), st.Pose(), warp)
	}
	return s
}

func surveyOfScans(scans map[string][]geom.Vec) Survey {
	open := func(id string) station.Source { return station.Points(scans[id]) }
	return Survey{Open: open, Prepared: func(ctx context.Context, id string) (*station.Station, error) {
		return station.Prepare(ctx, open(id))
	}}
}

func warped(t *testing.T, source station.Source, pose geom.Pose, warp func(geom.Vec) geom.Vec) (all []geom.Vec) {
	out, back := pose.Motion(), pose.Inverse().Motion()
	require.NoError(t, source(t.Context(), func(points []geom.Vec) error {
		for _, p := range points {
			if warp != nil {
				p = back.Point(warp(out.Point(p)))
			}
			all = append(all, p)
		}
		return nil
	}))
	return all
}

// Nothing of the car park was taped, so two sets of stations that share none are held against each other.
func TestRealHeadroomIsTheSameFromOtherStations(t *testing.T) {
	t.Parallel()
	halves := [2]Survey{carPark(t, nil)}
	halves[1] = halves[0]
	for i := range halves {
		inOther := func(st report.Station) bool { return st.Station%2 != i }
		halves[i].Registration.Stations = slices.DeleteFunc(slices.Clone(halves[i].Registration.Stations), inOther)
	}
	var gapsMM []float64
	covered := 0
	for k := range 24 {
		x, y := 0.3*float64(k)+float64(k%3), float64(k)
		ask := Request{Kind: Distance, Points: [][]float64{{x, y, -1.36}, {x, y, 1.09}}, Snap: []Snap{Plane}}
		a, errA := halves[0].distance(t.Context(), ask)
		b, errB := halves[1].distance(t.Context(), ask)
		if errA != nil || errB != nil || a.Distance.UncertaintyMM == nil || b.Distance.UncertaintyMM == nil {
			continue
		}
		gap := 1000 * math.Abs(a.Distance.LengthM-b.Distance.LengthM)
		gapsMM = append(gapsMM, gap)
		if gap <= math.Hypot(*a.Distance.UncertaintyMM, *b.Distance.UncertaintyMM) {
			covered++
		}
	}
	require.GreaterOrEqual(t, len(gapsMM), 12)
	const text = "%d places: %.1f mm apart at the median and %.1f at worst; the uncertainties cover %d"
	t.Logf(text, len(gapsMM), geom.Median(gapsMM), slices.Max(gapsMM), covered)
	assert.Less(t, geom.Median(gapsMM), 3.0)
	assert.GreaterOrEqual(t, geom.Share(covered, len(gapsMM)), 0.9)
}

func TestALeanThatIsAddedToARealWallIsFound(t *testing.T) {
	t.Parallel()
	const lean = 0.004
	ask := Request{Kind: Plumb, Points: [][]float64{{15.81, 15.05}, {12.24, 6.75}}, Levelled: true}
	inwards := report.Face{From: ask.at(0).XY(), To: ask.at(1).XY()}.Outward().At(0)
	before := measure(t, carPark(t, nil), ask).Plumb.Answer
	after := measure(t, carPark(t, func(p geom.Vec) geom.Vec {
		if p.Sub(ask.at(0)).Dot(inwards) < 0.5 {
			return p.Add(inwards.Scale(lean * p.Z))
		}
		return p
	}), ask).Plumb.Answer
	require.NotNil(t, before)
	require.NotNil(t, after)
	t.Logf("%.2f mm/m more", after.LeanMMPerM-before.LeanMMPerM)
	assert.InDelta(t, 1000*lean, after.LeanMMPerM-before.LeanMMPerM, 0.5)
}

func TestAnyRequestOfRealScansIsAnsweredOrRefused(t *testing.T) {
	t.Parallel()
	scans := map[string][]geom.Vec{}
	s := surveyOfScans(scans)
	for i, name := range []string{"room/scan1.ply", "room/scan2.ply", "garage/station00.ply", "tilted/scan1.ply"} {
		scans[name] = warped(t, sitetest.File(testenv.Data(t, "trimblex9/"+name)), geom.Pose{}, nil)
		s.Registration.Stations = []report.Station{{Station: 1, ScanID: name, Verdict: report.Frame}}
		s.Registration.Stations[0].Place(geom.Pose{})
		if i == 0 { // a ragged gap, of which no hole is left
			answerOrRefusal(t, s, Request{Kind: Opening, Points: [][]float64{{-2.5491271, 1.43226504, 1.52989197}}})
		}
		for seed := range sitetest.Seeds(1) {
			between := sitetest.Between(10*seed + uint64(i))
			pick := func() []float64 {
				p := scans[name][int(between(0, float64(len(scans[name]))))]
				return []float64{p.X, p.Y, p.Z}
			}
			one, two := [][]float64{pick()}, [][]float64{pick(), pick()}
			for _, r := range []Request{
				{Kind: Distance, Points: two, Snap: []Snap{Point, Plane, Corner}[seed%2:][:2]},
				{Kind: Section, Points: two},
				{Kind: Elevation, Points: two},
				{Kind: Plumb, Points: two},
				{Kind: Flatness, Points: one},
				{Kind: Opening, Points: one},
			} {
				require.NotPanics(t, func() { answerOrRefusal(t, s, r) }, "%s: %+v", name, r)
			}
		}
	}
}

func answerOrRefusal(t *testing.T, s Survey, r Request) {
	result, err := s.Measure(t.Context(), r)
	if err != nil {
		assert.ErrorAs(t, err, new(Refusal), "%+v", r)
		return
	}
	_, err = json.Marshal(result.Gauging)
	assert.NoError(t, err, "a figure is no number: %+v", r)
	assert.NotRegexp(t, "NaN|Inf", result.Title+string(result.DXF))
	if result.Opening != nil {
		assert.Nil(t, result.Opening.WidthMM, "these scans are too thin or noisy for a size: %+v", r)
	}
}
