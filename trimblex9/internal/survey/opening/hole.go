package opening

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// side is one side of a hole: the axis that crosses it, and which way is out of the hole.
type side struct {
	axis int
	sign float64
}

// The sides, in the order left, right, bottom, top.
var (
	sides  = [4]side{{0, -1}, {0, 1}, bottom, {1, 1}}
	bottom = side{1, -1}
)

// out returns a position's distance in the direction that leads out of the hole.
func (s side) out(p geom.XY) float64 { return s.sign * p[s.axis] }

func (s side) way() (way geom.XY) {
	way[s.axis] = s.sign
	return way
}

// hole is an opening to the nearest cell, from the lines that cross its middle three fifths.
type hole struct {
	box     geom.Bounds
	reached [4]float64 // share of lines that end at wall on each side
	margin  [4]float64 // share of lines with 50 mm of wall there
	bounded [2]float64 // share of rows and of columns with wall at both ends
	clean   [2]float64 // share of them that agree with the median
}

func (h hole) edge(s side) float64 { return max(s.out(h.box.Min), s.out(h.box.Max)) }

func (h hole) centre() geom.XY { return h.box.Centre() }

func (h hole) area() float64 { return h.box.Size()[0] * h.box.Size()[1] }

// walled returns how many sides end at wall.
func (h hole) walled() (n int) {
	for _, share := range h.reached {
		if share >= 0.6 {
			n++
		}
	}
	return n
}

// trace measures the hole round a gap. Something standing in a hole makes the gap smaller than it,
// so the hole is traced again from what the first lines found.
func (f *face) trace(gap geom.Bounds) hole {
	h := hole{box: gap}
	for range 2 {
		next := h
		for axis := range 2 {
			f.traceAxis(&next, h, axis)
		}
		h = next
	}
	return h
}

func (f *face) traceAxis(h *hole, from hole, axis int) {
	var ends [2][]float64
	var spans []float64
	var margins [2]int
	lines := max(1, int(0.6*from.box.Size()[1-axis]/f.Cell))
	for line := range lines {
		start := from.centre()
		start[1-axis] += (float64(line) - float64(lines-1)/2) * f.Cell
		span, both := 0.0, true
		for k := range 2 {
			s := sides[2*axis+k]
			end, wall, ok := f.walk(start, s)
			both = both && ok
			if ok {
				ends[k], span = append(ends[k], end), span+end
			}
			if wall {
				margins[k]++
			}
		}
		if both {
			spans = append(spans, span)
		}
	}
	for k := range 2 {
		h.reached[2*axis+k], h.margin[2*axis+k] = geom.Share(len(ends[k]), lines), geom.Share(margins[k], lines)
	}
	if 2*len(ends[0]) >= lines {
		h.box.Min[axis] = -geom.Median(ends[0])
	}
	if 2*len(ends[1]) >= lines {
		h.box.Max[axis] = geom.Median(ends[1])
	}
	median, clean := geom.Median(spans), 0
	for _, span := range spans {
		if math.Abs(span-median) <= max(0.02, 1.5*f.Cell) {
			clean++
		}
	}
	h.bounded[axis], h.clean[axis] = geom.Share(len(spans), lines), geom.Share(clean, lines)
}

// walk goes out of a hole to the first wall. It reports where that is, whether 50 mm of wall follow,
// and whether the edge was in sight.
func (f *face) walk(p geom.XY, s side) (end float64, margin, ok bool) {
	step := s.way().Scale(f.Cell)
	blocked := false
	for c := f.At(p); c == nil || !c.isWall(); c = f.At(p) {
		if c == nil {
			return 0, false, false
		}
		if *c != (cell{}) {
			blocked = c.isBlocked()
		}
		p = p.Add(step)
	}
	i, _ := f.Index(p)
	cells, solid := int(math.Ceil(0.05/f.Cell)), 0
	for k := range cells {
		if c := f.At(p.Add(step.Scale(float64(k)))); c != nil && (c.wall > 0 || c.shaded > 0) {
			solid++
		}
	}
	return s.out(f.Centre(i)), !blocked && 5*solid >= 4*cells, !blocked
}

// ringEmpty returns the share of a 10 cm band round the hole in which no wall was seen.
func (f *face) ringEmpty(h hole) float64 {
	var all, empty int
	outer := h.box.Grown(0.1)
	for y := outer.Min[1]; y < outer.Max[1]; y += f.Cell {
		for x := outer.Min[0]; x < outer.Max[0]; x += f.Cell {
			if h.box.Holds(geom.XY{x, y}) {
				continue
			}
			all++
			if c := f.At(geom.XY{x, y}); c == nil || c.wall == 0 && c.shaded == 0 {
				empty++
			}
		}
	}
	return geom.Share(empty, all)
}

// recessed reports whether the face is a frame or sash set back in the true wall: whether on most sides
// the outermost material round the hole stands in front of it.
func (f *face) recessed(h hole, sample []geom.Vec) bool {
	const reach = 0.4 // m
	inFront := 0
	for _, s := range sides {
		var outs []float64
		var beside []geom.Vec
		for _, p := range sample {
			p = f.local(p)
			along := p.XY()[1-s.axis]
			if d := s.out(
				p.XY(),
			) - h.edge(
				s,
			); d > 0 && d < reach && p.Z > -behind && p.Z < reach && along > h.box.Min[1-s.axis] &&
				along < h.box.Max[1-s.axis] {
				outs, beside = append(outs, s.out(p.XY())), append(beside, p)
			}
		}
		var depths []float64
		outer := geom.Quantile(outs, 0.8)
		for _, p := range beside {
			if s.out(p.XY()) >= outer {
				depths = append(depths, p.Z)
			}
		}
		if geom.Median(depths) > behind {
			inFront++
		}
	}
	return inFront >= 3
}
