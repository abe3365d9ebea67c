// Package svg turns an SVG file into the lines that a pen needs to show what a
// viewer shows, and writes lines as SVG. It never opens anything outside the file.
//
// Parse reads the markup and the style sheets and lists what is painted.
// Drawing that list flattens the curves, clips, hides and hatches, all to
// tolerances on paper, so it needs to know the final size.
package svg

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// MaxBytes is the largest file, also once unpacked and with its entities written out.
const MaxBytes = 32 << 20

const (
	maxElements = 500_000
	maxDepth    = 256
	maxPoints   = 4_000_000
	maxUnits    = 1e10    // of any coordinate
	maxPaperMM  = 100_000 // of a side at true size

	// maxWalk bounds the copies that references make. An attribute costs 1, and so do 4 bytes of path data.
	maxWalk     = 24_000_000
	elementCost = 30
)

var errTooMuch = errors.New("the SVG is too complex to draw; simplify it, or crop it to the part that you want")

// Document is a parsed SVG. Its units are the outermost element's user units.
type Document struct {
	items    []item
	canvas   *geom.Rect // nil if the file gives no size
	mm       float64    // in one unit, at true size
	hull     geom.Extent
	warnings []string

	firstInk      int  // the first item that is not all white
	darkGround    bool // that item is a dark background, so white lines on it are meant as lines
	repeatsColors bool // an item has an earlier fill's colour, so its edge or line may not show

	paper color.RGBA // of a pale background, for which the paper stands; zero if there is none
}

// Parse reads an SVG or SVGZ file. Text is set in face.
func Parse(data []byte, face Face) (*Document, error) {
	w := walker{face: face, pictures: map[*node]*picture{}}
	root, err := readTree(data, &w.warn)
	if err != nil {
		return nil, err
	}
	w.names = namesIn(root)
	elements := w.copies(root, map[*node]int{}, 0)
	if elements > maxWalk/elementCost {
		return nil, errTooMuch
	}
	w.items = make([]item, 0, min(elements, len(data)/elementCost))

	d := &Document{}
	f := frame{style: w.styleInPlace(root), fade: 1}
	if err := d.readCanvas(root, &f); err != nil {
		return nil, err
	}
	w.canvas = d.canvas
	w.pixel = 1 / (d.mm * pxPerMM)
	w.findLayers(root)
	w.addBackdrop(root, f)
	if w.enter(root) && w.place(root, &f) {
		w.children(root, &f)
	}
	if !w.spend(0) {
		return nil, errTooMuch
	}
	d.items = w.items
	for _, it := range d.items {
		it.path.hull(it.matrix, &d.hull)
	}
	if !d.hull.Within(maxUnits) {
		return nil, fmt.Errorf("the SVG has a coordinate beyond %g units, which no drawing needs", maxUnits)
	}
	notes := d.survey(&w.warn)
	d.warnings = append(w.warn.sentences(), notes...)
	return d, nil
}

// addBackdrop adds the root's CSS background, if white would show on it.
func (w *walker) addBackdrop(root *node, f frame) {
	if p := w.background(root); w.canvas != nil && p.depth*p.alpha > faint {
		f.matrix = geom.Identity
		it := f.item(rectangle(w.canvas.Min, w.canvas.Size(), geom.Point{}))
		it.fill = p
		it.backdrop = true
		w.add(it, &f)
	}
}

// defaultViewport is a browser's, for a file that gives no size.
var defaultViewport = geom.Point{X: 300, Y: 150}

// sizeOf returns a root's size in pixels, or zero. A side that is missing or a percentage follows from the viewBox.
func sizeOf(root *node, em float64) geom.Point {
	size := geom.Point{X: sideOf(root, em, "width"), Y: sideOf(root, em, "height")}
	switch _, inner, given := viewBox(root); {
	case !given:
	case size.X == 0 && size.Y == 0:
		size = inner
	case size.X == 0:
		size.X = size.Y * inner.X / inner.Y
	case size.Y == 0:
		size.Y = size.X * inner.Y / inner.X
	}
	if size.X == 0 || size.Y == 0 {
		return geom.Point{}
	}
	return size
}

// sideOf returns a root's width or height in pixels, or 0. CSS overrules the attribute, unless it only fits a window.
func sideOf(root *node, em float64, name string) float64 {
	r := ruler{em: em}
	if side, given := r.length(root.property(name)); given && side > 0 {
		return side
	}
	side, _ := lengthOf(root, r, name)
	return max(side, 0)
}

