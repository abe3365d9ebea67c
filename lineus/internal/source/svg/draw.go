package svg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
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
	legibleMM   = 1.5  // the least height of capitals

	// The widths at which a stroke is more than a line.
	channelMM = 0.9 // the least that a white one clears in hatching
	twoEdgeMM = 2   // a white one shows as its two edges, and a coloured one can have a white one within it
	coverMM   = 3   // a coloured one hides other colours
	broadMM   = 5   // its centre line is a poor likeness
)

// Options say how a document is drawn.
type Options struct {
	// Scale is millimetres on paper per document unit. With 0 the drawing is
	// taken to be 80 mm across, which is enough to learn its bounds.
	Scale float64
	Hatch bool
	// NibMM is the width of the pen's line. With 0, no shape is too thin to outline.
	NibMM float64
	// Picture draws an embedded image at a size in millimetres, from the origin. With nil it is drawn as its frame.
	Picture func(data []byte, size geom.Point) (lines, hatching []geom.Stroke, err error)
}

// Draw returns the drawing in the document's own units.
func (d *Document) Draw(ctx context.Context, o Options) (Drawing, error) {
	if o.Scale == 0 {
		o.Scale = geom.Fitting(d.visible(), geom.Rect{Max: geom.Point{X: 80, Y: 80}}).A
	}
	if usable := o.Scale > 0 && !math.IsInf(o.Scale, 0); !usable {
		return Drawing{}, errors.New("the SVG needs a box with a width and a height")
	}
	pen := newPen(ctx, d, o)
	pen.indexGrounds()
	// Front to back, so that each item meets only the covers in front of it.
	for i := range slices.Backward(d.items) {
		pen.item(i)
		if err := ctx.Err(); err != nil {
			return Drawing{}, err
		}
		if pen.Spent() || pen.points > maxPoints {
			return Drawing{}, errTooMuch
		}
	}
	var drawing Drawing
	for _, l := range slices.Backward(pen.frontFirst) {
		drawing.Add(l)
	}
	drawing.Warnings = slices.Concat(d.warnings, pen.notes())
	return drawing, nil
}

// pen is the state of one Draw.
type pen struct {
	region.Knife
	Options
	doc *Document

	canvas  *region.Area
	clips   map[*clip]*region.Area
	covers  *region.Covers
	veils   *region.Covers // white that lets something through
	grounds *region.Covers // the fills that an edge may be lost against, or show against
	fills   map[int]*region.Area
	bands   map[*region.Cover]bool // the grounds that are strokes

	frontFirst  []layer.Layer
	points      int
	unseen      warnings
	broadestMM  float64 // of the strokes drawn as centre lines
	smallestMM  float64 // of the capitals
	hasThinGaps bool    // something thin and white is only a gap in hatching
}

func newPen(ctx context.Context, d *Document, o Options) *pen {
	pen := &pen{
		Knife:      region.Knife{Unit: 1 / o.Scale, EdgeMM: sameEdgeMM, CrumbMM: crumbMM, Cancel: ctx.Done()},
		Options:    o,
		doc:        d,
		clips:      map[*clip]*region.Area{},
		covers:     region.NewCovers(d.visible()),
		veils:      region.NewCovers(d.visible()),
		grounds:    region.NewCovers(d.visible()),
		fills:      map[int]*region.Area{},
		bands:      map[*region.Cover]bool{},
		frontFirst: make([]layer.Layer, 0, len(d.items)),
		smallestMM: math.Inf(1),
	}
	if d.canvas != nil {
		pen.canvas = pen.Area(nil, region.Part{Region: region.New([]geom.Stroke{d.canvas.Outline()}, region.NonZero)})
	}
	return pen
}

