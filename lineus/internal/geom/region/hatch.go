package region

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	hop      = 2.5 // spacings that the pen may cut across a corner, where no one ring leads to the next line
	strayMM  = 0.1 // how far such a hop may stray from the fill
	lineWork = 500 // each line takes memory

	edgeSlackMM = 0.02 // between where a ring meets a line and where the span was cut
	maxWays     = 4    // along the rings that pass through one point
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

// hatcher is the state of one Hatch.
type hatcher struct {
	*Knife
	spec          Hatch
	fill          *Area
	along, across geom.Point
	spacing       float64

	strokes []geom.Stroke
	open    []int // the strokes that end on the line before
}

// Hatch fills an area with lines, the first half a spacing inside its extreme. The pen
// follows the area's edge from each line to the next, so a convex area takes one stroke.
func (k *Knife) Hatch(fill *Area, spec Hatch) []geom.Stroke {
	if size := fill.box.Size(); size.X <= 0 || size.Y <= 0 {
		return nil
	}
	if spec.Covers == nil {
		spec.Covers = &Covers{}
	}
	h := &hatcher{Knife: k, spec: spec, fill: fill, along: spec.Direction.Unit(), spacing: spec.SpacingMM * k.Unit}
	h.across = geom.Point{X: -h.along.Y, Y: h.along.X}
	box := h.extent()
	lines := math.Ceil(box.Size().Y/h.spacing - 0.5)
	k.Work += int(min(max(lines, 0)*lineWork, MaxWork+1))
	for n := 0; n < int(lines) && !k.Spent(); n++ {
		level := box.Min.Y + (float64(n)+0.5)*h.spacing
		offset := h.across.Scale(level)
		from := offset.Add(h.along.Scale(box.Min.X - h.spacing))
		to := offset.Add(h.along.Scale(box.Max.X + h.spacing))
		spans := k.Uncovered(k.Clipped([]geom.Stroke{{from, to}}, fill), spec.Covers, spec.Index, true)
		k.Work += lineWork * len(spans)
		h.take(spans, level, n%2 == 1)
	}
	return h.strokes
}

// extent returns the box round the fill, along and across the lines.
func (h *hatcher) extent() geom.Rect {
	turn := geom.Matrix{A: h.along.X, C: h.along.Y, B: h.across.X, D: h.across.Y}
	var box geom.Extent
	for _, part := range h.fill.parts {
		for _, ring := range part.rings {
			for _, p := range ring {
				box.Add(turn.Apply(p))
			}
		}
	}
	return box.Intersect(turn.Bounds(h.fill.box))
}

// take adds a line's spans to the strokes that can reach them, and begins a stroke with each of the rest.
func (h *hatcher) take(spans []geom.Stroke, level float64, backwards bool) {
	taken := make([]bool, len(spans))
	var ended []int
	for _, i := range h.open {
		link, end, found := h.link(h.strokes[i].Last(), spans, taken, level)
		if !found {
			continue
		}
		taken[end/2] = true
		h.strokes[i] = append(append(h.strokes[i], link...), endOf(spans, end), endOf(spans, end^1))
		ended = append(ended, i)
	}
	for i, span := range spans {
		if taken[i] {
			continue
		}
		if backwards {
			span = span.Reversed()
		}
		ended = append(ended, len(h.strokes))
		h.strokes = append(h.strokes, span)
	}
	h.open = ended
}

// endOf returns a span's first point for twice its index, and its last for one more.
func endOf(spans []geom.Stroke, end int) geom.Point {
	if end%2 == 1 {
		return spans[end/2].Last()
	}
	return spans[end/2][0]
}

// link finds a way from the end of a span to an end of one on the next line, and returns the points between.
func (h *hatcher) link(from geom.Point, spans []geom.Stroke, taken []bool, level float64) (geom.Stroke, int, bool) {
	for _, r := range h.regionsAt(from) {
		h.Work += r.cost(from, from)
		for _, path := range r.follow(from, sliverMM*h.Unit, h.across, level) {
			for _, end := range h.endsNear(path.Last(), spans, taken, edgeSlackMM*h.Unit) {
				if h.shows(path) {
					return path[1 : len(path)-1], end, true
				}
			}
		}
	}
	for _, end := range h.endsNear(from, spans, taken, hop*h.spacing) {
		if h.mayHop(from, endOf(spans, end)) {
			return nil, end, true
		}
	}
	return nil, 0, false
}

