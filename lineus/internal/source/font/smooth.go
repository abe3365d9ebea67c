package font

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	// sharpestCurve is the cosine of the greatest turn, about 52 degrees, that is part of a curve and no corner.
	sharpestCurve = 0.62
	// A segment is a stem, and stays straight, if it is this long in capitals and this many times its neighbour.
	stemLength, stemRatio = 0.3, 1.8
	// Two segments of this length are both stems.
	longStem = 0.42
	// curveTolerance is in capitals: a fiftieth of a millimetre where they are as tall as the page.
	curveTolerance = 0.0005
)

// smooth puts curves through the face's points. The files have only straight
// segments, which show as facets in large letters.
func (f *Face) smooth() {
	for char, g := range f.glyphs {
		g.Strokes = slices.Clone(g.Strokes)
		for i, s := range g.Strokes {
			g.Strokes[i] = curved(s)
		}
		f.glyphs[char] = g
	}
}

// curved joins a stroke's points by cubic curves, and keeps its corners and stems.
func curved(s geom.Stroke) geom.Stroke {
	s = slices.Compact(slices.Clone(s))
	last := len(s) - 1
	if last < 2 {
		return s
	}
	// tangent is zero at a corner or an open end.
	tangent := func(i int) geom.Point {
		switch {
		case i > 0 && i < last:
			return tangentAt(s[i].Sub(s[i-1]), s[i+1].Sub(s[i]))
		case s[0] == s[last]:
			return tangentAt(s[last].Sub(s[last-1]), s[1].Sub(s[0]))
		}
		return geom.Point{}
	}
	const samples = 8
	curve := geom.Stroke{s[0]}
	for i := range last {
		from, to := s[i], s[i+1]
		chord := to.Sub(from).Unit()
		leaving, arriving := tangent(i), tangent(i+1)
		if leaving == (geom.Point{}) {
			leaving = mirrored(arriving, chord)
		}
		if arriving == (geom.Point{}) {
			arriving = mirrored(leaving, chord)
		}
		handle := from.Dist(to) / 3
		a, b := from.Add(leaving.Scale(handle)), to.Sub(arriving.Scale(handle))
		for step := 1; step < samples; step++ {
			t := float64(step) / samples
			middle := a.Lerp(b, t)
			curve = append(curve, from.Lerp(a, t).Lerp(middle, t).Lerp(middle.Lerp(b.Lerp(to, t), t), t))
		}
		curve = append(curve, to)
	}
	return geom.Simplify(curve, curveTolerance)
}

// tangentAt returns the direction of the curve between two segments, or zero if they meet at a corner.
func tangentAt(before, after geom.Point) geom.Point {
	in, out := math.Sqrt(before.Dot(before)), math.Sqrt(after.Dot(after))
	switch {
	case before.Unit().Dot(after.Unit()) < sharpestCurve || min(in, out) > longStem:
		return geom.Point{}
	case in > stemLength && in > stemRatio*out:
		return before.Unit()
	case out > stemLength && out > stemRatio*in:
		return after.Unit()
	}
	return before.Unit().Add(after.Unit()).Unit()
}

// mirrored returns the direction at one end of an arc, given its chord and that at the other end, or zero for a line.
func mirrored(direction, chord geom.Point) geom.Point {
	if direction == (geom.Point{}) {
		return chord
	}
	return chord.Scale(2 * direction.Dot(chord)).Sub(direction)
}
