package scene

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
)

const (
	edgeMM   = 0.05 // a line this near a cover's edge is not hidden
	crumbMM  = 0.2  // what hiding leaves shorter than this is dropped
	closedMM = 0.3  // a stroke whose ends are this near encloses something
)

type painter struct {
	knife         region.Knife
	covers, fills *region.Covers
	occlusion     *occlude
	hiddenMM      float64
	points        int
}

// paint hatches and hides instances that are on the page. It goes front to
// back, so that each meets only the covers in front of it.
func paint(instances []instance, occlusion *occlude) (d Drawing, err error) {
	var all geom.Extent
	for _, it := range instances {
		for _, s := range it.lines {
			all.Add(s...)
		}
	}
	p := &painter{
		knife:  region.Knife{Unit: 1, EdgeMM: edgeMM, CrumbMM: crumbMM},
		covers: region.NewCovers(all.Rect), fills: region.NewCovers(all.Rect), occlusion: occlusion,
	}
	for i := range slices.Backward(instances) {
		it := &instances[i]
		if p.instance(it); p.knife.Work > region.MaxWork || p.points > MaxPoints {
			return d, fmt.Errorf(
				"shapes[%d]: hatching and hiding are too much work; widen the fill's spacing, or use fewer shapes",
				it.shape,
			)
		}
	}
	for _, it := range instances {
		d.Lines, d.Hatching = append(d.Lines, it.lines...), append(d.Hatching, it.hatching...)
	}
	if occlusion != nil {
		d.HiddenMM = &p.hiddenMM
	}
	// Fills too tangled to ask about within the work limit are dense everywhere.
	d.Filled = func(at geom.Point) bool { return p.knife.Work > region.MaxWork || p.fills.Hides(at, 0) }
	return d, nil
}

func (p *painter) instance(it *instance) {
	rings := it.lines
	if it.fill == nil {
		rings = slices.DeleteFunc(
			slices.Clone(rings),
			func(s geom.Stroke) bool { return len(s) < 3 || s[0].Dist(s.Last()) > closedMM },
		)
	}
	covers := p.occlusion != nil && it.opaque && len(rings) > 0
	var inside *region.Area
	if covers || it.fill != nil {
		inside = p.knife.Area(nil, region.Part{Region: region.New(rings, region.EvenOdd)})
	}
	own, outlined := it.hatching, it.fill == nil || it.fill.Outline
	if it.fill != nil {
		p.fills.Add(&region.Cover{Area: inside})
		it.hatching = append(slices.Clip(own), p.hatch(it, inside, nil)...)
	}
	if !outlined {
		it.lines = nil
	}
	if p.occlusion == nil {
		return
	}

	lineInk, hatchInk := geom.Ink(it.lines), geom.Ink(it.hatching)
	it.lines, it.hatching = p.knife.Uncovered(
		it.lines,
		p.covers,
		0,
		false,
	), p.knife.Uncovered(
		it.hatching,
		p.covers,
		0,
		true,
	)
	lost := hatchInk - geom.Ink(it.hatching)
	p.hiddenMM += lineInk - geom.Ink(it.lines) + lost
	if p.occlusion.Rejoin && it.fill != nil && lost > 0 {
		it.hatching = append(p.knife.Uncovered(own, p.covers, 0, true), p.hatch(it, inside, p.covers)...)
	}
	if covers {
		p.covers.Add(&region.Cover{Area: inside, Edged: outlined})
	}
}

// hatch fills an instance. The angle turns with the shape; the spacing is on paper.
func (p *painter) hatch(it *instance, inside *region.Area, covers *region.Covers) (strokes []geom.Stroke) {
	p.knife.CrumbMM = edgeMM // a short span keeps a serpentine going
	defer func() { p.knife.CrumbMM = crumbMM }()
	angles := []float64{it.fill.Hatch}
	if it.fill.Cross {
		angles = append(angles, it.fill.Hatch+90)
	}
	for _, degrees := range angles {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		direction := it.matrix.Apply(geom.Point{X: cos, Y: sin}).Sub(it.matrix.Apply(geom.Point{}))
		if it.fill.Spacing > 0 {
			strokes = append(
				strokes,
				p.knife.Hatch(inside, region.Hatch{Direction: direction, SpacingMM: it.fill.Spacing, Covers: covers})...)
		}
	}
	p.points += geom.Points(strokes)
	return strokes
}
