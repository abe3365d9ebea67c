package sheet

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Nothing is written where something else is. What finds no place is left out, and stands in the schedules or the JSON.

// dimension draws the length of a line a little to its left. within, if given, must hold the figure.
func (s *Sheet) dimension(from, to geom.XY, words string, within [][]geom.XY) bool {
	way := to.Sub(from).Unit()
	for _, offMM := range []float64{6, 10, 3} {
		off := way.Left().Scale(offMM)
		for _, share := range []float64{0.5, 0.35, 0.65, 0.22, 0.78} {
			t := figureOn(from.Add(off), to.Add(off), share, words)
			if t.width()+2 > from.Dist(to) || !s.isFree(t.bounds()) || !holdsAll(within, t.bounds()) {
				continue
			}
			if s.dimensionLine(from.Add(off), to.Add(off), t) {
				return true
			}
		}
	}
	return false
}

func figureOn(from, to geom.XY, share float64, words string) text {
	const aboveMM = 0.9
	angle := readable(to.Sub(from))
	at := from.Add(to.Sub(from).Scale(share)).Add(geom.Polar(angle).Left().Scale(aboveMM))
	return text{layer: dimensionLayer, words: words, at: at, heightMM: smallMM, angle: angle, centred: true}
}

// dimensionLine draws a line with a tick at each end, unless it would strike through a text.
func (s *Sheet) dimensionLine(from, to geom.XY, figure text) bool {
	const tickMM, pieceMM = 0.9, 2.0
	var pieces []geom.Bounds
	count := math.Ceil(from.Dist(to) / pieceMM)
	step := to.Sub(from).Scale(1 / count)
	for i := range int(count) {
		start := from.Add(step.Scale(float64(i)))
		pieces = append(pieces, geom.BoundsOf(start, start.Add(step)))
	}
	whole := geom.BoundsOf(from, to)
	for _, bounds := range s.written {
		if bounds.Meets(whole) && slices.ContainsFunc(pieces, bounds.Meets) {
			return false
		}
	}
	s.line(dimensionLayer, from, to)
	way := geom.Polar(figure.angle)
	tick := way.Add(way.Left()).Scale(tickMM)
	for _, end := range []geom.XY{from, to} {
		s.line(dimensionLayer, end.Sub(tick), end.Add(tick))
	}
	s.write(figure)
	s.taken = append(s.taken, pieces...)
	return true
}

func holdsAll(rings [][]geom.XY, b geom.Bounds) bool {
	corners := []geom.XY{b.Min, b.Max, {b.Min[0], b.Max[1]}, {b.Max[0], b.Min[1]}, b.Centre()}
	return rings == nil || !slices.ContainsFunc(corners, func(p geom.XY) bool { return !geom.Inside(p, rings...) })
}

func (s *Sheet) ringsOf(room report.Room) [][]geom.XY {
	rings := [][]geom.XY{s.place(room.Outline...)}
	for _, hole := range room.Holes {
		rings = append(rings, s.place(hole...))
	}
	return rings
}

// dimensionRoom gives each wall its length, unless the wall opposite already has the same.
func (s *Sheet) dimensionRoom(room report.Room) {
	const sameM, opposite = 0.005, -0.9999
	var done []report.RoomWall
	way := func(w report.RoomWall) geom.XY { return w.To.Sub(w.From).Unit() }
	for _, w := range room.Walls[:len(room.Outline)] {
		repeats := func(d report.RoomWall) bool {
			return way(w).Dot(way(d)) < opposite && math.Abs(w.LengthM-d.LengthM) < sameM
		}
		if !room.Enclosed && len(report.Less([]report.Span{{0, w.LengthM}}, w.Unseen...)) == 0 { // the scans' edge
			continue
		}
		words := s.figure(w.LengthM, w.LengthUncertaintyMM)
		if !slices.ContainsFunc(done, repeats) && s.dimension(s.toPaper(w.From), s.toPaper(w.To), words, s.ringsOf(room)) {
			done = append(done, w)
		}
	}
}

