package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
)

// rectangle is a document of some millimetres with one rectangle in it.
func rectangle(width, height, x, y, w, h float64) string {
	const markup = `<svg width="%gmm" height="%gmm" viewBox="0 0 %[1]g %[2]g">
		<rect x="%[3]g" y="%g" width="%g" height="%g" fill="none" stroke="black"/></svg>`
	return fmt.Sprintf(markup, width, height, x, y, w, h)
}

func TestTrueSizeAndPaper(t *testing.T) {
	d := open(t, simulator.Options{})
	wide, upright := rectangle(85, 55, 10, 8, 30, 20), rectangle(55, 85, 10, 8, 20, 40)
	for _, c := range []struct {
		markup, options string
		want            [4]float64
	}{
		{wide, `"frame": "true"`, [4]float64{10, 8, 40, 28}},
		{wide, `"frame": true, "x": 5, "y": -2`, [4]float64{15, 6, 45, 26}},
		{wide, `"frame": "true", "paper": "Business card"`, [4]float64{7.5, 3, 37.5, 23}},
		{upright, `"frame": "true", "paper": "55x85"`, [4]float64{34.5, 5, 74.5, 25}},
		{wide, `"paper": "7 x 4 cm"`, [4]float64{17.5, 7.5, 62.5, 37.5}},
		{upright, `"paper": "70x40", "margin": 0`, [4]float64{5, 5, 75, 40}},
		{upright, `"paper": "70x40", "margin": 0, "turn": false`, [4]float64{30, 2.5, 50, 42.5}},
		{wide, `"paper": "a4"`, [4]float64{6.25, 0, 73.75, 45}}, // as large as the reach allows
		{upright, `"turn": true`, [4]float64{0, 2.5, 80, 42.5}},
	} {
		r := d.previewSVG(t, c.markup, ", "+c.options)
		assert.InDeltaSlice(t, c.want[:], r.BoxMM[:], 0.05, c.options)
		assert.Empty(t, r.Warnings, c.options)
	}

	const inScene = `{"scene": {"shapes": [{"svg": %q, "frame": "true"}]}}`
	assert.Equal(t, [4]float64{10, 8, 40, 28}, figures(t, d.OK("preview_scene", fmt.Sprintf(inScene, wide))).BoxMM)
	assert.Contains(t, d.Fails("preview_svg", withSVG(wide, `, "paper": "napkin"`)), "business-card")
	assert.Contains(t, d.Fails("preview_svg", withSVG(wide, `, "paper": "a8", "margin": 26`)), "no room")
}

func TestInkStaysOnThePaper(t *testing.T) {
	d := open(t, simulator.Options{})
	kept := figures(t, d.OK("preview_paths", `{"paths": [[[30, 20], [50, 25]]], "paper": "60x40"}`))
	assert.Equal(t, [4]float64{30, 20, 50, 25}, kept.BoxMM)
	assert.Equal(t, &[4]float64{10, 2.5, 70, 42.5}, kept.PaperMM)
	shrunk := figures(t, d.OK("preview_scene", `{"scene": {"shapes": [{"path": [[0,0],[100,0]]}]}, "paper": "60x40"}`))
	assert.Equal(t, [4]float64{15, 22.5, 65, 22.5}, shrunk.BoxMM)
	assert.Contains(t, shrunk.Warnings[0], "50% of its size")
	for tool, small := range map[string]string{
		"preview_paths": `"paths": [[[0, 0], [10, 20]]]`,
		"preview_scene": `"scene": {"shapes": [{"path": [[0, 0], [10, 20]]}]}`,
		"preview_svg":   `"svg": "<svg><path d='M0 0L1 2'/></svg>", "x": 0, "y": 0, "w": 10, "h": 20`,
	} {
		moved := figures(t, d.OK(tool, `{"paper": "60x40", `+small+`}`))
		assert.Equal(t, [4]float64{35, 12.5, 45, 32.5}, moved.BoxMM, "%s moves it, and does not enlarge it", tool)
	}

	large := rectangle(80, 45, 5, 5, 60, 20)
	assert.Contains(t, d.Fails("draw_svg", withSVG(large, `, "frame": "true", "paper": "60x40"`)), "leaves the paper")
	assert.Empty(t, d.sim.Commands())
	assert.InDelta(t, 70, d.previewSVG(t, large, `, "frame": "true", "paper": "60x40", "clip": true`).BoxMM[2], 0.01)
}

func TestTilesHoldAllTheInkWithinReach(t *testing.T) {
	const marksMM = 8 * 2.5
	d := open(t, simulator.Options{})
	r := d.previewSVG(t, rectangle(210, 148, 5, 5, 200, 100), `, "frame": "true", "tile": true`)
	require.Len(t, r.Passes, 8, "three rows of three, whose middle is blank")
	assert.Equal(t, "row 2, column 3", r.Passes[4].Tile)
	assert.Equal(t, 5, r.Passes[4].Sheet)
	assert.InDelta(t, 600+8*marksMM, r.InkMM, 0.01)
	assert.Equal(t, [4]float64{0, 0, 80, 45}, r.BoxMM)
	assert.Len(t, r.Warnings, 1)

	assert.Empty(t, d.previewSVG(t, rectangle(80, 45, 5, 5, 30, 20), `, "frame": "true", "tile": true`).Passes)
	huge := withSVG(rectangle(5000, 5000, 5, 5, 4000, 4000), `, "frame": "true", "tile": true`)
	assert.Contains(t, d.Fails("preview_svg", huge), "the limit is 200")
}

func TestADrawingThatJustFillsItsTilesTakesNoMore(t *testing.T) {
	const marksMM = 8 * 2.5
	d := open(t, simulator.Options{})
	r := d.previewSVG(t, rectangle(210, 148, 5, 5, 148, 78), `, "frame": "true", "tile": true`)
	require.Len(t, r.Passes, 4)
	assert.InDelta(t, 2*(148+78)+4*marksMM, r.InkMM, 0.01)
}
