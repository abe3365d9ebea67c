package sketch

import (
	"image"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// contours returns the closed lines round the areas where the field is above a
// level. Beyond its edge, it counts as below.
//
// It walks along the cracks between pixels, with the area on its right, and
// puts a point on each crack where the values on its two sides cross the level.
func (f field) contours(level float64) (rings []geom.Stroke) {
	within := image.Rect(0, 0, f.width, f.height)
	above := func(p image.Point) bool { return p.In(within) && f.v[p.Y*f.width+p.X] > level }
	north := image.Point{Y: -1}
	walked := make([]bool, len(f.v)) // the crack on each pixel's north side
	for i, value := range f.v {
		start := image.Point{X: i % f.width, Y: i / f.width}
		if value <= level || walked[i] || above(start.Add(north)) {
			continue
		}
		var ring geom.Stroke
		for in, outward := start, north; len(ring) == 0 || in != start || outward != north; {
			if outward == north {
				walked[in.Y*f.width+in.X] = true
			}
			ring = append(ring, f.crossing(in, outward, level))
			ahead := image.Point{X: -outward.Y, Y: outward.X}
			switch {
			case above(in.Add(ahead).Add(outward)):
				in, outward = in.Add(ahead).Add(outward), ahead.Mul(-1)
			case above(in.Add(ahead)):
				in = in.Add(ahead)
			default:
				outward = ahead
			}
		}
		rings = append(rings, append(ring, ring[0]))
	}
	return rings
}

func (f field) crossing(in, outward image.Point, level float64) geom.Point {
	inside, outside := f.pixel(in.X, in.Y), f.pixel(in.X+outward.X, in.Y+outward.Y)
	t := 0.5 // at the field's edge
	if outside < inside {
		t = (inside - level) / (inside - outside)
	}
	return geom.Point{X: float64(in.X) + 0.5 + t*float64(outward.X), Y: float64(in.Y) + 0.5 + t*float64(outward.Y)}
}

// area returns what a ring encloses: positive for an outer edge, negative for a hole.
func area(ring geom.Stroke) float64 {
	twice := 0.0
	for i := 1; i < len(ring); i++ {
		twice += ring[i-1].X*ring[i].Y - ring[i].X*ring[i-1].Y
	}
	return twice / 2
}
