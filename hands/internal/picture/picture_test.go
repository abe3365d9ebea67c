package picture_test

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

	"github.com/devicemcp/devicemcp/hands/internal/picture"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// patchwork has flat areas, equal rows, hard edges and noise, all within lo..hi.
func patchwork(random *rand.Rand, width, height, lo, hi int) *image.RGBA {
	level := func() uint8 { return uint8(lo + random.IntN(hi-lo+1)) }
	colour := func() color.RGBA { return color.RGBA{level(), level(), level(), 255} }
	img := canvas.New(width, height, colour()).RGBA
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
		got := picture.Shrink(src, picture.Within(src.Rect.Size(), 1+random.IntN(260)))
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
	src := canvas.New(200, 200, color.Black).RGBA
	for i := 0; i < len(src.Pix); i += 4 {
		src.Pix[i], src.Pix[i+1], src.Pix[i+2] = uint8(255*random.IntN(2)), 77, uint8(255*random.IntN(2))
	}
	for _, side := range []int{199, 163, 100, 7} {
		got := picture.Shrink(src, image.Pt(side, side))
		for i := 1; i < len(got.Pix); i += 4 {
			require.EqualValues(t, 77, got.Pix[i])
		}
	}
}

func TestPNGIsLossless(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, size := range []image.Point{{1, 1}, {3, 500}, {333, 129}, {640, 2}} {
		src := patchwork(random, size.X, size.Y, 0, 255)
		back, err := png.Decode(bytes.NewReader(picture.Encode(src, picture.PNG, 0).Data))
		require.NoError(t, err)
		assert.Equal(t, src, back)
	}
}

func TestNoiseIsFitted(t *testing.T) {
	src := image.NewRGBA(image.Rect(0, 0, 1100, 700))
	_, _ = rand.NewChaCha8([32]byte{}).Read(src.Pix)
	p := picture.Fit(src, 4096, picture.PNG, 100)
	assert.LessOrEqual(t, len(p.Data), canvas.MaxBytes)
	img, format, err := picture.Decode(p.Data)
	require.NoError(t, err)
	assert.Equal(t, picture.JPEG, format)
	assert.Equal(t, picture.Within(src.Rect.Size(), p.Width), img.Bounds().Size())
}

func TestPHash(t *testing.T) {
	img := canvas.New(80, 40, color.Black).RGBA
	draw.Draw(img, image.Rect(0, 0, 20, 5), image.White, image.Point{}, draw.Src)
	assert.Equal(t, "0000000000000003", picture.PHash(img))
}
