package svg

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// Distances on paper.
const (
	toleranceMM = 0.01 // between a curve and its chords
	sameEdgeMM  = 0.03 // two edges this near are one
	crumbMM     = 0.05 // what cutting leaves shorter than this is dropped
	finestMM    = 0.1  // a dash pattern with a shorter period is drawn solid
	blackMM     = 0.45 // the spacing at which a pen's lines close up
	hopSlackMM  = 0.1  // how far hatching may cut into a cover to stay down
)

// palest is the lightest fill that is hatched.
const palest = 0.08

// Options say how a document is drawn.
type Options struct {
	// Scale is millimetres on paper per document unit. With 0 the drawing is
	// taken to be 80 mm across, which is enough to learn its bounds.
	Scale float64
	Hatch bool
	// NibMM is the width of the pen's line. With 0, no shape is too thin to outline.
	NibMM float64
}

// Draw returns the drawing in the document's own units.
func (d *Document) Draw(ctx context.Context, o Options) (Drawing, error) {
	if o.Scale == 0 {
		o.Scale = geom.Fitting(d.visible(), geom.Rect{Max: geom.Point{X: 80, Y: 80}}).A
	}
	if usable := o.Scale > 0 && !math.IsInf(o.Scale, 0); !usable {
		return Drawing{}, errors.New("the SVG needs a box with a width and a height")
	}
	pen := &pen{
		Knife: region.Knife{Unit: 1 / o.Scale, EdgeMM: sameEdgeMM, CrumbMM: crumbMM, Cancel: ctx.Done()},
		clips: map[*clip]*region.Area{}, covers: region.NewCovers(d.visible()),
	}
	if d.canvas != nil {
		pen.canvas = pen.Area(nil, region.Part{Region: region.New([]geom.Stroke{d.canvas.Outline()}, region.NonZero)})
	}
	pen.tints = pen.findTints(d)

	// Front to back, so that each item meets only the covers in front of it.
	var frontFirst []layer.Layer
	for i := len(d.items) - 1; i >= 0; i-- {
		lines, hatching := pen.item(i, &d.items[i], o.Hatch)
		if err := ctx.Err(); err != nil {
			return Drawing{}, err
		}
		if pen.Spent() || pen.points > maxPoints {
			return Drawing{}, errTooMuch
		}
		it := &d.items[i]
		if len(lines) > 0 {
			frontFirst = append(frontFirst, it.inLayer(layer.Layer{Color: it.lineColor, Lines: lines}))
		}
		if len(hatching) > 0 {
			frontFirst = append(frontFirst, it.inLayer(layer.Layer{Color: it.fillColor, Hatching: hatching}))
		}
	}
	var drawing Drawing
	for _, l := range slices.Backward(frontFirst) {
		drawing.Add(l)
	}
	drawing.Warnings = slices.Concat(d.warnings, pen.unseen.sentences())
	return drawing, nil
}

// pen is the state of one Draw.
type pen struct {
	region.Knife
	canvas *region.Area
	clips  map[*clip]*region.Area
	covers *region.Covers
	tints  *region.Covers // the coloured fills that may lie beneath a white one
	unseen warnings
	points int
}

func (pen *pen) item(index int, it *item, hatchFills bool) (lines, hatching []geom.Stroke) {
	hatch := hatchFills && it.darkness >= palest
	shown := pen.clip(it.clip, pen.canvas)
	var fill *region.Area
	if it.outlined || it.opaque || it.white || hatch {
		fill = pen.Area(shown, pen.part(it.figure, nil))
	}
	solid := len(it.dashing.lengths) == 0

	if it.traced {
		lines = pen.Clipped(pen.centreLines(it, fill), shown)
	} else if it.outlined {
		lines = pen.Outline(fill)
	} else if it.white {
		lines = pen.Upon(pen.Outline(fill), pen.tints, index)
	}
	if it.outlined {
		lines = append(lines, pen.ClipEdges(fill, pen.canvas)...)
	}
	lines = pen.Uncovered(lines, pen.covers, index, true)
	if it.white && it.opaque && it.floor == 0 &&
		len(lines) > 0 { // it only hides; a see-through one cannot, so it is outlined
		lines = nil
		if !hatchFills {
			pen.unseen.leftOut(`the edge of a white shape on a coloured one; give it a stroke, or set fills to "hatch"`)
		}
	}
	if hatch {
		// The lines cover about as much of the paper as the fill is dark.
		h := region.Hatch{
			Direction: geom.Point{X: 1, Y: -1},
			SpacingMM: blackMM / it.darkness,
			Covers:    pen.covers,
			Index:     index,
			SlackMM:   hopSlackMM,
		}
		hatching = pen.Hatch(fill, h)
		pen.points += geom.Points(hatching)
	}
	if it.opaque {
		pen.covers.Add(&region.Cover{Area: fill, Floor: it.floor, Edged: it.traced && solid || it.outlined && !it.traced})
	}
	return lines, hatching
}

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

func (pen *pen) centreLines(it *item, fill *region.Area) []geom.Stroke {
	lines := pen.flatten(it.figure)
	if !it.caps {
		lines = slices.DeleteFunc(lines, func(s geom.Stroke) bool { return len(s) == 1 })
	}
	if len(it.dashing.lengths) > 0 {
		lines, ok := it.dashing.cut(lines, it.caps, finestMM*pen.Unit/it.matrix.Stretch())
		pen.points += 2 * len(lines)
		if !ok {
			pen.points += maxPoints
		}
		it.matrix.Move(lines)
		return lines
	}
	it.matrix.Move(lines)
	for i, s := range lines {
		// The fill of an open line has one edge that its stroke lacks.
		if end := s[len(s)-1]; it.outlined && end != s[0] && pen.OnEdgeOf(fill)(end, s[0]) {
			lines[i] = append(s, s[0])
		}
	}
	return lines
}

func (pen *pen) part(f figure, within *region.Area) region.Part {
	rings := pen.flatten(f)
	f.matrix.Move(rings)
	if !geom.Bounds(rings).Within(maxUnits) { // only a clip path can be: Parse has checked the rest
		pen.Work, rings = region.MaxWork+1, nil
	}
	rule := region.NonZero
	if f.evenOdd {
		rule = region.EvenOdd
	}
	return region.Part{Region: region.New(rings, rule), Within: within}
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

// findTints indexes the coloured fills that come before the last white one.
func (pen *pen) findTints(d *Document) *region.Covers {
	tints := region.NewCovers(d.visible())
	last := len(d.items) - 1
	for last > 0 && !d.items[last].white {
		last--
	}
	for i := range last {
		if it := &d.items[i]; it.darkness > nearWhite && pen.Work <= region.MaxWork {
			tints.Add(&region.Cover{Area: pen.Area(pen.clip(it.clip, pen.canvas), pen.part(it.figure, nil)), Floor: i + 1})
		}
	}
	return tints
}
