package gauge

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Lengths round a pick, in metres.
const (
	snapM      = 0.3  // how far it may move
	surroundsM = 0.5  // the surfaces within this are fitted
	tieM       = 0.02 // two candidates whose distances from it differ by less cannot be told apart
	// rawSigmaM is the scatter of a single point where no flat surface shows it.
	rawSigmaM = 0.003
)

// end is one end of a distance, in a frame whose origin is its pick.
type end struct {
	snap   Snap
	at     geom.Vec
	facets []facet // that it rests on
	spots  []spot  // all that lie round the pick
	// nearest is the point itself, if it lies on no facet.
	nearest spot
}

func snapTo(snap Snap, spots []spot) (end, error) {
	e := end{snap: snap, spots: spots}
	var pick geom.Vec
	if len(spots) > 0 {
		e.nearest = slices.MinFunc(spots, func(a, b spot) int { return cmp.Compare(a.Len(), b.Len()) })
	}
	if len(spots) == 0 || e.nearest.Len() > snapM {
		return e, fmt.Errorf("nothing was scanned within %g m of it", snapM)
	}
	facets := findFacets(spots, 0.015)
	slices.SortFunc(facets, func(a, b facet) int { return cmp.Compare(a.gap(pick), b.gap(pick)) })
	switch snap {
	case Corner:
		return e, e.toCorner(facets)
	case Plane:
		return e, e.toPlane(facets)
	}
	e.at = e.nearest.Vec
	for _, f := range facets {
		// The foot must lie among the facet's spots, and not out beyond its edge.
		foot := f.foot(pick)
		if math.Abs(f.Distance(e.nearest.Vec)) <= f.band() && f.gap(foot) <= max(tieM, 1.5*f.spacing()) {
			e.at = foot
			e.facets = []facet{f}
			break
		}
	}
	return e, nil
}

// spacing returns about how far apart a facet's spots are.
func (f facet) spacing() float64 { return 4 * f.Width / math.Sqrt(float64(len(f.spots))) }

func (e *end) toPlane(nearestFirst []facet) error {
	var pick geom.Vec
	if len(nearestFirst) == 0 || nearestFirst[0].gap(pick) > snapM {
		return fmt.Errorf("no flat surface was seen within %g m of it", snapM)
	}
	f := nearestFirst[0]
	for _, other := range nearestFirst[1:] {
		if other.gap(pick) < f.gap(pick)+tieM {
			return errors.New("it is as near to one flat surface as to another; move it towards the one that you mean")
		}
	}
	e.at = f.foot(pick)
	e.facets = []facet{f}
	return nil
}

func (e *end) toCorner(facets []facet) error {
	var corners []end
	for i, a := range facets {
		for j, b := range facets[:i] {
			for _, c := range facets[:j] {
				if at, meet := cornerOf(a, b, c); meet && at.Len() <= snapM {
					corners = append(corners, end{at: at, facets: []facet{a, b, c}})
				}
			}
		}
	}
	if len(corners) == 0 {
		return fmt.Errorf("no three flat surfaces were seen to meet within %g m of it", snapM)
	}
	slices.SortFunc(corners, func(a, b end) int { return cmp.Compare(a.at.Len(), b.at.Len()) })
	if len(corners) > 1 && corners[1].at.Len() < corners[0].at.Len()+tieM {
		return errors.New("it is as near to one corner as to another; move it towards the one that you mean")
	}
	e.at = corners[0].at
	e.facets = corners[0].facets
	return nil
}

// cornerOf returns where three facets meet, if each was seen close to there.
func cornerOf(a, b, c facet) (geom.Vec, bool) {
	const seenWithinM = 0.12
	var at geom.Vec
	three := []facet{a, b, c}
	if math.Abs(a.Normal.Dot(b.Normal.Cross(c.Normal))) < squareEnough {
		return at, false
	}
	for i, way := range duals(three) {
		at = at.Add(way.Scale(three[i].Normal.Dot(three[i].Centre)))
	}
	return at, !slices.ContainsFunc(three, func(f facet) bool { return f.gap(at) > seenWithinM+f.spacing() })
}

// duals returns how a place that rests on one facet or on three moves when each moves by 1 along its normal.
func duals(facets []facet) []geom.Vec {
	if len(facets) == 1 {
		return []geom.Vec{facets[0].Normal}
	}
	a, b, c := facets[0].Normal, facets[1].Normal, facets[2].Normal
	k := 1 / a.Dot(b.Cross(c))
	return []geom.Vec{b.Cross(c).Scale(k), c.Cross(a).Scale(k), a.Cross(b).Scale(k)}
}

// sigma is the standard error of the end along a direction, leaving aside where the stations stand.
func (e end) sigma(along geom.Vec) float64 {
	if e.facets == nil {
		return rawSigmaM
	}
	total := 0.0
	for i, way := range duals(e.facets) {
		total = math.Hypot(total, way.Dot(along)*e.facets[i].sigmaAt(e.at))
	}
	return total
}

// shares returns how much of the end rests on each station. They add up to 1.
func (e end) shares() map[int]float64 {
	if e.facets == nil {
		return map[int]float64{e.nearest.station: 1}
	}
	shares := map[int]float64{}
	for _, f := range e.facets {
		for _, s := range f.spots {
			shares[s.station] += 1 / float64(len(f.spots)*len(e.facets))
		}
	}
	return shares
}
