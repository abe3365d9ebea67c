package bitmap_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

// corner is 64 by 32, black in its top-left quarter and otherwise the ground.
func corner(ground color.Color) image.Image {
	img := image.NewNRGBA(image.Rect(0, 0, 64, 32))
	for i := range 64 * 32 {
		img.Set(i%64, i/64, ground)
		if i%64 < 32 && i/64 < 16 {
			img.Set(i%64, i/64, color.Black)
		}
	}
	return img
}

// quarters shows a picture at two pixels a side, row by row.
func quarters(t *testing.T, data []byte) (size image.Point, shown string) {
	grey, err := bitmap.Decode(data, 16)
	require.NoError(t, err)
	size = grey.Rect.Size()
	for i := range 4 {
		shown += string("#."[grey.GrayAt(size.X/4+i%2*size.X/2, size.Y/4+i/2*size.Y/2).Y/128])
	}
	return size, shown
}

func TestFormatsAndTransparency(t *testing.T) {
	var clear, indexed bytes.Buffer
	require.NoError(t, png.Encode(&clear, corner(color.Transparent)))
	require.NoError(t, gif.Encode(&indexed, corner(color.White), nil))
	for _, data := range [][]byte{clear.Bytes(), indexed.Bytes()} {
		size, shown := quarters(t, data)
		assert.Equal(t, image.Pt(16, 8), size)
		assert.Equal(t, "#...", shown)
	}
}

func TestEveryEXIFOrientation(t *testing.T) {
	var plain bytes.Buffer
	require.NoError(t, jpeg.Encode(&plain, corner(color.White), nil))
	for i, want := range []string{"#...", ".#..", "...#", "..#.", "#...", ".#..", "...#", "..#."} {
		exif := []byte(
			"\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
				"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00?\x00\x00\x00\x00\x00\x00",
		)
		exif[bytes.IndexByte(exif, '?')] = byte(i + 1)
		data := slices.Concat(plain.Bytes()[:2], exif, plain.Bytes()[2:])
		size, shown := quarters(t, data)
		assert.Equal(t, want, shown, "orientation %d", i+1)
		assert.Equal(t, i >= 4, size.Y > size.X)
		aspect, err := bitmap.Aspect(data)
		require.NoError(t, err)
		assert.InDelta(t, float64(size.X)/float64(size.Y), aspect, 1e-9)
	}
}

func TestRefusals(t *testing.T) {
	var whole bytes.Buffer
	require.NoError(t, png.Encode(&whole, corner(color.White)))
	for data, want := range map[string]string{
		"a secret":                           "not PNG, JPEG",
		whole.String()[:60]:                  "PNG image is damaged",
		"GIF89a\x10\x27\x10\x27\x00\x00\x00": "10000 by 10000",
	} {
		_, err := bitmap.Decode([]byte(data), 100)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestInline(t *testing.T) {
	raw := bytes.Repeat([]byte{0xfb, 0xff, 1, 2}, 50)
	text := base64.StdEncoding.EncodeToString(raw)
	for _, source := range []string{
		text,
		"data:image/png;base64," + text,
		text[:76] + "\r\n " + text[76:] + "\n",
		base64.RawURLEncoding.EncodeToString(raw),
	} {
		data, ok, err := bitmap.Inline(source)
		require.NoError(t, err)
		assert.True(t, ok)
		assert.Equal(t, raw, data)
	}
	for _, name := range []string{"cats", "My cat.png", strings.Repeat("deep/", 50) + "cat.png"} {
		_, ok, err := bitmap.Inline(name)
		assert.NoError(t, err)
		assert.False(t, ok, name)
	}
	_, _, err := bitmap.Inline("data:image/png;base64,!!")
	assert.ErrorContains(t, err, "base64")
}

func TestWhiteShapesOnAClearGroundAreKept(t *testing.T) {
	logo := image.NewNRGBA(image.Rect(0, 0, 64, 32))
	paint := func(box image.Rectangle, c color.Color) {
		draw.Draw(logo, box, image.NewUniform(c), image.Point{}, draw.Src)
	}
	paint(image.Rect(4, 2, 28, 14), color.White)
	paint(image.Rect(34, 17, 63, 31), color.Black)
	paint(image.Rect(38, 19, 59, 29), color.White) // within an outline, it is paper
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, logo))
	grey, err := bitmap.Decode(file.Bytes(), 64)
	require.NoError(t, err)
	assert.Zero(t, grey.GrayAt(16, 8).Y)
	assert.EqualValues(t, 255, grey.GrayAt(48, 24).Y)
	assert.EqualValues(t, 255, grey.GrayAt(16, 24).Y)
}
