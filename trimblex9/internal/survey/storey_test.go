package survey_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestAStoreyIsPlannedAndMappedWithoutTheOthers(t *testing.T) {
	t.Parallel()
	site, down, up := sitetest.TwoFloors(0.012)
	site.Block(geom.XY{1, -1}, 0, geom.XY{0.2, 4}, 2.8, 5.4)
	v := &visit{t: t, site: site, state: &survey.State{}}
	for i, scanner := range []sitetest.Scanner{down, up} {
		v.scan(scanner)
		st := report.Station{Station: i + 1, ScanID: v.inputs[i].ScanID, Verdict: report.Supplied}
		st.Place(scanner.Pose)
		v.state.Registration.Stations = append(v.state.Registration.Stations, st)
		v.state.Storeys = append(
			v.state.Storeys,
			report.Storey{Storey: i + 1, FloorM: 2.8 * float64(i), Stations: []int{i + 1}},
		)
	}
	upstairs := v.inputs[1]
	plan, err := v.asSite().Next(upstairs.ScanID, upstairs.Station, up.View(), nil)
	require.NoError(t, err)
	require.NotEmpty(t, plan.Candidates, "the floor below does not show what the partition hides")
	assert.Greater(t, plan.Candidates[0].SeesHiddenM2, 5.0)

	below := report.Face{From: geom.XY{4, -3}, To: geom.XY{-4, -3}, ZM: new(1.0)}
	plan, err = v.asSite().NextFor(upstairs.ScanID, up.View(), below)
	require.NoError(t, err)
	assert.Contains(t, plan.Reason, "another storey")
	assert.InDelta(t, 3.8, *v.state.LatestHeight(), 1e-9)

	maps := v.asSite()
	targets := []diagram.Target{{Name: "south", Face: below, Status: "open"}}
	assert.Equal(t, maps.Minimap(nil), maps.Minimap(targets))
	maps.Storey = 1
	assert.NotEqual(t, maps.Minimap(nil), maps.Minimap(targets))
}
