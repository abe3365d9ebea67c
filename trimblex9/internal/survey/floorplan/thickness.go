package floorplan

import (
	"math"
	"slices"
)

// thicknessOf measures a side against the longest face behind it, and returns the stretches that have such a face.
func (s *storey) thicknessOf(e *side) (thickness estimate, backed []span) {
	const leastM, sameM, partitionM = 0.3, 0.05, 0.5
	if e.walls == nil {
		return thickness, nil
	}
	own := lineThrough(e.from, e.to)
	type back struct {
		span
		thickness float64
		wall      *wall
	}
	var backs []back
	for _, w := range s.walls {
		along := spanOf(own.along(w.at(w.span[0])), own.along(w.at(w.span[1])))
		shared := span{max(along[0], 0), min(along[1], e.length())}
		if t, ok := e.backOf(w.line, own.at((shared[0]+shared[1])/2)); ok && shared.Length() > min(leastM, e.length()/2) {
			backs = append(backs, back{shared, t, w})
		}
	}
	if backs == nil {
		return thickness, nil
	}
	longest := slices.MinFunc(backs, byDescending(func(b back) float64 { return b.Length() }))
	other := &side{
		line:  longest.wall.line,
		walls: []*wall{longest.wall},
		from:  own.at(longest.span[1]),
		to:    own.at(longest.span[0]),
	}
	other.fit()
	thickness = estimate{
		-other.before(own.at((longest.span[0] + longest.span[1]) / 2)),
		errorBetween(e, other),
	}
	slices.SortFunc(backs, byDescending(func(b back) float64 { return -b.span[0] }))
	for _, b := range backs {
		switch last := len(backed) - 1; {
		case math.Abs(b.thickness-longest.thickness) > sameM:
		case last >= 0 && b.span[0]-backed[last][1] < partitionM: // a wall that meets it hides that much
			backed[last][1] = max(backed[last][1], b.span[1])
		default:
			backed = append(backed, b.span)
		}
	}
	if backed[0][0] < partitionM {
		backed[0][0] = 0
	}
	if last := &backed[len(backed)-1]; e.length()-last[1] < partitionM {
		last[1] = e.length()
	}
	return thickness, backed
}

// depthOf returns the thickness of the wall at an opening, or nil if its other face was not seen there.
func (s *storey) depthOf(o *opening) (depth *float64) {
	for _, w := range s.walls {
		along := w.along(o.middle())
		thickness, ok := o.backOf(w.line, o.middle())
		if ok && overlap(w.span, span{along, along}) > -o.width().value && (depth == nil || thickness < *depth) {
			depth = new(metres(thickness))
		}
	}
	return depth
}

// errorBetween is the uncertainty of the distance between two sides. Unless one station saw both, it includes that of
// the stations' places.
func errorBetween(a, b *side) float64 {
	var apart []float64
	for _, v := range a.seenBy() {
		for _, w := range b.seenBy() {
			if v == w {
				return math.Hypot(a.errorM, b.errorM)
			}
			apart = append(apart, math.Hypot(v.ErrorM, w.ErrorM))
		}
	}
	if apart == nil {
		return math.Hypot(a.errorM, b.errorM)
	}
	return math.Hypot(math.Hypot(a.errorM, b.errorM), slices.Min(apart))
}
