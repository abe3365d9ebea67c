package face

import (
	"image"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// complexion is the colour of the middle of a face.
type complexion struct {
	red, green, blue float64 // mean levels
	blank            float64 // the share that is pure white
}

func complexionOf(img *image.NRGBA, f Face) (mean complexion) {
	const steps, paperLevel = 4, 250
	const samples = (2*steps + 1) * (2*steps + 1)
	for i := -steps; i <= steps; i++ {
		for j := -steps; j <= steps; j++ {
			p := f.Centre.Add(geom.Point{X: float64(i), Y: float64(j)}.Scale(f.Side / (4 * steps)))
			c := img.NRGBAAt(int(p.X), int(p.Y))
			mean.red += float64(c.R) / samples
			mean.green += float64(c.G) / samples
			mean.blue += float64(c.B) / samples
			if min(c.R, c.G, c.B) >= paperLevel {
				mean.blank += 1.0 / samples
			}
		}
	}
	return mean
}

// couldBeSkin rules out what is plainly green or blue, or mostly the blank paper between a drawing's
// marks. Skin of every tone is on the red side of grey.
func (c complexion) couldBeSkin() bool {
	const leastCast = 1.25 // allows for cold light
	return max(c.green, c.blue) <= leastCast*c.red && c.blank < 0.5
}

// inSameLight reports whether two could both be skin in one photo. Tones differ far more in lightness than in hue.
func (c complexion) inSameLight(other complexion) bool {
	const mostHueChange, mostLightRatio = 0.07, 3.5 // the first in a channel's share of the light
	sum := c.red + c.green + c.blue
	otherSum := other.red + other.green + other.blue
	hueChange := math.Hypot(c.red/sum-other.red/otherSum, c.green/sum-other.green/otherSum)
	return hueChange < mostHueChange && max(sum, otherSum) < mostLightRatio*min(sum, otherSum)
}
