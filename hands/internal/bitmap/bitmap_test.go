package bitmap_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

func TestPHash(t *testing.T) {
	img := canvas.New(80, 40, color.Black).RGBA
	draw.Draw(img, image.Rect(0, 0, 20, 5), image.White, image.Point{}, draw.Src)
	assert.Equal(t, "0000000000000003", bitmap.PHash(img))
}
