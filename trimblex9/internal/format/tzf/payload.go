package tzf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
)

// How far each packing can expand, at most.
const (
	deflateGain = 1032
	snappyGain  = 22
)

var errWrongSize = errors.New("it does not decode to its declared size")

// unpack decodes a payload, reusing buf.
func (d *descriptor) unpack(buf, payload []byte) ([]byte, error) {
	size := int(d.Size)
	switch declared, _ := binary.Uvarint(payload); {
	case len(payload) >= 6 && le.Uint32(payload) == d.Size && payload[4] == 0x78 && payload[5] == 0x01:
		if size > deflateGain*len(payload) {
			return nil, errWrongSize
		}
		return inflate(slices.Grow(buf[:0], size)[:size], payload[6:])
	case bytes.HasPrefix(payload, []byte{0xFF, 0xD8, 0xFF}) && d.Component == intensityComponent:
		return d.unpackJPEG(buf, payload)
	case declared == uint64(size) && size <= snappyGain*len(payload):
		return snappy.Decode(buf[:cap(buf)], payload)
	case declared == uint64(size):
		return nil, errWrongSize
	}
	return nil, errors.New("it is neither DEFLATE, JPEG nor Snappy")
}

// inflate reads a raw stream: the zlib checksum of real files is wrong.
func inflate(out, stream []byte) ([]byte, error) {
	r := flate.NewReader(bytes.NewReader(stream))
	if _, err := io.ReadFull(r, out); err != nil {
		return nil, errors.Join(errWrongSize, err)
	}
	if extra, _ := r.Read(make([]byte, 1)); extra > 0 {
		return nil, errWrongSize
	}
	return out, nil
}

func (d *descriptor) unpackJPEG(buf, payload []byte) ([]byte, error) {
	header, err := jpeg.DecodeConfig(bytes.NewReader(payload))
	if err != nil || header.Width != int(d.Width) || header.Height != int(d.Height) {
		return nil, errors.Join(errWrongSize, err)
	}
	img, err := jpeg.Decode(bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	grey, ok := img.(*image.Gray)
	if !ok {
		return nil, errors.New("its JPEG is not grey")
	}
	buf = buf[:0]
	for y := range header.Height {
		buf = append(buf, grey.Pix[y*grey.Stride:][:header.Width]...)
	}
	return buf, nil
}
