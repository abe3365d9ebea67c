// Package bitmap reads the images that people bring, upright and in grey.
package bitmap

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"math"
	"net/url"
	"strings"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // imaging brings the other formats
)

// Limits on an image.
const (
	MaxBytes  = 64 << 20
	MaxPixels = 64_000_000
	maxSide   = 30_000
)

var errFormat = errors.New(
	"the image is not PNG, JPEG, GIF, WebP, BMP or TIFF; save it as one of those (a phone's HEIC photos must be converted)",
)

// Inline decodes an image given as a data: URL or as bare base64 of more than
// 200 characters. If ok is false, source is neither, and may be a file name.
func Inline(source string) (data []byte, ok bool, err error) {
	source = strings.TrimSpace(source)
	header, body, isURL := strings.Cut(source, ",")
	isURL = isURL && strings.HasPrefix(strings.ToLower(header), "data:")
	if !isURL {
		body = source
	}
	if len(body) > MaxBytes/3*4 {
		return nil, true, fmt.Errorf("the image is larger than %d MB", MaxBytes>>20)
	}
	if isURL {
		body, err = url.PathUnescape(body)
		if err != nil {
			return nil, true, errors.New("the data: URL is damaged")
		}
		if !strings.HasSuffix(strings.ToLower(header), ";base64") {
			return []byte(body), true, nil
		}
	}
	data, err = base64.RawStdEncoding.DecodeString(
		strings.NewReplacer(" ", "", "\t", "", "=", "", "-", "+", "_", "/").Replace(body),
	)
	if isURL && err != nil {
		return nil, true, errors.New("the data: URL is not valid base64")
	}
	return data, isURL || err == nil && len(source) > 200, nil
}

// Decode returns an image turned as its EXIF data says, laid on white, and
// resampled so that its longer side has longSide pixels. The format comes from
// the data, whatever the file was called.
func Decode(data []byte, longSide int) (*image.Gray, error) {
	img, err := decode(data)
	if err != nil {
		return nil, err
	}
	size := img.Bounds().Size()
	scale := float64(longSide) / float64(max(size.X, size.Y))
	side := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	filter := imaging.Linear
	if scale < 1.0/3 {
		filter = imaging.Box // as good at this ratio, and quicker
	}
	small := imaging.Resize(img, side(size.X), side(size.Y), filter)
	grey := image.NewGray(small.Rect)
	for i := range grey.Pix {
		p := small.Pix[4*i:][:4]
		luma, alpha := (299*int(p[0])+587*int(p[1])+114*int(p[2])+500)/1000, int(p[3])
		grey.Pix[i] = uint8((luma*alpha + 255*(255-alpha) + 127) / 255)
	}
	return grey, nil
}

// Aspect returns an image's width over its height, once upright.
func Aspect(data []byte) (float64, error) {
	img, err := decode(data)
	if err != nil {
		return 0, err
	}
	return float64(img.Bounds().Dx()) / float64(img.Bounds().Dy()), nil
}

func decode(data []byte) (image.Image, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("the image is larger than %d MB", MaxBytes>>20)
	case errors.Is(err, image.ErrFormat):
		return nil, errFormat
	case err != nil:
	case header.Width < 1 || header.Height < 1:
		return nil, errors.New("the image has no pixels")
	case max(header.Width, header.Height) > maxSide || header.Width*header.Height > MaxPixels:
		return nil, fmt.Errorf("the image is %d by %d pixels, and the limit is %d megapixels and %d a side; scale it down",
			header.Width, header.Height, MaxPixels/1_000_000, maxSide)
	default:
		var img image.Image
		img, err = imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
		if err == nil {
			return img, nil
		}
	}
	return nil, fmt.Errorf("the %s image is damaged or cut short (%w); save it again", strings.ToUpper(format), err)
}
