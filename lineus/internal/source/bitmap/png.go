package bitmap

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
)

func decodePNG(data []byte) (image.Image, error) {
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return readTags(exifOfPNG(data)).turned(img), nil
}

// exifOfPNG returns the eXIf chunk, which has the form of a TIFF file, or nil.
func exifOfPNG(data []byte) []byte {
	const signatureSize, headSize, checksumSize = 8, 8, 4
	for rest := data[signatureSize:]; len(rest) >= headSize; {
		end := headSize + uint64(binary.BigEndian.Uint32(rest))
		if end+checksumSize > uint64(len(rest)) {
			break
		}
		if string(rest[4:headSize]) == "eXIf" {
			return rest[headSize:end]
		}
		rest = rest[end+checksumSize:]
	}
	return nil
}