// endsNear returns the ends of the free spans that are within reach of p, nearest first.
func (h *hatcher) endsNear(p geom.Point, spans []geom.Stroke, taken []bool, reach float64) (ends []int) {
	at := p.Dot(h.along)
	first := sort.Search(2*len(spans), func(end int) bool { return endOf(spans, end).Dot(h.along) >= at-reach })
	for end := first; end < 2*len(spans) && endOf(spans, end).Dot(h.along) <= at+reach; end++ {
		h.Work++
		if !taken[end/2] && endOf(spans, end).Dist(p) <= reach {
			ends = append(ends, end)
		}
	}
	slices.SortFunc(ends, func(a, b int) int { return cmp.Compare(endOf(spans, a).Dist(p), endOf(spans, b).Dist(p)) })
	return ends
}

// regionsAt returns the regions whose edge may have ended a span at p: the fill's, its clips' and its covers'.
func (h *hatcher) regionsAt(p geom.Point) (regions []*Region) {
	box := geom.Rect{Min: p, Max: p}.Grow(sliverMM * h.Unit)
	add := func(a *Area) {
		for ; a != nil; a = a.outer {
			h.Work += len(a.parts)
			for _, part := range a.parts {
				if part.Bounds().Meets(box.Min, box.Max) {
					regions = append(regions, part.Region)
				}
			}
		}
	}
	add(h.fill)
	for _, one := range h.spec.Covers.at(p) {
		add(one.Area)
	}
	return regions
}

// shows reports whether all of a path is on the edge of what shows, or within it.
func (h *hatcher) shows(path geom.Stroke) bool {
	shown := h.Uncovered(h.Clipped([]geom.Stroke{path}, h.fill), h.spec.Covers, h.spec.Index, false)
	return geom.Ink(shown) >= path.Length()-edgeSlackMM*h.Unit
}

// mayHop reports whether a line between two points on the edge of what shows stays near that edge or within it.
func (h *hatcher) mayHop(p, q geom.Point) bool {
	hidden := func(at geom.Point) bool { return h.spec.Covers.Hides(at, h.spec.Index) }
	return !slices.ContainsFunc([]float64{0.1, 0.3, 0.5, 0.7, 0.9}, func(t float64) bool {
		return banksAt(p, q, t, strayMM*h.Unit).count(h.fill.Contains) == 0 ||
			banksAt(p, q, t, max(h.spec.SlackMM, probeMM)*h.Unit).count(hidden) == 2
	})
}

// follow returns the ways along a ring that lead from p, which is within slack of
// it, to a level in the direction across, and never fall below the level of p.
func (r *Region) follow(p geom.Point, slack float64, across geom.Point, level float64) (paths []geom.Stroke) {
	floor := p.Dot(across) - slack
	walk := func(ring geom.Stroke, next, step int) {
		path, corners := geom.Stroke{p}, len(ring)-1
		for range corners {
			to := ring[(next%corners+corners)%corners]
			was, is := path.Last().Dot(across), to.Dot(across)
			if is >= level {
				paths = append(paths, append(path, path.Last().Lerp(to, (level-was)/(is-was))))
			}
			if is >= level || is < floor {
				return
			}
			if to.Dist(p) > slack {
				path = append(path, to)
			}
			next += step
		}
	}
	for _, band := range r.bands[r.band(p.Y-slack) : r.band(p.Y+slack)+1] {
		for _, e := range band {
			if len(paths) < maxWays && geom.SegmentDist(p, e.a, e.b) <= slack {
				walk(r.rings[e.ring], int(e.corner)+1, 1)
				walk(r.rings[e.ring], int(e.corner), -1)
			}
		}
	}
	return paths
}
