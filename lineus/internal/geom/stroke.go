package geom

import (
	"math"
	"slices"
)

// Stroke is what the pen draws without lifting. One point is a dot.
type Stroke []Point

// Last returns the last point.
func (s Stroke) Last() Point { return s[len(s)-1] }

// Length returns the stroke's ink.
func (s Stroke) Length() (length float64) {
	for i := 1; i < len(s); i++ {
		length += s[i-1].Dist(s[i])
	}
	return length
}

// Bounds returns the box round the stroke.
func (s Stroke) Bounds() Rect { return Bounds([]Stroke{s}) }

// Reversed returns the stroke from its other end.
func (s Stroke) Reversed() Stroke {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// Resample returns n+1 points evenly spaced along the stroke, both ends included.
func (s Stroke) Resample(n int) Stroke {
	step := s.Length() / float64(n)
	points := append(make(Stroke, 0, n+1), s[0])
	passed := 0.0
	for i := 1; i < len(s); i++ {
		length := s[i-1].Dist(s[i])
		for len(points) < n && step*float64(len(points)) < passed+length {
			points = append(points, s[i-1].Lerp(s[i], (step*float64(len(points))-passed)/length))
		}
		passed += length
	}
	for len(points) <= n {
		points = append(points, s.Last())
	}
	return points
}

// Bounds returns the box round all the strokes, or the zero box.
func Bounds(groups ...[]Stroke) Rect {
	var e Extent
	for _, strokes := range groups {
		for _, s := range strokes {
			e.Add(s...)
		}
	}
	return e.Rect
}

// Ink returns the length drawn with the pen down.
func Ink(strokes []Stroke) (total float64) {
	for _, s := range strokes {
		total += s.Length()
	}
	return total
}

// Travel returns the length moved with the pen up, starting from the origin.
func Travel(strokes []Stroke) (total float64) {
	var at Point
	for _, s := range strokes {
		total, at = total+at.Dist(s[0]), s.Last()
	}
	return total
}

// Points counts the strokes' points.
func Points(strokes []Stroke) (n int) {
	for _, s := range strokes {
		n += len(s)
	}
	return n
}

// Simplify drops points that the line does not need to stay within tolerance (Douglas and Peucker).
func Simplify(s Stroke, tolerance float64) Stroke {
	if len(s) < 3 {
		return s
	}
	const window = 512 // bounds the quadratic case, a long zigzag, for a point more in each window
	kept := Stroke{s[0]}
	var reach func(from, to int)
	reach = func(from, to int) {
		farthest, most := 0, tolerance
		for i := from + 1; i < to; i++ {
			if d := SegmentDist(s[i], s[from], s[to]); d > most {
				farthest, most = i, d
			}
		}
		if farthest == 0 {
			kept = append(kept, s[to])
			return
		}
		reach(from, farthest)
		reach(farthest, to)
	}
	for from := 0; from < len(s)-1; from += window {
		reach(from, min(from+window, len(s)-1))
	}
	return kept
}

// Smooth returns a centripetal Catmull-Rom curve through every point, with
// samples points for each span. Strokes under three points stay as they are.
func Smooth(s Stroke, samples int, closed bool) Stroke {
	knots := slices.Compact(slices.Clone(s))
	if closed && len(knots) > 1 && knots[0] == knots.Last() {
		knots = knots[:len(knots)-1]
	}
	n := len(knots)
	if n < 3 {
		return s
	}
	at, spans := func(i int) Point { return knots[min(max(i, 0), n-1)] }, n-1
	if closed {
		at, spans = func(i int) Point { return knots[(i+n)%n] }, n
	}
	gap := func(p, q Point) float64 { return max(math.Sqrt(p.Dist(q)), 1e-9) }
	curve := make(Stroke, 0, spans*samples+1)
	for i := range spans {
		p0, p1, p2, p3 := at(i-1), at(i), at(i+1), at(i+2)
		before, span, after := gap(p0, p1), gap(p1, p2), gap(p2, p3)
		curve = append(curve, p1)
		for j := 1; j < samples; j++ {
			// Barry and Goldman's pyramid, with time 0 at p1.
			t := span * float64(j) / float64(samples)
			a, b, c := p0.Lerp(p1, (t+before)/before), p1.Lerp(p2, t/span), p2.Lerp(p3, (t-span)/after)
			curve = append(curve, a.Lerp(b, (t+before)/(before+span)).Lerp(b.Lerp(c, t/(span+after)), t/span))
		}
	}
	return append(curve, at(spans))
}
