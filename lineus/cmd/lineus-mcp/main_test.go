//go:build unix

package main

import (
	"bufio"
	"fmt"
	"image/color"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

const command = "lineus/cmd/lineus-mcp"

// startArm returns a simulator, and settings that lead to it and to one state folder.
func startArm(t *testing.T, options simulator.Options) (*simulator.Sim, []string) {
	sim, err := simulator.Start("127.0.0.1:0", options)
	require.NoError(t, err)
	t.Cleanup(sim.Close)
	return sim, []string{
		"LINEUS_HOST=127.0.0.1",
		fmt.Sprint("LINEUS_PORT=", sim.Addr().Port),
		"LINEUS_STATE_DIR=" + t.TempDir(),
	}
}

func write(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func succeed(t testing.TB, env []string, args ...string) string {
	t.Helper()
	out := mcptest.Build(t, command).Run(t, env, args...)
	require.Zero(t, out.Status, out.Stderr)
	return out.Stdout
}

type job struct {
	ID    string `json:"job_id"`
	State string
}

func TestTheAnchorReachesThePaper(t *testing.T) {
	files := testenv.Data(t, "lineus/svg")
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		sim, env := startArm(t, simulator.Options{})
		c := mcptest.Start(t, mcptest.Build(t, command).Command(t, append(env, "LINEUS_FILES_DIR="+files)), options)
		const anchor = `{"file": "feather-anchor.svg"}`
		assert.Len(t, c.OK("preview_svg", anchor).Pictures, 2)
		id := mcptest.Get[job](c, "draw_svg", anchor).ID
		require.Equal(t, "done", mcptest.Get[job](c, "get_job", fmt.Sprintf(`{"job_id": %q, "wait_s": 60}`, id)).State)

		// In the icon's units: a ring, a shank, and a half circle with a fluke at each end.
		// It is 20 tall, so the scale is 2.25.
		ink := motion.Default().OnPage(motion.Program{Strokes: sim.Ink()})
		assert.Len(t, ink, 3)
		assert.InEpsilon(t, 2.25*(6*math.Pi+14+10*math.Pi+6), geom.Ink(ink), 0.002)
		pt := func(x, y float64) geom.Point { return geom.Point{X: x, Y: y} }
		for _, s := range ink {
			for _, p := range s.Resample(200) {
				p = p.Sub(pt(40, 22.5)).Scale(1 / 2.25).Add(pt(12, 12))
				off := min(
					math.Abs(p.Dist(pt(12, 5))-3),
					geom.SegmentDist(p, pt(12, 8), pt(12, 22)),
					math.Abs(p.Dist(pt(12, 12))-10)+max(12-p.Y, 0),
					geom.SegmentDist(p, pt(2, 12), pt(5, 12)),
					geom.SegmentDist(p, pt(19, 12), pt(22, 12)),
				)
				require.Less(t, 2.25*off, 0.05, "mm from the anchor")
			}
		}
		assert.Equal(t, motion.HomePos, sim.Pen())
	})
}

const zigzag = `{"shapes": [{"param": {"t": [0, 39, 40], "x": "2*t", "y": "5+t%2"}}]}`

func TestEveryWayOutCanBeResumed(t *testing.T) {
	for _, way := range []string{"Ctrl-C", "kill", "end of input"} {
		t.Run(way, func(t *testing.T) {
			// The arm holds its tenth command until the test has acted.
			reached, acted := make(chan struct{}), make(chan struct{})
			sim, env := startArm(t, simulator.Options{StaysPut: true, Fault: func(n int, _ string) simulator.Fault {
				if n == 10 {
					close(reached)
					<-acted
					time.Sleep(300 * time.Millisecond)
				}
				return simulator.None
			}})
			var id string
			if way == "end of input" {
				c := mcptest.Start(t, mcptest.Build(t, command).Command(t, env), mcpclient.Options{})
				id = mcptest.Get[job](c, "draw_scene", `{"scene": `+zigzag+`}`).ID
				<-reached
				close(acted)
				require.NoError(t, c.Close())
			} else {
				cmd := mcptest.Build(t, command).Command(t, env, "plot", write(t, "a.json", zigzag))
				out, err := cmd.StdoutPipe()
				require.NoError(t, err)
				require.NoError(t, cmd.Start())
				for lines := bufio.NewScanner(out); id == "" && lines.Scan(); {
					id = regexp.MustCompile(`[0-9a-f]{8}`).FindString(lines.Text())
				}
				<-reached
				err = cmd.Process.Signal(map[string]os.Signal{"Ctrl-C": syscall.SIGINT, "kill": os.Kill}[way])
				close(acted)
				require.NoError(t, err)
				require.Error(t, cmd.Wait())
			}
			assert.Contains(t, succeed(t, env, "call", "get_job", `{"job_id": "`+id+`"}`), "interrupted")
			assert.Equal(t, way != "kill", sim.Pen() == motion.HomePos)

			succeed(t, env, "plot", "--resume", id)
			drawn := map[int]bool{}
			for _, s := range sim.Ink() {
				for i := 1; i < len(s); i++ {
					require.Equal(t, 40, s[i].Y-s[i-1].Y, "a stray line")
					drawn[s[i].Y] = true
				}
			}
			assert.Len(t, drawn, 39)
		})
	}
}

