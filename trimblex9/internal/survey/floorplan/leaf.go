package floorplan

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// leastSetBackM is how far behind its wall's face a shut door must stand to be found.
const leastSetBackM = 0.012

// openShutDoors finds door-shaped regions that are set back too little for a beam to count as having gone through,
// and opens them. Only that shape is taken, since a wall may wave by as much.
func (f *face) openShutDoors() {
	// In cells. Flat patches end short of a leaf's edges, and a station sees little of what is near its feet.
	const narrowest, widest, highestFoot, lowestHead, highestHead, leastFilled = 4, 20, 7, 17, 26, 0.6
	isLeaf := func(i int) bool { return f.Cells[i]&(setBack|flush) == setBack }
	for _, region := range f.Regions(isLeaf, nil) {
		b := f.blockOf(region)
		width, height := b[endEdge]-b[startEdge]+1, b[headEdge]-b[sillEdge]+1
		isDoor := width >= narrowest && width <= widest && b[sillEdge] <= highestFoot &&
			b[headEdge] >= lowestHead && b[headEdge] <= highestHead &&
			float64(len(region)) > leastFilled*float64(width*height)
		if !isDoor || !f.isFlushAbove(b) {
			continue
		}
		for x := b[startEdge]; x <= b[endEdge]; x++ {
			for y := range b[headEdge] + 1 {
				f.Cells[y*f.W+x] = through | setBack
			}
		}
	}
}

func (f *face) isFlushAbove(b block) bool {
	const rows = 5
	found := 0
	for y := b[headEdge] + 1; y < min(b[headEdge]+1+rows, f.H); y++ {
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
		if math.Abs(top-o.levels()[1]) > topM || math.Abs(f.way.Cross(o.way)) < leastSine {
			continue
		}
		for _, along := range o.extent() {
			for i, end := range ends {
				hinge, tip := o.at(along), ends[1-i]
				if end.Dist(hinge) < nearest && o.before(tip) > 0 && math.Abs(tip.Dist(hinge)-o.width().value) < tipM {
					nearest = end.Dist(hinge)
					leaf = [2]geom.XY{hinge, hinge.Add(tip.Sub(end).Unit().Scale(o.width().value))}
				}
			}
		}
	}
	return leaf, nearest < hingeM
}
