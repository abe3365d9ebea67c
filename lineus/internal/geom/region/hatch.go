package region

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	hop      = 1.6 // spacings that the pen may cross from one line to the next without lifting
	nibMM    = 0.1 // how far such a hop may stray from the fill
	lineWork = 500 // each line takes memory
)

// Hatch describes parallel lines.
type Hatch struct {
	Direction geom.Point
	SpacingMM float64

	// With Covers, only what shows of the item at Index is hatched, and a hop may cut SlackMM into a cover.
	Covers  *Covers
	Index   int
	SlackMM float64
}

// Hatch fills an area with lines, joined into serpentines where their ends are
// near. The first lies half a spacing inside the area's extreme.
func (k *Knife) Hatch(fill *Area, h Hatch) (strokes []geom.Stroke) {
	if size := fill.box.Size(); size.X <= 0 || size.Y <= 0 {
		return nil
	}
	if h.Covers == nil {
		h.Covers = &Covers{}
	}
	spacing, along := h.SpacingMM*k.Unit, h.Direction.Unit()
	across := geom.Point{X: -along.Y, Y: along.X}
	turned := func(rings ...geom.Stroke) (box geom.Extent) {
		for _, ring := range rings {
			for _, p := range ring {
				box.Add(geom.Point{X: p.Dot(along), Y: p.Dot(across)})
			}
		}
		return box
	}
	var rings []geom.Stroke
	for _, part := range fill.parts {
		rings = append(rings, part.rings...)
	}
	box := turned(rings...).Intersect(turned(fill.box.Outline()).Rect)
	lines := math.Ceil(box.Size().Y/spacing - 0.5)
	k.Work += int(min(max(lines, 0)*lineWork, MaxWork+1))

	var open []int // the strokes that end on the line before
	for n := 0; n < int(lines) && !k.Spent(); n++ {
		offset := across.Scale(box.Min.Y + (float64(n)+0.5)*spacing)
		line := geom.Stroke{offset.Add(along.Scale(box.Min.X - spacing)), offset.Add(along.Scale(box.Max.X + spacing))}
		if n%2 == 1 {
			slices.Reverse(line)
		}
		var ended []int
		for _, span := range k.Uncovered(k.Clipped([]geom.Stroke{line}, fill), h.Covers, h.Index, true) {
			k.Work += lineWork + len(open)
			at := slices.IndexFunc(open, func(i int) bool {
				return strokes[i].Last().Dist(span[0]) <= hop*spacing && k.mayHop(strokes[i].Last(), span[0], fill, h)
			})
			if at < 0 {
				strokes, ended = append(strokes, span), append(ended, len(strokes))
				continue
			}
			i := open[at]
			strokes[i], ended, open = append(strokes[i], span...), append(ended, i), slices.Delete(open, at, at+1)
		}
		open = ended
	}
	return strokes
}

// mayHop reports whether a line between two points on the edge of what shows stays on that edge or within it.
func (k *Knife) mayHop(p, q geom.Point, fill *Area, h Hatch) bool {
	hidden := func(at geom.Point) bool { return h.Covers.Hides(at, h.Index) }
	return !slices.ContainsFunc([]float64{0.25, 0.5, 0.75}, func(t float64) bool {
		return banksAt(p, q, t, nibMM*k.Unit).count(fill.Contains) == 0 ||
			banksAt(p, q, t, max(h.SlackMM, probeMM)*k.Unit).count(hidden) == 2
	})
}
