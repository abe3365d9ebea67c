//go:build !race

package trace_test

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

var yellow = color.RGBA{255, 225, 40, 255}

// besideABar is a ring with a bar in another ink below it.
func besideABar(ground, ringInk, barInk color.Color) *canvas.Canvas {
	c := ring(ground, ringInk)
	c.Fill(barInk, canvas.Rect(80, 330, 440, 10))
	return c
}

func TestALightColourIsTracedBesideBlack(t *testing.T) {
	for _, ink := range []color.Color{yellow, color.RGBA{130, 205, 255, 255}, color.RGBA{150, 255, 120, 255}} {
		got, err := trace.Lines(encode(t, besideABar(color.White, ink, color.Black).RGBA), defaults(t))
		require.NoError(t, err)
		require.Len(t, got.Strokes, 2, ink)
		assert.InDelta(t, 597+435, got.Strokes[0].Length()+got.Strokes[1].Length(), 15, ink)
		assert.False(t, got.Faint, ink)
	}
}

func TestADarkColourIsTracedBesideChalk(t *testing.T) {
	o := defaults(t)
	o.Invert = true
	strokes, err := traced(encode(t, besideABar(color.Black, color.RGBA{0, 0, 230, 255}, color.White).RGBA), o)
	require.NoError(t, err)
	assert.Len(t, strokes, 2)
}

func TestColouredPaperOnAWhiteDeskIsNotInk(t *testing.T) {
	c := sheet()
	c.Fill(yellow, []canvas.Point{{X: 130, Y: 10}, {X: 540, Y: 80}, {X: 470, Y: 390}, {X: 60, Y: 320}})
	c.Stroke(canvas.Pen{Color: color.Black, Width: 10}, canvas.Circle(canvas.Point(centre), 95))
	requireRing(t, lines(t, c))
}

func TestLinesTooFaintToTraceAreReported(t *testing.T) {
	for _, ink := range []color.Color{color.Gray{200}, color.RGBA{255, 200, 210, 255}} {
		got, err := trace.Lines(encode(t, besideABar(color.White, ink, color.Black).RGBA), defaults(t))
		require.NoError(t, err)
		assert.Len(t, got.Strokes, 1, ink)
		assert.True(t, got.Faint, ink)
	}
}
