package scene

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

const (
	edgeMM   = 0.05 // a line this near a cover's edge is not hidden
	crumbMM  = 0.2  // what hiding leaves shorter than this is dropped
	closedMM = 0.3  // a stroke whose ends are this near encloses something
)

var errTooMuchPaint = errors.New("hatching and hiding are too much work; widen the fill's spacing, or use fewer shapes")

type painter struct {
	knife         region.Knife
	covers, fills *region.Covers
	occlusion     *occlude
	nibMM         float64
	hiddenMM      float64
	points        int
}

// paint hatches and hides instances that are on the page. It goes front to
// back, so that each meets only the covers in front of it.
func paint(ctx context.Context, instances []instance, occlusion *occlude, nibMM float64) (Drawing, error) {
	var all geom.Extent
	for _, it := range instances {
		for _, s := range it.layers.Lines() {
			all.Add(s...)
		}
	}
	p := &painter{
		knife:     region.Knife{Unit: 1, EdgeMM: edgeMM, CrumbMM: crumbMM, Cancel: ctx.Done()},
		covers:    region.NewCovers(all.Rect),
		fills:     region.NewCovers(all.Rect),
		occlusion: occlusion,
		nibMM:     nibMM,
	}
	for i := range slices.Backward(instances) {
		p.instance(&instances[i])
		if err := ctx.Err(); err != nil {
			return Drawing{}, err
		}
		if p.knife.Spent() || p.points > MaxPoints {
			return Drawing{}, shapeError{instances[i].shape, errTooMuchPaint}
		}
	}

	var d Drawing
	for _, it := range instances {
		d.Add(it.layers...)
	}
	if occlusion != nil {
		d.HiddenMM = &p.hiddenMM
	}
	// Fills too tangled to ask about within the work limit are dense everywhere.
	d.Filled = func(at geom.Point) bool { return p.knife.Spent() || p.fills.Hides(at, 0) }
	return d, nil
}

func (p *painter) instance(it *instance) {
	rings := it.layers.Lines()
	if it.fill == nil {
		rings = slices.DeleteFunc(rings, func(s geom.Stroke) bool { return len(s) < 3 || s[0].Dist(s.Last()) > closedMM })
	}
	covers := p.occlusion != nil && it.opaque && len(rings) > 0
	var inside *region.Area
	if covers || it.fill != nil {
		inside = p.knife.Area(nil, region.Part{Region: region.New(rings, region.EvenOdd)})
	}
	outlined := it.fill == nil || it.fill.Outline

	// A fill that is thinner than the nib is all ink, once its middle is drawn.
	slimmed := it.fill != nil && len(it.layers) == 1 && p.slim(&it.layers[0], inside)

	for i := range it.layers {
		l := &it.layers[i]
		if !outlined && !slimmed {
			l.Lines = nil
		}
		l.Lines = p.hide(l.Lines, false)
		l.Hatching = p.hide(l.Hatching, true)
	}
	if it.fill != nil && len(it.layers) > 0 && !slimmed {
		p.fills.Add(&region.Cover{Area: inside})
		top := it.layers[len(it.layers)-1]
		it.layers.Add(layer.Layer{Name: top.Name, Color: top.Color, Kind: top.Kind, Hatching: p.fill(it, inside)})
	}
	if covers {
		p.covers.Add(&region.Cover{Area: inside, Edged: outlined})
	}
}

// slim puts centre lines in place of a filled layer's outline, if all of it is thinner than the nib.
func (p *painter) slim(l *layer.Layer, inside *region.Area) bool {
	rest, centres := p.knife.Slim(p.knife.Outline(inside), inside, p.nibMM)
	if len(rest) > 0 || len(centres) == 0 {
		return false
	}
	l.Lines = centres
	return true
}

// hide returns what shows of some strokes. Hatching along an edge that is drawn anyway does not.
func (p *painter) hide(strokes []geom.Stroke, hatching bool) []geom.Stroke {
	shown := p.knife.Uncovered(strokes, p.covers, 0, hatching)
	p.hiddenMM += geom.Ink(strokes) - geom.Ink(shown)
	return shown
}

// fill returns what shows of an instance's hatching.
func (p *painter) fill(it *instance, inside *region.Area) []geom.Stroke {
	whole := p.hatch(it, inside, nil)
	shown := p.hide(whole, true)
	if p.occlusion != nil && p.occlusion.Rejoin && geom.Ink(shown) < geom.Ink(whole) {
		return p.hatch(it, inside, p.covers)
	}
	return shown
}

// hatch fills an instance. The angle turns with the shape; the spacing is on paper.
func (p *painter) hatch(it *instance, inside *region.Area, covers *region.Covers) (strokes []geom.Stroke) {
	if it.fill.Spacing <= 0 {
		return nil
	}
	p.knife.CrumbMM = edgeMM // a short span keeps a serpentine going
	defer func() { p.knife.CrumbMM = crumbMM }()
	angles := []float64{it.fill.Hatch}
	if it.fill.Cross {
		angles = append(angles, it.fill.Hatch+90)
	}
	for _, degrees := range angles {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		direction := it.matrix.Apply(geom.Point{X: cos, Y: sin}).Sub(it.matrix.Apply(geom.Point{}))
		h := region.Hatch{Direction: direction, SpacingMM: it.fill.Spacing, Covers: covers}
		strokes = append(strokes, p.knife.Hatch(inside, h)...)
	}
	p.points += geom.Points(strokes)
	return strokes
}
