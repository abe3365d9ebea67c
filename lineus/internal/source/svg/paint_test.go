package svg_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// A sample is what some markup on the page draws, and a part of the one note that it gives.
type sample struct{ body, want, note string }

func assertSamples(t *testing.T, samples []sample) {
	t.Helper()
	for _, c := range samples {
		drawing := drawn(t, `<svg viewBox="0 0 80 45">`+c.body+`</svg>`, false)
		assert.Equal(t, c.want, show(drawing.Lines()), c.body)
		if c.note == "" {
			assert.Empty(t, drawing.Warnings, c.body)
		} else if assert.Len(t, drawing.Warnings, 1, c.body) {
			assert.Contains(t, drawing.Warnings[0], c.note)
		}
	}
}

func TestWhiteAndFaintPaint(t *testing.T) {
	const (
		line   = `<path d="M0 20H80" stroke="black"/>`
		parted = "0,20 34,20; 46,20 80,20"
		ground = `<path d="M0 0h9v9H0z" fill="red"/>`
		square = "0,0 9,0 9,9 0,9 0,0"
	)
	assertSamples(t, []sample{
		{line + `<path d="M40 5V40" stroke="white" stroke-width="12"/>`, parted, ""},
		{line + `<path d="M40 5V40" stroke="red" stroke-width="12" stroke-linecap="round"/>`, parted + "; 40,5 40,40", ""},
		{line + `<path d="M40 5V40" stroke="#111" stroke-width="12"/>`, "0,20 80,20; 40,5 40,40", "12 mm wide"},
		{line + `<path d="M0 30H80" stroke="black" opacity=".03"/>`, "0,20 80,20", "too faint"},
		{line + `<rect x="34" width="12" height="45" fill="white" opacity=".85"/>`, parted, "veil"},
		{line + strings.Repeat(`<rect x="34" width="12" height="45" fill="#fff8"/>`, 2), parted, "veil"},
		{line + `<rect x="34" width="12" height="45" fill="#fff8"/>`, "0,20 80,20", ""},
		{line + `<rect x="34" width="12" height="45" fill="white" style="mix-blend-mode:multiply"/>`, "0,20 80,20", ""},
		{ground + `<path d="M2 2h2v2z" fill="white"/>`, square + "; 2,2 4,2 4,4 2,2", ""},
		{ground + `<path d="M5 2h20v2H5z" fill="white" opacity=".5"/>`, square + "; 9,4 5,4 5,2 9,2", ""},
		{
			ground + `<path d="M2 2h4v4H2z" fill="white"/><path d="M3 3h1v1z" fill="white"/>`,
			square + "; 2,2 6,2 6,6 2,6 2,2",
			"",
		},
		{ground + `<path d="M2 2h2v2z" fill="red"/>`, square, ""},
		{ground + `<path d="M20 2h2v2z" fill="white"/>`, square, "white shapes that lie on white paper"},
		{`<path d="M2 2h2v2z" fill="white"/>`, "2,2 4,2 4,4 2,2", "dark paper"},
		{`<rect width="80" height="45" fill="white"/>`, "", "only a white background"},
		{`<path d="M90 2h2v2z"/>`, "", "outside its canvas"},
		{line + ground + `<path d="M34 9h12v20H34z"/>`, parted + "; " + square + "; 34,9 46,9 46,29 34,29 34,9", ""},
	})
}

func TestPatternsAndMasks(t *testing.T) {
	const ticks = `<pattern id="p" width="10" height="45" patternUnits="userSpaceOnUse">
		<path d="M5 0V45" stroke="red"/></pattern>`
	const mask = `<mask id="m" maskUnits="userSpaceOnUse"><rect width="50" height="45" fill="white"/>
		<rect x="20" width="10" height="45"/></mask>`
	fine := strings.Replace(ticks, `"10"`, `".001"`, 1)
	assertSamples(t, []sample{
		{ticks + `<path d="M0 5h20v9H0z" fill="url(#p)"/>`, "5,5 5,14; 15,5 15,14", ""},
		{fine + `<path d="M0 5h20v9H0z" fill="url(#p)"/>`, "0,5 20,5 20,14 0,14 0,5", "too many"},
		{mask + `<path d="M0 20H80" stroke="red" mask="url(#m)"/>`, "0,20 20,20; 30,20 50,20", ""},
	})
}