func (pen *pen) notes() []string {
	notes := pen.unseen.sentences()
	if pen.broadestMM > broadMM {
		const note = "Strokes up to %.0f mm wide are drawn as their centre lines. For their edges, convert them to paths."
		notes = append(notes, fmt.Sprintf(note, pen.broadestMM))
	}
	if pen.NibMM > 0 && pen.smallestMM < legibleMM {
		const note = "Some text is only %.1f mm tall on paper, and needs %g mm to be read. Enlarge or tile the drawing."
		notes = append(notes, fmt.Sprintf(note, math.Floor(10*pen.smallestMM)/10, legibleMM))
	}
	if pen.hasThinGaps {
		notes = append(
			notes,
			`Thin white lines or letters may close up in the hatching. With fills "outline" they are drawn.`,
		)
	}
	if len(pen.frontFirst) == 0 && len(notes)+len(pen.doc.warnings) == 0 {
		notes = append(notes, pen.doc.whyBlank())
	}
	return notes
}

// onPaper returns a length in an item's own units in millimetres.
func (pen *pen) onPaper(it *item, length float64) float64 {
	return length * it.matrix.Stretch() * pen.Scale
}

// item draws one item, its stroke before its fill as that is in front, and adds what it covers.
func (pen *pen) item(index int) {
	it := &pen.doc.items[index]
	switch {
	case it.picture != nil:
		pen.picture(index, it)
		return
	case it.capital > 0 && pen.onPaper(it, it.capital) < pen.NibMM:
		pen.unseen.leftOut("a letter that is smaller than the nib")
		return
	case it.whiteStroke():
		pen.whiteStroke(index, it)
	}

	slim := false // all of its fill is drawn as centre lines
	switch {
	case it.bare && it.path.closed() && pen.slimmedBare(index, it):
		slim = true
	case it.traced():
		pen.trace(index, it)
	case it.outlined() || it.whiteFill():
		slim = pen.outline(index, it)
	}
	if pen.Options.Hatch && it.darkness() >= palest && !slim {
		pen.hatch(index, it)
	}
	if !slim || it.whiteFill() {
		pen.coverFill(index, it)
	}
	if it.line.halo > 0 {
		pen.coverHalo(it)
	}
	erases := it.matched && pen.doc.isPaper(it.stroke.color)
	if it.traced() && it.hides(it.stroke) && it.capital == 0 && (erases || pen.onPaper(it, it.line.width) >= coverMM) {
		// Lines of its own colour run into it, as an icon's do.
		spares := func(other int) bool { return layer.Near(pen.doc.items[other].stroke.color, it.stroke.color) }
		pen.covers.Add(&region.Cover{Area: pen.area(it.stroked()), Floor: it.floor, Spares: spares})
	}
}

// shown returns what the items in front leave of an item's lines.
func (pen *pen) shown(index int, lines []geom.Stroke) []geom.Stroke {
	lines = pen.Uncovered(lines, pen.covers, index, true)
	unveiled := pen.Uncovered(lines, pen.veils, index, false)
	if len(unveiled) != len(lines) || geom.Ink(unveiled) < geom.Ink(lines) {
		pen.unseen.leftOut("a shape, or part of one, that barely shows through a pale veil")
	}
	return unveiled
}

func (pen *pen) put(it *item, l layer.Layer) {
	if len(l.Lines)+len(l.Hatching) == 0 {
		return
	}
	if it.capital > 0 {
		pen.smallestMM = min(pen.smallestMM, pen.onPaper(it, it.capital))
	}
	pen.frontFirst = append(pen.frontFirst, it.inLayer(l))
}

// putLines adds lines of a colour. No pen has the paper's, so those go as white ones do.
func (pen *pen) putLines(index int, it *item, c color.RGBA, lines []geom.Stroke) {
	if pen.doc.isPaper(c) {
		pen.putWhite(index, it, lines)
		return
	}
	pen.put(it, layer.Layer{Color: c, Lines: lines})
}