func TestFilesAreKnownByTheirContent(t *testing.T) {
	c := canvas.New(200, 100, color.White)
	c.Stroke(canvas.Pen{Color: color.Black, Width: 3}, canvas.Circle(canvas.Point{X: 100, Y: 50}, 40))
	photo := canvas.JPEG(85)(c.RGBA)
	image := write(t, "my ring.png", string(photo.Data))
	beside := filepath.Join(filepath.Dir(image), "scene")
	require.NoError(t, os.WriteFile(beside, []byte("\ufeff"+`{"shapes": [{"trace": "my ring.png"}]}`+"\r\n"), 0o600))
	for _, file := range []string{image, beside, write(t, "ring.txt", `<svg><circle r="5"/></svg>`)} {
		out := filepath.Join(t.TempDir(), "out.png")
		assert.Regexp(t, `^1 strokes, \d+ points, 14[012] mm of line`, succeed(t, nil, "preview", file, "--out", out))
		assert.FileExists(t, out)
	}
	failures := map[int][]string{1: {"preview", write(t, "a.heic", "ftyp")}, 2: {"preview", image, "--out", image}}
	for status, args := range failures {
		assert.Equal(t, status, mcptest.Build(t, command).Run(t, nil, args...).Status)
	}
}

func TestExportAtTrueSize(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.svg")
	in := write(t, "in.svg", `<svg width="30cm" height="20cm" viewBox="0 0 3 2"><path d="M3 2L1 1M0 0h.5"/></svg>`)
	succeed(t, nil, "export", in, out, "--true-size", "--order", "fast")
	text, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Contains(t, string(text), `width="300mm" height="200mm" viewBox="0 0 300 200"`)
	assert.Contains(t, string(text), "<polyline points=\"0,0 50,0\"/>\n<polyline points=\"100,100 300,200\"/>")
}

func TestFastOrderOnSevenThousandLines(t *testing.T) {
	var strokes, ink, travel int
	_, err := fmt.Sscanf(
		succeed(
			t,
			nil,
			"export",
			testenv.Data(t, "lineus/svg/plot-7k-lines.svg"),
			"out.svg",
			"--true-size", "--join=false",
			"--order",
			"fast",
		),
		"%d strokes on 100 by 100 mm, %d mm of line and %d mm",
		&strokes,
		&ink,
		&travel,
	)
	require.NoError(t, err)
	assert.Equal(t, 7000, strokes)
	assert.LessOrEqual(t, travel, 3940)
}

func TestCalibrationCards(t *testing.T) {
	for card, sends := range map[string][]string{
		"orientation": {"G01 X1600 Y800 Z300"},
		"pen":         {" Z0\n", " Z450\n"},
		"corners":     {"G94 S2\n", "G94 S30\n"},
		"reach":       {"G01 X1940 Y0 Z300"},
	} {
		sim, env := startArm(t, simulator.Options{})
		assert.Contains(t, succeed(t, env, "calibrate", card), "LINEUS_")
		for _, want := range sends {
			assert.Contains(t, strings.Join(sim.Commands(), "\n"), want)
		}
	}
}

func TestFetchThenOffline(t *testing.T) {
	web := httptest.NewServer(http.FileServer(http.Dir(testenv.Data(t, "lineus"))))
	env := []string{
		"LINEUS_MOCK=1",
		"LINEUS_CACHE=" + t.TempDir(),
		"LINEUS_FONT_URL=" + web.URL + "/fonts/ems",
		"LINEUS_QD_URL=" + web.URL + "/doodles/simplified",
	}
	assert.Contains(t, succeed(t, env, "fetch"), "13 of 13 handwriting faces and 35 of 35")
	web.Close()
	assert.Contains(
		t,
		succeed(
			t,
			env,
			"call",
			"draw_scene",
			`{"scene": {"shapes": [{"doodle": "cat", "source": "bundled"}, {"text": "a", "font": "brush", "box": [0,0,9,9]}]}}`,
		),
		`"done"`,
	)
}

func TestDemoAndDoctor(t *testing.T) {
	dir := t.TempDir()
	succeed(t, nil, "demo", "--out", dir)
	assert.FileExists(t, filepath.Join(dir, "sheet.png"))
	sim, env := startArm(t, simulator.Options{})
	assert.Contains(t, succeed(t, env, "doctor"), simulator.Banner)
	sim.Close()
	assert.Equal(t, 1, mcptest.Build(t, command).Run(t, env, "doctor").Status)
}

func TestTheSquirrelTakesSixStrokesOrFewer(t *testing.T) {
	assert.Regexp(
		t,
		`^[1-6] strokes`,
		succeed(t, nil, "export", testenv.Data(t, "lineus/lineart/transparent-squirrel.png"), "out.svg"),
	)
}

func TestAPhotoIsSketchedUnlessAFlagSaysOtherwise(t *testing.T) {
	photo := testenv.Data(t, "lineus/photos/astronaut.png")
	assert.Contains(t, succeed(t, nil, "export", photo, "out.svg"), "cropped to the 1 face")
	assert.Contains(t, succeed(t, nil, "export", photo, "out.svg", "--trace"), "looks like a photo")
}

func TestAToolsArgumentsAreToldFromAScene(t *testing.T) {
	card := write(t, "card.json", `{"paper": "a8", "scene": {"shapes": [{"text": "{name}"}]}}`)
	for _, more := range [][]string{nil, {"--rows", write(t, "rows.csv", "name\nAda\n")}} {
		out := mcptest.Build(t, command).Run(t, nil, append([]string{"preview", card}, more...)...)
		assert.NotZero(t, out.Status)
		assert.Contains(t, out.Stderr, `only what is under "scene"`)
	}
}

func TestAToolsHelpDescribesTheArgumentsThatItShares(t *testing.T) {
	help := succeed(t, nil, "call", "draw_text", "--help")
	assert.Contains(t, help, "Capital height in mm")
	assert.NotContains(t, help, "See preview_")
}
