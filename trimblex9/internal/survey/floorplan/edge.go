package floorplan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// An edge lies between the last beam that ended on the wall and the first that went past. Where a station saw the
// reveal, the side of the hole itself, the points on it give the edge far better than that.

const (
	binM = 0.002
	// edgeBins reach this far either side of the rough edge.
	edgeBins = 250
	// nearBins before an edge show how far apart the beams are there.
	nearBins = 80
	// edgeRangeM is as far as a station's points are used.
	edgeRangeM = 10.0
	// A point is on the wall from this far behind its plane to as far in front as a frame stands.
	behindM, frameM = 0.007, 0.04
	// A reveal is looked for from this depth to that.
	revealFromM, revealToM = 0.012, 0.085
	// lipM is the depth to which a reveal is clear of a door's stops, which make it narrower by up to stopM.
	lipM, stopM = 0.03, 0.014
	// deepRevealM is tried if that finds none, except at a door, whose open leaf may stand there.
	deepRevealM = 0.3
	// leastEdgeErrorM allows for a beam's width, and a reveal that is not quite straight.
	leastEdgeErrorM = 0.003
)

// profile counts one station's beams across one edge. Bins run from the wall into the hole.
type profile [fates][edgeBins]int32

// fate is what became of a beam.
type fate int

const (
	onWall     fate = iota
	onBareWall      // and not on a frame
	wentPast
	stoppedShort
	onLip
	inReveal
	inDeepReveal
	fates
)

func (p *profile) count(inwardsM float64, what fate) {
	if bin := inwardsM*(1/binM) + edgeBins/2; bin >= 0 && bin < edgeBins {
		p[what][int(bin)]++
	}
}

func measureOpenings(ctx context.Context, views []*view, storeys []*storey, open func(int) station.Source) error {
	var openings []*opening
	var tips []tip
	flush := map[*storey][]*opening{}
	for _, s := range storeys {
		openings = append(openings, s.openings...)
		tips = append(tips, s.tips()...)
		flush[s] = s.flushDoors()
	}
	wanted := slices.Clone(openings)
	for _, s := range storeys {
		wanted = append(wanted, flush[s]...)
	}
	for _, t := range tips {
		wanted = append(wanted, t.opening)
	}
	seen, err := parallel.Map(ctx, len(views), func(i int) ([]*sighting, error) {
		return views[i].sight(ctx, wanted, open)
	})
	if err != nil {
		return err
	}
	byOpening := map[*opening][]*sighting{}
	for _, s := range slices.Concat(seen...) {
		byOpening[s.opening] = append(byOpening[s.opening], s)
	}
	for _, o := range openings {
		for edge := range o.edges {
			if edge != sillEdge || !o.isDoor {
				o.measureEdge(edge, byOpening[o])
			}
		}
		if o.isPane && o.isDoor {
			o.findKerb(byOpening[o])
		}
	}
	for _, t := range tips {
		t.settle(byOpening[t.opening])
	}
	for _, s := range storeys {
		for _, o := range flush[s] {
			if o.measureTrim(byOpening[o]) {
				s.openings = append(s.openings, o)
			}
		}
		s.openings = joinAbutting(slices.DeleteFunc(s.openings, (*opening).isFalse))
		for _, o := range s.openings {
			if i := s.backOf(o); i >= 0 && o.isDoor {
				o.borrowJambs(s.openings[i])
			}
		}
	}
	return nil
}

// borrowJambs takes from a door's other face each jamb that is far surer there, and agrees.
func (o *opening) borrowJambs(back *opening) {
	const askewM = 0.005 // from one face to the other
	for _, edge := range []int{startEdge, endEdge} {
		own, other := o.edges[edge], back.edges[edge^1]
		other = estimate{o.along(back.at(other.value)), other.error + askewM}
		if 2*other.error < own.error && math.Abs(other.value-own.value) < own.error+other.error {
			o.edges[edge] = other
		}
	}
}

// joinAbutting makes one opening of two lights with no wall between them, but only a mullion.
func joinAbutting(openings []*opening) (joined []*opening) {
	for _, o := range openings {
		mullionM := jogM
		if o.isPane && !o.isDoor {
			mullionM = 2 * cellM
		} else if !o.isDoor {
			mullionM = cellM
		}
		i := slices.IndexFunc(joined, func(other *opening) bool {
			return other.side == o.side && other.isDoor == o.isDoor && overlap(o.extent(), other.extent()) > -mullionM &&
				overlap(o.levels(), other.levels()) > max(o.height().value, other.height().value)-cellM
		})
		switch {
		case i < 0:
			joined = append(joined, o)
		case o.extent()[0] < joined[i].extent()[0]:
			joined[i].edges[startEdge] = o.edges[startEdge]
		case o.extent()[1] > joined[i].extent()[1]:
			joined[i].edges[endEdge] = o.edges[endEdge]
		}
	}
	return joined
}

