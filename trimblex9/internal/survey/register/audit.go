package register

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// driftM is how far a long loop of ties may fail to close before it is adjusted.
const driftM = 0.3

// furnishing is the square metres of loose things that a station finds changed, and the same, with its neighbours
// where the guess has it. A person who stood in its scan shows with each of them.
type furnishing struct{ changed, same float64 }

// audit asks every two stations of a group what they make of each other.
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
	fits := make([][]*Fit, len(n.stations))
	for _, e := range inside {
		if e.fit != nil && e.fit.overlaps() {
			fits[e.a] = append(fits[e.a], e.fit)
			fits[e.b] = append(fits[e.b], e.fit)
		}
	}
	for _, own := range fits {
		n.furnishings = append(n.furnishings, furnishing{
			changed: quantile(own, 0.75, func(f *Fit) float64 { return f.Changed }),
			same:    quantile(own, 1, func(f *Fit) float64 { return f.Same }),
		})
	}
	return err
}

// contradicts reports whether what stations i and j make of each other rules a rival place out.
func (n *network) contradicts(i, j int, f *Fit) bool {
	const (
		personM2    = 0.6
		doorEdgesM2 = 0.6
		surely      = 1.5 // times what stands out: to rule a true place out is worse than to leave a false one open
	)
	if f == nil {
		return false
	}
	// A fit that slides may set a door's leaf against its jamb, which says nothing of the walls.
	slid := f.overlaps() && !f.firm() && f.Offset < doorEdgesM2
	if !slid && (n.norm.wallsApart(f) > 1 || n.norm.apart(f) > surely) || n.norm.pierced(f) > surely {
		return true
	}
	// Furniture rules it out only if much more has changed than these scans show elsewhere. Unless nearly all of it
	// has, each must also have found furniture in the same place, or they would have been put to no test.
	u, v := n.furnishings[i], n.furnishings[j]
	changed := max(u.changed, v.changed)
	excess := f.Changed - 2*changed
	refurnished := excess > 2*passersByM2 && f.Changed > clearly*f.Same
	return refurnished || excess > personM2 && min(u.same, v.same) > 2*changed+personM2
}