func TestText(t *testing.T) {
	text := func(attributes, content string) string {
		return `<text x="10" y="20" font-size="10" ` + attributes + `>` + content + `</text>`
	}
	const track = `<defs><path id="p" d="M30 0V15"/></defs>`
	assertSamples(t, []sample{
		{text(`textLength="30"`, "ab "), "10,13 10,20; 33,13 33,20", ""},
		{text(`textLength="30" lengthAdjust="spacingAndGlyphs"`, "ab"), "10,13 10,20; 25,13 25,20", ""},
		{text(`font-family="monospace"`, "ab"), "10,13 10,20; 16,13 16,20", ""},
		{text(`rotate="90"`, "a"), "17,20 10,20", ""},
		{text(`writing-mode="tb"`, "ab"), "13.5,20 6.5,20; 13.5,27 6.5,27", ""},
		{text(`text-decoration="underline"`, "ab"), "10,13 10,20; 17,13 17,20; 10,21.4 24,21.4", ""},
		{text("", `a<tspan baseline-shift="50%">b</tspan>`), "10,13 10,20; 17,8 17,15", ""},
		{
			track + `<text font-size="10"><textPath href="#p" startOffset="1">abc</textPath></text>`,
			"37,1 30,1; 37,8 30,8",
			"",
		},
		{`<text y="9" font-size="1">a</text>`, "0,8.3 0,9", ""},
	})
}

func TestALabelsWordsAreInItsBox(t *testing.T) {
	const drawio = `<switch><foreignObject width="100%" height="100%" style="overflow:visible">
		<div xmlns="http://www.w3.org/1999/xhtml" style="display:flex; align-items:unsafe center;
		justify-content:unsafe center; width:20px; height:1px; padding-top:20px; margin-left:30px">
		<div style="font-size:0; text-align:center"><div style="display:inline-block; font-size:10px; line-height:1">ab
		<b>c</b></div></div></div></foreignObject><text>Valve...</text></switch>`
	const mermaid = `<foreignObject x="10" y="10" width="7" height="20"><div xmlns="http://www.w3.org/1999/xhtml"
		style="display:table-cell; white-space:nowrap; font-size:10px; line-height:1.5"><p>a</p></div></foreignObject>`
	assertSamples(t, []sample{
		{drawio, "33,11.9 33,18.9; 40,11.9 40,18.9; 36.5,21.9 36.5,28.9", ""},
		{mermaid, "10,16.4 10,23.4", ""},
	})
}

func TestAnOrderedListKeepsItsNumbers(t *testing.T) {
	label := func(html string) string {
		body := `<foreignObject width="80" height="45" font-size="5">` + html + `</foreignObject>`
		heights := func(r rune) (svg.Glyph, bool) { // each character has its own
			return svg.Glyph{Strokes: []geom.Stroke{{{Y: -float64(r) / 128}, {}}}, Advance: 1}, true
		}
		doc, err := svg.Parse([]byte(onPage(body)), heights)
		require.NoError(t, err)
		drawing, err := doc.Draw(t.Context(), svg.Options{Scale: 1})
		require.NoError(t, err)
		require.NotEmpty(t, drawing.Lines())
		return show(drawing.Lines())
	}
	for list, plain := range map[string]string{
		`<ol><li>a</li><li>b</li></ol>`:                              `<p>1. a</p><p>2. b</p>`,
		`<ol start="4"><li>a<ul><li>x</li></ul></li><li>b</li></ol>`: `<p>4. a</p><p>- x</p><p>5. b</p>`,
		`<ol><li value="7">a</li><li>b</li></ol>`:                    `<p>7. a</p><p>8. b</p>`,
	} {
		assert.Equal(t, label(plain), label(list), list)
	}
}

