//go:build !race

package server_test

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/device/simulator"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func oneShape(format string, args ...any) string {
	return `{"scene": {"shapes": [{` + fmt.Sprintf(format, args...) + `}]}}`
}

func (d desk) plan(format string, args ...any) drawing.Report {
	return mcptest.Get[drawing.Report](d.Client, "plan_scene", oneShape(format, args...))
}

func inline(img *image.NRGBA) string { return base64.StdEncoding.EncodeToString(canvas.PNG(img).Data) }

func withSamples(t testing.TB) desk {
	return open(t, simulator.Options{}, "LINEUS_FILES_DIR="+testenv.Data(t, "lineus"))
}

func TestASketchKeepsToItsAllowanceHoweverBusyThePicture(t *testing.T) {
	d := withSamples(t)
	spots := imaging.New(320, 180, color.White) // 576 of them, in many greys
	for i := range 320 * 180 {
		if x, y := i%320, i/320; x%10 < 4 && y%10 < 4 {
			spots.Set(x, y, color.Gray{uint8(x / 3)})
		}
	}
	for _, photo := range []string{"photos/astronaut.png", "photos/chelsea.png", "photos/rocket.jpg", inline(spots)} {
		plan := d.plan(`"sketch": %q`, photo)
		assert.Less(t, plan.Strokes, 150)
		assert.Less(t, plan.EstimatedS, 300.0)
		assert.True(t, plan.InkMM > 500 || plan.Strokes > 130, "a photo has some ink, and the spots use up the lifts")
		assert.InDeltaSlice(t, []float64{40, 22.5, 40, 22.5}, plan.BoxMM[:], 40.01)
	}
}

func TestAPortraitIsFramedAndTurnedToFillThePage(t *testing.T) {
	d := withSamples(t)
	width := func(r drawing.Report) float64 { return r.BoxMM[2] - r.BoxMM[0] }
	framed := d.plan(`"sketch": "photos/astronaut.png"`)
	assert.Greater(t, width(framed), 70.0)
	assert.Contains(t, strings.Join(framed.Warnings, " "), "cropped to the 1 face")
	assert.Less(t, width(d.plan(`"sketch": {"image": "photos/astronaut.png", "crop": false}`)), 45.1)
	assert.NotContains(t, d.plan(`"sketch": "photos/astronaut.png", "box": [0, 0, 40, 45]`).String(), "on its side")
	outside := oneShape(`"sketch": {"image": "photos/astronaut.png", "crop": [600, 0, 9, 9]}`)
	assert.Contains(t, d.Fails("plan_scene", outside), "512 by 512")
}

func TestAGroupIsNotCroppedToThoseWhoHoldTheirHeadsUp(t *testing.T) {
	d := open(t, simulator.Options{})
	whole, err := imaging.Open(testenv.Data(t, "lineus/photos/astronaut.png"))
	require.NoError(t, err)
	head := imaging.Crop(whole, image.Rect(144, 20, 304, 210))
	wall := color.Gray{170}
	group := imaging.Paste(imaging.New(700, 400, wall), head, image.Pt(20, 60))
	group = imaging.Paste(group, imaging.Rotate(head, 52, wall), image.Pt(400, 40))
	plan := d.plan(`"sketch": %q`, inline(group))
	assert.Contains(t, strings.Join(plan.Warnings, " "), "cropped to the 2 face")
}

func TestABusyGroundOfOtherColoursIsLeftOut(t *testing.T) {
	d := open(t, simulator.Options{})
	random := rand.New(rand.NewPCG(1, 1))
	lawn := imaging.New(64, 36, color.Black)
	for i := range 64 * 36 {
		light := uint8(random.IntN(110))
		lawn.Set(i%64, i/64, color.NRGBA{40 + light, 90 + light, 20 + light, 255})
	}
	lawn = imaging.Resize(lawn, 320, 180, imaging.Linear)
	fur, err := imaging.Open(testenv.Data(t, "lineus/photos/chelsea.png"))
	require.NoError(t, err)
	photo := inline(imaging.PasteCenter(lawn, imaging.Fill(fur, 120, 100, imaging.Center, imaging.Linear)))
	box := d.plan(`"sketch": %q`, photo).BoxMM
	assert.InDeltaSlice(t, []float64{25, 10, 55, 35}, box[:], 5, "the ink is on the cat, or close by")
	assert.Less(t, d.plan(`"sketch": {"image": %q, "background": true}`, photo).BoxMM[0], 5.0)
}

// likeness is the correlation of two pictures' tones, from far enough away that hatching is grey.
func likeness(a, b image.Image) float64 {
	const side = 32
	tones := func(img image.Image) (levels []float64) {
		small := imaging.Grayscale(imaging.Resize(img, side, side, imaging.Linear))
		mean, squares := 0.0, 0.0
		for i := 0; i < len(small.Pix); i += 4 {
			levels = append(levels, float64(small.Pix[i]))
			mean += float64(small.Pix[i]) / (side * side)
		}
		for i := range levels {
			levels[i] -= mean
			squares += levels[i] * levels[i]
		}
		for i := range levels {
			levels[i] /= math.Sqrt(squares)
		}
		return levels
	}
	sum, other := 0.0, tones(b)
	for i, level := range tones(a) {
		sum += level * other[i]
	}
	return sum
}

