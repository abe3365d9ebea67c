//go:build !race

package trace_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

var centre = geom.Point{X: 300, Y: 200}

func sheet(rings ...[]canvas.Point) *canvas.Canvas {
	c := canvas.New(600, 400, color.White)
	c.Fill(color.Black, rings...)
	return c
}

func ring(ground, ink color.Color) *canvas.Canvas {
	c := canvas.New(600, 400, ground)
	c.Stroke(canvas.Pen{Color: ink, Width: 10}, canvas.Circle(canvas.Point(centre), 95))
	return c
}

func encode(t testing.TB, img image.Image) []byte {
	p := canvas.PNG(img)
	return p.Data
}

func lines(t *testing.T, c *canvas.Canvas) []geom.Stroke {
	strokes, err := traced(encode(t, c.RGBA), defaults(t))
	require.NoError(t, err)
	return strokes
}

func requireRing(t *testing.T, strokes []geom.Stroke) {
	t.Helper()
	require.Len(t, strokes, 1)
	s := strokes[0]
	require.Equal(t, s[0], s[len(s)-1])
	for _, p := range s {
		require.InDelta(t, 95, p.Dist(centre), 1)
	}
}

func TestRing(t *testing.T) { requireRing(t, lines(t, ring(color.White, color.Black))) }

func TestCrossesHaveOneCentre(t *testing.T) {
	x := sheet()
	x.Stroke(
		canvas.Pen{Color: color.Black, Width: 8},
		[]canvas.Point{{X: 200, Y: 120}, {X: 400, Y: 280}},
		[]canvas.Point{{X: 200, Y: 280}, {X: 400, Y: 120}},
	)
	for _, c := range []*canvas.Canvas{sheet(canvas.Rect(200, 196, 200, 8), canvas.Rect(296, 100, 8, 200)), x} {
		strokes := lines(t, c)
		require.Len(t, strokes, 4)
		var shared []geom.Point
		for _, s := range strokes {
			first, last := s[0], s[len(s)-1]
			assert.InEpsilon(t, first.Dist(last), s.Length(), 0.01, "straight")
			if last.Dist(centre) < first.Dist(centre) {
				first = last
			}
			shared = append(shared, first)
		}
		assert.Len(t, slices.Compact(shared), 1)
		assert.Less(t, shared[0].Dist(centre), 2.0)
	}
}

func TestBumpsDashesDotsAndDust(t *testing.T) {
	line := canvas.Rect(100, 197, 400, 6)
	assert.Len(t, lines(t, sheet(line, canvas.Rect(297, 189, 6, 8))), 1, "a bump")
	assert.Len(t, lines(t, sheet(line, canvas.Rect(100, 100, 20, 6))), 2, "a dash")
	assert.Len(t, lines(t, sheet(line, canvas.Rect(100, 100, 3, 3))), 1, "dust")
	for _, radius := range []float64{3, 4, 7, 12} {
		strokes := lines(t, sheet(line, canvas.Circle(canvas.Point{X: 300, Y: 100}, radius)))
		require.Len(t, strokes, 2)
		require.Len(t, strokes[1], 1, "a dot of radius %g", radius)
		assert.Less(t, strokes[1][0].Dist(geom.Point{X: 300, Y: 100}), 0.6)
	}
}

func TestLinesAtEveryAngleAndWidthKeepTheirLength(t *testing.T) {
	for degrees := 0.0; degrees < 180; degrees += 22.5 {
		for _, width := range []float64{1.5, 3, 6} {
			sin, cos := math.Sincos(degrees * math.Pi / 180)
			c := canvas.New(100, 100, color.White)
			c.Stroke(
				canvas.Pen{Color: color.Black, Width: width},
				[]canvas.Point{{X: 50 - 40*cos, Y: 50 - 40*sin}, {X: 50 + 40*cos, Y: 50 + 40*sin}},
			)
			o := defaults(t)
			o.Resolution = 100
			strokes, err := traced(encode(t, c.RGBA), o)
			require.NoError(t, err)
			require.Len(t, strokes, 1, "%g degrees, %g wide", degrees, width)
			require.InDelta(t, 80, strokes[0].Length(), 4, "%g degrees, %g wide", degrees, width)
		}
	}
}

func TestFaintPencilInAShadowOnADesk(t *testing.T) {
	c := ring(color.Gray{230}, color.Gray{185})
	for x := 230.0; x < 270; x += 2 { // a shadow that halves the light across 40 px
		c.Fill(color.NRGBA{A: 9}, []canvas.Point{{X: x}, {X: 600}, {X: 600, Y: 400}, {X: x + 100, Y: 400}})
	}
	c.Fill(
		color.Gray{25},
		[]canvas.Point{{}, {X: 70}, {X: 40, Y: 400}, {Y: 400}},
		[]canvas.Point{{Y: 380}, {X: 600, Y: 350}, {X: 600, Y: 400}, {Y: 400}},
	)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range c.Pix {
		if i%4 < 3 {
			c.Pix[i] += uint8(random.IntN(6))
		}
	}
	requireRing(t, lines(t, c))
}

