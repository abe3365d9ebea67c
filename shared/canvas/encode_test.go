package canvas

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	xdraw "golang.org/x/image/draw"
)

// patchwork has flat areas, equal rows, hard edges and noise, all within lo..hi.
func patchwork(random *rand.Rand, width, height, lo, hi int) *image.RGBA {
	level := func() uint8 { return uint8(lo + random.IntN(hi-lo+1)) }
	colour := func() color.RGBA { return color.RGBA{level(), level(), level(), 255} }
	img := New(width, height, colour()).RGBA
	for range 12 {
		box := image.Rect(random.IntN(width), random.IntN(height), random.IntN(width), random.IntN(height))
		draw.Draw(img, box, image.NewUniform(colour()), image.Point{}, draw.Src)
	}
	for range width {
		img.SetRGBA(random.IntN(width), random.IntN(height)/2, colour())
	}
	return img
}

func TestShrinkAgreesWithAPlainLanczosFilter(t *testing.T) {
	sinc := func(x float64) float64 { return math.Sin(math.Pi*x) / (math.Pi * x) }
	plain := &xdraw.Kernel{Support: 3, At: func(x float64) float64 { return sinc(x+1e-12) * sinc((x+1e-12)/3) }}
	random := rand.New(rand.NewPCG(5, 6))
	for range 12 {
		// Mid tones, since the two clip an overshoot at different stages.
		src := patchwork(random, 1+random.IntN(260), 1+random.IntN(260), 50, 205)
		got := Shrink(src, within(src.Rect.Size(), 1+random.IntN(260)))
		want := image.NewRGBA(got.Rect)
		plain.Scale(want, want.Rect, src, src.Rect, draw.Src, nil)
		for i := range want.Pix {
			if d := int(want.Pix[i]) - int(got.Pix[i]); d < -2 || d > 2 {
				require.Failf(t, "pixels differ", "%v to %v: byte %d by %d", src.Rect, got.Rect, i, d)
			}
		}
	}
}

func TestShrinkKeepsChannelsApartAtTheHardestEdges(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	src := New(200, 200, color.Black).RGBA
	for i := 0; i < len(src.Pix); i += 4 {
		src.Pix[i], src.Pix[i+1], src.Pix[i+2] = uint8(255*random.IntN(2)), 77, uint8(255*random.IntN(2))
	}
	for _, side := range []int{199, 163, 100, 7} {
		got := Shrink(src, image.Pt(side, side))
		for i := 1; i < len(got.Pix); i += 4 {
			require.EqualValues(t, 77, got.Pix[i])
		}
	}
}

func TestPNGIsLossless(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, size := range []image.Point{{1, 1}, {3, 500}, {333, 129}, {640, 2}} {
		src := patchwork(random, size.X, size.Y, 0, 255)
		back, err := png.Decode(bytes.NewReader(PNG(src).Data))
		require.NoError(t, err)
		assert.Equal(t, src, back)
	}
}

func TestFitKeepsToTheLimits(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 2400, 600))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for _, encoders := range [][]Encoder{{PNG}, {JPEG(85)}, {PNG, JPEG(100)}} {
		p := Fit(noise, 4096, encoders...)
		read, err := Read(p.Data)
		require.NoError(t, err)
		assert.Equal(t, read, p)
		assert.True(t, p.Fits())
		assert.InDelta(t, 4, float64(p.Width)/float64(p.Height), 0.02)
	}
	p := Fit(noise, 4096, PNG, JPEG(30))
	assert.Equal(t, []any{JPEGType, MaxSide}, []any{p.MIME, p.Width}, "the format gives way before the size")
}

func TestShow(t *testing.T) {
	small, wide := PNG(New(30, 20, color.Black)), PNG(New(4000, 20, color.Black))
	shown, err := small.Show(1e6, JPEG(85))
	require.NoError(t, err)
	assert.Equal(t, small, shown)
	shown, err = wide.Show(1e6, PNG)
	require.NoError(t, err)
	assert.Equal(t, []int{2000, 10}, []int{shown.Width, shown.Height})

	_, err = wide.Show(1000, PNG)
	assert.ErrorContains(t, err, "4000x20 pixels")
	small.Data = small.Data[:len(small.Data)-20]
	_, err = small.Show(1e6, PNG)
	assert.Error(t, err, "a cut file")
}

func TestWhatIsClearComesOutWhite(t *testing.T) {
	img, err := PNG(image.NewNRGBA(image.Rect(5, 5, 7, 7))).Decode(4)
	require.NoError(t, err)
	assert.Equal(t, color.RGBA{255, 255, 255, 255}, img.At(1, 1))
}
