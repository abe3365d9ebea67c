//go:build !race

package bridge_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

const confirmSize = `
[[inputs]]
name = "scan"

[[steps]]
id = "measure"
kind = "action"
operation = "measureOpening"
arguments = { scan_id = "{{input.scan}}" }

[[steps]]
id = "confirm"
kind = "person"
instructions = "Is it right?"
needs = ["opening_width_mm", "opening_height_mm"]
propose_from = "measure"
`

// closeUp scans the room's first window, with some wall round it.
func (r *rig) closeUp(room *world.World) string {
	toScan := room.Stand(room.Spots[0], 1).Pose.Inverse().Motion()
	wall := room.Walls[2]
	window := wall.Windows[0]
	middle := toScan.Point(wall.Face().At(window.X + window.Width/2).At(window.Z + window.Height/2))
	const half = 0.35 // radians
	request := r.area()
	request.Mode = "STD_L2"
	request.Window = &api.Window{
		StartHA: tzf.Wrap(-math.Atan2(middle.Y, middle.X) - half),
		DeltaHA: 2 * half,
		StartVA: math.Atan2(math.Hypot(middle.X, middle.Y), middle.Z) - half,
		DeltaVA: 2 * half,
	}
	return r.scan(request)
}

func TestCorrectedSizeShowsEverywhere(t *testing.T) {
	room := world.Room()
	r := newRigIn(t, room, 0.4)
	scan := r.closeUp(room)
	request := r.recipe(confirmSize)
	request.Inputs = api.Object{"scan": scan}
	run := r.agent.at(call[api.Run](r.agent, "POST /runs", request), "confirm")
	path := fmt.Sprint("/measurements/", run.Steps[0].Output["measurement_id"])
	m := get[api.Measurement](r.viewer, path)
	require.NotNil(t, m.WidthMM, m.Checks)
	size := func(width, height any) api.StepAnswer {
		return answer("confirm", api.Object{"opening_width_mm": width, "opening_height_mm": height})
	}
	for _, verb := range []string{"advance", "propose"} {
		route := "POST /runs/" + run.RunID + "/" + verb
		r.person.refused(route, size(-745, 0), api.InvalidRequest, "opening_width_mm is -745; it must be above 0")
		r.person.refused(route, size(745, 0), api.InvalidRequest, "opening_height_mm is 0")
		r.person.refused(route, size(1e9, 900), api.InvalidRequest, "at most 300000")
		for _, slip := range []float64{0.001, 1 / 25.4, 0.1, 10} { // metres, inches, centimetres, a digit too many
			r.person.refused(route, size(*m.WidthMM, slip*float64(*m.HeightMM)), api.InvalidRequest, "the scanner measured")
		}
		r.person.refused(route, size("wide", 900), api.InvalidRequest, "must be a number")
	}

	r.setMission(fmt.Sprintf(`{"target_id": "w", "name": "Window", "status": "measured", "stations": [%q],
		"measurement_id": %q}`, scan, m.MeasurementID))
	r.agent.ok("POST "+r.missionPath()+"/ready", api.ReadyRequest{Summary: "Done"})
	r.person.ok("POST /runs/"+run.RunID+"/advance", size(*m.WidthMM+8, *m.HeightMM))
	words := fmt.Sprintf("operator corrected opening width mm from %d to %d", *m.WidthMM, *m.WidthMM+8)

	corrected := get[api.Measurement](r.viewer, path)
	assert.Equal(t, m.WidthMM, corrected.WidthMM)
	assert.Equal(t, []string{words}, api.Views(corrected.Corrections, api.Correction.String))
	run = r.agent.at(run, "")
	assert.Equal(t, corrected.Corrections, run.Interventions.Corrections)
	assert.Len(t, run.Steps[0].Output["corrections"], 1)
	assert.Contains(t, r.viewer.log(), "operator: "+words)
	mission := get[api.Mission](r.viewer, r.missionPath())
	assert.Equal(t, api.Active, mission.State, "it was declared ready with another size")
	assert.Contains(t, mission.Results[0].Text, words)
	assert.Len(t, mission.Results, 1)

	unlisted := r.setMission(`{"target_id": "a", "name": "Roof", "status": "declined", "note": "too high"}`).Results
	require.Len(t, unlisted, 1, "an opening that no target names is in the handover, so it is signed for")
	assert.Contains(t, unlisted[0].Text, words)
	r.agent.ok("POST "+r.missionPath()+"/ready", api.ReadyRequest{Summary: "Done"})
	r.agent.job("POST /scans/"+scan+"/measurements", api.MeasureRequest{})
	assert.Equal(t, api.Active, get[api.Mission](r.viewer, r.missionPath()).State)
}
