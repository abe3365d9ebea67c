package svg_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// bars is a face in which every Latin letter is one upright line.
func bars(r rune) (svg.Glyph, bool) {
	if r == ' ' {
		return svg.Glyph{Advance: 1}, true
	}
	return svg.Glyph{Strokes: []geom.Stroke{{{Y: -1}, {}}}, Advance: 1}, r < 256
}

func onPage(body string) string {
	return `<svg viewBox="0 0 80 45" fill="none" stroke="black">` + body + `</svg>`
}

func drawn(t testing.TB, markup string, hatch bool) svg.Drawing {
	t.Helper()
	doc, err := svg.Parse([]byte(markup), bars)
	require.NoError(t, err)
	drawing, err := doc.Draw(t.Context(), svg.Options{Scale: 1, Hatch: hatch})
	require.NoError(t, err)
	return drawing
}

// show writes strokes as "x,y x,y; x,y", to two decimals.
func show(strokes []geom.Stroke) string {
	var all []string
	for _, s := range strokes {
		var points []string
		for _, p := range s {
			points = append(points, fmt.Sprintf("%g,%g", math.Floor(p.X*100+0.5)/100, math.Floor(p.Y*100+0.5)/100))
		}
		all = append(all, strings.Join(points, " "))
	}
	return strings.Join(all, "; ")
}

