package canvas

import (
	"image/color"
	"math"
	"slices"

	"github.com/srwiley/rasterx"
)

// Pen describes a line with round caps and joins.
type Pen struct {
	Color color.Color
	Width float64   // pixels
	Dash  []float64 // lengths on and off in pixels; nil is solid
}

// Stroke draws open paths. A path of one point is a dot. One call with many
// paths is much faster than many calls.
func (c *Canvas) Stroke(pen Pen, paths ...[]Point) {
	filler := rasterx.NewFiller(1, 1, c.scanner)
	view := c.window(pen.Width)
	var ring []Point
	for _, path := range paths {
		for _, run := range view.clipPath(path) {
			for _, dash := range dashes(run, pen.Dash) {
				ring = outline(ring[:0], thin(dash), pen.Width/2)
				trace(filler, ring)
			}
		}
	}
	c.paint(pen.Color)
}

// outline appends the ring round a path: out along one side and back along the
// other. It passes through the corner on the inside of each turn, so that its
// winding never cancels. (rasterx's own stroker leaves holes at tight turns.)
func outline(ring, path []Point, radius float64) []Point {
	if len(path) == 1 {
		return append(ring, Circle(path[0], radius)...)
	}
	last := len(path) - 1
	at := func(i int) Point { return path[min(i, 2*last-i)] }
	before := normal(path[1], path[0], radius)
	for i := range 2 * last {
		p, after := at(i), normal(at(i), at(i+1), radius)
		turn := math.Atan2(before.X*after.Y-before.Y*after.X, before.X*after.X+before.Y*after.Y)
		if i == 0 || i == last || math.Abs(turn) > math.Pi-1e-6 {
			turn = math.Pi
		}
		ring = append(ring, Point{p.X + before.X, p.Y + before.Y})
		if turn < 0 {
			ring = append(ring, p)
		}
		for k, steps := 1.0, math.Ceil(turn/(2*math.Pi)*float64(sidesFor(radius))); k < steps; k++ {
			sin, cos := math.Sincos(turn * k / steps)
			ring = append(ring, Point{p.X + before.X*cos - before.Y*sin, p.Y + before.X*sin + before.Y*cos})
		}
		ring, before = append(ring, Point{p.X + after.X, p.Y + after.Y}), after
	}
	return ring
}

func normal(a, b Point, length float64) Point {
	scale := length / math.Hypot(b.X-a.X, b.Y-a.Y)
	return Point{(b.Y - a.Y) * scale, (a.X - b.X) * scale}
}

// thin drops, in place, steps too short to see.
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

// dashes cuts a path into the pieces that the pattern leaves on.
func dashes(path []Point, pattern []float64) [][]Point {
	if len(pattern) == 0 || slices.Min(pattern) < 0 || !(slices.Max(pattern) > 0.1) {
		return [][]Point{path}
	}
	var pieces [][]Point
	piece := []Point{path[0]}
	n := 0
	left := pattern[0]
	for _, to := range path[1:] {
		for {
			from := piece[len(piece)-1]
			length := math.Hypot(to.X-from.X, to.Y-from.Y)
			if length <= left {
				piece, left = append(piece, to), left-length
				break
			}
			cut := Point{from.X + (to.X-from.X)*left/length, from.Y + (to.Y-from.Y)*left/length}
			if n%2 == 0 {
				pieces = append(pieces, append(piece, cut))
			}
			n++
			piece = []Point{cut}
			left = pattern[n%len(pattern)]
		}
	}
	if n%2 == 0 {
		pieces = append(pieces, piece)
	}
	return pieces
}