// dimensionOverall gives the width and depth over all the rooms, below them and to their left.
func (s *Sheet) dimensionOverall(storey report.Storey) {
	const offMM, gapMM, pastMM = 15, 7, 1.5
	var b geom.Bounds
	for _, l := range storey.Faces() {
		b.Add(s.toPaper(l[0]))
	}
	mark := ""
	if slices.ContainsFunc(storey.Rooms, func(r report.Room) bool { return !r.Enclosed }) {
		mark = "~"
	}
	for _, ends := range [][2]geom.XY{{{b.Max[0], b.Min[1]}, b.Min}, {b.Min, {b.Min[0], b.Max[1]}}} {
		out := ends[1].Sub(ends[0]).Unit().Left()
		from, to := ends[0].Add(out.Scale(offMM)), ends[1].Add(out.Scale(offMM))
		s.dimensionLine(from, to, figureOn(from, to, 0.5, mark+s.length(from.Dist(to)/s.mm(1))))
		for _, end := range ends {
			s.line(dimensionLayer, end.Add(out.Scale(gapMM)), end.Add(out.Scale(offMM+pastMM)))
		}
	}
}

// label writes a room's name, area and height in the widest free place, or as many of them as fit.
func (s *Sheet) label(room report.Room) {
	const tries = 40
	rings := s.ringsOf(room)
	for _, void := range room.Voids {
		rings = append(rings, s.place(void...))
	}
	centres := geom.Thin(widestPlaces(rings), tries)
	lines := []string{room.Name, s.roomArea(room), "h " + s.ceiling(room)}
	isHidden := func(t text) bool { return !holdsAll(rings, t.bounds()) || !s.isFree(t.bounds()) }
	for n := len(lines); n > 0; n-- {
		for _, centre := range centres {
			texts := stacked(lines[:n], centre)
			if slices.ContainsFunc(texts, isHidden) {
				continue
			}
			for _, t := range texts {
				s.write(t)
			}
			return
		}
	}
}

// stacked returns the lines of a label, one under another about a centre.
func stacked(lines []string, centre geom.XY) (texts []text) {
	const leadMM = 3.8
	for i, words := range lines {
		at := centre.Add(geom.XY{0, leadMM*(float64(len(lines)-1)/2-float64(i)) - normalMM/2})
		texts = append(texts, text{layer: labelLayer, words: words, at: at, heightMM: normalMM, centred: true})
	}
	return texts
}

// widestPlaces returns points of a polygon: first those farthest from its sides, and of those the most central.
func widestPlaces(rings [][]geom.XY) (places []geom.XY) {
	const steps, pull = 40, 0.02
	bounds := geom.BoundsOf(rings[0]...)
	scores := map[geom.XY]float64{}
	for i := range (steps + 1) * (steps + 1) {
		x, y := float64(i%(steps+1))/steps, float64(i/(steps+1))/steps
		if p := bounds.Min.Add(geom.XY{x * bounds.Size()[0], y * bounds.Size()[1]}); geom.Inside(p, rings...) {
			places = append(places, p)
			scores[p] = clearance(p, rings) - pull*p.Dist(bounds.Centre())
		}
	}
	slices.SortStableFunc(places, func(a, b geom.XY) int { return cmp.Compare(scores[b], scores[a]) })
	return places
}

func clearance(p geom.XY, rings [][]geom.XY) float64 {
	least := math.Inf(1)
	for _, ring := range rings {
		for i, a := range ring {
			side := ring[(i+1)%len(ring)].Sub(a)
			share := min(max(p.Sub(a).Dot(side)/side.Dot(side), 0), 1)
			least = min(least, p.Dist(a.Add(side.Scale(share))))
		}
	}
	return least
}

// tag writes an opening's mark beside it, behind its wall if there is room.
func (s *Sheet) tag(o report.Aperture, bands []band) {
	b, hole, ok := wallOf(o, bands)
	if !ok {
		return
	}
	middle := (hole[0] + hole[1]) / 2
	face, back := s.toPaper(b.at(middle, 0)), s.toPaper(b.at(middle, b.thickness))
	out := back.Sub(face).Unit()
	angle := readable(out.Left())
	for _, gapMM := range []float64{2.2, 8.5, 12.5} {
		for _, centre := range []geom.XY{back.Add(out.Scale(gapMM)), face.Sub(out.Scale(gapMM))} {
			at := centre.Sub(geom.Polar(angle).Left().Scale(smallMM / 2))
			t := text{layer: tagLayer, words: o.Name, at: at, heightMM: smallMM, angle: angle, centred: true}
			if s.isFree(t.bounds()) {
				s.write(t)
				return
			}
		}
	}
}
