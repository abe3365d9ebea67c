//go:build !race

package floorplan_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/floorplan"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// realPlan is that of a folder of real scans, from its reference poses. There is no true plan of any.
func realPlan(t *testing.T, folder string) report.FloorPlan {
	var reference struct {
		Stations []struct {
			File string
			Pose report.Matrix
		}
	}
	data, err := os.ReadFile(testenv.Data(t, "trimblex9/"+folder+"/reference.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &reference))
	var stations []floorplan.Station
	var sources []station.Source
	for i, s := range reference.Stations {
		sources = append(sources, sitetest.File(testenv.Data(t, "trimblex9/"+folder+"/"+s.File)))
		prepared, err := station.Prepare(t.Context(), sources[i])
		require.NoError(t, err)
		placed := station.Placed{Station: prepared, Number: i, Pose: s.Pose.Pose()}
		stations = append(stations, floorplan.Station{Placed: placed})
	}
	plan, err := floorplan.Find(t.Context(), stations, func(number int) station.Source { return sources[number] })
	require.NoError(t, err)
	return plan
}

// Its points show a room of 10.6 by 4.6 m, with wide openings to two more that were only glimpsed.
func TestARealRoomEndsAtItsLintels(t *testing.T) {
	t.Parallel()
	room := onlyRoom(t, realPlan(t, "room"))
	assert.True(t, room.Enclosed)
	assert.InDelta(t, 10.6*4.6, room.AreaM2, 1)
}

// Its points show one hall that goes on past the scans, with beams, parked cars and eleven columns that stand free.
func TestARealCarParkIsOneOpenRoomWithColumnsAndNoCars(t *testing.T) {
	t.Parallel()
	plan := realPlan(t, "garage")
	room := onlyRoom(t, plan)
	assert.False(t, room.Enclosed)
	assert.Empty(t, plan.Storeys[0].Stairs)
	assert.GreaterOrEqual(t, len(room.Holes), 11)
	for _, hole := range room.Holes {
		assert.Less(t, min(hole[0].Dist(hole[1]), hole[1].Dist(hole[2])), 1.0, "%.1f", geom.BoundsOf(hole...))
	}
	require.Len(t, plan.Storeys[0].Openings, 3, "a door and two windows, and no space under a beam")
	for _, o := range plan.Storeys[0].Openings {
		assert.Less(t, o.WidthM, 2.5, o.Name)
	}
}
