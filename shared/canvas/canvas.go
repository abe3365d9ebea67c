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
	"golang.org/x/image/math/fixed"
)

// Point is a position in pixels.
type Point struct{ X, Y float64 }

// Pen describes a line with round caps and joins.
type Pen struct {
	Color color.Color
	Width float64   // pixels
	Dash  []float64 // lengths on and off in pixels; nil is solid
}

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

// Stroke draws open paths. A path of one point is a dot. One call with many
// paths is much faster than many calls.
func (c *Canvas) Stroke(pen Pen, paths ...[]Point) {
	dasher := rasterx.NewDasher(1, 1, c.scanner)
	dasher.SetStroke(fixed.Int26_6(pen.Width*64), 4*64, rasterx.RoundCap, nil, rasterx.RoundGap, rasterx.Round, pen.Dash, 0)
	view := c.window(pen.Width)
	var dots [][]Point
	for _, path := range paths {
		for _, run := range view.clipPath(path) {
			if run = thin(run); len(run) == 1 {
				dots = append(dots, Circle(run[0], pen.Width/2))
			} else {
				trace(dasher, run, false)
			}
		}
	}
	c.paint(pen.Color)
	c.Fill(pen.Color, dots...)
}

// Fill paints the inside of closed rings by the non-zero rule, so a ring that
// runs against the one around it is a hole.
func (c *Canvas) Fill(paint color.Color, rings ...[]Point) {
	filler := rasterx.NewFiller(1, 1, c.scanner)
	view := c.window(1)
	for _, ring := range rings {
		if ring = view.clipRing(ring); len(ring) > 2 {
			trace(filler, ring, true)
		}
	}
	c.paint(paint)
}

// Circle returns a closed path within 0.05 px of the circle.
func Circle(centre Point, radius float64) []Point {
	sides := 12
	if radius > 1 {
		sides += int(10 * math.Sqrt(min(radius, 1e6)))
	}
	path := make([]Point, sides+1)
	for i := range path {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%sides) / float64(sides))
		path[i] = Point{centre.X + radius*cos, centre.Y + radius*sin}
	}
	return path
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

func trace(to rasterx.Adder, path []Point, closed bool) {
	to.Start(rasterx.ToFixedP(path[0].X, path[0].Y))
	for _, p := range path[1:] {
		to.Line(rasterx.ToFixedP(p.X, p.Y))
	}
	to.Stop(closed)
}

// thin drops, in place, steps too short to have a direction in the
// rasteriser's 1/64 px arithmetic.
func thin(path []Point) []Point {
	const shortest = 0.25
	kept := path[:1]
	for _, p := range path[1:] {
		last := kept[len(kept)-1]
		if max(math.Abs(p.X-last.X), math.Abs(p.Y-last.Y)) >= shortest {
			kept = append(kept, p)
		}
	}
	return kept
}