func TestWhatIsDrawn(t *testing.T) {
	const (
		line   = `<path d="M0 20H80"/>`
		whole  = "0,20 80,20"
		parted = "0,20 30,20; 50,20 80,20"
		block  = `x="30" y="10" width="20" height="20"`
		square = "30,10 50,10 50,30 30,30 30,10"
	)
	for _, c := range []struct{ body, want string }{
		// Path data.
		{`<path d="M10 10H10" stroke-linecap="round"/>`, "10,10"},
		{`<path d="M10 10z M20 10" stroke-linecap="square"/>`, "10,10"},
		{`<path d="M10 10H10"/>`, ""},
		{`<path d="M10 10A0 0 0 0 1 30 10"/>`, "10,10 30,10"},
		{`<path d=""/><path/><path d="M10 10h20"/>`, "10,10 30,10"},
		{`<path d="m1 1 1E1-0.5.5.5 1e+1,0z l1 1"/>`, "1,1 11,0.5 11.5,1 21.5,1 1,1; 1,1 2,2"},
		{`<polyline points="1,1 5,5"/><polygon points="1 1 5 1 5 5"/><line x2="1cm" y2="50%"/>`,
			"1,1 5,5; 1,1 5,1 5,5 1,1; 0,0 37.8,22.5"},
		{`<rect width="0" height="5"/><circle r="-1"/><ellipse/>`, ""},

		// The cascade.
		{`<style>.off{display:none}</style><path class="a off" d="M0 30h50"/>`, ""},
		{line + `<style>/* c */ g > path, svg > path {stroke: none}</style>`, ""},
		{`<style>#a{stroke:red} .b{stroke:none}</style><path id="a" class="b" d="M0 20H80"/>`, whole},
		{`<style>.b{stroke:none} .a{stroke:red}</style><path class="a b" d="M0 20H80"/>`, whole},
		{`<style>path{stroke:none}</style><path style="stroke:red" d="M0 20H80"/>`, whole},
		{`<style>path{stroke:none !important}</style><path style="stroke:red" d="M0 20H80"/>`, ""},
		{`<style>@media print{path{display:none}} @font-face{font-family:x} @keyframes k{to{opacity:0}}</style>` + line,
			whole},
		{`<style><![CDATA[@media screen{g path:not(.x){display:none}}]]></style><g>` + line + `</g>`, ""},
		{`<style>:root{--ink:none} path{stroke:var(--ink, red)}</style>` + line, ""},
		{`<style>.md\:off{DISPLAY:NONE}</style><path class="md:off" d="M0 20H80"/>`, ""},
		{`<g visibility="hidden"><path d="M0 1h5"/><path visibility="visible" d="M0 20H80"/></g>`, whole},
		{`<g opacity="0">` + line + `</g><g stroke-opacity="0%">` + line + `</g><g stroke-width="0">` + line + `</g>`, ""},
		{`<g stroke="#0000">` + line + `</g><g stroke="rgb(0 0 0 / 0)">` + line +
			`</g><g color="transparent" stroke="currentColor">` + line + `</g>`, ""},
		{`<g stroke="none"><path stroke="hsl(-120, 50%, 50%)" d="M0 20H80"/></g>`, whole},

		// Paint and hiding.
		{`<path d="M0 0h80v45H0z" stroke="none"/>`, ""},
		{line + `<rect ` + block + ` fill="white" stroke="none"/>`, parted},
		{line + `<rect ` + block + ` fill="white"/>`, parted + "; " + square},
		{line + `<rect ` + block + ` fill="red" stroke="none"/>`, parted + "; " + square},
		{line + `<rect ` + block + ` fill="red" fill-opacity=".4" stroke="none"/>`, whole + "; " + square},
		{`<rect ` + block + ` fill="#fff" stroke="none"/>` + line, whole},
		{`<path d="M0 1h80"/><g opacity=".5">` + line + `<path d="M30 0h20v30H30z" fill="white" stroke="none"/></g>`,
			"0,1 80,1; " + parted},
		{line + `<path d="M20 5h40v30H20zM30 10h20v20H30z" fill="white" stroke="none" fill-rule="evenodd"/>`,
			"0,20 20,20; 30,20 50,20; 60,20 80,20"},
		{`<path d="M20 5h40v30H20zM30 10h20v20H30z" fill="red" stroke="none"/>`, "20,5 60,5 60,35 20,35 20,5"},
		{`<path d="M1 1h9v9" fill="red"/><path d="M0 20H80" fill="red"/>`, "1,1 10,1 10,10 1,1; " + whole},
		{`<g fill="red"><rect x="10" y="10" width="20" height="20"/><rect ` + block + `/></g>`,
			"30,30 10,30 10,10 30,10; " + square},
		{`<linearGradient id="g"><stop stop-color="#fff"/></linearGradient><linearGradient id="h" href="#g"/>` + line +
			`<rect ` + block + ` fill="url('#h')" stroke="none"/>`, parted},

		// Clipping.
		{`<clipPath id="c"><circle cx="40" cy="20" r="10"/></clipPath><path d="M0 20H80" clip-path="url(#c)"/>`,
			"30,20 50,20"},
		{`<path d="M-50 20H500M0 0h80M0 -1h80"/>`, whole + "; 0,0 80,0"},
		{`<clipPath id="c"/><path d="M0 20H80" clip-path="url(#c)"/>`, ""},
		{`<clipPath id="c"><rect width="30" height="40"/><rect x="20" width="20" height="40"/></clipPath><path ` +
			`d="M0 20H80" clip-path="url(#c)"/>`, "0,20 40,20"},
		{`<clipPath id="c" clipPathUnits="objectBoundingBox"><rect width=".5" height="1"/></clipPath><path ` +
			`d="M10 10L50 30" clip-path="url(#c)"/>`, "10,10 30,20"},
		{`<clipPath id="c"><rect ` + block + `/></clipPath><rect width="80" height="45" fill="red" stroke="none" ` +
			`clip-path="url(#c)"/>`, square},
		{`<clipPath id="c"><rect ` + block + `/></clipPath><rect ` + block +
			` fill="red" stroke="none" clip-path="url(#c)"/>`, square},
		{line + `<clipPath id="c"><rect ` + block + `/></clipPath><rect width="80" height="45" fill="white" ` +
			`stroke="none" clip-path="url(#c)"/>`, parted},

		// Dashes.
		{`<path d="M0 10H50" stroke-dasharray="5 5"/>`, "0,10 5,10; 10,10 15,10; 20,10 25,10; 30,10 35,10; 40,10 45,10"},
		{`<path d="M0 10H10v5" stroke-dasharray="6" stroke-dashoffset="-7"/>`, "0,10 1,10; 7,10 10,10 10,13"},
		{`<path d="M0 10H10" stroke-dasharray="0 5" stroke-linecap="round"/>`, "0,10; 5,10; 10,10"},
		{`<path d="M0 10H10" stroke-dasharray="1" pathLength="2" transform="scale(2 1)"/>`, "0,10 10,10"},
		{`<path d="M0 20H80" stroke-dasharray="1e-9"/><path d="M0 20H80" stroke-dasharray="5 0"/>`, whole +
			"; 0,20 5,20 10,20 15,20 20,20 25,20 30,20 35,20 40,20 45,20 50,20 55,20 60,20 65,20 70,20 75,20 80,20"},

		// Structure.
		{`<g transform="translate(10),scale(1000)"><path stroke-width=".001" d="M0 .01h.03"/></g>`, "10,10 40,10"},
		{`<path d="M10 10h10" style="transform:rotate(.25turn);transform-origin:center;transform-box:fill-box"/>`,
			"15,5 15,15"},
		{`<use href="#p" x="5" transform="scale(2)"/><defs><path id="p" d="M0 1h5"/></defs>`, "10,2 20,2"},
		{`<symbol id="s" viewBox="0 0 1 1"><path stroke-width=".1" d="M0 0L2 2"/></symbol><use xlink:href="#s" ` +
			`x="10" width="20" height="10"/>`, "15,0 25,10"},
		{`<svg x="10" y="5" width="20" height="10" viewBox="0 0 1 1" preserveAspectRatio="none"><path ` +
			`stroke-width=".1" d="M0 0L1 1"/></svg>`, "10,5 30,15"},
		{`<switch><path systemLanguage="de" d="M0 1h5"/><path requiredExtensions="x" d="M0 2h5"/>` + line +
			`<path d="M0 3h5"/></switch>`, whole},
		{`<marker id="m" orient="auto" refX="1" overflow="visible"><path d="M0 1h1"/></marker><path d="M10 0v10" ` +
			`stroke-width="2" marker-end="url(#m)"/>`, "10,0 10,10; 8,8 8,10"},
		{`<text x="40" y="20" font-size="10" text-anchor="middle"> a  <tspan dy="5">b</tspan> </text>`,
			"29.5,13 29.5,20; 43.5,18 43.5,25"},
		{`<text y="10" font-size="10">e&#x301;</text>`, "0,3 0,10"},
		{`<text style="font: italic 700 10px/2 Verdana" x="1 20" y="10">ab<tspan x="1" y="30">c</tspan></text>`,
			"1,3 1,10; 20,3 20,10; 1,23 1,30"},
	} {
		drawing := drawn(t, onPage(c.body), false)
		assert.Equal(t, c.want, show(drawing.Lines()), c.body)
		if c.want == "" {
			assert.Len(t, drawing.Warnings, 1, "%s says why it is blank", c.body)
		} else {
			assert.Empty(t, drawing.Warnings, c.body)
		}
	}
}

