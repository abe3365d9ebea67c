package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/server"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

type desk struct {
	*mcptest.Client
	sim  *simulator.Sim
	home string
}

// open connects a client to a server whose arm is a simulator, and whose downloads all fail unless env says otherwise.
func open(t testing.TB, options simulator.Options, env ...string) desk {
	return openFor(t, mcpclient.Options{}, options, env...)
}

func openFor(t testing.TB, client mcpclient.Options, options simulator.Options, env ...string) desk {
	sim, err := simulator.Start("127.0.0.1:0", options)
	require.NoError(t, err)
	t.Cleanup(sim.Close)
	web := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(web.Close)
	home := t.TempDir()
	var s settings.Settings
	_, err = config.Load(&s, settings.Scope, append([]string{
		"LINEUS_HOST=127.0.0.1",
		fmt.Sprint("LINEUS_PORT=", sim.Addr().Port),
		"LINEUS_STATE_DIR=" + home,
		"LINEUS_CACHE=" + home,
		"LINEUS_FILES_DIR=" + filepath.Join(home, "files"),
		"LINEUS_FONT_URL=" + web.URL,
		"LINEUS_QD_URL=" + web.URL,
	}, env...))
	require.NoError(t, err)
	made, err := server.New(t.Context(), &s)
	require.NoError(t, err)
	return desk{mcptest.Connect(t, made, client), sim, home}
}

type job struct {
	drawing.Report
	ID         string `json:"job_id"`
	State      string
	Progress   string
	Hint       string
	WaitingFor json.RawMessage `json:"waiting_for"`
	Eta        *float64        `json:"eta_s"`
	PenDownZ   json.RawMessage `json:"pen_down_z"`
}

func (d desk) wait(id string) job {
	return mcptest.Get[job](d.Client, "get_job", fmt.Sprintf(`{"job_id": %q, "wait_s": 120}`, id))
}

// figures returns the report in a preview's note.
func figures(t testing.TB, result mcpclient.Result) (r drawing.Report) {
	require.NoError(t, json.Unmarshal([]byte(strings.Split(result.Text(), "\n")[1]), &r))
	return r
}

func TestDeclarations(t *testing.T) {
	d := open(t, simulator.Options{})
	mcptest.Sweep(t, d.Client)
	list, err := json.Marshal(d.List())
	require.NoError(t, err)
	assert.Less(t, len(list), 35_000, "every conversation pays for the tool list")
	mcptest.Snapshot(t, d.Client, "testdata/tools")
	mcptest.Contract(t, d.Client, "lineus.tools.json")
}

func TestAnExportIsReadBackAndNotOverwritten(t *testing.T) {
	d := open(t, simulator.Options{})
	const export = `{"scene": {"shapes": [{"paths": [[[5, 5], [30, 9]], [[7, 20]]]}]}, "file": "a.svg"}`
	d.OK("export_scene", export)
	assert.Contains(t, d.Fails("export_scene", export), "exists")
	again := figures(t, d.OK("preview_svg", `{"file": "a.svg", "frame": "canvas"}`))
	assert.Equal(t, [4]float64{5, 5, 30, 20}, again.BoxMM)
}

type status struct {
	Connected bool
	Arm       string
	Page      struct{ Width float64 } `json:"page_mm"`
	LastJob   *job                    `json:"last_job"`
}

func TestPausingAJob(t *testing.T) {
	d := open(t, simulator.Options{Speed: 5})
	long := mcptest.Get[job](
		d.Client,
		"draw_scene",
		`{"scene": {"shapes": [{"param": {"t": [0, 9999, 10000], "x": "t/200", "y": "t%2"}}]}}`,
	)
	for mcptest.Get[job](d.Client, "get_job", fmt.Sprintf(`{"job_id": %q, "wait_s": 0.1}`, long.ID)).Eta == nil {
		require.NoError(t, t.Context().Err())
	}
	during := mcptest.Get[status](d.Client, "get_status", nil)
	assert.Equal(t, []string{"drawing", "running"}, []string{during.Arm, during.LastJob.State})
	assert.Contains(t, d.Fails("home", nil), "abort")

	assert.Contains(t, d.OK("abort", nil).Text(), `"aborted_jobs":1`)
	assert.Equal(t, "aborted", d.wait(long.ID).State)
	assert.Equal(t, motion.HomePos, d.sim.Pen())
	drawn := len(d.sim.Ink()[0])
	assert.Contains(t, d.OK("get_sheet", nil).Text(), long.ID)

	rest := mcptest.Get[job](d.Client, "resume_job", fmt.Sprintf(`{"job_id": %q}`, long.ID))
	assert.Equal(t, long.Points-drawn+1, rest.Points)
	d.OK("abort", nil)
	d.OK("home", nil) // it waits for the aborted job
	assert.Equal(t, motion.HomePos, d.sim.Pen())
	d.OK("new_sheet", nil)
	assert.NotContains(t, d.OK("get_sheet", nil).Text(), long.ID)
	assert.Contains(t, d.Fails("resume_job", fmt.Sprintf(`{"job_id": %q}`, long.ID)), "earlier sheet")
}

func TestTheIdleArm(t *testing.T) {
	d := open(t, simulator.Options{}, "LINEUS_PEN_PLANE=-4.330,7.768,575.9")
	assert.Contains(t, d.OK("home", nil).Text(), "ok X:1000.00 Y:1000.00 Z:1000.00")
	assert.Contains(t, d.OK("abort", nil).Text(), `"aborted_jobs":0`)
	require.Eventually(t, func() bool { return len(d.sim.Commands()) == 4 }, time.Minute, time.Millisecond)
	assert.Equal(t, []string{motion.Lift, "G28", motion.Lift, "G28"}, d.sim.Commands())

	card := mcptest.Get[job](d.Client, "draw_orientation_test", nil)
	assert.JSONEq(t, `{"min": 0, "max": 499, "clamped_at_max": 1}`, string(card.PenDownZ))
	assert.Equal(t, "10/10", d.wait(card.ID).Progress)
	assert.True(t, mcptest.Get[status](d.Client, "get_status", nil).Connected)

	d.sim.Close()
	gone := mcptest.Get[status](d.Client, "get_status", nil)
	assert.Equal(
		t,
		[]any{false, "absent", 80.0, "done"},
		[]any{gone.Connected, gone.Arm, gone.Page.Width, gone.LastJob.State},
	)
}
