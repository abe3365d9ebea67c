package server_test

import (
	"encoding/json"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
)

// layeredSVG is 80 by 45 mm, with two layers, three colours of which two are near, and notes.
const layeredSVG = `<svg xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"
	width="80mm" height="45mm" viewBox="0 0 80 45" fill="none">
	<g inkscape:groupmode="layer" inkscape:label="Sky">
		<path stroke="blue" d="M0 10H40"/><path stroke="#f40404" d="M0 15H10"/>
		<g inkscape:groupmode="layer" inkscape:label="%guides"><path stroke="green" d="M0 0V45"/></g>
	</g>
	<g inkscape:groupmode="layer" inkscape:label="Sun &amp; rays"><path stroke="red" d="M20 30H80"/></g>
	<g inkscape:groupmode="layer" inkscape:label="% to do"><path stroke="green" d="M0 44H80"/></g>
</svg>`

func withSVG(markup, more string) string {
	quoted, _ := json.Marshal(markup)
	return fmt.Sprintf(`{"svg": %s%s}`, quoted, more)
}

func (d desk) previewSVG(t *testing.T, markup, more string) drawing.Report {
	return figures(t, d.OK("preview_svg", withSVG(markup, more)))
}

// passes lists each pass as its pen and its length of line.
func passes(r drawing.Report) (all []string) {
	for _, pass := range r.Passes {
		all = append(all, fmt.Sprintf("%s %g", pass.Pen, pass.InkMM))
	}
	return all
}

func TestPens(t *testing.T) {
	d := open(t, simulator.Options{})
	for options, want := range map[string][]string{
		`"pens": "color"`:                       {"blue 40", "red 70"},
		`"pens": "layer"`:                       {"Sky 50", "Sun & rays 60"},
		`"pens": "color", "max_pens": 1`:        {"red 110"},
		`"pens": "color", "layers": ["sky"]`:    {"blue 40", "red (#f40404) 10"},
		`"pens": "layer", "layers": [2]`:        {"Sun & rays 60"},
		`"pens": "layer", "layers": ["#00f"]`:   {"Sky 40"},
		`"pens": "layer", "layers": ["2", "1"]`: {"Sky 50", "Sun & rays 60"},
	} {
		assert.Equal(t, want, passes(d.previewSVG(t, layeredSVG, ", "+options)), options)
	}

	one := d.previewSVG(t, layeredSVG, "")
	assert.Empty(t, one.Passes)
	assert.Contains(
		t,
		strings.Join(one.Warnings, " "),
		`2 colours (blue, red) and 2 layers ("Sky", "Sun & rays") are merged`,
	)
	assert.Contains(t, d.OK("preview_svg", withSVG(layeredSVG, `, "pens": "color"`)).Text(), "red also draws #f40404")
	assert.Equal(t, [4]float64{20, 32.5, 80, 32.5}, d.previewSVG(t, layeredSVG, `, "layers": ["2"]`).BoxMM, "one frame")
	assert.Contains(t, d.Fails("preview_svg", withSVG(layeredSVG, `, "layers": ["% to do"]`)), `are 1 \"Sky\", 2`)
}

func TestPreviewsAreInColor(t *testing.T) {
	d := open(t, simulator.Options{})
	d.previewSVG(t, layeredSVG, `, "pens": "color", "frame": "true"`)
	file, err := os.Open(filepath.Join(d.home, "preview.png"))
	require.NoError(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	require.NoError(t, err)
	at := func(u, v int) color.Color { return color.RGBAModel.Convert(picture.At(8+12*u, 8+12*v)) }
	assert.Equal(t, color.RGBA{B: 255, A: 255}, at(20, 10))
	assert.Equal(t, color.RGBA{R: 255, A: 255}, at(50, 30))
}

func TestAScenesPensAreJoinedApartAndExported(t *testing.T) {
	d := open(t, simulator.Options{})
	const scene = `{"scene": {"join": true, "shapes": [
		{"path": [[0,5],[10,5]], "pen": "Red"}, {"path": [[10,5],[30,5]], "pen": "<fine>"},
		{"path": [[30,5],[60,5]]}, {"path": [[0,9],[5,9]], "pen": "red"}]}`
	assert.Equal(t, 2, figures(t, d.OK("preview_scene", scene+`}`)).Strokes)
	byColor := figures(t, d.OK("preview_scene", scene+`, "pens": "color"}`))
	assert.Equal(t, []string{"red 15", "<fine> 20", "black 30"}, passes(byColor))

	d.OK("export_scene", scene+`, "file": "all.svg"}`)
	again := figures(t, d.OK("preview_svg", `{"file": "all.svg", "frame": "true", "pens": "layer"}`))
	assert.Equal(t, passes(byColor), passes(again))
	assert.Equal(t, "#ff0000", again.Passes[0].Color)

	assert.Contains(t, d.Fails("export_scene", scene+`, "file": "a.gcode", "pens": "color"}`), "set split")
	d.OK("export_scene", scene+`, "file": "a.svg", "split": true}`)
	fine := figures(t, d.OK("preview_svg", `{"file": "a-2-fine.svg", "frame": "true"}`))
	assert.Equal(t, [4]float64{10, 5, 30, 5}, fine.BoxMM)
}

func TestLooseSegmentsAreJoinedAndSpecksReported(t *testing.T) {
	d := open(t, simulator.Options{})
	const loose = `<svg viewBox="0 0 80 45" stroke="black" fill="none">
		<path d="M0 0H80M80 45H0M80 0V45M0 45V0"/><circle cx="9" cy="9" r=".05"/></svg>`
	joined := d.previewSVG(t, loose, "")
	assert.Equal(t, 1, joined.Strokes)
	assert.Contains(t, joined.Warnings[0], "1 detail(s) under 0.25 mm")
	assert.Equal(t, 4, d.previewSVG(t, loose, `, "join": false`).Strokes)
	const fullStop = `<svg viewBox="0 0 80 45" stroke="black"><path d="M5 5v3M6 8h.1"/></svg>`
	assert.Equal(t, 2, d.previewSVG(t, fullStop, `, "frame": "canvas"`).Strokes)
	assert.Equal(
		t,
		1,
		figures(t, d.OK("preview_paths", `{"paths": [[[5, 5], [5.1, 5]]]}`)).Strokes,
		"it is meant as a dot",
	)
}

func TestNothingToDrawSaysWhy(t *testing.T) {
	d := open(t, simulator.Options{})
	for shapes, want := range map[string]string{
		``:              "no shapes",
		`{"text": " "}`: "all spaces",
		`{"path": []}`:  "no points",
		`{"path": [[0,0],[9,0],[9,9]], "fill": {"spacing": 0, "outline": false}}`: "spacing above 0",
		`{"path": [[0,0],[0.1,0],[0.1,0.1]]}`:                                     "too small for the nib",
	} {
		assert.Contains(t, d.Fails("plan_scene", `{"scene": {"shapes": [`+shapes+`]}}`), want)
	}
}

func TestAFontsOwnRetracingIsNoFinding(t *testing.T) {
	d := open(t, simulator.Options{})
	const name = `{"text": "Grace Hopper", "font": "architect", "height": 6, "box": [0, 5, 80, 20]}`
	assert.Empty(t, figures(t, d.OK("preview_scene", `{"scene": {"shapes": [`+name+`]}}`)).Warnings)
	assert.Contains(t, d.OK("preview_scene", `{"scene": {"shapes": [`+name+`,`+name+`]}}`).Text(), "drawn twice")
}