// isFalse reports whether the points speak against an opening. Stray reflections behind a wall make one with no edges.
func (o *opening) isFalse() bool {
	hasNoEdges := o.width().error > o.width().value && (!o.isMeasured || 2*o.spacingM > o.width().value)
	mayBeASlit := max(o.width().value-o.width().error, o.height().value-o.height().error) < leastOpeningM
	return hasNoEdges || mayBeASlit || o.outgrowsItsWall() || !o.seenThrough && !o.hasReveal ||
		min(o.width().value, o.height().value) < leastOpeningM
}

// outgrowsItsWall reports whether an opening is surely wider than its side, or fills it and is higher than its room.
// The gaps beside and under a flight of stairs are.
func (o *opening) outgrowsItsWall() bool {
	width, height := o.width(), o.height()
	fills := width.value > o.length()-cellM
	return width.value-width.error > o.length()+cellM || fills && height.value-height.error > o.room.main.value+cellM
}

// inwards is the sign of the way from an edge into its opening.
func inwards(edge int) float64 { return float64(1 - 2*(edge%2)) }

// measureEdge leaves an edge as it is if no station saw the wall beside it.
func (o *opening) measureEdge(edge int, sightings []*sighting) {
	// In a narrow opening the bins reach the opposite edge.
	last := min(edgeBins/2+int(math.Abs(o.edges[edge].value-o.edges[edge^1].value)/2/binM), edgeBins)
	low, high := 0, last
	spacingM := math.Inf(1)
	var lip, reveal, deepReveal [edgeBins]int32
	for _, s := range sightings {
		p := &s.profiles[edge]
		if from, to, ok := p.bracket(last, s.spacingM); ok {
			low, high = max(low, from), min(high, to)
			spacingM = min(spacingM, s.spacingM)
		}
		if !s.facesReveal(edge) {
			continue
		}
		for bin, n := range p[inReveal] {
			lip[bin] += p[onLip][bin]
			reveal[bin] += n
			deepReveal[bin] += p[inDeepReveal][bin]
		}
	}
	if high == last && low > 0 { // the next beam may lie past the bins
		high = max(high, low+int(min(spacingM, o.width().value/2)/binM))
	}
	low, high = min(low, high), max(low, high)
	centre, spread := float64(low+high)/2, float64(high-low)/2
	peak, found := revealIn(&reveal, low, high)
	if !found && low > 0 && !o.isDoor {
		peak, found = revealIn(&deepReveal, low, high)
	}
	switch {
	case found:
		centre, spread = peak, 0
		if o.isDoor {
			first := float64(low)
			if low == 0 || !isOneRow(edge, sightings, int(peak)) {
				first = max(first, peak-stopM/binM)
			}
			centre, spread = beforeStop(&lip, peak, min(first, peak), high)
		} else if isOneRow(edge, sightings, int(peak)) {
			spread = max(peak-float64(low), 0)
		}
		o.hasReveal = true
	case low == 0:
		return
	case isCovered(edge, sightings, low):
		centre, spread = float64(low), o.leeway[edge]/binM
	}
	if !found {
		spread = max(spread, o.unseenM[edge]/binM)
	}
	o.isMeasured = true
	o.edges[edge] = estimate{
		value: o.edges[edge].value + inwards(edge)*(centre-edgeBins/2)*binM,
		error: max(leastEdgeErrorM, o.errorM) + spread*binM, // a rough wall has rough edges
	}
}

// beforeStop returns a door's edge and its spread, in bins, from a peak that may be on its stop or its leaf. The lip
// of the reveal tells, if a beam met it. If none did, the edge is anywhere from the first bin where it can be.
func beforeStop(lip *[edgeBins]int32, peak, first float64, high int) (centre, spread float64) {
	const sameBins = 2
	if at, found := revealIn(lip, int(first), int(peak)); found {
		if peak-at < sameBins {
			return peak, 0
		}
		return at, 0
	}
	if last := max(float64(high), first); last < peak-sameBins { // beams went in where the peak would be wall
		return (first + last) / 2, (last - first) / 2
	}
	return peak, peak - first
}

