package svg

import (
	"math"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// segment runs from the end of the one before. A line has c1 at its start and c2 at its end.
type segment struct {
	c1, c2, to geom.Point
	curved     bool
	inArc      bool // it ends inside an arc, which is no vertex
}

type subpath struct {
	start    geom.Point
	segments []segment
	closed   bool
}

func (s *subpath) end() geom.Point {
	if len(s.segments) == 0 {
		return s.start
	}
	return s.segments[len(s.segments)-1].to
}

// path is lines and cubic curves in an element's own units.
type path []subpath

func (p path) pen() geom.Point {
	if len(p) == 0 {
		return geom.Point{}
	}
	return p[len(p)-1].end()
}

func (p *path) moveTo(to geom.Point) { *p = append(*p, subpath{start: to}) }

func (p *path) add(s segment) {
	if (*p)[len(*p)-1].closed {
		p.moveTo(p.pen())
	}
	last := &(*p)[len(*p)-1]
	last.segments = append(last.segments, s)
}

func (p *path) lineTo(to geom.Point) { p.add(segment{c1: p.pen(), c2: to, to: to}) }

func (p *path) close() {
	if last := &(*p)[len(*p)-1]; !last.closed {
		if len(last.segments) == 0 || last.end() != last.start {
			p.lineTo(last.start)
		}
		last.closed = true
	}
}

// arcTo adds an elliptical arc as appendix B.2 of SVG 2 defines it.
func (p *path) arcTo(rx, ry, degrees float64, large, sweep bool, to geom.Point) {
	from := p.pen()
	if from == to {
		return
	}
	rx, ry = math.Abs(rx), math.Abs(ry)
	if rx == 0 || ry == 0 {
		p.lineTo(to)
		return
	}
	// Work where the ellipse is a circle about the origin's side of the chord.
	turn := degrees * math.Pi / 180
	half := geom.Scaling(1/rx, 1/ry).After(geom.Rotation(-turn)).Apply(from.Sub(to).Scale(0.5))
	length := math.Hypot(half.X, half.Y)
	radius := max(length, 1)
	away := math.Sqrt(radius*radius-length*length) / length
	if large == sweep {
		away = -away
	}
	centre := geom.Point{X: away * half.Y, Y: -away * half.X}
	start := math.Atan2(half.Y-centre.Y, half.X-centre.X)
	span := 2 * math.Asin(length/radius)
	if large {
		span = 2*math.Pi - span
	}
	if !sweep {
		span = -span
	}
	back := geom.Translation(from.Lerp(to, 0.5)).
		After(geom.Rotation(turn)).
		After(geom.Scaling(rx, ry)).
		After(geom.Translation(centre)).
		After(geom.Scaling(radius, radius))

	// A cubic follows an eighth of a circle to four millionths of its radius.
	pieces := max(1, int(math.Ceil(math.Abs(span)/(math.Pi/4)-1e-9)))
	step := span / float64(pieces)
	handle := 4.0 / 3 * math.Tan(step/4)
	at := func(i int, along float64) geom.Point {
		sin, cos := math.Sincos(start + step*float64(i))
		return back.Apply(geom.Point{X: cos - along*sin, Y: sin + along*cos})
	}
	for i := range pieces {
		s := segment{c1: at(i, handle), c2: at(i+1, -handle), to: at(i+1, 0), curved: true, inArc: true}
		if i == pieces-1 {
			s.to = to
			s.inArc = false
		}
		p.add(s)
	}
}

// readPath reads path data. As viewers do, it keeps what comes before an error.
func readPath(data string) (p path, whole bool) {
	const commands = "MLHVCSQTAZ"
	arity := [len(commands)]int{2, 2, 1, 1, 6, 4, 4, 2, 7, 0}
	var letter, previous byte
	var control geom.Point // the last curve's, for S and T to mirror
	for s := (scanner{data}); !s.done(); {
		if c := s.rest[0]; c >= 'A' {
			letter, s.rest = c, s.rest[1:]
		} else if previous == 'M' {
			letter-- // further points after M or m are L or l
		} else if previous == 'Z' {
			return p, false
		}
		command := letter &^ 0x20
		kind := strings.IndexByte(commands, command)
		if kind < 0 || len(p) == 0 && command != 'M' {
			return p, false
		}
		var n [7]float64
		for i := range arity[kind] {
			var ok bool
			if command == 'A' && (i == 3 || i == 4) {
				n[i], ok = s.flag()
			} else {
				n[i], ok = s.number()
			}
			if !ok {
				return p, false
			}
		}
		pen := p.pen()
		var origin geom.Point
		if letter != command {
			origin = pen
		}
		point := func(i int) geom.Point { return origin.Add(geom.Point{X: n[i], Y: n[i+1]}) }
		mirrored := func(after string) geom.Point {
			if strings.IndexByte(after, previous) < 0 {
				return pen
			}
			return pen.Lerp(control, -1)
		}
		cubic := func(c1, c2, to geom.Point) { control = c2; p.add(segment{c1: c1, c2: c2, to: to, curved: true}) }
		quadratic := func(c, to geom.Point) { cubic(pen.Lerp(c, 2.0/3), to.Lerp(c, 2.0/3), to); control = c }
		switch command {
		case 'M':
			p.moveTo(point(0))
		case 'L':
			p.lineTo(point(0))
		case 'H':
			p.lineTo(geom.Point{X: origin.X + n[0], Y: pen.Y})
		case 'V':
			p.lineTo(geom.Point{X: pen.X, Y: origin.Y + n[0]})
		case 'C':
			cubic(point(0), point(2), point(4))
		case 'S':
			cubic(mirrored("CS"), point(0), point(2))
		case 'Q':
			quadratic(point(0), point(2))
		case 'T':
			quadratic(mirrored("QT"), point(0))
		case 'A':
			p.arcTo(n[0], n[1], n[2], n[3] != 0, n[4] != 0, point(5))
		case 'Z':
			p.close()
		}
		previous = command
	}
	return p, true
}

// flatten returns the subpath as points that stay within tolerance of it.
func (s *subpath) flatten(tolerance float64) geom.Stroke {
	const mostPerCurve = 2000
	points := append(make(geom.Stroke, 0, len(s.segments)+1), s.start)
	from := s.start
	for _, c := range s.segments {
		if c.curved && len(points) <= maxPoints {
			// Wang's bound on the number of equal steps.
			bend := 2 * max(c.c1.Dist(from.Lerp(c.c2, 0.5)), c.c2.Dist(c.c1.Lerp(c.to, 0.5)))
			steps := min(math.Ceil(math.Sqrt(0.75*bend/tolerance)), mostPerCurve)
			for i := 1.0; i < steps; i++ {
				t := i / steps
				middle := c.c1.Lerp(c.c2, t)
				points = append(points, from.Lerp(c.c1, t).Lerp(middle, t).Lerp(middle.Lerp(c.c2.Lerp(c.to, t), t), t))
			}
		}
		if c.to != points[len(points)-1] {
			points = append(points, c.to)
		}
		from = c.to
	}
	return points
}

// hull extends a box to hold the path's control points under m, and so the path.
func (p path) hull(m geom.Matrix, box *geom.Extent) {
	for _, s := range p {
		for _, c := range s.segments {
			box.Add(m.Apply(s.start), m.Apply(c.c1), m.Apply(c.c2), m.Apply(c.to))
		}
	}
}

// PathData returns the subpaths of an SVG path's data, flattened to within tolerance.
func PathData(data string, tolerance float64) (strokes []geom.Stroke) {
	p, _ := readPath(data)
	for i := range p {
		if len(p[i].segments) > 0 {
			strokes = append(strokes, p[i].flatten(tolerance))
		}
	}
	return strokes
}
