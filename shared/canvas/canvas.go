// Package canvas draws anti-aliased pictures with labels, and encodes pictures
// to the size that MCP clients accept.
//
// Coordinates are pixels from the top-left corner, y down. Geometry may lie
// anywhere: it is clipped, and points that are not finite are left out.
package canvas

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/srwiley/rasterx"
)

// Point is a position in pixels.
type Point struct{ X, Y float64 }

// Canvas is a picture being drawn. It is not safe for concurrent use.
type Canvas struct {
	*image.RGBA
	scanner *rasterx.ScannerGV
	faces   faceCache
}

// New returns a canvas filled with one colour.
func New(width, height int, background color.Color) *Canvas {
	c := On(image.NewRGBA(image.Rect(0, 0, width, height)))
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	return c
}

// On returns a canvas that draws onto img.
func On(img *image.RGBA) *Canvas {
	return &Canvas{RGBA: img, scanner: rasterx.NewScannerGV(1, 1, img, img.Rect), faces: faceCache{}}
}

// Fill paints the inside of closed rings by the non-zero rule, so a ring that
// runs against the one around it is a hole.
func (c *Canvas) Fill(paint color.Color, rings ...[]Point) {
	filler := rasterx.NewFiller(1, 1, c.scanner)
	view := c.window(1)
	for _, ring := range rings {
		ring = view.clipRing(ring)
		if len(ring) > 2 {
			trace(filler, ring)
		}
	}
	c.paint(paint)
}

// Circle returns a closed path within 0.05 px of the circle.
func Circle(centre Point, radius float64) []Point {
	sides := sidesFor(radius)
	path := make([]Point, sides+1)
	for i := range path {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%sides) / float64(sides))
		path[i] = Point{centre.X + radius*cos, centre.Y + radius*sin}
	}
	return path
}

func sidesFor(radius float64) int {
	if !(radius > 1) {
		return 12
	}
	return 6 + int(10*math.Sqrt(min(radius, 1e6)))
}

// Rect returns the closed path round a rectangle.
func Rect(x, y, width, height float64) []Point {
	return []Point{{x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}, {x, y}}
}

func (c *Canvas) paint(paint color.Color) {
	c.scanner.SetColor(paint)
	c.scanner.Draw()
	c.scanner.Clear()
}

// trace takes long edges in pieces. The rasterizer rounds an edge's slope, and so drifts by up to a pixel in 512 rows.
func trace(to rasterx.Adder, path []Point) {
	const mostRows = 32
	to.Start(rasterx.ToFixedP(path[0].X, path[0].Y))
	for i, from := range path {
		next := path[(i+1)%len(path)]
		pieces := math.Ceil(math.Abs(next.Y-from.Y) / mostRows)
		for k := 1.0; k < pieces; k++ {
			to.Line(rasterx.ToFixedP(from.X+(next.X-from.X)*k/pieces, from.Y+(next.Y-from.Y)*k/pieces))
		}
		to.Line(rasterx.ToFixedP(next.X, next.Y))
	}
	to.Stop(true)
}
