package scene_test

import (
	"encoding/base64"
	"fmt"
	"image/color"
	"io/fs"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

var compiler = &scene.Compiler{
	Page: motion.Default().Page(), Fonts: &font.Library{},
	ReadFile: func(string, int64) ([]byte, error) { return nil, fs.ErrNotExist },
}

func compile(t testing.TB, format string, args ...any) scene.Drawing {
	t.Helper()
	d, err := compiler.Compile(t.Context(), fmt.Appendf(nil, format, args...))
	require.NoError(t, err)
	return d
}

func shapes(t testing.TB, format string, args ...any) scene.Drawing {
	t.Helper()
	return compile(t, `{"shapes": [`+format+`]}`, args...)
}

func assertBox(t *testing.T, want [4]float64, strokes []geom.Stroke, delta float64) {
	t.Helper()
	box := geom.Bounds(strokes)
	assert.InDeltaSlice(t, want[:], []float64{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y}, delta)
}

func square(u, v, side float64) string {
	return fmt.Sprintf("[[%g,%g],[%g,%[2]g],[%[3]g,%[4]g],[%[1]g,%[4]g],[%[1]g,%[2]g]]", u, v, u+side, v+side)
}

func disc(u, v, radius float64, more string) string {
	return fmt.Sprintf(
		`{"param": {"t": [0, "tau", 361], "x": "%g+%[3]g*cos(t)", "y": "%[2]g+%[3]g*sin(t)"}%s}`,
		u,
		v,
		radius,
		more,
	)
}

func TestProducers(t *testing.T) {
	assert.Len(t, shapes(t, `{"param": {"t": [0, 1, 200]}}`).Lines()[0], 200)
	assert.Len(t, shapes(t, `{"param": {"t": [0, 1, 200], "y": 3, "closed": true}}`).Lines()[0], 201)
	assert.Len(t, shapes(t, `{"path": [[0,0],["9",0],[9,9],[0,9]], "smooth": true}`).Lines()[0], 37)
	assert.Len(t, shapes(t, `{"param": {"t": [0, 1, 4], "y": "t*t"}, "smooth": 2}`).Lines()[0], 7)
	five := shapes(t, `{"param": {"y": "i/n"}, "repeat": 5, "_": "a remark", "fill": null}`).Lines()
	require.Len(t, five, 5)
	assert.Equal(t, geom.Point{X: 1, Y: 0.8}, five[4].Last())
	assertBox(
		t,
		[4]float64{17.5, 0, 62.5, 45},
		shapes(t, `{"svg": "<svg><circle r='.001'/></svg>", "box": [0,0,80,45]}`).Lines(),
		0.01,
	)
}

func TestPlacement(t *testing.T) {
	assertBox(
		t,
		[4]float64{11, 6, 11, 10},
		shapes(
			t,
			`{"path": [[1,1],[3,1]], "transform": {"scale": 2, "rotate": 90, "about": [1,1], "translate": [10,5]}}`,
		).Lines(),
		1e-9,
	)
	assertBox(
		t,
		[4]float64{0, 5, 50, 5},
		shapes(t, `{"path": [[0,0],[1,0]], "repeat": 3, "box": ["20*i",0,10,10], "fit": [0,0,1,1]}`).Lines(),
		1e-9,
	)
	assertBox(
		t,
		[4]float64{20, 0, 60, 40},
		compile(t, `{"fit": [0,0,80,40], "shapes": [{"path": [[0,0]]}, {"path": [[5,5]]}]}`).Lines(),
		1e-9,
	)
}

func TestText(t *testing.T) {
	for _, face := range []string{"futural", "neutral"} {
		assert.InDelta(t, 10, geom.Bounds(shapes(t, `{"text": "H", "font": %q}`, face).Lines()).Size().Y, 1e-9)
	}
	assert.InDelta(t, 80, geom.Bounds(shapes(t, `{"text": "H", "align": "right", "box": [0,0,80,9]}`).Lines()).Max.X, 1e-9)

	wrapped := shapes(t, `{"text": "HH HH HH", "height": 5, "box": [10,10,12,15]}`)
	assertBox(t, [4]float64{10, 10, 18.6, 29}, wrapped.Lines(), 0.1)
	assert.Contains(t, wrapped.Warnings[0], "4 mm past")
}

func TestHatchingIsOnPaperAndSparesHoles(t *testing.T) {
	for _, side := range []float64{0.3, 255} {
		d := compile(
			t,
			`{"fit": [0,0,30,30], "shapes": [{"paths": [%s, %s], "fill": {"hatch": 0, "spacing": 1}}]}`,
			square(0, 0, side),
			square(side/3, side/3, side/3),
		)
		assertBox(t, [4]float64{0, 0.5, 30, 29.5}, d.Hatching(), 1e-6)
		assert.Len(t, d.Hatching(), 2)
		assert.InDelta(t, 800+38, geom.Ink(d.Hatching()), 1e-6, "the spans, and a hop between each two")
	}
	turned := shapes(
		t,
		`{"path": %s, "fill": {"hatch": 0, "outline": false}, "transform": {"rotate": 90}}`,
		square(0, 0, 9),
	)
	assert.Empty(t, turned.Lines())
	assert.InDelta(t, turned.Hatching()[0][0].X, turned.Hatching()[0][1].X, 1e-9)
	for value, strokes := range map[string]int{`true`: 1, `{}`: 1, `{"cross": true}`: 2, `{"spacing": 0}`: 0, `false`: 0} {
		assert.Len(t, shapes(t, `{"path": %s, "fill": %s}`, square(0, 0, 20), value).Hatching(), strokes, value)
	}
}

func TestOcclusion(t *testing.T) {
	occluded := func(list ...string) scene.Drawing {
		return compile(t, `{"occlude": {}, "shapes": [%s]}`, strings.Join(list, ","))
	}
	path := func(points, more string) string { return `{"path": ` + points + more + `}` }
	line, block := path("[[0,20],[40,20]]", ""), square(10, 10, 20)

	assert.InDelta(t, 20.9, *occluded(disc(20, 20, 10, ""), disc(30, 20, 10, "")).HiddenMM, 0.1)
	assert.Equal(
		t,
		[]geom.Stroke{{{Y: 20}, {X: 10, Y: 20}}, {{X: 30, Y: 20}, {X: 40, Y: 20}}},
		occluded(line, path("[[20,20]]", ""), path(block, `, "fill": {"outline": false}`)).Lines(),
	)
	assert.InDelta(t, 80, geom.Ink(occluded(path(square(0, 0, 10), ""), path(square(10, 0, 10), "")).Lines()), 1e-9)
	assert.InDelta(t, 10, *occluded(line, `{"paths": [`+block+`,`+square(15, 15, 10)+`]}`).HiddenMM, 1e-9)
	assert.Zero(t, *occluded(line, path(block, `, "opaque": false`), path("[[10,10],[30,10],[20,30]]", "")).HiddenMM)
	assert.Nil(t, shapes(t, "%s", line).HiddenMM)
}

func TestRejoin(t *testing.T) {
	pieces := func(rejoin bool, front string) int {
		return len(
			compile(
				t,
				`{"occlude": {"rejoin": %v}, "shapes": [{"path": %s, "fill": {"hatch": 0}}, %s]}`,
				rejoin,
				square(0, 0, 20),
				front,
			).Hatching(),
		)
	}
	wall, round := `{"path": `+square(10, -5, 30)+`}`, disc(25, 10, 14, "")
	assert.Equal(t, []int{9, 1}, []int{pieces(false, wall), pieces(true, wall)})
	assert.Equal(t, []int{9, 1}, []int{pieces(false, round), pieces(true, round)}, "round the circle's edge")
}

func TestNoInkIsLeftInsideACoverAndCompilingRepeats(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var list []string
		var centre geom.Point
		for i := range 5 {
			centre = geom.Point{X: 20 * random.Float64(), Y: 20 * random.Float64()}
			list = append(list, disc(centre.X, centre.Y, 8, []string{"", `, "fill": {"cross": true}`}[i%2]))
		}
		const text = `{"join": true, "occlude": {"rejoin": %v}, "shapes": [%s]}`
		d, again := compile(
			t,
			text,
			seed%2 == 0,
			strings.Join(list, ","),
		), compile(
			t,
			text,
			seed%2 == 0,
			strings.Join(list, ","),
		)
		require.Equal(t, []any{d.ID, d.Lines(), d.Hatching()}, []any{again.ID, again.Lines(), again.Hatching()})
		for _, s := range append(d.Lines(), d.Hatching()...) {
			for i := 1; i < len(s); i++ {
				require.Greater(t, geom.SegmentDist(centre, s[i-1], s[i]), 8-0.06, "seed %d", seed)
			}
		}
	}
}

