//go:build !race

package bridge_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// onGrid is where the client's grid has the simulated world.
var onGrid = geom.Pose{Turn: 0.6, Shift: geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 410}}

// controlRow gives a station's true centre on the grid, with an error to the east.
func (r *rig) controlRow(number int, scanID string, errorM float64) string {
	at := onGrid.Mul(r.fromWorld(scanID).Inverse()).Shift
	return fmt.Sprintf("P%d,%[1]d,%.4f,%.4f,%.4f\n", number, at.X+errorM, at.Y, at.Z)
}

func TestExportsComeOutInTheControlsCoordinates(t *testing.T) {
	r := newRigIn(t, world.Room(), fine)
	path := "/projects/" + r.project + "/control"
	const header = "name,station,east,north,height\n"
	first := r.stationAt(0)
	r.registered(1)
	inControl := api.ExportRequest{Frame: api.ControlFrame}
	r.agent.refused("POST /scans/"+first+"/exports", inControl, api.NotFound, "No such control")

	second := r.stationAt(1)
	third := r.stationAt(2)
	r.registered(3)
	good := header + r.controlRow(1, first, 0) + r.controlRow(2, second, 0) + r.controlRow(3, third, 0)
	later := api.ControlRequest{CSV: header + r.controlRow(8, first, 0) + r.controlRow(9, second, 0)}
	assert.Equal(t, api.NotFitted, call[api.Control](r.agent, "PUT "+path, later).Verdict)
	r.agent.refused("POST /scans/"+first+"/exports", inControl, api.Conflict, "cannot be fitted")

	fit := call[api.Control](r.agent, "PUT "+path, api.ControlRequest{CSV: good, CRS: "EPSG:2056"})
	require.Equal(t, report.ControlAgrees, fit.Verdict, fit.Summary)
	r.agent.refused("PUT "+path, later, api.Conflict, "keeps the control that it had")
	r.agent.refused("PUT "+path, api.ControlRequest{CSV: good, CRS: "EPSG:4326"}, api.InvalidRequest, "not in metres")
	r.agent.refused("PUT "+path, api.ControlRequest{CSV: "east\n1"}, api.InvalidRequest, "")
	r.agent.refused("PUT "+path, api.ControlRequest{}, api.InvalidRequest, "either points or csv")
	r.restart()
	assert.Equal(t, fit, get[api.Control](r.viewer, path))
	assert.Len(t, r.registered(3).Control.Points, 3)

	toWorld := onGrid.Inverse().Motion()
	for _, name := range format.Written() {
		inControl.Format = name
		e, file, points := r.export(second, inControl)
		farthest := 0.0
		for _, p := range points {
			farthest = max(farthest, math.Abs(toWorld.Point(geom.Vec{X: p.X, Y: p.Y, Z: p.Z}).X))
		}
		assert.InDelta(t, 4.5, farthest, 0.02, "%s: the points lie on the room's true end walls", name)
		assert.Equal(t, "EPSG:2056", e.CRS)
		contents, err := format.Read(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		assert.Equal(t, name != "ply", contents.System() != nil, name)
	}

	off := header + r.controlRow(1, first, 0) + r.controlRow(2, second, 0.08) + r.controlRow(3, third, 0)
	r.agent.ok("PUT "+path, api.ControlRequest{CSV: off})
	r.export(second, inControl)
	assert.Contains(t, r.viewer.log(), "The check control failed")
	assert.Contains(t, r.registered(3).Summary, "Control: ")
	assert.True(t, r.setMission("").Results[0].Failed, "whoever signs is told")

	r.agent.ok("DELETE "+path, nil)
	assert.Nil(t, r.registered(3).Control)
}

func TestControlInTheProjectFrameFollowsTheFrame(t *testing.T) {
	r := newRigIn(t, world.Room(), fine)
	path := "/projects/" + r.project + "/control"
	first := r.stationAt(0)
	second := r.stationAt(1)
	r.registered(2)
	var request api.ControlRequest
	for i, corner := range []geom.Vec{{X: -4, Y: -2}, {X: 4, Y: 2, Z: 1}} {
		local := r.fromWorld(first).Motion().Point(corner)
		known := onGrid.Motion().Point(corner)
		request.Points = append(request.Points, control.Point{
			Name: fmt.Sprint("P", i), Project: &[3]float64{local.X, local.Y, local.Z},
			East: known.X, North: known.Y, Height: known.Z,
		})
	}
	r.agent.ok("PUT "+path, request)

	r.person.ok("DELETE /scans/"+first, nil, "X-Confirm", first)
	placed := r.registered(1).Control.Stations[0]
	truth := onGrid.Mul(r.fromWorld(second).Inverse()).Shift
	assert.InDeltaSlice(
		t,
		[]float64{truth.X, truth.Y, truth.Z},
		[]float64{placed.East, placed.North, placed.Height},
		0.005,
	)

	r.person.ok("DELETE /scans/"+second, nil, "X-Confirm", second)
	r.registered(0)
	r.stationAt(2)
	assert.Nil(t, r.registered(1).Control, "nothing links the new frame to the points")
}
