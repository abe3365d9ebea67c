package svg

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
)

// flatten returns a figure's subpaths in its own units.
func (pen *pen) flatten(f figure) (lines []geom.Stroke) {
	tolerance := toleranceMM * pen.Unit / f.matrix.Stretch()
	for i := range f.path {
		if len(f.path[i].segments) > 0 && pen.points <= maxPoints {
			lines = append(lines, f.path[i].flatten(tolerance))
			pen.points += len(lines[len(lines)-1])
		}
	}
	return lines
}

// dashes returns the lines along which a figure's band runs, in its own units.
func (pen *pen) dashes(f figure) []geom.Stroke {
	lines := pen.flatten(f)
	if !f.band.capped() {
		lines = slices.DeleteFunc(lines, func(s geom.Stroke) bool { return len(s) == 1 })
	}
	if len(f.band.dashing.lengths) == 0 {
		return lines
	}
	lines, ok := f.band.dashing.cut(lines, f.band.capped(), finestMM*pen.Unit/f.matrix.Stretch())
	pen.points += 2 * len(lines)
	if !ok {
		pen.points += maxPoints
	}
	return lines
}

// centreLines returns the lines along an item's stroke. A capped one far shorter than it is wide is a dot.
func (pen *pen) centreLines(it *item) []geom.Stroke {
	const dotShare = 0.1
	lines := pen.dashes(it.stroked())
	for i, s := range lines {
		if length := s.Length(); it.line.capped() && length < dotShare*it.line.width && pen.onPaper(it, length) < crumbMM {
			lines[i] = s[:1]
		}
	}
	it.matrix.Move(lines)
	return lines
}

// fill returns what shows of an item's inside.
func (pen *pen) fill(index int) *region.Area {
	if pen.fills[index] == nil {
		pen.fills[index] = pen.area(pen.doc.items[index].figure)
	}
	return pen.fills[index]
}

// area returns what a figure's clip and the canvas show of it.
func (pen *pen) area(f figure) *region.Area {
	return pen.Area(pen.clip(f.clip, pen.canvas), pen.part(f, nil))
}

func (pen *pen) part(f figure, within *region.Area) region.Part {
	var rings []geom.Stroke
	if f.band != nil {
		rings = f.band.rings(pen.dashes(f))
	} else {
		rings = pen.flatten(f)
	}
	f.matrix.Move(rings)
	if !geom.Bounds(rings).Within(maxUnits) { // only a clip or a band can be: Parse has checked the rest
		pen.Work = region.MaxWork + 1
		rings = nil
	}
	rule := region.NonZero
	if f.evenOdd {
		rule = region.EvenOdd
	}
	return region.Part{Region: region.New(rings, rule), Within: within, Hole: f.hole}
}

// clip returns the area that a clip shows of the outermost one.
func (pen *pen) clip(c *clip, outermost *region.Area) *region.Area {
	if c == nil {
		return outermost
	}
	if pen.clips[c] == nil {
		parts := make([]region.Part, len(c.figures))
		for i, f := range c.figures {
			parts[i] = pen.part(f, pen.clip(f.clip, nil))
		}
		pen.clips[c] = pen.Area(pen.clip(c.outer, outermost), parts...)
	}
	return pen.clips[c]
}