// isOneRow reports whether the points of a peak lie at one depth. They may then be the first beams past the edge,
// ended on a frame, and the edge is anywhere between them and the wall.
func isOneRow(edge int, sightings []*sighting, peak int) bool {
	const halfWidth, leastScatterM = 2, 0.01
	var n, sum, squares float64
	for _, s := range sightings {
		if !s.facesReveal(edge) {
			continue
		}
		for _, d := range s.depths[edge][max(peak-halfWidth, 0):min(peak+halfWidth+1, edgeBins)] {
			n += float64(d.n)
			sum += float64(d.sum)
			squares += float64(d.squares)
		}
	}
	return n*squares-sum*sum < n*n*leastScatterM*leastScatterM
}

// isCovered reports whether what seemed to be wall before a bin was a blind, or furniture that touches the wall. Bare
// wall shows beside any frame.
func isCovered(edge int, sightings []*sighting, end int) bool {
	const touching, leastShare = 10, 0.05 // bins; the top of a sideboard meets the wall in a line
	var bare, all int32
	for _, s := range sightings {
		p := &s.profiles[edge]
		for bin := range end {
			all += p[onWall][bin] + p[stoppedShort][bin]
			if bin < end-touching {
				bare += p[onBareWall][bin]
			}
		}
		if _, _, ok := p.bracket(edgeBins, 0); ok && s.spacingM > nearBins*binM/2 { // too few beams to tell
			return false
		}
	}
	return float64(bare) < leastShare*float64(all)
}

// facesReveal reports whether the station stood on the open side of an edge. From the other, the first beams that get
// past it end on the window's frame, in a row as sharp as a reveal.
func (s *sighting) facesReveal(edge int) bool {
	at := s.toLocal.Shift.X
	if edge >= sillEdge {
		at = s.toLocal.Shift.Z
	}
	return inwards(edge)*(at-s.edges[edge].value) > 0
}

// bracket returns the bins between which the edge lies: after the wall, and before the beams that went past.
// Where none did, as at glass, it is before the next beam, unless something in front may have stopped that.
func (p *profile) bracket(last int, spacingM float64) (from, to int, ok bool) {
	var wrong, least int32 // beams on the wrong side of a split, less a constant
	for bin := range last {
		wrong += p[wentPast][bin] - p[onWall][bin]
		if wrong < least {
			least, from = wrong, bin+1
		}
		if wrong == least {
			to = bin + 1
		}
	}
	const leastBeams = 3
	if -least < leastBeams {
		return 0, 0, false
	}
	from = p.withoutStrays(from)
	step := p.spacing(from)
	isHit := func(beams int32) bool { return beams > 0 }
	if most := int(spacingM / binM); from-slices.IndexFunc(p[onWall][:], isHit) < most { // so by only one row of beams
		step = max(step, most)
	}
	next := min(from+step, last)
	const shadowBins = 20 // what stands within frameM of the wall counts as wall, and its shadow begins this much later
	if spacingM < nearBins*binM/2 && slices.Max(p[stoppedShort][from-1:min(next+shadowBins, edgeBins)]) == 0 {
		to = min(to, next)
	}
	return from, to, true
}

// withoutStrays takes the wall's end back past the few points that mix it with something behind. Before glass, no beams
// that went past outvote them.
func (p *profile) withoutStrays(end int) int {
	const oneIn = 100
	var near int32
	for _, n := range p[onWall][max(end-nearBins, 0):end] {
		near += n
	}
	for left := near / oneIn; p[onWall][end-1] <= left; end-- {
		left -= p[onWall][end-1]
	}
	return end
}

// spacing returns the widest step between beams on the wall, in bins, shortly before its end.
func (p *profile) spacing(end int) (widest int) {
	before := end - 1
	for bin := end - 2; bin >= 0 && before > end-nearBins; bin-- {
		if p[onWall][bin] > 0 {
			widest = max(widest, before-bin)
			before = bin
		}
	}
	return cmp.Or(widest, edgeBins)
}

// revealIn returns the middle of a sharp peak of points within a bracket, or just outside it.
func revealIn(bins *[edgeBins]int32, low, high int) (centre float64, found bool) {
	const slack, halfWidth, leastPoints, sharpness = 4, 2, 6, 3
	sum := func(from, to int) (n, moment float64) {
		for bin := max(from, 0); bin <= min(to, edgeBins-1); bin++ {
			n += float64(bins[bin])
			moment += float64(bins[bin]) * (float64(bin) + 0.5)
		}
		return n, moment
	}
	var best float64
	for bin := low - slack; bin <= high+slack; bin++ {
		n, moment := sum(bin-halfWidth, bin+halfWidth)
		around, _ := sum(bin-5*halfWidth, bin+5*halfWidth)
		if n > best && n >= leastPoints && n > sharpness*(around-n)/3 {
			best, centre = n, moment/n
		}
	}
	return centre, best > 0
}
