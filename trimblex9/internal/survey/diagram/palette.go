package diagram

import (
	"image/color"
)

// The palette.
var (
	Paper = rgb(0xffffff)
	Ink   = rgb(0x1c2530)
	Slate = rgb(0x66727f)
	Mist  = rgb(0xe4e8ec)
	Blue  = rgb(0x1660c9)
	Green = rgb(0x17934a)
	Amber = rgb(0xffb000)
	Red   = rgb(0xdc2f2f)
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// SpacingClass is a range of distances between points, and its colour.
type SpacingClass struct {
	Name  string
	MaxMM float64 // 0 for the last
	Color color.RGBA
}

// SpacingClasses go from the densest to the thinnest.
var SpacingClasses = [...]SpacingClass{
	{"fine", 6, rgb(0x17934a)}, {"good", 12, rgb(0x8cc63f)}, {"coarse", 25, rgb(0xe8c930)}, {"sparse", 0, rgb(0xf08a24)},
}

// ClassOf returns the position in SpacingClasses of a spacing in metres.
func ClassOf(spacing float64) int {
	class := 0
	for class < len(SpacingClasses)-1 && 1000*spacing > SpacingClasses[class].MaxMM {
		class++
	}
	return class
}
