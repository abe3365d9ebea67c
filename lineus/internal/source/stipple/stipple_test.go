package stipple_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/stipple"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// bands is a picture twice as wide as high, in upright bands of these greys.
func bands(t *testing.T, levels ...uint8) []byte {
	img := image.NewGray(image.Rect(0, 0, 400, 200))
	for i := range img.Pix {
		img.Pix[i] = levels[i%400*len(levels)/400]
	}
	p := canvas.PNG(img)
	return p.Data
}

func TestDensityFollowsTone(t *testing.T) {
	o := defaults(t)
	o.Gamma, o.Spacing = 1, 0.8
	for invert, picture := range map[bool][]byte{false: bands(t, 0, 128, 191, 255), true: bands(t, 255, 127, 64, 0)} {
		o.Invert = invert
		dots, frame, err := stipple.Dots(picture, 80, o)
		require.NoError(t, err)
		assert.Equal(t, geom.Point{X: 80, Y: 40}, frame.Max)
		var counts [4]float64
		nearest := 1e9
		for i, d := range dots {
			counts[int(d[0].X-0.3)/20]++
			for _, other := range dots[:i] {
				nearest = min(nearest, d[0].Dist(other[0]))
			}
		}
		assert.InDelta(t, 0.5, counts[1]/counts[0], 0.08)
		assert.InDelta(t, 0.25, counts[2]/counts[0], 0.06)
		assert.Zero(t, counts[3])
		assert.InDelta(t, 0.805, nearest, 0.005)
	}
}

func TestTheSeedDecides(t *testing.T) {
	scatter := func(seed int64) []geom.Stroke {
		o := defaults(t)
		o.Seed = seed
		dots, _, err := stipple.Dots(bands(t, 60, 255), 20, o)
		require.NoError(t, err)
		return dots
	}
	first := scatter(1)
	assert.Equal(t, first, scatter(1))
	assert.NotEqual(t, first, scatter(2))
}

func TestRefusals(t *testing.T) {
	_, _, err := stipple.Dots(bands(t, 255), 80, defaults(t))
	assert.ErrorContains(t, err, "too light")
	_, _, err = stipple.Dots(bands(t, 0), 1e6, defaults(t))
	assert.ErrorContains(t, err, "too many dots")
}

func defaults(t testing.TB) (o stipple.Options) {
	require.NoError(t, schema.For[stipple.Options]().Decode(nil, &o))
	return o
}
