//go:build !race

package face_test

import (
	"image"
	"image/color"
	"os"
	"testing"

	"github.com/disintegration/imaging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
	"github.com/devicemcp/devicemcp/lineus/internal/source/face"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func photo(t *testing.T, name string) *image.NRGBA {
	data, err := os.ReadFile(testenv.Data(t, "lineus/photos/"+name))
	require.NoError(t, err)
	img, _, err := bitmap.Reduced(data, 1000)
	require.NoError(t, err)
	return img
}

func TestAFaceIsFoundHoweverDarkOrTilted(t *testing.T) {
	head := imaging.Crop(photo(t, "astronaut.png"), image.Rect(104, 0, 344, 240)) // the nose is in the middle
	for name, img := range map[string]*image.NRGBA{
		"as it is": head,
		"grey":     imaging.Grayscale(head),
		"dark": imaging.AdjustFunc(head, func(c color.NRGBA) color.NRGBA {
			return color.NRGBA{c.R / 4, c.G / 5, c.B / 6, 255}
		}),
		"tilted left":  imaging.Rotate(head, 30, color.White),
		"tilted right": imaging.Rotate(head, -30, color.White),
	} {
		faces := face.Find(img)
		require.Len(t, faces, 1, name)
		middle := geom.Point{X: float64(img.Rect.Dx()), Y: float64(img.Rect.Dy())}.Scale(0.5)
		assert.Less(t, faces[0].Centre.Dist(middle), 12.0, name)
		assert.InDelta(t, 100, faces[0].Side, 20, name)
	}
}

func TestOtherPicturesHaveNone(t *testing.T) {
	for _, name := range []string{"chelsea.png", "coffee.png", "rocket.jpg"} {
		assert.Empty(t, face.Find(photo(t, name)), name)
	}
	for _, size := range []image.Point{{1, 1}, {1600, 2}, {3, 1600}} {
		assert.Empty(t, face.Find(imaging.New(size.X, size.Y, color.White)))
	}
}

func TestMarksOnBlankPaperAreNoFace(t *testing.T) {
	marks := imaging.AdjustFunc(photo(t, "astronaut.png"), func(c color.NRGBA) color.NRGBA {
		if c.G > 140 {
			return color.NRGBA{255, 255, 255, 255}
		}
		return c
	})
	assert.Empty(t, face.Find(marks))
}
