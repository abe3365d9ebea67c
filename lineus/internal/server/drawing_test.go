//go:build !race

package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene/examples"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func TestWhatIsPreviewedIsWhatReachesThePaper(t *testing.T) {
	inputs := [][2]string{
		{"paths", `{"paths": [[[1,1,9],[30,1],[30,20]], [], [[5,5]]], "order": "FAST", "speed": 99}`},
		{"paths", `{"paths": [[[-90,20],[170,20]]], "clip": true}`},
		{"text", `{"text": "Café\n“hi”", "font": "allure", "x": 5, "h": 30}`},
		{"svg", `{"svg": "<svg><circle r='9' fill='gray'/><image/></svg>", "fills": "hatch", "order": "asis"}`},
	}
	for _, e := range examples.List() {
		scene, _ := examples.Get(e.Name)
		inputs = append(inputs, [2]string{"scene", fmt.Sprintf(`{"pens": "one", "scene": %s}`, scene)})
	}
	for _, in := range inputs {
		d := open(t, simulator.Options{})
		previewed := d.OK("preview_"+in[0], in[1])
		require.Equal(t, []string{"image", "image", "text"}, previewed.Kinds)
		require.Empty(t, d.sim.Commands())
		want := figures(t, previewed)

		started := mcptest.Get[job](d.Client, "draw_"+in[0], in[1])
		assert.Equal(t, want, started.Report)
		assert.Equal(t, fmt.Sprintf("%d/%[1]d", want.Points), d.wait(started.ID).Progress)
		ink := motion.Default().OnPage(motion.Program{Strokes: d.sim.Ink()})
		box := drawing.Corners(geom.Bounds(ink))
		assert.Len(t, ink, want.Strokes)
		assert.InDeltaSlice(t, want.BoxMM[:], box[:], 0.031)
		assert.InEpsilon(t, want.InkMM, geom.Ink(ink), 0.005)
		assert.Zero(t, d.sim.Strikes())

		if in[0] == "scene" {
			assert.Equal(t, want, mcptest.Get[drawing.Report](d.Client, "plan_scene", in[1]))
			d.OK("export_scene", `{"file": "a.gcode", `+in[1][1:])
			code, err := os.ReadFile(filepath.Join(d.home, "files", "a.gcode"))
			require.NoError(t, err)
			assert.Equal(t, strings.Join(d.sim.Commands(), "\n")+"\n", string(code))
		}
	}
}

func TestExamples(t *testing.T) {
	d := open(t, simulator.Options{})
	all := mcptest.Get[struct{ Examples []examples.Example }](d.Client, "get_example", nil).Examples
	require.Len(t, all, 9)
	for _, e := range all {
		scene := d.OK("get_example", `{"name": "`+e.Name+`"}`).Text()
		plan := mcptest.Get[drawing.Report](d.Client, "plan_scene", `{"pens": "color", "scene": `+scene+`}`)
		if e.Name == "place_cards" {
			assert.Contains(t, plan.String(), "use the batch tools")
			const rows = `[{"name": "Ada", "table": 1}]`
			plan = figures(t, d.OK("preview_batch", `{"pens": "color", "rows": `+rows+`, "scene": `+scene+`}`))
		}
		assert.Empty(t, plan.Warnings, e.Name)
	}
	assert.Contains(t, d.OK("get_example", `{"name": "guide"}`).Text(), "# The scene language")
	assert.Contains(t, d.Fails("get_example", `{"name": "../guide"}`), `"examples":["flowing_walker"`)

	var request mcp.ReadResourceRequest
	exists := map[string]bool{"guide": true, "examples": true, "examples/one_line_cat": true, "examples/dog": false}
	for uri, found := range exists {
		request.Params.URI = "lineus://" + uri
		_, err := d.MCP.ReadResource(t.Context(), request)
		assert.Equal(t, found, err == nil, uri)
	}
}

