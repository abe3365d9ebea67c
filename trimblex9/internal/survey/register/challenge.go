package register

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// challenge puts each pair that fits in one place only to the places that it would have by way of a third
// station. A search can miss a place with little overlap, which in a symmetric site may be the true one.
// A pair that cannot rule such a place out is no longer unique.
func (n *network) challenge(ctx context.Context) error {
	steps := map[[2]int][]geom.Pose{}
	for _, e := range n.edges {
		for _, f := range e.Fits {
			if f.good() {
				steps[[2]int{e.a, e.b}] = append(steps[[2]int{e.a, e.b}], f.Pose)
				steps[[2]int{e.b, e.a}] = append(steps[[2]int{e.b, e.a}], f.Pose.Inverse())
			}
		}
	}
	rivals, err := parallel.Map(ctx, len(n.edges), func(i int) ([]Fit, error) { return n.rivals(n.edges[i], steps), nil })
	for i, found := range rivals {
		if e := &n.edges[i]; found != nil {
			e.Pair = &Pair{Fits: append(slices.Clone(e.Fits), found...), Why: severalPlaces, RMS: e.RMS, Matches: e.Matches}
		}
	}
	return err
}

func (n *network) rivals(e edge, steps map[[2]int][]geom.Pose) (found []Fit) {
	if !e.unique() {
		return nil
	}
	a, b, own := n.scans[e.a], n.scans[e.b], e.Fits[0]
	tried := []geom.Pose{own.Pose}
	for via := range n.scans {
		for _, first := range steps[[2]int{e.a, via}] {
			for _, second := range steps[[2]int{via, e.b}] {
				pose := first.Mul(second)
				if len(found) >= maxPlaces ||
					slices.ContainsFunc(tried, func(p geom.Pose) bool { return p.Near(pose, samePlace, sameTurn) }) {
					continue
				}
				// The third station vouches for the overlap, so a glimpse with nothing against it is enough.
				tried = append(tried, pose)
				if s := look(a, b, rigidOf(pose)); s.seen >= minSightings/3 && s.share() <= clearlyWorse(own.Through) {
					found = append(found, Fit{Pose: pose, Through: s.share()})
				}
			}
		}
	}
	return found
}
