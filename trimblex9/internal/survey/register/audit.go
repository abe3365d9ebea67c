package register

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// driftM is how far a long loop of ties may fail to close before it is adjusted.
const driftM = 0.3

// audit asks every two stations of a group what they make of each other. Those fits are a fairer sample of the
// site than the best ones, which the guess was made on, so the norm learns from them. Ties are still held to the
// norm as it was, or two look-alikes laid on each other would make their own flaws seem usual.
func (n *network) audit(ctx context.Context) error {
	var inside []*edge
	for _, e := range n.edges {
		if n.groups.Of(e.a) == n.groups.Of(e.b) {
			inside = append(inside, e)
		}
	}
	err := parallel.Each(ctx, inside, func(e *edge) {
		at := n.relative(e)
		if f := nearestPlace(e.Places, at.Pose(), driftM); f != nil && f.good() {
			e.fit = f
		} else {
			e.fit = n.weigh(e, at, (*Fit).strained)
		}
	})
	var used, unused []*Fit
	for _, e := range inside {
		if e.fit != nil && e.fit.overlaps() {
			used = append(used, e.fit)
		}
		for i := range e.Places {
			f := &e.Places[i]
			if f != e.fit && !betweenFloors(n.relative(e), f.Pose.Motion()) {
				unused = append(unused, f)
			}
		}
	}
	n.strict = n.norm
	n.norm.learnCosts(used)
	n.norm.learnCopies(unused, len(n.stations))
	return err
}