// readCanvas works out the outermost viewport.
func (d *Document) readCanvas(root *node, f *frame) error {
	size := sizeOf(root, f.fontSize)
	if size == (geom.Point{}) {
		d.mm = 1 / pxPerMM
		f.matrix, f.viewport = geom.Identity, defaultViewport
		return nil
	}
	view, inner := viewOf(root, size)
	corner := geom.Point{X: -view.E, Y: -view.F}
	d.canvas = &geom.Rect{Min: corner.Scale(1 / view.A), Max: corner.Add(size).Scale(1 / view.A)}
	d.mm = view.A / pxPerMM
	f.matrix, f.viewport = geom.Scaling(1, view.D/view.A), inner
	extent := d.canvas.Size()
	if !d.canvas.Within(maxUnits) || max(size.X, size.Y) > maxUnits || min(extent.X, extent.Y) < 1/maxUnits {
		return fmt.Errorf("the SVG's size or viewBox is outside %g to %g units, which no drawing needs", 1/maxUnits, maxUnits)
	}
	return nil
}

// Canvas returns the part of the plane that a viewer shows, if the file says.
func (d *Document) Canvas() (canvas geom.Rect, given bool) {
	if d.canvas == nil {
		return d.hull.Rect, false
	}
	return *d.canvas, true
}

// Drawing is what the pen draws, in the order painted.
type Drawing struct {
	layer.Stack
	Warnings []string
	Canvas   *geom.Rect // where the document's edge lies, at true size
}

// Fit draws the document in millimetres. place is given the box round what is
// drawn, or with canvas set the document's canvas, and says where that goes.
func (d *Document) Fit(
	ctx context.Context,
	place func(geom.Rect) geom.Matrix,
	canvas bool,
	o Options,
) (Drawing, error) {
	if canvas && d.canvas != nil {
		return d.placed(ctx, place(*d.canvas), o)
	}
	// The scale decides the tolerances, and what is left after hiding decides the scale.
	const passes, closeEnough = 4, 0.005
	o.Scale = place(d.visible()).Stretch()
	for pass := 1; ; pass++ {
		drawing, err := d.Draw(ctx, o)
		if err != nil {
			return Drawing{}, err
		}
		m := place(geom.Bounds(drawing.Strokes()))
		if pass < passes && len(drawing.Stack) > 0 && math.Abs(m.Stretch()/o.Scale-1) >= closeEnough {
			o.Scale = m.Stretch()
			continue
		}
		if canvas {
			const note = "The SVG has no viewBox or size, so its own bounds were fitted in place of a canvas."
			drawing.Warnings = append(drawing.Warnings, note)
		}
		drawing.Move(m)
		return drawing, nil
	}
}

func (d *Document) placed(ctx context.Context, m geom.Matrix, o Options) (Drawing, error) {
	o.Scale = m.Stretch()
	drawing, err := d.Draw(ctx, o)
	drawing.Move(m)
	return drawing, err
}

// TrueSize returns the size in millimetres that the document states, with 96 px to
// the inch, and the transform that takes its canvas to that size at the origin.
func (d *Document) TrueSize() (toMM geom.Matrix, size geom.Point) {
	canvas, given := d.Canvas()
	if !given {
		canvas.Min = geom.Point{X: min(canvas.Min.X, 0), Y: min(canvas.Min.Y, 0)}
	}
	return geom.Scaling(d.mm, d.mm).After(geom.Translation(canvas.Min.Scale(-1))), canvas.Size().Scale(d.mm)
}

// AtTrueSize draws the document at its true size, and then moves it by place.
func (d *Document) AtTrueSize(ctx context.Context, place geom.Matrix, o Options) (Drawing, error) {
	toMM, size := d.TrueSize()
	if max(size.X, size.Y) > maxPaperMM {
		const tooLarge = "the SVG is %.4g by %.4g mm at true size, and the limit is %d mm; fit it to a box instead"
		return Drawing{}, fmt.Errorf(tooLarge, size.X, size.Y, maxPaperMM)
	}
	drawing, err := d.placed(ctx, place.After(toMM), o)
	drawing.Canvas = new(place.Bounds(geom.Rect{Max: size}))
	return drawing, err
}

// visible returns a box round all that can show.
func (d *Document) visible() geom.Rect {
	canvas, _ := d.Canvas()
	return canvas.Intersect(d.hull.Rect)
}
