package windows

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/png"
	"slices"

	"golang.org/x/image/bmp"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// The clipboard's bitmap is a BMP file without its first header.
const fileHeaderBytes = 14

func pngToBitmap(data []byte) ([]byte, error) {
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := bmp.Encode(&file, img); err != nil {
		return nil, err
	}
	return file.Bytes()[fileHeaderBytes:], nil
}

func bitmapToPNG(data []byte) ([]byte, error) {
	var header abi.BITMAPINFOHEADER
	size, err := binary.Decode(data, binary.LittleEndian, &header)
	if err != nil {
		return nil, err
	}
	rest := data[size:]
	// A screenshot spells out the usual order of colours, which the decoder does not expect.
	const maskBytes = 12
	if header.BiCompression == abi.BI_BITFIELDS && header.BiBitCount == 32 && int(header.BiSize) == size {
		header.BiCompression = abi.BI_RGB
		rest = rest[min(maskBytes, len(rest)):]
	}
	colours := header.BiClrUsed
	if colours == 0 && header.BiBitCount <= 8 {
		colours = 1 << header.BiBitCount
	}
	file := append([]byte("BM"), make([]byte, 8)...)
	file = binary.LittleEndian.AppendUint32(file, fileHeaderBytes+header.BiSize+4*colours)
	file, _ = binary.Append(file, binary.LittleEndian, header) // its size is fixed
	img, err := bmp.Decode(bytes.NewReader(slices.Concat(file, rest)))
	if err != nil {
		return nil, fmt.Errorf("the clipboard's picture cannot be read: %w", err)
	}
	return canvas.PNG(img).Data, nil
}