func TestPictures(t *testing.T) {
	c := canvas.New(120, 60, color.White)
	c.Fill(color.Black, canvas.Rect(10, 28, 100, 4))
	png := canvas.PNG(c.RGBA)
	url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(png.Data)
	assertBox(t, [4]float64{0, 22.5, 80, 22.5}, shapes(t, `{"trace": {"image": %q, "resolution": 120}}`, url).Lines(), 0.3)

	dots := compile(
		t,
		`{"fit": [0,0,60,30], "shapes": [{"stipple": {"image": %q, "spacing": 0.8}, "box": [0,0,2,1]}]}`,
		url,
	).Lines()
	assertBox(t, [4]float64{5, 14, 55, 16}, dots, 0.6)
	assert.InDelta(t, 130, len(dots), 30, "the spacing is on paper")
}

func TestID(t *testing.T) {
	assert.Equal(t, "d1d4cdded0e4", compile(t, `{"shapes": [{"path": [[1, 2.5]]}], "_": "<"}`).ID)
}

func TestRefusals(t *testing.T) {
	for shape, want := range map[string]string{
		`3`:                                                        "must be an object",
		`{"repeat": 2}`:                                            `the keys ["repeat"]`,
		`{"path": [], "text": "a"}`:                                "exactly one",
		`{"path": [], "smoth": true}`:                              `did you mean "smooth"`,
		`{"path": [], "fill": {"spaceing": 1}}`:                    `did you mean "spacing"`,
		`{"path": [], "font": "neutral"}`:                          "font is for text",
		`{"path": [[1, "t"]]}`:                                     "use param",
		`{"path": [[1, null]]}`:                                    "two finite numbers",
		`{"path": [[1, 1e999]]}`:                                   "two finite numbers",
		`{"path": [[1, 1e9]]}`:                                     "give it a box",
		`{"path": [], "repeat": 1001}`:                             "1 to 1000",
		`{"path": [], "smooth": 1e9}`:                              "0 to 100",
		`{"path": [], "box": [0,0,-1,5]}`:                          "above 0",
		`{"param": {"t": [0, 1]}}`:                                 "3 number",
		`{"param": {"t": [0, 1, 1]}}`:                              "2 to 20000",
		`{"param": {"x": "sqrt(t-1)"}}`:                            "t=0, i=0, n=1",
		`{"param": {"t": [0, 1, 20000]}, "repeat": 1000}`:          "1000000 points",
		`{"path": [[0,0],[9,0],[9,9]], "fill": {"spacing": 1e-9}}`: "too much work",
		`{"text": "a", "font": "comic"}`:                           "no font",
		`{"doodle": "catt"}`:                                       `"cat"`,
		`{"trace": {"threshold": 9}}`:                              "image",
		`{"trace": {"image": "x", "blur": 1}}`:                     "despeckle",
		`{"svg": "<svg>"}`:                                         "well-formed",
	} {
		_, err := compiler.Compile(t.Context(), scene.Source(`{"shapes": [{"path": [[0,0]]}, `+shape+`]}`))
		assert.ErrorContains(t, err, want, shape)
		assert.ErrorContains(t, err, "shapes[1]", shape)
	}
	for text, want := range map[string]string{`{}`: "shapes", "{\n\"shapes\": NaN}": "line 2",
		`{"shapes": [], "jion": true}`: `"join"`, `{"shapes": [], "join": 3}`: "join"} {
		_, err := compiler.Compile(t.Context(), scene.Source(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(
		`{"join":{"explode":true,"one_line":true},"occlude":{"rejoin":true},"fit":[0,0,9,9],` +
			`"shapes":[{"paths":[[[0,0],[9,0],[4,7]],[[1,1]]],"closed":true,"smooth":2,"fill":true,"repeat":2,` +
			`"transform":{"rotate":"9*i","scale":[1,2]}}]}`,
	)
	f.Add(
		`{"shapes":[{"text":["a b",{"s":"é"}],"height":2,"box":[0,0,3,3],"align":"center"},{"param":{"t":[0,1,5],` +
			`"x":"t*t"}}]}`,
	)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "font") || strings.Contains(text, `\u`) {
			t.Skip("it could name a face to download")
		}
		d, _ := compiler.Compile(t.Context(), scene.Source(text))
		for _, s := range append(d.Lines(), d.Hatching()...) {
			require.NotEmpty(t, s)
			require.True(t, s.Bounds().Within(1e8))
		}
	})
}

// BenchmarkOcclusion covers ten times the area with ten times the shapes.
func BenchmarkOcclusion(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			random, side := rand.New(rand.NewPCG(1, 1)), 3*math.Sqrt(float64(n))
			list := make([]string, n)
			for i := range list {
				list[i] = `{"path": ` + square(side*random.Float64(), side*random.Float64(), 4) + `}`
			}
			for b.Loop() {
				compile(b, `{"occlude": true, "shapes": [%s]}`, strings.Join(list, ","))
			}
		})
	}
}
