// Package bitmap reads the images that people bring, upright and on white.
package bitmap

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"strings"
	"sync"

	"github.com/disintegration/imaging"
	"github.com/jsummers/gobmp"
	"golang.org/x/image/tiff"
	_ "golang.org/x/image/webp" // imaging brings the other formats
)

// Limits on an image.
const (
	MaxBytes  = 64 << 20
	MaxPixels = 64_000_000
	maxSide   = 30_000
)

var (
	errTooLarge = fmt.Errorf("the image is larger than %d MB", MaxBytes>>20)
	errFormat   = errors.New("the image is not PNG, JPEG, GIF, WebP, BMP or TIFF; " +
		"save it as one of those (a phone's HEIC photos must be converted)")
)

// fullSize lets one image at a time be in memory at its full size, which may be hundreds of megabytes.
var fullSize sync.Mutex

// IsImage reports whether data begins as one of the formats does.
func IsImage(data []byte) bool {
	_, _, err := readHeader(data)
	return !errors.Is(err, image.ErrFormat)
}

// Reduced returns an image turned as its file says and laid on white, with its
// longer side at most longSide pixels, and the size that it had. The format
// comes from the data, whatever the file was called.
func Reduced(data []byte, longSide int) (*image.NRGBA, image.Point, error) {
	return resampled(data, func(own int) int { return min(own, longSide) })
}

// Colors returns such an image, resampled up or down to longSide.
func Colors(data []byte, longSide int) (*image.NRGBA, error) {
	img, _, err := resampled(data, func(int) int { return longSide })
	return img, err
}

// Decode returns that in grey.
func Decode(data []byte, longSide int) (*image.Gray, error) {
	img, err := Colors(data, longSide)
	if err != nil {
		return nil, err
	}
	return Grey(img), nil
}

// Grey returns the luma of an opaque image.
func Grey(img *image.NRGBA) *image.Gray {
	grey := image.NewGray(img.Rect)
	for i := range grey.Pix {
		p := img.Pix[4*i:][:3]
		grey.Pix[i] = uint8((299*int(p[0]) + 587*int(p[1]) + 114*int(p[2]) + 500) / 1000)
	}
	return grey
}

// Resized returns a grey image with its longer side at longSide pixels.
func Resized(grey *image.Gray, longSide int) *image.Gray { return Grey(resize(grey, longSide)) }

func resize(img image.Image, longSide int) *image.NRGBA {
	size := img.Bounds().Size()
	scale := float64(longSide) / float64(max(size.X, size.Y))
	side := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	filter := imaging.Linear
	if scale < 1.0/3 {
		filter = imaging.Box // as good at this ratio, and quicker
	}
	return imaging.Resize(img, side(size.X), side(size.Y), filter)
}

// Aspect returns an image's width over its height, once upright.
func Aspect(data []byte) (float64, error) {
	_, size, err := Reduced(data, 1)
	return float64(size.X) / float64(size.Y), err
}

func resampled(data []byte, longSide func(own int) int) (*image.NRGBA, image.Point, error) {
	fullSize.Lock()
	defer fullSize.Unlock()
	img, err := decode(data)
	if err != nil {
		return nil, image.Point{}, err
	}
	size := img.Bounds().Size()
	small := resize(img, longSide(max(size.X, size.Y)))
	inkLoneWhite(small)
	for i := 0; i < len(small.Pix); i += 4 {
		p := small.Pix[i:][:4]
		alpha := int(p[3])
		for c := range 3 {
			p[c] = uint8((int(p[c])*alpha + 255*(255-alpha) + 127) / 255)
		}
		p[3] = 255
	}
	return small, size, nil
}

func isBMP(data []byte) bool { return bytes.HasPrefix(data, []byte("BM")) }

func readHeader(data []byte) (header image.Config, format string, err error) {
	if isBMP(data) {
		header, err = gobmp.DecodeConfig(bytes.NewReader(data))
		return header, "bmp", err
	}
	if err := readTags(data).unsupported(); err != nil {
		return header, "tiff", err
	}
	return image.DecodeConfig(bytes.NewReader(data))
}

func decode(data []byte) (image.Image, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	header, format, err := readHeader(data)
	switch {
	case err != nil:
		return nil, explain(format, err)
	case header.Width < 1 || header.Height < 1:
		return nil, errors.New("the image has no pixels")
	case max(header.Width, header.Height) > maxSide || header.Width*header.Height > MaxPixels:
		return nil, fmt.Errorf("the image is %d by %d pixels, and the limit is %d megapixels and %d a side; scale it down",
			header.Width, header.Height, MaxPixels/1_000_000, maxSide)
	}
	var img image.Image
	switch format {
	case "bmp": // the standard reader lacks run lengths, bit fields and OS/2's header
		img, err = gobmp.Decode(bytes.NewReader(data))
	case "png":
		img, err = decodePNG(data)
	case "tiff":
		img, err = decodeTIFF(data)
	default:
		img, err = imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	}
	if err != nil {
		return nil, explain(format, err)
	}
	return img, nil
}

// explain tells a file that is sound but of a kind that is not read from one that is damaged.
func explain(format string, err error) error {
	const unsupported = "the %s image uses a feature that is not supported (%s); save it as PNG or JPEG"
	name := strings.ToUpper(format)
	if errors.Is(err, image.ErrFormat) {
		return errFormat
	}
	if feature, ok := errors.AsType[tiff.UnsupportedError](err); ok {
		return fmt.Errorf(unsupported, name, string(feature))
	}
	if feature, ok := errors.AsType[gobmp.UnsupportedError](err); ok {
		return fmt.Errorf(unsupported, name, string(feature))
	}
	if feature, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return fmt.Errorf("the JPEG image uses a feature that is not supported (%s); save it as PNG", string(feature))
	}
	return fmt.Errorf("the %s image is damaged or cut short (%w); save it again", name, err)
}
