package bitmap_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"image/png"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

func little(values ...any) []byte {
	var out bytes.Buffer
	for _, v := range values {
		_ = binary.Write(&out, binary.LittleEndian, v) // they all have a fixed size
	}
	return out.Bytes()
}

// tiffFile is 4 by 2 grey pixels, black in the top-left quarter, unless tags or pixels say otherwise.
func tiffFile(tags map[uint16]uint16, pixels ...byte) []byte {
	if pixels == nil {
		pixels = []byte{0, 0, 255, 255, 255, 255, 255, 255}
	}
	all := map[uint16]uint16{256: 4, 257: 2, 258: 8, 259: 1, 262: 1, 273: 8, 277: 1, 278: 2, 279: uint16(len(pixels))}
	maps.Copy(all, tags)
	file := little([]byte("II*\x00"), uint32(8+len(pixels)), pixels, uint16(len(all)))
	for _, tag := range slices.Sorted(maps.Keys(all)) {
		file = append(file, little(tag, uint16(3), uint32(1), uint32(all[tag]))...)
	}
	return append(file, 0, 0, 0, 0)
}

func TestEveryTIFFOrientation(t *testing.T) {
	for i, want := range []string{"#...", ".#..", "...#", "..#.", "#...", ".#..", "...#", "..#."} {
		size, shown := quarters(t, tiffFile(map[uint16]uint16{274: uint16(i + 1)}))
		assert.Equal(t, want, shown, "orientation %d", i+1)
		assert.Equal(t, i >= 4, size.Y > size.X)
	}
}

// pngFile has an eXIf chunk after its header.
func pngFile(t testing.TB, orientation uint16) []byte {
	const afterHeader = 33
	var plain bytes.Buffer
	require.NoError(t, png.Encode(&plain, corner(color.White)))
	exif := tiffFile(map[uint16]uint16{274: orientation})
	chunk := append([]byte("eXIf"), exif...)
	return slices.Concat(
		plain.Bytes()[:afterHeader],
		binary.BigEndian.AppendUint32(nil, uint32(len(exif))),
		binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk)),
		plain.Bytes()[afterHeader:],
	)
}

func TestEveryPNGOrientation(t *testing.T) {
	for i, want := range []string{"#...", ".#..", "...#", "..#.", "#...", ".#..", "...#", "..#."} {
		size, shown := quarters(t, pngFile(t, uint16(i+1)))
		assert.Equal(t, want, shown, "orientation %d", i+1)
		assert.Equal(t, i >= 4, size.Y > size.X)
	}
}

func TestAFaxHasTheColoursThatItsFileSays(t *testing.T) {
	blank := []byte{0b1100_0000, 0x04, 0x00, 0x40} // two rows of zeros in Group 4, and the end mark
	for photometric, want := range map[uint16]string{0: "....", 1: "####"} {
		_, shown := quarters(t, tiffFile(map[uint16]uint16{258: 1, 259: 4, 262: photometric}, blank...))
		assert.Equal(t, want, shown)
	}
}

func TestASoundTIFFThatCannotBeReadIsNotCalledDamaged(t *testing.T) {
	for want, file := range map[string][]byte{
		"JPEG compression": tiffFile(map[uint16]uint16{259: 7}),
		"CMYK":             tiffFile(map[uint16]uint16{262: 5}),
		"planes":           tiffFile(map[uint16]uint16{262: 2, 277: 3, 284: 2}),
		"Group 3":          tiffFile(map[uint16]uint16{259: 3, 292: 1}),
		"sample format":    tiffFile(map[uint16]uint16{339: 3}),
		"BigTIFF":          []byte("II+\x00\x08\x00\x00\x00"),
	} {
		assert.True(t, bitmap.IsImage(file), want)
		_, err := bitmap.Decode(file, 16)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "damaged")
	}
}

func bmpFile(header, palette, pixels []byte) []byte {
	start := uint32(14 + len(header) + len(palette))
	return little([]byte("BM"), start+uint32(len(pixels)), uint32(0), start, header, palette, pixels)
}

// bmpFiles are 4 by 2 pixels, black in the top-left quarter. Their rows run upwards.
func bmpFiles() map[string][]byte {
	header := func(bits uint16, compression, colours uint32) []byte {
		return little(uint32(40), int32(4), int32(2), uint16(1), bits, compression, [3]uint32{}, colours, uint32(0))
	}
	palette := []byte{0, 0, 0, 0, 255, 255, 255, 0}
	const white = 0xffff
	sixteen := little([8]uint16{white, white, white, white, 0, 0, white, white})
	os2 := little(uint32(12), [4]uint16{4, 2, 1, 1})
	return map[string][]byte{
		"8-bit runs": bmpFile(header(8, 1, 2), palette, []byte{4, 1, 0, 0, 2, 0, 2, 1, 0, 1}),
		"4-bit runs": bmpFile(header(4, 2, 2), palette, []byte{4, 0x11, 0, 0, 2, 0, 2, 0x11, 0, 1}),
		"5-5-5":      bmpFile(header(16, 0, 0), nil, sixteen),
		"5-6-5":      bmpFile(header(16, 3, 0), little([3]uint32{0xf800, 0x07e0, 0x001f}), sixteen),
		"OS/2":       bmpFile(os2, []byte{0, 0, 0, 255, 255, 255}, []byte{0xf0, 0, 0, 0, 0x30, 0, 0, 0}),
	}
}

func TestEveryKindOfBMP(t *testing.T) {
	for name, file := range bmpFiles() {
		_, shown := quarters(t, file)
		assert.Equal(t, "#...", shown, name)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(tiffFile(nil))
	f.Add(pngFile(f, 6))
	for _, file := range bmpFiles() {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if grey, err := bitmap.Decode(file, 8); err == nil {
			assert.Equal(t, 8, max(grey.Rect.Dx(), grey.Rect.Dy()))
		}
	})
}
