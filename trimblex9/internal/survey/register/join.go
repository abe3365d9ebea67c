package register

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// offer is a fit by which two stations could be joined.
type offer struct {
	*edge
	fit   Fit
	doubt float64
}

func byDoubt(o, p offer) int { return cmp.Compare(o.doubt, p.doubt) }

// standard is how much may speak against joining two groups.
type standard int

const (
	unopposed standard = iota // nothing beyond the limits
	reparked                  // as that, but for whatever has come and gone out of doors
	outvoted                  // a few stations may object, since a scan may have a mirror in it, or a door that was shut
)

// join makes the guess. It takes the offers with least against them first, and joins two groups if what all their
// stations then make of each other meets a standard, which it lowers for the groups that are left over.
func (n *network) join(ctx context.Context) error {
	for _, e := range n.pinned() {
		n.sure.Join(e.a, e.b)
	}
	for _, e := range n.strongestVouched() {
		if n.groups.Of(e.a) != n.groups.Of(e.b) {
			n.merge(e.a, e.b, n.moveFor(e, *e.vouched))
		}
	}
	offers := n.offers()
	n.findNorm(offers)
	offers = slices.DeleteFunc(offers, func(o offer) bool { return !n.norm.credible(&o.fit) && o.near == nil })
	for i := range offers {
		offers[i].doubt = n.norm.distrust(offers[i].edge, &offers[i].fit)
	}
	slices.SortStableFunc(offers, byDoubt)
	const richest = 10 // planes: only copies have so many in common
	rounds := []struct {
		bar    standard
		planes int
	}{{unopposed, 0}, {reparked, richest}, {outvoted, 0}}
	for _, round := range rounds {
		refused := refusals{}
		for _, o := range offers {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if n.groups.Of(o.a) == n.groups.Of(o.b) || o.fit.Planes < round.planes && o.near == nil {
				continue
			}
			staying, moving, move := n.groups.Members(o.a), n.groups.Members(o.b), n.moveFor(o.edge, o.fit)
			if refused.ask(staying, moving, move, func() bool { return n.mayJoin(staying, moving, move, round.bar) }) {
				n.merge(o.a, o.b, move)
			}
		}
	}
	return nil
}

func (n *network) offers() (offers []offer) {
	for _, e := range n.edges {
		good := slices.DeleteFunc(slices.Clone(e.Places), func(f Fit) bool {
			return !f.good() || e.tooFar(f.Pose.Shift.Len())
		})
		if e.forbidden || len(good) > maxPlaces {
			continue
		}
		for _, f := range good {
			if (!f.Bare || e.near != nil) && n.mayOverrule(e, f) {
				offers = append(offers, offer{e, f, doubt(e, f)})
			}
		}
	}
	slices.SortStableFunc(offers, byDoubt)
	return offers
}

// doubt orders the offers, and has no part in proving them. So the order of scanning may count here.
func doubt(e *edge, f Fit) float64 {
	const (
		chancePlanes  = 5.0
		eachChangedM2 = 0.15
		consecutive   = 0.2
		saidNear      = 10.0
	)
	changed := (f.Changed + 0.5) / (f.Changed + f.Same + 1)
	disputed := f.disputed() / (1 + f.Seen/100)
	d := f.strain() + disputed + changed + eachChangedM2*f.Changed + chancePlanes/float64(1+f.Planes)
	if e.consecutive() {
		d -= consecutive
	}
	if e.near != nil {
		d -= saidNear
	}
	return d
}

// distrust is doubt once the site is known. A flaw counts twice in it, since overlap favours a look-alike.
func (m *norm) distrust(e *edge, f *Fit) float64 {
	const twinNats = 4 // so that their true neighbours are joined first
	distrust := doubt(e, *f) + m.flawed(f) - m.merit(f)
	if f.sameSpot() && !e.consecutive() {
		distrust += twinNats
	}
	return distrust
}

// moveFor returns the motion of b's group that makes a fit hold.
func (n *network) moveFor(e *edge, f Fit) geom.Motion {
	return n.poses[e.a].Mul(f.Pose.Motion()).Mul(n.poses[e.b].Inverse())
}

// merge moves b's group into the frame of a's. Each pose is made rigid again: the next move is worked out from them,
// so their rounding would double with every merge.
func (n *network) merge(a, b int, move geom.Motion) {
	for _, i := range n.groups.Members(b) {
		n.poses[i] = move.Mul(n.poses[i]).Pose().Motion()
	}
	n.groups.Join(a, b)
}

// mayJoin reports whether one group may be moved into another.
func (n *network) mayJoin(staying, moving []int, move geom.Motion, bar standard) bool {
	const (
		minority   = 0.25 // of what the two groups see of each other
		hopelessM2 = 300  // of objections: no more stations need be asked
		// mostAsked is every meeting on a site of 48 stations. On a larger one the further meetings cost the square of
		// its size, and some object by chance. This is a guess, so no rival goes unweighed for it.
		mostAsked = 600
	)
	objects := func(f *Fit) bool {
		switch bar {
		case unopposed:
			return f.strained() || f.refurnished()
		case reparked:
			return f.strained() || f.refurnished() && !f.Outdoors
		default:
			return f.strained() || f.refurnished() && f.Bare
		}
	}
	var seen, against float64
	var nats float64
	asked := 0
	var apart float64 // shared wall that stands further apart than is usual, less the rest
	for m := range nearestFirst(n.everyMeeting(staying, moving, move)) {
		if n.edge(m.stays, m.moves).tooFar(m.distance) {
			return false
		}
		asked++
		if asked > mostAsked || n.accepted[m.stays] || n.accepted[m.moves] {
			continue
		}
		f := n.witness(m.stays, m.moves, n.poses[m.stays], move.Mul(n.poses[m.moves]), objects)
		if f == nil {
			continue
		}
		if n.norm.twins(n.edge(m.stays, m.moves), f, bar == outvoted) {
			return false
		}
		seen += f.Seen
		odds := n.norm.odds(f)
		nats += min(odds, odds/2, decisive) // the same planes speak for it in several pairs
		apart += math.Copysign(f.Walls, n.norm.wallsApart(f)-1)
		if !objects(f) {
			continue
		}
		against += f.Seen + f.Changed
		// No mirror or door explains that, though the few points that two distant stations share may.
		otherRoom := m.distance < nearRangeM && f.Walls > roomM2 && f.Misfit > misfitLimit(f.Noise)
		if bar != outvoted || otherRoom || against > max(hopelessM2, 2*minority*seen) {
			return false
		}
	}
	return against <= minority*seen && apart <= 0 && nats > -decisive
}
