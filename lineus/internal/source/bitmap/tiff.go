package bitmap

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"

	"github.com/disintegration/imaging"
	"golang.org/x/image/tiff"
)

// The tags of TIFF 6.0 that the decoder overlooks or reports only by number.
const (
	tagVersion     = 0 // not a tag: the number after the byte order
	tagCompression = 259
	tagPhotometric = 262
	tagOrientation = 274
	tagSamples     = 277
	tagPlanar      = 284
	tagFaxOptions  = 292
)

const (
	bigTIFF                = 43
	faxGroup3, faxGroup4   = 3, 4
	blackIsZero            = 1
	separatePlanes         = 2
	faxTwoD, faxByteFilled = 1, 4
)

var (
	unreadCompressions = map[uint32]string{
		2: "Huffman", 6: "JPEG", 7: "JPEG", 34712: "JPEG 2000", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP",
	}
	unreadColours = map[uint32]string{5: "CMYK", 6: "YCbCr", 8: "CIELAB", 32803: "raw sensor", 34892: "raw sensor"}
)

// tags are the single values in a TIFF file's first directory.
type tags map[uint16]uint32

// readTags returns none for data that is no TIFF file.
func readTags(data []byte) tags {
	const headerSize, entrySize, short, long = 8, 12, 3, 4
	var order binary.ByteOrder
	switch {
	case len(data) < headerSize:
		return nil
	case bytes.HasPrefix(data, []byte("II")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("MM")):
		order = binary.BigEndian
	default:
		return nil
	}
	found := tags{tagVersion: uint32(order.Uint16(data[2:]))}
	start := uint64(order.Uint32(data[4:]))
	if found[tagVersion] == bigTIFF || start+2 > uint64(len(data)) {
		return found
	}
	entries := data[start+2:]
	for i := range min(int(order.Uint16(data[start:])), len(entries)/entrySize) {
		entry := entries[i*entrySize:]
		tag, kind, count := order.Uint16(entry), order.Uint16(entry[2:]), order.Uint32(entry[4:])
		if count == 1 && kind == short {
			found[tag] = uint32(order.Uint16(entry[8:]))
		} else if count == 1 && kind == long {
			found[tag] = order.Uint32(entry[8:])
		}
	}
	return found
}

// unsupported names a feature that the decoder would misread, or take for damage.
func (t tags) unsupported() error {
	compression, colour := unreadCompressions[t[tagCompression]], unreadColours[t[tagPhotometric]]
	switch {
	case t[tagVersion] == bigTIFF:
		return tiff.UnsupportedError("BigTIFF")
	case compression != "":
		return tiff.UnsupportedError(fmt.Sprint(compression, " compression"))
	case colour != "":
		return tiff.UnsupportedError(fmt.Sprint(colour, " colour"))
	case t[tagPlanar] == separatePlanes && t[tagSamples] > 1:
		return tiff.UnsupportedError("separate colour planes")
	case t[tagCompression] == faxGroup3 && t[tagFaxOptions]&(faxTwoD|faxByteFilled) != 0:
		return tiff.UnsupportedError("two-dimensional or padded Group 3 compression")
	case t[tagPhotometric] <= blackIsZero && t[tagSamples] > 1:
		return tiff.UnsupportedError("grey with transparency")
	}
	return nil
}

// upright has what undoes each orientation.
var upright = map[uint32]func(image.Image) *image.NRGBA{
	2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV,
	5: imaging.Transpose, 6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
}

func decodeTIFF(data []byte) (image.Image, error) {
	img, err := tiff.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	t := readTags(data)
	// The decoder takes a fax's runs for white and black, whichever the file says that they are.
	if fax := t[tagCompression] == faxGroup3 || t[tagCompression] == faxGroup4; fax && t[tagPhotometric] == blackIsZero {
		img = imaging.Invert(img)
	}
	return t.turned(img), nil
}

func (t tags) turned(img image.Image) image.Image {
	if turn := upright[t[tagOrientation]]; turn != nil {
		return turn(img)
	}
	return img
}