func TestAShapeWithNoPaintNamedIsItsPathAndHidesNothing(t *testing.T) {
	assert.Equal(
		t,
		"0,5 20,5; 5,0 15,0 15,10",
		show(drawn(t, `<svg><path d="M0 5h20"/><path d="M5 0h10v10"/></svg>`, false).Lines()),
	)
}

func TestArcs(t *testing.T) {
	half := drawn(t, onPage(`<path d="M10 20a10 10 0 0120 0"/>`), false).Lines()
	assert.InDelta(t, 31.42, geom.Ink(half), 0.02)
	assert.Equal(t, "10,10 30,20", show([]geom.Stroke{{half[0].Bounds().Min, half[0].Bounds().Max}}))
	for data, want := range map[string]float64{
		"M10 20a1 1 0 0 0 20 0":    10 * math.Pi, // radii too small are scaled up
		"M30 20a10 10 0 1 1 10 10": 15 * math.Pi,
		"M30 20a10 10 0 0 1 10 10": 5 * math.Pi,
	} {
		assert.InDelta(t, want, geom.Ink(drawn(t, onPage(`<path d="`+data+`"/>`), false).Lines()), 0.03, data)
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "other.svg")
	require.NoError(t, os.WriteFile(secret, []byte(`<path id="p" d="M0 1h5"/>`), 0o600))
	for body, want := range map[string]string{
		`<image href="x.png"/>`: "<image>",
		`<foreignObject width="9" height="9"><img/></foreignObject>`: "<img>",
		`<g style="mix-blend-mode:difference"/>`:                     "mix-blend-mode",
		`<style>@media (min-width:9px){g{fill:red}}</style>`:         "viewer's size",
		`<script/>`: "<script>",
		`<image href="data:image/png;base64,AAAA"/>`:                     "an <image>, since",
		`<g id="a"><use href="#a"/></g>`:                                 "refers to itself",
		`<use id="a" href="#b"/><use id="b" href="#a"/>`:                 "refers to itself",
		`<clipPath id="c" clip-path="url(#c)"/><g clip-path="url(#c)"/>`: "refers to itself",
		`<use href="` + secret + `#p"/>`:                                 "not in the file",
		`&other;`:                                                        "names another file",
		`<style>@import url(x.css);</style>`:                             "another file",
		`<g mask="url(#m)"/>`:                                            "<mask>",
		`<g filter="url(#f)"/>`:                                          "<filter>",
		`<path d="M1 1L2"/>`:                                             "error in its data",
		`<g fill="hsl(a)"/>`:                                             `"hsl(a)"`,
		`<text>猫</text>`:                                                 "'猫'",
		`<text><textPath>a</textPath></text>`:                            "text on a path",
	} {
		drawing := drawn(t, `<!DOCTYPE svg [<!ENTITY other SYSTEM "`+secret+`">]>`+onPage(body+`<path d="M0 20H80"/>`), false)
		assert.Equal(t, "0,20 80,20", show(drawing.Lines()), body)
		assert.Contains(t, strings.Join(drawing.Warnings, " "), want)
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	declared := func(encoding string) string {
		return `<?xml version="1.0" encoding="` + encoding + `"?>` + "\r\n" + onPage(
			`<title>café&nbsp;</title><path d="M0`+"\r\n"+`20H80"/>`,
		)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(declared("UTF-16"))
	require.NoError(t, err)
	latin, err := charmap.ISO8859_1.NewEncoder().String(declared("ISO-8859-1"))
	require.NoError(t, err)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, declared("UTF-8"))
	require.NoError(t, w.Close())
	for name, markup := range map[string]string{
		"UTF-16": wide, "Latin-1": latin, "svgz": zipped.String(), "BOM": "\ufeff\n" + declared("utf-8"),
		"pasted": declared("UTF-16") + "\x00",
		"prefixed": `<s:svg xmlns:s="http://www.w3.org/2000/svg" xmlns:o="urn:o"><o:path d="M0 1h5"/><s:path ` +
			`d="M0 20H80"/></s:svg>`,
		"entities": `<!DOCTYPE svg [<!ENTITY y "20"><!ENTITY line '<path d="M0 &y;H80"/>'>]>` + onPage("&line;"),
	} {
		assert.Equal(t, "0,20 80,20", show(drawn(t, markup, false).Lines()), name)
	}
}

func TestRefusals(t *testing.T) {
	entities, uses := `<!ENTITY e0 "">`, `<path id="u0" d="M0 0h1"/>`
	for i := 1; i < 12; i++ {
		entities += fmt.Sprintf(`<!ENTITY e%d "%s">`, i, strings.Repeat(fmt.Sprintf("&e%d;", i-1), 10))
		uses += fmt.Sprintf(`<g id="u%d">%s</g>`, i, strings.Repeat(fmt.Sprintf(`<use href="#u%d"/>`, i-1), 10))
	}
	for markup, want := range map[string]string{
		"":                                 "no <svg>",
		`<path d="M0 0h1"/>`:               "starts with <path>",
		"<svg>\n<g></svg>":                 "line 2",
		`<svg><path d="M0 0h1"/>`:          "unexpected EOF",
		`<svg width="1e30" height="1"/>`:   "size",
		onPage(`<path d="M0 0h1e999"/>`):   "coordinate",
		onPage(strings.Repeat("<g>", 300)): "deep",
		`<!DOCTYPE svg [` + entities + `]><svg>&e11;</svg>`: "entities",
		`<!DOCTYPE svg [<!ENTITY a "&a;">]><svg>&a;</svg>`:  "entities",
		onPage(uses): "too complex",
		onPage(`<style>x` + strings.Repeat(" g", 20) + `{fill:red}</style>` + strings.Repeat("<g>", 100) +
			strings.Repeat("</g>", 100)): "style sheets",
	} {
		_, err := svg.Parse([]byte(markup), bars)
		assert.ErrorContains(t, err, want, "%.80s", markup)
	}
}

func TestEndlessDashesAreRefused(t *testing.T) {
	doc, err := svg.Parse([]byte(onPage(`<path stroke-dasharray=".2" d="M0 0h1e9"/>`)), bars)
	require.NoError(t, err)
	_, err = doc.Draw(t.Context(), svg.Options{Scale: 1})
	assert.ErrorContains(t, err, "too complex")
}

func TestADeepPileShowsOnlyItsTop(t *testing.T) {
	var pile strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&pile, `<circle cx="40" cy="22" r="%g" fill="white"/>`, 0.5+float64(i%201)/10)
	}
	pile.WriteString(`<circle cx="40" cy="22" r="21" fill="white"/>`)
	assert.InDelta(t, 42*math.Pi, geom.Ink(drawn(t, onPage(pile.String()), false).Lines()), 0.1)
}

