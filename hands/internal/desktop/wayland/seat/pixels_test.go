//go:build unix

package seat

import (
	"encoding/binary"
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTenBitColoursAreCutToEight(t *testing.T) {
	const red, green, blue = 1023, 512, 4
	data := binary.LittleEndian.AppendUint32(nil, red<<20|green<<10|blue)
	img, err := Pixels{Width: 1, Height: 1, Stride: 4, BlueFirst: true, Opaque: true, Deep: true}.Image(data)
	require.NoError(t, err)
	assert.Equal(t, color.RGBA{R: 255, G: 128, B: 1, A: 255}, img.RGBAAt(0, 0))
}
