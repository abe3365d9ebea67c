//go:build !race

package bridge_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// bareHall looks the same turned half way round, so a second station fits in two places.
func bareHall() *world.World {
	return &world.World{Site: world.Hall(9, 6), Spots: []geom.XY{{-2, 1}, {1.5, -0.5}}}
}

func TestAPersonAcceptsOneOfAStationsPlaces(t *testing.T) {
	r := newRigIn(t, bareHall(), fine)
	path := "/projects/" + r.project + "/registration"
	choose := "POST " + path + "/choices"
	first := r.stationAt(0)
	earlier := r.registered(1)
	second := r.stationAt(1)
	seen := r.registered(2)
	require.Equal(t, report.Ambiguous, seen.Stations[1].Verdict)
	picture := r.viewer.ok("GET "+path+"/stations/2/places", nil)
	assert.True(t, bytes.HasPrefix(picture, []byte("\x89PNG")))
	r.viewer.refused("GET "+path+"/stations/1/places", nil, api.Conflict, "no places to choose from")
	inProject := api.ExportRequest{Frame: api.ProjectFrame}
	r.agent.refused("POST /scans/"+second+"/exports", inProject, api.Conflict, "no trusted place")

	truth := r.fromWorld(first).Mul(r.fromWorld(second).Inverse())
	places := seen.Stations[1].Places
	right := slices.IndexFunc(places, func(p report.Place) bool { return p.Matrix.Pose().Near(truth, 0.02, geom.Degree) })
	require.GreaterOrEqual(t, right, 0)
	accept := api.ChoiceRequest{Kind: report.Accept, Station: 2, Place: places[right].Place, Seen: earlier.UpdatedAt}
	r.agent.refused(choose, accept, api.Forbidden, "accept a station")
	r.person.refused(choose, accept, api.Conflict, "has changed since it was shown")
	accept.Seen = seen.UpdatedAt
	made := call[api.Steered](r.person, choose, accept)
	r.viewer.ended(made.Job, api.Succeeded)

	r.restart()
	r.agent.job("POST "+path, nil)
	steered := r.registered(2)
	r.assertTrue(steered)
	assert.Equal(t, report.Accepted, steered.Stations[1].Verdict)
	assert.Contains(t, fmt.Sprint(steered.Stations[1].Reasons), "operator accepted")
	assert.Equal(t, []api.Choice{made.Choice}, get[[]api.Choice](r.viewer, path+"/choices"))
	r.export(second, inProject)
	assert.Contains(t, r.viewer.log(), "The check station failed")

	takeBack := "DELETE " + path + "/choices/" + made.Choice.ChoiceID
	r.agent.refused(takeBack, nil, api.Forbidden, "another's choice")
	r.person.job(takeBack, nil)
	assert.Equal(t, report.Ambiguous, r.registered(2).Stations[1].Verdict)
}

func TestAnAgentSteers(t *testing.T) {
	r := newRigIn(t, world.Room(), fine)
	choices := "/projects/" + r.project + "/registration/choices"
	choose := func(c client, request api.ChoiceRequest) {
		r.viewer.ended(call[api.Steered](c, "POST "+choices, request).Job, api.Succeeded)
	}
	leaveOut := api.ChoiceRequest{Kind: report.LeaveOut, Station: 3, ConfirmedVia: "asked in the chat"}
	r.agent.refused("POST "+choices, leaveOut, api.Conflict, "not registered yet")
	r.stationAt(0)
	r.stationAt(1)
	third := r.stationAt(2)
	whole := r.registered(3)
	r.assertTrue(whole)
	for _, s := range whole.Stations[1:] {
		require.NotNil(t, s.UncertaintyMM)
		assert.NotNil(t, s.Matrix)
		assert.Equal(t, report.LevelKnown, s.Level)
	}
	r.agent.refused("POST "+choices, api.ChoiceRequest{Kind: report.Near, Station: 2}, api.InvalidRequest, "other station")

	choose(r.agent, leaveOut)
	choose(r.agent, leaveOut)
	r.otherAgent.refused("POST "+choices, leaveOut, api.Conflict, "agent left station 3 out already")
	assert.Equal(t, report.LeftOut, r.registered(3).Stations[2].Verdict)
	stored := get[[]api.Choice](r.viewer, choices)
	require.Len(t, stored, 1)
	assert.Empty(t, stored[0].ConfirmedVia, "an agent cannot claim that a person confirmed it")

	choose(r.agent, api.ChoiceRequest{Kind: report.Forbid, Station: 1, Other: 2})
	assert.False(t, r.registered(3).Stations[1].Verdict.Trusted())

	r.person.ok("DELETE /scans/"+third, nil, "X-Confirm", third)
	assert.Len(t, r.registered(2).Choices, 1)
	assert.Len(t, get[[]api.Choice](r.viewer, choices), 1)
}
