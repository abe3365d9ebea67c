//go:build !race

package bridgemode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestMeasuringTheSite(t *testing.T) {
	t.Parallel()
	c := newChat(t, world.Room(), 0.25, mcpclient.Options{})
	ask := args{"kind": "distance", "snap": []string{"plane"}, "points": [][]float64{{0, 0, 0}, {1, 0, 0}}}
	assert.Contains(t, c.Fails("scanner_measure_site", c.in(ask)), "not registered yet")
	scan, _ := c.station()
	at := func(x, y, z float64) []float64 {
		p := c.fromWorld(scan).Motion().Point(geom.Vec{X: x, Y: y, Z: z})
		return []float64{p.X, p.Y, p.Z}
	}
	var m api.SiteMeasurement
	ask["points"] = [][]float64{at(-4.4, 0, 2.5), at(4.4, 0, 2.5)}
	for range 2 {
		require.NoError(t, c.look("scanner_measure_site", c.in(ask)).Decode(&m))
	}
	assert.InDelta(t, 9, m.Distance.LengthM, 0.003)

	var cut struct {
		Path string `json:"dxf_path"`
	}
	require.NoError(t, c.look("scanner_measure_site", c.in(args{"kind": "section", "points": ask["points"]})).Decode(&cut))
	drawing, err := os.ReadFile(cut.Path)
	require.NoError(t, err)
	assert.Contains(t, string(drawing), "\nLINE\n")

	floor := args{"kind": "flatness", "points": [][]float64{at(0, 0, 0)}, "tolerance_mm": 0.01}
	c.look("scanner_measure_site", c.in(floor))
	mission := get[api.Mission](c, "scanner_set_mission", c.in(args{"goal": "g", "kind": "room", "done_when": "d"}))
	require.Len(t, mission.Results, 2, "a measurement that is repeated stands once")
	assert.Contains(t, mission.Results[0].Text, "FAILED tolerance")
	assert.Equal(t, m.Title+".", mission.Results[1].Text)

	var handed handedOver
	for !handed.Done {
		handed = get[handedOver](c, "scanner_hand_over", c.in(args{"name": "a"}))
	}
	page, err := os.ReadFile(handed.Paths[len(handed.Paths)-1])
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(page), `<img class="evidence"`))
	assert.True(t, strings.Contains(string(page), m.Title))
	assert.Contains(t, strings.Join(handed.Warnings, " "), "a check failed")
	folder := filepath.Dir(handed.Paths[0])
	assert.FileExists(t, filepath.Join(folder, "a-section-2.dxf"))
	project, err := os.Open(filepath.Join(folder, "a-project.e57"))
	require.NoError(t, err)
	defer project.Close()
	contents, err := format.Open(project)
	require.NoError(t, err)
	first := contents.Cloud[0]
	assert.Equal(t, "Station 1", first.About.Name)
	assert.Equal(t, "Trimble", first.About.Vendor)
	assert.WithinDuration(t, time.Now(), first.About.Taken, time.Hour)
	assert.Greater(t, first.Grid.Columns, first.Grid.Rows)
}
