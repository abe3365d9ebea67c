package canvas

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/png" // for image.Decode
)

// Read describes a PNG or JPEG file from its header alone.
func Read(data []byte) (Picture, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	p := Picture{data, "image/" + format, header.Width, header.Height}
	if err != nil || p.MIME != PNGType && p.MIME != JPEGType || p.Width == 0 || p.Height == 0 {
		return Picture{}, errors.New("it is not a PNG or JPEG picture")
	}
	return p, nil
}

// Decode returns the picture's pixels, unless it has more than maxPixels.
func (p Picture) Decode(maxPixels int) (image.Image, error) {
	if float64(p.Width)*float64(p.Height) > float64(maxPixels) {
		return nil, fmt.Errorf("it has %dx%d pixels, and the limit is %d million", p.Width, p.Height, maxPixels/1_000_000)
	}
	img, _, err := image.Decode(bytes.NewReader(p.Data))
	return img, err
}

// Show returns a picture from outside as clients take it: unchanged if it fits,
// and otherwise as Fit encodes it. A damaged one is an error, since a client
// may refuse the whole conversation over it.
func (p Picture) Show(maxPixels int, encoders ...Encoder) (Picture, error) {
	img, err := p.Decode(maxPixels)
	if err != nil || p.Fits() {
		return p, err
	}
	return Fit(img, MaxSide, encoders...), nil
}