func TestRefusalsMoveNothing(t *testing.T) {
	d := open(t, simulator.Options{})
	require.NoError(t, os.WriteFile(filepath.Join(d.home, "outside.svg"), []byte(`<svg><path d="M0 0h9"/></svg>`), 0o600))
	const dense = `{"scene": {"shapes": [{"param": {"t": [0, 14999, 15000], "x": "t/200", "y": "t%2+2*i"}, "repeat": 2}]}}`
	for _, c := range [][3]string{
		{"draw_paths", `{"paths": [[[10, 5], [10, -1]]]}`, "(10.0, -1.0) mm"},
		{"draw_paths", `{"paths": [[]]}`, `{"error":"there is nothing to draw. No stroke has a point."}`},
		{"draw_paths", `{"paths": [[[1]]]}`, "paths[0][0]"},
		{"draw_paths", `{"paths": [[[1, 1]]], "order": "best"}`, "human, fast or asis"},
		{"draw_svg", `{"svg": "<svg><image/></svg>"}`, "<image>"},
		{"draw_svg", `{"file": "../outside.svg"}`, "outside"},
		{"draw_svg", `{}`, "either"},
		{"draw_text", `{"text": "a", "x": 90}`, "above 0"},
		{"draw_text", `{"text": "a", "font": "brush"}`, "at hand"},
		{"draw_scene", dense, "30000 points"},
		{"preview_scene", `{"scene": {"shapes": [{}]}}`, "scene error: shapes[0]"},
		{"export_scene", `{"scene": {"shapes": [{"path": [[0, 0]]}]}, "file": "../a.svg"}`, "name"},
		{"export_scene", `{"scene": {"shapes": [{"path": [[0, 99]]}]}, "file": "a.gcode"}`, "out of reach"},
		{"resume_job", `{"job_id": "0badc0de"}`, "no job"},
	} {
		assert.Contains(t, d.Fails(c[0], c[1]), c[2])
	}
	assert.Contains(
		t,
		d.OK("preview_scene", dense).Text(),
		"DRAWING CHECKS:\n- Drawing this will be refused: it has 30000 points",
	)
	far := d.OK("preview_paths", `{"paths": [[[40, 70]]], "simulate": false}`)
	assert.Equal(t, []string{"image", "text"}, far.Kinds)
	assert.Equal(
		t,
		[]drawing.Finding{{Kind: "out_of_reach", Number: 1, AtMM: &[2]float64{40, 70}}},
		figures(t, far).Findings,
	)
	assert.FileExists(t, filepath.Join(d.home, "preview.png"))
	assert.Empty(t, d.sim.Commands())
}

func TestFontsAndDoodles(t *testing.T) {
	web := httptest.NewServer(http.FileServer(http.Dir(testenv.Data(t, "lineus/doodles/simplified"))))
	defer web.Close()
	d := open(t, simulator.Options{}, "LINEUS_QD_URL="+web.URL)
	fonts := d.OK("list_fonts", `{"include_hershey": true}`).Text()
	for _, want := range []string{
		`[{"font":"cursive2"`,
		`"distinct_faces":25,"advertised_names":32`,
		`{"font":"futural","aliases":["meteorology","rowmans"],"strokes_for_sample":26}`,
	} {
		assert.Contains(t, fonts, want)
	}

	assert.Contains(t, d.OK("doodles", nil).Text(), `"bundled":{}`)
	sheet := d.OK("doodles", `{"category": "monkey", "source": "web", "start": -3, "count": 99}`)
	assert.Equal(t, []int{900, 928}, []int{sheet.Pictures[0].Width, sheet.Pictures[0].Height})
	cat := mcptest.Get[drawing.Report](d.Client, "plan_scene", `{"scene": {"shapes": [{"doodle": "cat"}]}}`)
	assert.InDelta(t, 45, cat.BoxMM[3], 0.05)
	assert.Contains(t, d.OK("doodles", nil).Text(), `"bundled":{"cat":`)
	assert.Contains(t, d.Fails("plan_scene", `{"scene": {"shapes": [{"doodle": "cat", "pick": 9}]}}`), "0 to ")
}

// BenchmarkPreview goes through an MCP client, with both pictures, the checks and the preview file.
func BenchmarkPreview(b *testing.B) {
	scenes := [][2]string{
		{"20000_points_occluded_and_joined", `{"occlude": true, "join": {"explode": true}, "shapes": [{"repeat": 200,
		"param": {"t": [0, "tau", 100], "x": "40+34*sin(i*2.4)+5*cos(t)", "y": "22+17*sin(i*1.7)+5*sin(t)"}}]}`},
	}
	for _, e := range examples.List() {
		scene, _ := examples.Get(e.Name)
		scenes = append(scenes, [2]string{e.Name, string(scene)})
	}
	for _, scene := range scenes {
		b.Run(scene[0], func(b *testing.B) {
			d := open(b, simulator.Options{})
			for b.Loop() {
				d.OK("preview_scene", `{"scene": `+scene[1]+`}`)
			}
		})
	}
}
