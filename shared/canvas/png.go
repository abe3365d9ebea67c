package canvas

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"
	"image"
	"slices"

	"github.com/klauspost/compress/flate"
)

// encodePNG writes an opaque picture as 8-bit RGB. Each row is stored as its
// difference from the row above, which on a screen is mostly nothing. Bands are
// compressed apart and joined, as deflate allows after a flush.
func encodePNG(img *image.RGBA) []byte {
	const filterUp, level = 2, 2
	width, height := img.Rect.Dx(), img.Rect.Dy()
	stride := 1 + 3*width
	filtered := make([]byte, stride*height)
	bands := inBands(height, func(top, bottom int) []byte {
		above := make([]byte, 4*width)
		if top > 0 {
			above = row(img, top-1)
		}
		for y := top; y < bottom; y++ {
			filtered[y*stride] = filterUp
			subtract(filtered[y*stride+1:], row(img, y), above)
			above = row(img, y)
		}
		// Neither a valid level nor a bytes.Buffer gives an error.
		var band bytes.Buffer
		w, _ := flate.NewWriter(&band, level)
		_, _ = w.Write(filtered[top*stride : bottom*stride])
		if bottom < height {
			_ = w.Flush()
		} else {
			_ = w.Close()
		}
		return band.Bytes()
	})
	be := binary.BigEndian
	zlib := be.AppendUint32(append([]byte{0x78, 0x01}, slices.Concat(bands...)...), adler32.Checksum(filtered))
	header := append(be.AppendUint32(be.AppendUint32(nil, uint32(width)), uint32(height)), 8, 2, 0, 0, 0)
	return slices.Concat([]byte("\x89PNG\r\n\x1a\n"), chunk("IHDR", header), chunk("IDAT", zlib), chunk("IEND", nil))
}

// subtract stores the RGB of one row of RGBA less another's in out, which is zero.
func subtract(out, in, above []byte) {
	if bytes.Equal(in, above) {
		return
	}
	for ; len(in) >= 4 && len(above) >= 4 && len(out) >= 3; in, above, out = in[4:], above[4:], out[3:] {
		out[0], out[1], out[2] = in[0]-above[0], in[1]-above[1], in[2]-above[2]
	}
}

func chunk(kind string, data []byte) []byte {
	out := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[4:]))
}
