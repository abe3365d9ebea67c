package register

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// driftM is how far a long loop of ties may fail to close before it is adjusted.
const driftM = 0.3

// passersByM2 is the surface that people, a chair and a door may change between two scans of one room.
const passersByM2 = 2.0

// usual is the most that a station shows against and with its neighbours, where the guess has it.
// A rival place has to be clearly worse than that to be ruled out.
type usual struct{ strain, disputed, noise, changed, same float64 }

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
	n.usual = make([]usual, len(n.stations))
	for _, e := range inside {
		if e.fit == nil {
			continue
		}
		for _, u := range []*usual{&n.usual[e.a], &n.usual[e.b]} {
			u.strain = max(u.strain, e.fit.strain())
			u.disputed = max(u.disputed, e.fit.disputed())
			u.noise = max(u.noise, e.fit.Noise)
			u.changed = max(u.changed, e.fit.Changed)
			u.same = max(u.same, e.fit.Same)
		}
	}
	return err
}

// contradicts reports whether what stations i and j make of each other rules a rival place out.
func (n *network) contradicts(i, j int, f *Fit) bool {
	const (
		noiseStrain = 0.3 // that the cleanest scans may show by chance
		noiseM2     = 0.3 // likewise in dispute
		personM2    = 0.6
	)
	if f == nil {
		return false
	}
	u, v := n.usual[i], n.usual[j]
	strain := max(u.strain, v.strain)
	if f.strain() > min(3*strain+noiseStrain, max(1, 1.5*strain)) {
		return true
	}
	if f.disputed() > 4*max(u.disputed, v.disputed)+noiseM2 {
		return true
	}
	// Furniture rules it out only if much more has changed than these scans show elsewhere. Unless that is more than
	// passers-by explain, each must also have found furniture in the same place, or they would have been put to no test.
	changed := max(u.changed, v.changed)
	excess := f.Changed - 2*changed
	usualShare := (changed + personM2/4) / (changed + min(u.same, v.same) + personM2/4)
	return excess > passersByM2 && f.Changed > f.Same || excess > personM2 && f.Changed > 2*usualShare*(f.Changed+f.Same)
}
