//go:build !race

package gauge

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestEachStoreyIsMeasuredByItself(t *testing.T) {
	t.Parallel()
	site, down, up := sitetest.TwoFloors(0.012)
	leanUpstairs := func(p geom.Vec) geom.Vec {
		p.Y += 0.004 * max(0, p.Z-2.8)
		return p
	}
	scans := map[string][]geom.Vec{}
	s := surveyOfScans(scans)
	for i, scanner := range []sitetest.Scanner{down, up, down, up} {
		scanner.Pose.Shift.X += float64(i / 2)
		st := report.Station{Station: i + 1, ScanID: strconv.Itoa(i), Verdict: report.Confirmed, Level: report.LevelKnown}
		st.Place(scanner.Pose)
		s.Registration.Stations = append(s.Registration.Stations, st)
		scans[st.ScanID] = warped(t, sitetest.Dome(site, scanner), scanner.Pose, leanUpstairs)
	}
	s.Registration.Walls = []report.Wall{
		{WallID: "down", From: geom.XY{4, -3}, To: geom.XY{-4, -3}, ZM: [2]float64{0, 2.6}},
		{WallID: "up", From: geom.XY{4, -3}, To: geom.XY{-4, -3}, ZM: [2]float64{2.8, 5.4}},
	}

	below := measure(t, s, Request{Kind: Plumb, WallID: "down"})
	above := measure(t, s, Request{Kind: Plumb, Points: [][]float64{{4, -3, 4}, {-4, -3, 4}}})
	assert.InDelta(t, 0, below.Plumb.Answer.LeanMMPerM, 0.2)
	assert.InDelta(t, 4, above.Plumb.Answer.LeanMMPerM, 0.2)
	assert.Equal(t, []int{2, 4}, above.Stations)
	refused(t, s, Request{Kind: Plumb, Points: [][]float64{{4, -3}, {-4, -3}}}, "several storeys")

	for i := range s.Registration.Stations {
		s.Registration.Stations[i].Level = report.LevelSolved // as when no scan ties the floors that a file placed
	}
	vouched := measure(t, s, Request{Kind: Plumb, WallID: "up", Levelled: true})
	assert.InDelta(t, 4, vouched.Plumb.Answer.LeanMMPerM, 0.2)

	assert.ElementsMatch(t, []int{2, 4}, measure(t, s, Request{Kind: Elevation, WallID: "up"}).Stations)

	refused(t, s, Request{Kind: Flatness, Points: [][]float64{{1, 0}}}, "and 2.80 m there")
	floor := measure(t, s, Request{Kind: Flatness, Points: [][]float64{{1, 0, 2.8}}, RadiusM: 1})
	require.InDelta(t, 2.8, floor.Flatness.HeightM, 0.002)
}
