package svg

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// A pen cannot draw white, and an edge between two fills of one colour is no edge. So white paint
// erases, and what a fill's edge or a white line is worth depends on its ground: the fill beneath it.

// indexGrounds indexes the fills and broad strokes, if any item's lines depend on them.
func (pen *pen) indexGrounds() {
	d := pen.doc
	last := len(d.items) - 1
	for last > 0 && !d.repeatsColors && !d.items[last].isWhite() {
		last--
	}
	for i := d.firstInk; i <= last && !pen.Spent(); i++ {
		it := &d.items[i]
		if it.fill.kind != none && (it.hides(it.fill) || !it.whiteFill()) {
			pen.grounds.Add(&region.Cover{Area: pen.fill(i), Floor: i + 1})
		}
		if it.stroke.kind == solid && it.capital == 0 && pen.onPaper(it, it.line.width) >= twoEdgeMM {
			ground := &region.Cover{Area: pen.area(it.stroked()), Floor: i + 1}
			pen.bands[ground] = true
			pen.grounds.Add(ground)
		}
	}
}

// isWhite reports whether the item has white paint that no line of its own marks out.
func (it *item) isWhite() bool { return it.whiteStroke() || it.whiteFill() && !it.traced() }

func sameLook(a, b *item) bool { return a.flat() && b.flat() && a.fill.color == b.fill.color }

func (pen *pen) itemOf(ground *region.Cover) *item { return &pen.doc.items[ground.Floor-1] }

// paintOf returns a ground's paint. Bare paper has none.
func (pen *pen) paintOf(ground *region.Cover) paint {
	switch {
	case ground == nil:
		return paint{kind: none}
	case pen.bands[ground]:
		return pen.itemOf(ground).stroke
	}
	return pen.itemOf(ground).fill
}

func (pen *pen) isColored(ground *region.Cover) bool { return pen.paintOf(ground).depth > nearWhite }

// needsLine reports whether something thin and white on a ground must be drawn as a line.
// In close hatching a line would be lost, so only its gap can show it.
func (pen *pen) needsLine(ground *region.Cover) bool {
	const closeHatching = 0.5
	if !pen.isColored(ground) {
		return false
	}
	asGap := pen.Options.Hatch && !pen.bands[ground] && pen.itemOf(ground).darkness() >= closeHatching
	pen.hasThinGaps = pen.hasThinGaps || asGap
	return !asGap
}

// putWhite adds the lines of something white, each for the pen of its ground.
func (pen *pen) putWhite(index int, it *item, lines []geom.Stroke) {
	for _, s := range slices.Backward(lines) {
		color := layer.Black
		if ground := pen.grounds.Top(s[0].Lerp(s[min(1, len(s)-1)], 0.5), index); pen.isColored(ground) {
			color = pen.paintOf(ground).color
		}
		if pen.doc.isPaper(color) {
			color = layer.Black
		}
		pen.put(it, layer.Layer{Color: color, Lines: []geom.Stroke{s}})
	}
}

// whiteStroke draws what shows of a white stroke, and lets it erase.
func (pen *pen) whiteStroke(index int, it *item) {
	widthMM := pen.onPaper(it, it.line.width)
	broad := widthMM >= twoEdgeMM && it.capital == 0 && !pen.doc.darkGround
	if it.outlined() && !broad && len(pen.Outline(pen.fill(index))) > 0 {
		return // it only parts its fill from the next, as the fill's outline will
	}
	band := it.stroked()
	if pen.Options.Hatch && widthMM < channelMM {
		wider := *band.band
		wider.width *= channelMM / widthMM
		band.band = &wider
	}
	area := pen.area(band)
	if broad {
		pen.broadWhite(index, it, area)
	} else {
		lines := pen.shown(index, pen.Clipped(pen.centreLines(it), pen.clip(it.clip, pen.canvas)))
		pen.putWhite(index, it, pen.Against(lines, nil, pen.grounds, index, pen.needsLine))
	}
	if it.capital == 0 || pen.Options.Hatch {
		pen.coverWhite(it, it.stroke, area, false)
	}
}

// broadWhite draws a white stroke's edges: on fills, its own among them, and within a broader stroke.
func (pen *pen) broadWhite(index int, it *item, area *region.Area) {
	edges := pen.shown(index, pen.Outline(area))
	shows := func(ground *region.Cover) bool {
		under := ground != nil && pen.bands[ground]
		if under && pen.onPaper(pen.itemOf(ground), pen.itemOf(ground).line.width) <= pen.onPaper(it, it.line.width) {
			return false // it is only cut
		}
		return pen.isColored(ground)
	}
	pen.putWhite(index, it, pen.Against(edges, area, pen.grounds, index+1, shows))
}

// coverWhite lets white paint hide what is beneath, or veil it if some shows through.
func (pen *pen) coverWhite(it *item, p paint, area *region.Area, edged bool) {
	if it.blends {
		return
	}
	if p.alpha == 1 && (it.fade == 1 || it.floor > 0) {
		pen.covers.Add(&region.Cover{Area: area, Floor: it.floor, Edged: edged})
	}
	if opacity := p.alpha * it.fade; opacity < 1 {
		pen.veils.Add(&region.Cover{Area: area, Clear: 1 - opacity})
	}
}

// coverHalo lets a letter's white outline erase what runs beneath it. The letters
// beside it are spared, since a viewer paints all their outlines first.
func (pen *pen) coverHalo(it *item) {
	halo := it.stroked()
	halo.band = &band{width: it.line.width + it.line.halo, cap: "round", join: "round"}
	isLetter := func(other int) bool { return pen.doc.items[other].capital > 0 }
	pen.covers.Add(&region.Cover{Area: pen.area(halo), Floor: it.floor, Spares: isLetter})
}