func TestOutlinedLetteringBecomesItsCentreLine(t *testing.T) {
	for _, paint := range []string{"", `fill="navy"`} {
		letter := `<svg viewBox="0 0 80 45"><path ` + paint + ` d="M10 10h.4v9h-.4z"/></svg>`
		lines := fit(t, letter, true, svg.Options{NibMM: 0.5, Hatch: true}).Strokes()
		require.Len(t, lines, 1)
		assert.InDelta(t, 8.6, lines[0].Length(), 0.1)
		assert.InDelta(t, 10.2, lines[0].Bounds().Centre().X, 0.02)
	}
	tiny := fit(t, `<svg viewBox="0 0 80 45"><text y="9" font-size="1">a</text></svg>`, true, svg.Options{NibMM: 0.5})
	assert.Contains(t, tiny.Warnings[0], "0.7 mm tall")
}

func TestAnEmbeddedPictureIsDrawnInItsPlace(t *testing.T) {
	png := base64.StdEncoding.EncodeToString(canvas.PNG(canvas.New(20, 10, color.Black).RGBA).Data)
	const markup = `<svg viewBox="0 0 80 45"><path d="M0 20H80"/>
		<image x="10" width="40" height="40" href="data:image/png;base64,%s"/></svg>`
	diagonal := func(_ []byte, size geom.Point) (lines, hatching []geom.Stroke, err error) {
		assert.Equal(t, geom.Point{X: 40, Y: 20}, size)
		return []geom.Stroke{{{}, size}}, nil, nil
	}
	drawing := fit(t, fmt.Sprintf(markup, png), true, svg.Options{Picture: diagonal})
	assert.Equal(t, "0,20 10,20; 50,20 80,20; 10,10 50,30", show(drawing.Lines()))
}