var page = geom.Rect{Max: geom.Point{X: 80, Y: 45}}

func fit(t *testing.T, markup string, canvas bool, o svg.Options) svg.Drawing {
	doc, err := svg.Parse([]byte(markup), bars)
	require.NoError(t, err)
	drawing, err := doc.Fit(t.Context(), page.Fit, canvas, o)
	require.NoError(t, err)
	return drawing
}

func TestFrames(t *testing.T) {
	const markup = `<svg viewBox="10 10 16 9"><rect width="99" height="99" fill="white"/><path d="M12 12h2"/></svg>`
	assert.Equal(t, "0,22.5 80,22.5", show(fit(t, markup, false, svg.Options{}).Lines()))
	assert.Equal(t, "10,10 20,10", show(fit(t, markup, true, svg.Options{}).Lines()))
}

func TestCurvesAreFlattenedOnPaper(t *testing.T) {
	for _, r := range []float64{0.001, 1, 1e6} {
		circle := fit(t, fmt.Sprintf(`<svg viewBox="0 0 %g %[1]g"><circle cx="%g" cy="%[2]g" r="%[2]g"/></svg>`, 500*r,
			r), false, svg.Options{}).Lines()[0]
		assert.Less(t, len(circle), 130)
		for i := 1; i < len(circle); i++ {
			require.InDelta(t, 22.5, circle[i-1].Lerp(circle[i], 0.5).Dist(geom.Point{X: 40, Y: 22.5}), 0.011)
		}
	}
}

