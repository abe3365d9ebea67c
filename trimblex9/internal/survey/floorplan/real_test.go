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

// There is no true plan of it. Its points show one open hall, with rows of columns, beams and parked cars.
func TestARealCarParkIsOneOpenRoomWithColumnsAndNoCars(t *testing.T) {
	t.Parallel()
	var reference struct {
		Stations []struct {
			File string
			Pose report.Matrix
		}
	}
	data, err := os.ReadFile(testenv.Data(t, "trimblex9/garage/reference.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &reference))
	var stations []floorplan.Station
	var sources []station.Source
	for i, s := range reference.Stations {
		sources = append(sources, sitetest.File(testenv.Data(t, "trimblex9/garage/"+s.File)))
		prepared, err := station.Prepare(t.Context(), sources[i])
		require.NoError(t, err)
		placed := station.Placed{Station: prepared, Number: i, Pose: s.Pose.Pose()}
		stations = append(stations, floorplan.Station{Placed: placed})
	}
	plan, err := floorplan.Find(t.Context(), stations, func(number int) station.Source { return sources[number] })
	require.NoError(t, err)
	room := onlyRoom(t, plan)
	assert.False(t, room.Enclosed)
	assert.Empty(t, plan.Storeys[0].Stairs)
	assert.GreaterOrEqual(t, len(room.Holes), 6)
	for _, hole := range room.Holes {
		assert.Less(t, min(hole[0].Dist(hole[1]), hole[1].Dist(hole[2])), 1.0, "%.1f", geom.BoundsOf(hole...))
	}
	for _, o := range plan.Storeys[0].Openings {
		assert.Less(t, o.WidthM, 1.5, "%s is the space under a beam", o.Name)
	}
}
