//go:build unix

package seat

import (
	"encoding/binary"
	"errors"
	"image"
)

// Pixels describes a compositor's picture of four bytes to the pixel.
type Pixels struct {
	Width, Height, Stride int
	BlueFirst             bool // or else red
	Opaque                bool // the fourth byte is no alpha
	Deep                  bool // each colour has ten bits of a little-endian word
}

// Image turns data into a picture, in place.
func (p Pixels) Image(data []byte) (*image.RGBA, error) {
	if p.Width <= 0 || p.Height <= 0 || p.Stride < 4*p.Width || len(data)/p.Stride < p.Height {
		return nil, errors.New("the compositor sent less of a picture than it announced")
	}
	for y := range p.Height {
		for row := data[y*p.Stride:][:4*p.Width]; len(row) >= 4; row = row[4:] {
			if p.Deep {
				word := binary.LittleEndian.Uint32(row)
				row[0], row[1], row[2] = byte(word>>2), byte(word>>12), byte(word>>22)
			}
			if p.BlueFirst {
				row[0], row[2] = row[2], row[0]
			}
			if p.Opaque {
				row[3] = 0xff
			}
		}
	}
	return &image.RGBA{Pix: data, Stride: p.Stride, Rect: image.Rect(0, 0, p.Width, p.Height)}, nil
}
