package svg

import (
	"fmt"
	"math"
)

// rgbText writes levels from 0 to 1 as ParseColor reads them. What lies outside sRGB is cut to its edge.
func rgbText(red, green, blue float64) string {
	level := func(v float64) int { return int(math.Round(255 * min(max(v, 0), 1))) }
	return fmt.Sprintf("rgb(%d,%d,%d)", level(red), level(green), level(blue))
}

// oklabText converts from Oklab, by the matrices of CSS Color 4.
func oklabText(lightness, a, b float64) string {
	long := cube(lightness + 0.3963378*a + 0.2158038*b)
	medium := cube(lightness - 0.1055613*a - 0.0638542*b)
	short := cube(lightness - 0.0894842*a - 1.2914855*b)
	return rgbText(
		encoded(4.0767417*long-3.3077116*medium+0.2309699*short),
		encoded(-1.268438*long+2.6097574*medium-0.3413194*short),
		encoded(-0.0041961*long-0.7034186*medium+1.7076147*short),
	)
}

func cube(v float64) float64 { return v * v * v }

// encoded applies sRGB's curve to linear light.
func encoded(linear float64) float64 {
	if linear <= 0.0031308 {
		return 12.92 * linear
	}
	return 1.055*math.Pow(linear, 1/2.4) - 0.055
}
