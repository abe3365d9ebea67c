package bridge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

func TestASignOffDoesNotCoverLaterControl(t *testing.T) {
	r := newRig(t)
	r.scan(r.dome())
	r.registered(1)
	project := "/projects/" + r.project
	control := api.ControlRequest{CSV: "name,station,east,north,height\nA,1,0,0,0\nB,2,9,0,0\n"}
	declareReady := func() { r.agent.ok("POST "+r.missionPath()+"/ready", api.ReadyRequest{Summary: "Done"}) }
	warnings := func() []string {
		r.agent.job("POST "+project+"/handover", nil)
		return get[api.Handover](r.viewer, project+"/handover").Warnings
	}
	r.setMission(`{"target_id": "a", "name": "Roof", "status": "declined", "note": "too high"}`)
	r.agent.ok("PUT "+project+"/control", control)
	declareReady()
	r.agent.ok("DELETE "+project+"/control", nil)
	assert.Equal(t, api.Active, get[api.Mission](r.viewer, r.missionPath()).State)

	declareReady()
	r.person.ok("POST "+r.missionPath()+"/sign-off", nil)
	require.Empty(t, warnings())
	r.agent.ok("PUT "+project+"/control", control)
	assert.Equal(
		t,
		[]string{"The control or a measurement changed after the sign-off, which does not cover that."},
		warnings(),
	)
}