// trace draws an item's path.
func (pen *pen) trace(index int, it *item) {
	lines := pen.centreLines(it)
	if it.outlined() && len(it.line.dashing.lengths) == 0 {
		// The fill of an open line has one edge that its stroke lacks.
		onEdge := pen.OnEdgeOf(pen.fill(index))
		for i, s := range lines {
			if s.Last() != s[0] && onEdge(s.Last(), s[0]) {
				lines[i] = append(s, s[0])
			}
		}
	}
	lines = pen.Clipped(lines, pen.clip(it.clip, pen.canvas))
	if it.outlined() {
		lines = append(lines, pen.ClipEdges(pen.fill(index), pen.canvas)...)
	}
	lines = pen.shown(index, lines)
	if it.matched {
		lines = pen.Against(lines, nil, pen.grounds, index, func(ground *region.Cover) bool {
			return ground == nil || pen.bands[ground] || !pen.itemOf(ground).flat() ||
				pen.itemOf(ground).fill.color != it.stroke.color
		})
	}
	if len(lines) > 0 && it.capital == 0 && !it.bare && !it.line.capped() {
		pen.broadestMM = max(pen.broadestMM, pen.onPaper(it, it.line.width))
	}
	pen.putLines(index, it, cmp.Or(it.stroke.color, layer.Black), lines)
}

// slimmedBare draws a shape with no paint as its centre lines, if all of it is thinner than the nib.
func (pen *pen) slimmedBare(index int, it *item) bool {
	if pen.NibMM == 0 {
		return false
	}
	rest, centres := pen.Slim(pen.Outline(pen.fill(index)), pen.fill(index), pen.NibMM)
	if len(rest) > 0 || len(centres) == 0 {
		return false
	}
	pen.put(it, layer.Layer{Color: layer.Black, Lines: pen.shown(index, centres)})
	return true
}

// outline draws the edge of a fill where it shows, and reports whether the fill was so thin as to be only lines.
func (pen *pen) outline(index int, it *item) (slim bool) {
	if it.whiteFill() && (it.quiet || index <= pen.doc.firstInk) {
		return false
	}
	fill := pen.fill(index)
	edge := append(pen.Outline(fill), pen.ClipEdges(fill, pen.canvas)...)
	edge, centres := pen.Slim(edge, fill, pen.NibMM)
	slim = len(edge) == 0 && len(centres) > 0
	edge, centres = pen.shown(index, edge), pen.shown(index, centres)
	if it.whiteFill() {
		pen.putWhite(index, it, pen.Against(edge, fill, pen.grounds, index, pen.isColored))
		pen.putWhite(index, it, pen.Against(centres, nil, pen.grounds, index, pen.needsLine))
		return slim
	}
	if it.flat() && pen.doc.repeatsColors {
		edge = pen.Against(edge, fill, pen.grounds, index, func(ground *region.Cover) bool {
			return ground == nil || pen.bands[ground] || !sameLook(it, pen.itemOf(ground))
		})
	}
	pen.putLines(index, it, it.fill.color, append(edge, centres...))
	return slim
}

func (pen *pen) hatch(index int, it *item) {
	// The lines cover about as much of the paper as the fill is dark.
	hatching := pen.Knife.Hatch(pen.fill(index), region.Hatch{
		Direction: geom.Point{X: 1, Y: -1},
		SpacingMM: blackMM / it.darkness(),
		Covers:    pen.covers,
		Index:     index,
		SlackMM:   hopSlackMM,
	})
	hatching = pen.Uncovered(hatching, pen.veils, index, false)
	pen.points += geom.Points(hatching)
	pen.put(it, layer.Layer{Color: it.fill.color, Hatching: hatching})
}

func (pen *pen) coverFill(index int, it *item) {
	switch {
	case it.whiteFill():
		pen.coverWhite(it, it.fill, pen.fill(index), it.traced() && len(it.line.dashing.lengths) == 0)
	case it.hides(it.fill):
		edged := !it.traced() || len(it.line.dashing.lengths) == 0
		pen.covers.Add(&region.Cover{Area: pen.fill(index), Floor: it.floor, Edged: edged})
	case it.fill.kind == solid && it.fill.depth < pale:
		pen.coverWhite(it, it.fill, pen.fill(index), false)
	}
}