func TestLightOnDark(t *testing.T) {
	data, o := encode(t, ring(color.Black, color.White).RGBA), defaults(t)
	_, err := traced(data, o)
	assert.ErrorContains(t, err, "invert")
	o.Invert = true
	for _, o.Threshold = range []*float64{nil, new(128.0)} {
		strokes, err := traced(data, o)
		require.NoError(t, err)
		requireRing(t, strokes)
	}
	_, err = traced(encode(t, sheet().RGBA), defaults(t))
	assert.ErrorContains(t, err, "no lines")
}

func TestNoiseGivesSoundStrokes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		img, share := image.NewGray(image.Rect(0, 0, 50, 50)), 0.1+0.45*random.Float64()
		for i := range img.Pix {
			if random.Float64() > share {
				img.Pix[i] = 255
			}
		}
		strokes, err := traced(
			encode(t, img),
			trace.Options{Threshold: new(128.0), Spur: 0.2 * random.Float64(), Smooth: random.IntN(9)},
		)
		require.NoError(t, err)
		for _, s := range strokes {
			box := s.Bounds()
			require.True(t, box.Min.X >= 0 && box.Min.Y >= 0 && box.Max.X <= 50 && box.Max.Y <= 50, "%v", s)
		}
	}
}

func traced(data []byte, o trace.Options) ([]geom.Stroke, error) {
	t, err := trace.Lines(data, o)
	return t.Strokes, err
}

func defaults(t testing.TB) (o trace.Options) {
	require.NoError(t, schema.For[trace.Options]().Decode(nil, &o))
	return o
}

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(testenv.Data(t, "lineus/"+name))
	require.NoError(t, err)
	return data
}

// meanGap is the mean distance from the ink of one drawing to the other.
func meanGap(from, to []geom.Stroke) float64 {
	var sum, n float64
	for _, s := range from {
		for i := 1; i < len(s); i++ {
			for d, length := 0.0, s[i-1].Dist(s[i]); d < length; d++ {
				p, nearest := s[i-1].Lerp(s[i], d/length), math.Inf(1)
				for _, other := range to {
					for j := range other {
						nearest = min(nearest, geom.SegmentDist(p, other[max(j-1, 0)], other[j]))
					}
				}
				sum, n = sum+nearest, n+1
			}
		}
	}
	return sum / n
}

func TestTheSquirrelFollowsItsKnownCentreLines(t *testing.T) {
	doc, err := svg.Parse(sample(t, "svg/lucide-squirrel.svg"), nil)
	require.NoError(t, err)
	truth, err := doc.Fit(t.Context(), geom.Rect{Max: geom.Point{X: 600, Y: 600}}.Fit, true, svg.Options{})
	require.NoError(t, err)
	strokes, err := traced(sample(t, "lineart/transparent-squirrel.png"), defaults(t))
	require.NoError(t, err)

	there, back := meanGap(strokes, truth.Lines()), meanGap(truth.Lines(), strokes)
	t.Logf("mean error %.2f px from the trace to the truth, %.2f px back", there, back)
	assert.Less(t, max(there, back), 0.7)
	eye := strokes[len(strokes)-1]
	require.Len(t, eye, 1)
	assert.Less(t, eye[0].Dist(geom.Point{X: 450, Y: 325}), 1.0)
}

func TestThePhonePhotoIsUprightAndFreeOfItsShadow(t *testing.T) {
	strokes, err := traced(sample(t, "lineart/phone-garlic-exif6.jpg"), defaults(t))
	require.NoError(t, err)
	box := slices.Concat(strokes...).Bounds()
	assert.InDeltaSlice(t, []float64{78, 113, 379, 467}, []float64{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y}, 12)
}

// BenchmarkPhonePhoto traces the sample photo at a phone's 12 megapixels, with grain, stored sideways.
func BenchmarkPhonePhoto(b *testing.B) {
	small, err := jpeg.Decode(bytes.NewReader(sample(b, "lineart/phone-garlic-exif6.jpg")))
	require.NoError(b, err)
	large, random := imaging.Resize(small, 4032, 3024, imaging.Linear), rand.New(rand.NewPCG(1, 1))
	for i, level := range large.Pix {
		if i%4 < 3 {
			large.Pix[i] = min(level, 245) + uint8(random.IntN(10))
		}
	}
	var plain bytes.Buffer
	require.NoError(b, jpeg.Encode(&plain, large, &jpeg.Options{Quality: 92}))
	const sideways = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	photo := slices.Insert(plain.Bytes(), 2, []byte(sideways)...)
	for b.Loop() {
		_, err := traced(photo, defaults(b))
		require.NoError(b, err)
	}
}
