package svg

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// rings returns the edge of the band along some lines, to be filled by the non-zero rule.
func (b *band) rings(lines []geom.Stroke) (rings []geom.Stroke) {
	for _, s := range lines {
		switch {
		case len(s) == 1 && b.capped():
			rings = append(rings, b.end(b.end(nil, s[0], geom.Point{X: 1}), s[0], geom.Point{X: -1}))
		case len(s) == 1:
		case len(s) > 3 && s[0] == s.Last():
			round := append(slices.Clip(s), s[1]) // so that its start is a corner too
			rings = append(rings, b.side(nil, round), b.side(nil, round.Reversed()))
		default:
			ring := b.end(b.side(nil, s), s.Last(), s.Last().Sub(s[len(s)-2]).Unit())
			rings = append(rings, b.end(b.side(ring, s.Reversed()), s[0], s[0].Sub(s[1]).Unit()))
		}
	}
	return rings
}

// left returns the step from a line in this direction to the band's left edge.
func (b *band) left(direction geom.Point) geom.Point {
	return geom.Point{X: direction.Y, Y: -direction.X}.Scale(b.width / 2)
}

// side appends the band's left edge at each corner of a line.
func (b *band) side(ring, s geom.Stroke) geom.Stroke {
	const sharpestMitre, slight = 2.636, 0.2 // radians; the first is SVG's default limit of four widths
	for i := 1; i < len(s)-1; i++ {
		in, out := s[i].Sub(s[i-1]).Unit(), s[i+1].Sub(s[i]).Unit()
		turn := math.Atan2(in.Cross(out), in.Dot(out))
		overrun := b.width / 2 * math.Tan(math.Abs(turn)/2)
		inner := turn < 0
		roomy := 2*overrun <= min(s[i].Dist(s[i-1]), s[i].Dist(s[i+1]))
		switch {
		case inner && roomy:
			ring = append(ring, s[i].Add(b.left(in)).Sub(in.Scale(overrun)))
		case inner: // by way of the corner, so that the winding never cancels
			ring = append(ring, s[i].Add(b.left(in)), s[i], s[i].Add(b.left(out)))
		case turn < slight || b.join != "round" && b.join != "bevel" && turn < sharpestMitre:
			ring = append(ring, s[i].Add(b.left(in)).Add(in.Scale(overrun)))
		case b.join == "round":
			ring = arc(ring, s[i], b.left(in), turn)
		default:
			ring = append(ring, s[i].Add(b.left(in)), s[i].Add(b.left(out)))
		}
	}
	return ring
}

// end appends the cap of a line that arrives at a point in this direction, from left to right.
func (b *band) end(ring geom.Stroke, at, direction geom.Point) geom.Stroke {
	switch b.cap {
	case "round":
		return arc(ring, at, b.left(direction), math.Pi)
	case "square":
		at = at.Add(direction.Scale(b.width / 2))
	}
	return append(ring, at.Add(b.left(direction)), at.Sub(b.left(direction)))
}

func arc(ring geom.Stroke, centre, from geom.Point, turn float64) geom.Stroke {
	const step = math.Pi / 16
	steps := math.Ceil(turn / step)
	for i := 0.0; i <= steps; i++ {
		ring = append(ring, centre.Add(geom.Rotation(turn*i/steps).Apply(from)))
	}
	return ring
}
