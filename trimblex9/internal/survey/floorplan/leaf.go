package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// leastSetBackM is how far behind its wall's face a shut door must stand to be found.
const leastSetBackM = 0.012

// openShutHoles finds regions that are set back too little for a beam to count as having gone through, and opens them.
// Only a door's shape, or a filled rectangle with wall above and below, is taken, since a wall may wave by as much.
func (f *face) openShutHoles() {
	// In cells. Flat patches end short of a leaf's edges, and a station sees little of what is near its feet.
	const (
		narrowest, widest                    = 4, 20
		highestFoot, lowestHead, highestHead = 7, 17, 26
		leastFilled, leastOfBlind            = 0.6, 0.8
	)
	isLeaf := func(i int) bool { return f.Cells[i]&(setBack|flush) == setBack }
	for _, region := range f.Regions(isLeaf, nil) {
		b := f.blockOf(region)
		width, height := b[endEdge]-b[startEdge]+1, b[headEdge]-b[sillEdge]+1
		filled := geom.Share(len(region), width*height)
		isDoor := width <= widest && b[sillEdge] <= highestFoot &&
			b[headEdge] >= lowestHead && b[headEdge] <= highestHead && filled > leastFilled
		isBlind := height >= narrowest && filled > leastOfBlind && f.isFlushPast(b, sillEdge)
		if width < narrowest || !isDoor && !isBlind || !f.isFlushPast(b, headEdge) {
			continue
		}
		if !isBlind {
			b[sillEdge] = 0
		}
		for x := b[startEdge]; x <= b[endEdge]; x++ {
			for y := b[sillEdge]; y <= b[headEdge]; y++ {
				f.Cells[y*f.W+x] = through | setBack
			}
		}
	}
}

// isFlushPast reports whether the wall's own surface lies just below a block's sill, or just above its head.
func (f *face) isFlushPast(b block, edge int) bool {
	const rows = 5
	first, found := b[headEdge]+1, 0
	if edge == sillEdge {
		first = b[sillEdge] - rows
	}
	for y := max(first, 0); y < min(first+rows, f.H); y++ {
		for x := b[startEdge]; x <= b[endEdge]; x++ {
			if f.Cells[y*f.W+x]&flush != 0 {
				found++
			}
		}
	}
	return 2*found > b[endEdge]-b[startEdge]
}

// leafOf returns how far behind the wall's face a leaf, a pane or a blind fills an opening, or zero if nothing does.
func leafOf(o *opening) float64 {
	const parallel, leastFilled = 0.97, 0.3
	var most []float64
	for _, v := range o.seenBy() {
		var depths []float64
		v.between(o.at(o.extent()[0]), o.at(o.extent()[1]), func(p *spot) {
			at := o.local(p.at)
			isWithin := overlap(o.extent(), span{at.X, at.X}) >= 0 && overlap(o.levels(), span{at.Z, at.Z}) >= 0
			if isWithin && p.isClean && p.normal.XY().Dot(o.front()) > parallel && at.Y < -leastSetBackM && at.Y > -thickestM/2 {
				depths = append(depths, -at.Y)
			}
		})
		if len(depths) > len(most) {
			most = depths
		}
	}
	if float64(len(most))*cellM*cellM < leastFilled*o.width().value*o.height().value {
		return 0
	}
	return geom.Median(most)
}

// isNiche reports whether a filled hole has whole wall behind it, thicker than any leaf.
func (s *storey) isNiche(o *opening) bool {
	const thickestLeafM = 0.07
	if o.leafM == 0 || slices.ContainsFunc(s.openings, o.isBackOf) {
		return false
	}
	return slices.ContainsFunc(s.walls, func(w *wall) bool {
		thickness, ok := o.backOf(w.line, o.middle())
		found := w.At(geom.XY{w.along(o.middle()), (o.levels()[0]+o.levels()[1])/2 - s.floor})
		return ok && thickness-o.leafM > thickestLeafM && found != nil && *found&flush != 0
	})
}

// openLeaf returns the hinge and the tip of a face of a door's size that starts at one of its jambs.
func (s *storey) openLeaf(o *opening) (leaf [2]geom.XY, found bool) {
	const hingeM, tipM, topM, leastSine = 0.3, 0.2, 0.2, 0.2 // flat patches end short of a leaf's edges
	if !o.isDoor || o.leafM > 0 {
		return leaf, false
	}
	nearest := hingeM
	for _, f := range s.faces {
		ends := [2]geom.XY{f.at(f.extent[0]), f.at(f.extent[1])}
		top := f.columns[f.W/2].topSolid + s.floor
		isAsHigh := min(math.Abs(top-o.levels()[1]), math.Abs(f.top-o.levels()[1])) < topM
		if !isAsHigh || math.Abs(f.way.Cross(o.way)) < leastSine {
			continue
		}
		for _, along := range o.extent() {
			for i, end := range ends {
				hinge, tip := o.at(along), ends[1-i]
				width := o.width().value
				if width > singleDoorM && tip.Dist(hinge) < width/2+tipM { // one of a pair
					width /= 2
				}
				if end.Dist(hinge) < nearest && o.before(tip) > 0 && math.Abs(tip.Dist(hinge)-width) < tipM {
					nearest = end.Dist(hinge)
					leaf = [2]geom.XY{hinge, hinge.Add(tip.Sub(end).Unit().Scale(width))}
				}
			}
		}
	}
	return leaf, nearest < hingeM
}