func TestTrueSizeAndWrite(t *testing.T) {
	for root, want := range map[string]string{
		`width="1in" height="2cm" viewBox="0 0 254 200"`:                                  "25.4,20; 1,1 2,1",
		`style="width:20mm;height:10mm" viewBox="0 0 200 100"`:                            "20,10; 1,1 2,1",
		`width="5" style="width:20mm" viewBox="0 0 200 100"`:                              "20,10; 1,1 2,1",
		`width="20mm" height="10mm" style="width:100%;height:auto" viewBox="0 0 200 100"`: "20,10; 1,1 2,1",
		`width="10mm" viewBox="-10 0 100 50"`:                                             "10,5; 2,1 3,1",
		`width="100%" height="100%" viewBox="0 0 96 96"`:                                  "25.4,25.4; 2.65,2.65 5.29,2.65",
		`width="20mm" height="10mm" viewBox="0 0 100 100"`:                                "20,10; 6,1 7,1",
		`width="20mm" height="10mm" viewBox="0 0 100 100" preserveAspectRatio="none"`:     "20,10; 2,1 4,1",
	} {
		markup := []byte(`<svg ` + root + `><path d="M10 10h10"/></svg>`)
		for range 2 { // what is written reads back the same
			doc, err := svg.Parse(markup, bars)
			require.NoError(t, err)
			drawing, err := doc.AtTrueSize(t.Context(), geom.Identity, svg.Options{})
			require.NoError(t, err)
			assert.Equal(t, want, show(append([]geom.Stroke{{drawing.Canvas.Max}}, drawing.Lines()...)), root)
			markup = svg.Write(drawing.Stack, *drawing.Canvas)
		}
	}
}