func TestASketchFollowsItsPhotoWhateverTheTone(t *testing.T) {
	d := open(t, simulator.Options{})
	whole, err := imaging.Open(testenv.Data(t, "lineus/photos/astronaut.png"))
	require.NoError(t, err)
	head := imaging.Crop(whole, image.Rect(150, 40, 300, 190))
	inkOf := func(photo *image.NRGBA) image.Image {
		shape := oneShape(`"sketch": {"image": %q, "crop": false}, "box": [0, 0, 45, 45]`, inline(photo))
		ink, err := d.OK("preview_scene", shape).Pictures[1].Decode(1 << 24)
		require.NoError(t, err)
		return imaging.Crop(ink, image.Rect(8, 8, 548, 548))
	}
	ink := inkOf(head)
	assert.Greater(t, likeness(head, ink), 0.5)
	assert.Greater(t, likeness(head, ink), likeness(imaging.FlipH(head), ink)+0.1)
	dark := imaging.AdjustFunc(
		head,
		func(c color.NRGBA) color.NRGBA { return color.NRGBA{c.R / 3, c.G / 4, c.B / 4, 255} },
	)
	assert.Greater(t, likeness(ink, inkOf(dark)), 0.75)
}

func TestASilhouetteGetsItsOutline(t *testing.T) {
	d := open(t, simulator.Options{})
	for _, tones := range [][2]color.Color{{color.White, color.Black}, {color.Black, color.White}} {
		square := imaging.PasteCenter(imaging.New(300, 300, tones[0]), imaging.New(200, 200, tones[1]))
		plan := d.plan(`"sketch": {"image": %q, "tones": 0}`, inline(square))
		assert.Equal(t, 1, plan.Strokes)
		assert.InDelta(t, 4*30, plan.InkMM, 1)
	}
}

func TestTraceSaysWhenItIsGivenAPhoto(t *testing.T) {
	d := withSamples(t)
	assert.Contains(t, d.Try("plan_scene", oneShape(`"trace": "photos/coffee.png"`)).Text(), "sketch")
	assert.NotContains(t, d.OK("plan_scene", oneShape(`"trace": "lineart/ink-gopher-book.jpg"`)).Text(), "sketch")
}

func TestAPictureInAnSVGIsSketchedInItsPlace(t *testing.T) {
	d := open(t, simulator.Options{})
	square := imaging.PasteCenter(imaging.New(300, 300, color.White), imaging.New(200, 200, color.Black))
	const svg = `{"frame": "canvas", "svg": "<svg viewBox='0 0 80 45'>` +
		`<image x='40' y='5' width='30' height='30' href='data:image/png;base64,%s'/></svg>"}`
	box := figures(t, d.OK("preview_svg", fmt.Sprintf(svg, inline(square)))).BoxMM
	assert.InDeltaSlice(t, []float64{45, 10, 65, 30}, box[:], 0.2)
}

func TestTextLandsWhereItIsPut(t *testing.T) {
	d := open(t, simulator.Options{})
	require.NoError(t, os.MkdirAll(filepath.Join(d.home, "files"), 0o700))
	const font = `<svg><font horiz-adv-x="9"><glyph unicode="H" d="M0 0l20 10"/></font></svg>`
	require.NoError(t, os.WriteFile(filepath.Join(d.home, "files", "My hand.svg"), []byte(font), 0o600))
	const flat, sized = `"text": "H", "font": "My hand.svg"`, `, "height": 5, "box": [10, 10, 40, 30]`
	for shape, want := range map[string][4]float64{
		flat:                       {30, 17.5, 50, 27.5},
		flat + `, "valign": "top"`: {30, 0, 50, 10},
		flat + `, "valign": "bottom", "box": [0, 0, 80, 45]`: {0, 5, 80, 45},
		flat + sized: {10, 10, 20, 15},
		flat + sized + `, "valign": "bottom", "align": "right"`:               {40, 35, 50, 40},
		flat + sized + `, "valign": "middle"`:                                 {10, 22.5, 20, 27.5},
		flat + `, "height": 5, "align": "left", "along": [[30, 5], [30, 40]]`: {30, 5, 35, 15},
	} {
		box := d.plan("%s", shape).BoxMM
		assert.InDeltaSlice(t, want[:], box[:], 0.01, shape)
	}
	for _, text := range []string{"Hello", "A line that is too long for 10 mm capitals"} {
		assert.Equal(t, "done", d.draw("draw_scene", oneShape(`"text": %q`, text)).State)
	}
}

func TestTextStandsOnItsCircle(t *testing.T) {
	centre := geom.Point{X: 40, Y: 22}
	for side, radii := range map[string][2]float64{"top": {15, 19}, "bottom": {11, 15}} {
		d := open(t, simulator.Options{})
		const shape = `"text": "IIIII", "height": 4, "along": {"center": [40, 22], "radius": 15, "side": %q}`
		d.draw("draw_scene", oneShape(shape, side))
		stems := motion.Default().OnPage(motion.Program{Strokes: d.sim.Ink()})
		require.Len(t, stems, 5)
		for _, s := range stems {
			top, foot := s[0].Dist(centre), s.Last().Dist(centre)
			assert.InDeltaSlice(t, radii[:], []float64{min(top, foot), max(top, foot)}, 0.06)
			assert.Equal(t, side == "top", s[0].Y < centre.Y)
			assert.Less(t, s[0].Y, s.Last().Y, "it is upright")
		}
	}
}

// BenchmarkSketch goes through an MCP client, from the file to both pictures.
func BenchmarkSketch(b *testing.B) {
	for _, name := range []string{"astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg"} {
		b.Run(name, func(b *testing.B) {
			d := withSamples(b)
			for b.Loop() {
				d.OK("preview_scene", oneShape(`"sketch": "photos/%s"`, name))
			}
		})
	}
}
