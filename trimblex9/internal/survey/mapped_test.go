package survey

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func TestTheMapsOfASiteThatWasScannedOverAndOverLoseNothing(t *testing.T) {
	t.Parallel()
	made := sitetest.Example(t, "storeys")
	var once []station.Placed
	for i, stop := range made.Stops {
		once = append(once, sitetest.Placed(t, made.Site, i+1, sitetest.Scanner{Pose: stop.Pose, Step: 0.012}))
	}
	site := &Site{state: &State{}, trusted: once}
	whole, err := site.FloorPlan(t.Context(), geom.Pose{}, nil)
	require.NoError(t, err)
	require.Len(t, whole.Storeys, 2)

	for patches := 0; patches <= mapPatches; {
		again := once[len(site.trusted)%len(once)]
		again.Number = len(site.trusted) + 1
		site.trusted = append(site.trusted, again)
		patches += len(again.Patches)
	}
	chosen, _ := choose(site.trusted)
	assert.LessOrEqual(t, len(chosen), len(once))
	require.NoError(t, site.mapStoreys(t.Context(), &State{}))
	storeys := site.state.Storeys
	require.Len(t, storeys, 2)
	for i, want := range whole.Storeys {
		require.Len(t, storeys[i].Rooms, len(want.Rooms))
		for k, room := range want.Rooms {
			assert.InEpsilon(t, room.AreaM2, storeys[i].Rooms[k].AreaM2, 0.005)
		}
		assert.Len(t, storeys[i].Openings, len(want.Openings))
		for _, first := range want.Stations {
			assert.Contains(t, storeys[i].Stations, first+len(once), "its repeat stood on the same storey")
		}
	}

	const marked = 99
	previous := *site.state
	previous.Storeys[0].FloorM = marked
	joining := once[0]
	joining.Number = len(site.trusted) + 1
	site.trusted = append(site.trusted, joining)
	require.NoError(t, site.mapStoreys(t.Context(), &previous))
	assert.Equal(t, float64(marked), site.state.Storeys[0].FloorM, "one that adds no wall leaves the plan as it was")
	assert.Contains(t, site.state.Storeys[0].Stations, joining.Number)
	site.trusted[1].Pose.Shift.X += 0.01
	require.NoError(t, site.mapStoreys(t.Context(), &previous))
	assert.InDelta(t, whole.Storeys[0].FloorM, site.state.Storeys[0].FloorM, 0.01, "one that moves does not")
}