func TestHatching(t *testing.T) {
	ring := func(fill string) []geom.Stroke {
		return drawn(
			t,
			onPage(
				`<path d="M10 5h60v35H10zM20 15h10v10H20z" fill-rule="evenodd" fill="`+fill+
					`"/><rect x="50" y="15" width="10" height="10" fill="white"/>`,
			),
			true,
		).Hatching()
	}
	const area = 60*35 - 200
	assert.InEpsilon(t, area/0.45, geom.Ink(ring("black")), 0.05)
	assert.InEpsilon(t, area/0.9, geom.Ink(ring("gray")), 0.08)
	assert.Empty(t, ring("white"))
	assert.Less(t, len(ring("black")), 12, "lines join into serpentines")
	for _, s := range ring("gray") {
		for i := 1; i < len(s); i++ {
			for along := 0.0; along <= 1; along += 0.05 {
				p := s[i-1].Lerp(s[i], along)
				require.Greater(t, max(min(math.Abs(p.X-25), math.Abs(p.X-55)), math.Abs(p.Y-20)), 4.8, "ink in a hole at %v", p)
			}
		}
	}
	small := fit(
		t,
		`<svg viewBox="0 0 9 9"><rect width="1" height="1" fill="black"/></svg>`,
		false,
		svg.Options{Hatch: true},
	)
	assert.InEpsilon(t, 45*45/0.45, geom.Ink(small.Hatching()), 0.05, "spacing is on paper")
}

func FuzzParse(f *testing.F) {
	f.Add(
		`<style>.a{fill:hsl(1,2%,3%)} g>*{stroke-dasharray:1 2}</style><g transform="rotate(3 1 1)"><path class="a" ` +
			`d="M1 1a5 5 0 0110 0q1 1 2 9t1 1s1 2 3 4z"/></g>`,
	)
	f.Add(
		`<clipPath id="c"><circle r="9"/></clipPath><symbol id="s" viewBox="0 0 9 9"><rect rx="1" width="9" height="9" ` +
			`fill="#888"/></symbol><use href="#s" clip-path="url(#c)"/>`,
	)
	f.Add(
		`<marker id="m" orient="auto"><text dx="1 2">a<tspan>b</tspan></text></marker><polyline points="1 1 9 9 9 1" ` +
			`style="marker:url(#m)"/>`,
	)
	f.Add(`<pattern id="p" width=".3" height=".3"><circle r="4" fill="red"/></pattern><mask id="m"><path stroke="#fff"
		stroke-width="9" d="M0 0L70 40 9 40"/></mask><rect width="60" height="40" fill="url(#p)" mask="url(#m)"/>`)
	f.Add(`<path id="p" d="M0 9Q9 0 50 30"/><text textLength="30" rotate="9"><textPath href="#p">ab</textPath>c</text>
		<foreignObject width="50" height="30"><div style="display:flex;margin:1px 2px">
		<u>a b</u><br/><p>c</p></div></foreignObject>`)
	f.Fuzz(func(t *testing.T, body string) {
		doc, err := svg.Parse([]byte(onPage(body)), bars)
		if err != nil {
			return
		}
		drawing, _ := doc.Fit(t.Context(), page.Fit, true, svg.Options{Hatch: true, NibMM: 0.5})
		for _, s := range append(drawing.Lines(), drawing.Hatching()...) {
			require.NotEmpty(t, s)
			for _, p := range s {
				require.True(t, p.X > -0.1 && p.X < 80.1 && p.Y > -0.1 && p.Y < 45.1, "%v is off the canvas", p)
			}
		}
	})
}