func TestDrawingStopsWhenCancelled(t *testing.T) {
	doc, err := svg.Parse([]byte(onPage(`<circle r="9"/>`)), bars)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = doc.Draw(ctx, svg.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPaintOfItsGroundsOwnColour(t *testing.T) {
	const (
		cream  = `<rect width="80" height="45" fill="#fdf6e3"/><path d="M0 20H80" stroke="black"/>`
		ground = `<path d="M0 0h9v9H0z" fill="red"/>`
		square = "0,0 9,0 9,9 0,9 0,0"
	)
	assertSamples(t, []sample{
		{cream, "0,20 80,20", ""},
		{cream + `<path d="M40 5V40" stroke="#fdf6e3" stroke-width="2"/>`, "0,20 39,20; 41,20 80,20", ""},
		{cream + `<path d="M2 2h2v2z" fill="white"/>`, "0,20 80,20; 2,2 4,2 4,4 2,2", ""},
		{ground + `<path d="M2 5H20" stroke="red"/>`, square + "; 9,5 20,5", ""},
		{ground + `<path d="M2 2h2v2z" fill="red" stroke="red"/>`, square, ""},
		{ground + `<path d="M2 2h2v2z" fill="blue" stroke="red"/>`, square + "; 2,2 4,2 4,4 2,2", ""},
	})
	moon := drawn(t, `<svg viewBox="0 0 80 45">`+cream+
		`<circle cx="30" cy="20" r="15" fill="black"/><circle cx="36" cy="18" r="13" fill="#fdf6e3"/></svg>`, false)
	for _, l := range moon.Stack {
		assert.Equal(t, color.RGBA{A: 255}, l.Color, "no pen has the paper's colour")
	}
}

func TestALengthThatIsNotUnderstoodIsReported(t *testing.T) {
	assertSamples(t, []sample{
		{`<rect width="calc(20% + 10px)" height="5"/>`, "", "calc(20% + 10px)"},
		{`<circle style="r: 5vmin"/>`, "", "5vmin"},
		{`<rect width="2" height="2" rx="auto"/>`, "0,0 2,0 2,2 0,2 0,0", ""},
	})
}

func TestNewerColourSpaces(t *testing.T) {
	for text, want := range map[string]color.RGBA{
		"oklch(62.8% 0.2577 29.23)":     {255, 0, 0, 255},
		"oklch(0.452 0.3132 264.05deg)": {0, 0, 255, 255},
		"oklab(0.52 -0.14 0.1077 / 1)":  {0, 128, 0, 255},
		"color(display-p3 1 0 0)":       {255, 0, 0, 255},
		"color(srgb 0 50% 1 / 0.95)":    {0, 128, 255, 255},
	} {
		drawing := drawn(t, onPage(`<path d="M0 9H9" stroke="`+text+`"/>`), false)
		require.Len(t, drawing.Stack, 1, text)
		got := drawing.Stack[0].Color
		assert.InDeltaSlice(t, []uint8{want.R, want.G, want.B}, []uint8{got.R, got.G, got.B}, 3, text)
	}
}

func TestAWhiteLineWhoseFillHasNoAreaIsDrawn(t *testing.T) {
	const (
		ground = `<path d="M0 0h9v9H0z" fill="red"/>`
		square = "0,0 9,0 9,9 0,9 0,0"
	)
	assertSamples(t, []sample{
		{ground + `<path d="M2 5H7" stroke="white"/>`, square + "; 2,5 7,5", ""},
		{ground + `<path d="M2 5H7M2 2L7 3" stroke="white" fill="blue"/>`, square + "; 2,5 7,5; 2,2 7,3", ""},
		{ground + `<path d="M2 2h2v2z" stroke="white" fill="blue"/>`, square + "; 2,2 4,2 4,4 2,2", ""},
	})
}

func TestALabelsWhiteHaloErasesLinesAndSparesLetters(t *testing.T) {
	const (
		line   = `<path d="M0 17H80" stroke="black"/>`
		place  = `x="10 12" y="20" font-size="10" `
		halo   = `stroke="white" stroke-width="5" `
		parted = "0,17 7,17; 15,17 80,17; 10,13 10,20; 12,13 12,20"
	)
	assertSamples(t, []sample{
		{line + `<text ` + place + halo + `paint-order="stroke">II</text>`, parted, ""},
		{line + `<text ` + place + halo + `fill="none">II</text><text ` + place + `>II</text>`, parted, ""},
		{line + `<text ` + place + halo + `stroke-opacity=".2">II</text>`, "0,17 80,17; 10,13 10,20; 12,13 12,20", ""},
	})
}

func TestNestedCSSIsReportedAndLeavesItsParentAlone(t *testing.T) {
	const lines = `<g><path d="M0 1H9"/><path d="M0 2H9" class="a" id="b"/></g>`
	assertSamples(t, []sample{
		{`<style>g{.a{display:none}}</style>` + lines, "0,1 9,1; 0,2 9,2", "nested"},
		{`<style>g{#b{display:none}}</style>` + lines, "0,1 9,1; 0,2 9,2", "nested"},
		{`<style>g{@media print{display:none}}</style>` + lines, "0,1 9,1; 0,2 9,2", "nested"},
		{`<style>.a{display:none; .c{fill:red}}</style>` + lines, "0,1 9,1", "nested"},
	})
}

func TestWhatABrowserDoesNotShowIsNotDrawn(t *testing.T) {
	const (
		other     = `<path d="M0 9H9" stroke="black"/>`
		gradients = `<linearGradient id="box"><stop stop-color="red"/><stop offset="1"/></linearGradient>` +
			`<linearGradient id="page" href="#box" gradientUnits="userSpaceOnUse"/>` +
			`<linearGradient id="heir" href="#page"/>`
	)
	assertSamples(t, []sample{
		{other + `<path d="M0 0H9" stroke="black" style="display: contents"/>`, "0,9 9,9", ""},
		{`<g style="display: contents">` + other + `</g>`, "0,9 9,9", ""},
		{gradients + other + `<path d="M0 0H9" stroke="url(#box)"/>`, "0,9 9,9", "gradient"},
		{gradients + `<path d="M0 0L9 1" stroke="url(#box)"/>`, "0,0 9,1", ""},
		{gradients + `<path d="M0 0H9" stroke="url(#heir)"/>`, "0,0 9,0", ""},
	})
}
