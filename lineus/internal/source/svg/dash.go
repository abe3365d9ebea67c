package svg

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// dashing is a dash pattern in an element's own units. With no lengths it is solid.
type dashing struct {
	lengths []float64 // on, off, on, off
	offset  float64
	// pathLength, if above 0, is the length that the pattern takes the whole path to have.
	pathLength float64
}

func dashingOf(n *node, f *frame) (d dashing) {
	lengths := f.diagonal().lengths(f.dashes)
	if len(lengths) == 0 || slices.Min(lengths) < 0 || slices.Max(lengths) == 0 {
		return d
	}
	d.lengths = lengths
	if len(lengths)%2 == 1 {
		d.lengths = append(lengths, lengths...)
	}
	d.offset, _ = f.diagonal().length(f.dashOffset)
	d.pathLength, _ = ruler{}.length(n.attr("pathLength"))
	return d
}

// cut returns the dashes along some lines. A dash of no length is a dot if
// the line has caps. A pattern with a period under finest stays solid. ok is
// false if there would be too many.
func (d dashing) cut(lines []geom.Stroke, caps bool, finest float64) (dashes []geom.Stroke, ok bool) {
	unit, period := 1.0, 0.0
	if d.pathLength > 0 {
		unit = 0
		for _, line := range lines {
			unit += line.Length() / d.pathLength
		}
	}
	for _, length := range d.lengths {
		period += length * unit
	}
	coarse := period > 0 && period >= finest*float64(len(d.lengths)/2)
	finite := math.Abs(d.offset)+period < math.MaxFloat32
	if !coarse || !finite {
		return lines, true
	}
	periods := geom.Ink(lines)/period + float64(len(lines))
	if periods*float64(len(d.lengths)) > maxPoints {
		return nil, false
	}
	for _, line := range lines {
		along := make([]float64, len(line))
		for i := 1; i < len(line); i++ {
			along[i] = along[i-1] + line[i-1].Dist(line[i])
		}
		total := along[len(line)-1]
		slack := 1e-9 * total
		from, on := -math.Mod(math.Mod(d.offset*unit, period)+period, period), false
		for i := 0; from <= total+slack; i++ {
			length := d.lengths[i%len(d.lengths)] * unit
			lo, hi := max(from, 0), min(from+length, total)
			switch dot := caps && (length == 0 && from >= 0 || total == 0 && from+length > 0); {
			case i%2 == 1:
				on = on && length == 0
			case hi-lo > slack && on: // a gap of no length
				last := &dashes[len(dashes)-1]
				*last = append(*last, between(line, along, lo, hi)[1:]...)
			case hi-lo > slack:
				dashes = append(dashes, between(line, along, lo, hi))
				on = true
			case dot && !on:
				dashes = append(dashes, between(line, along, hi, hi)[:1])
			}
			from += length
		}
	}
	return dashes, true
}

// between returns the part of a line between two distances along it.
func between(line geom.Stroke, along []float64, lo, hi float64) geom.Stroke {
	at := func(distance float64) (geom.Point, int) {
		i, exact := slices.BinarySearch(along, distance)
		if exact {
			return line[i], i
		}
		return line[i-1].Lerp(line[i], (distance-along[i-1])/(along[i]-along[i-1])), i
	}
	first, i := at(lo)
	last, j := at(hi)
	return slices.Compact(slices.Concat(geom.Stroke{first}, line[i:j], geom.Stroke{last}))
}
