package register

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

const (
	// A supplied pose within these of a good fit says which place is meant, however rough it is.
	roughM    = 0.75
	roughTurn = 5 * geom.Degree
	// Within these, and the scans' noise, it is right.
	agreeM    = 0.015
	agreeTurn = 0.1 * geom.Degree
)

func (n *network) supplied(i int) bool { return n.stations[i].Supplied != nil }

// given returns where the files put an edge's b in the frame of its a.
func (n *network) given(e *edge) geom.Motion {
	return n.stations[e.a].Supplied.Motion().To(n.stations[e.b].Supplied.Motion())
}

func agrees(pose, given geom.Motion, noise float64) bool {
	const noiseArmM = 3
	return pose.Near(given, agreeM+2*noise, agreeTurn+2*noise/noiseArmM)
}

// vouch fits each pair from its supplied poses. Where the scans bear those out, no look-alike is a rival to them.
func (n *network) vouch(ctx context.Context) error {
	const leastM2 = 2.0
	edges := slices.DeleteFunc(slices.Clone(n.edges), func(e *edge) bool {
		return !n.supplied(e.a) || !n.supplied(e.b) || e.forbidden
	})
	err := parallel.Each(ctx, edges, func(e *edge) {
		a, b, given := n.scans[e.a], n.scans[e.b], n.given(e)
		if given.Shift.Len() > a.reachM+b.reachM || look(a, b, given).seen < leastM2 {
			return
		}
		f := try(a, b, given, 0)
		if contradicts(a, b, given, f) {
			e.clash = new(f)
		}
		for _, off := range []float64{roughM / 2, 2 * roughM} {
			if !f.good() {
				f = try(a, b, given, off)
			}
		}
		if f.good() && f.Pose.Motion().Near(given, roughM, roughTurn) {
			e.vouched = &f
			e.remember(Trial{f.Pose, f})
		}
	})
	n.withdrawOutvoted(edges)
	for _, e := range n.strongestVouched() {
		n.sure.Join(e.a, e.b)
	}
	return err
}

// contradicts reports whether a fit from supplied poses speaks against them. One that nothing holds in some direction
// drifts along it, so the surfaces must then disagree where they were given.
func contradicts(a, b *scan, given geom.Motion, f Fit) bool {
	if !f.strained() && (!f.overlaps() || agrees(f.Pose.Motion(), given, f.Noise)) {
		return false
	}
	if f.firm() {
		return true
	}
	unmoved := align(a, b, given)
	unmoved.link(a.middling, b.middling, linkRadiusM)
	asGiven := unmoved.fit()
	return asGiven.strained() || asGiven.Shared < f.Shared/2
}

// withdrawOutvoted takes back what vouches for a station if more of the building speaks against it: a scan that
// was put in the next room still fits the corridor. The worst goes first, since it also clashes with sound ones.
func (n *network) withdrawOutvoted(edges []*edge) {
	edges = slices.Clone(edges)
	for len(edges) > 0 {
		against := make([]float64, len(n.stations)) // square metres, less those in favour
		for _, e := range edges {
			var area float64
			switch {
			case e.vouched != nil:
				area = -e.vouched.Seen
			case e.clash != nil:
				area = e.clash.Seen
			}
			against[e.a] += area
			against[e.b] += area
		}
		worst := slices.Index(against, slices.Max(against))
		if against[worst] <= 0 {
			return
		}
		edges = slices.DeleteFunc(edges, func(e *edge) bool {
			own := e.a == worst || e.b == worst
			if own {
				e.vouched = nil
			}
			return own
		})
	}
}

func (n *network) strongestVouched() []*edge {
	edges := slices.DeleteFunc(slices.Clone(n.edges), func(e *edge) bool { return e.vouched == nil })
	slices.SortStableFunc(edges, func(e, f *edge) int { return cmp.Compare(f.vouched.Walls, e.vouched.Walls) })
	return edges
}

// mayOverrule reports whether a fit counts against its stations' supplied poses, if they have any.
// A glimpse through a door does not, unless the scans contradict those poses already.
func (n *network) mayOverrule(e *edge, f Fit) bool {
	if !n.supplied(e.a) || !n.supplied(e.b) {
		return true
	}
	return f.Walls >= roomM2 && f.Same >= f.Changed || n.clashes(e.a) || n.clashes(e.b)
}

// clashes reports whether a station's supplied pose is contradicted by one that it is not tied to.
func (n *network) clashes(i int) bool {
	for j := range n.stations {
		if n.sure.Of(i) != n.sure.Of(j) && n.edge(i, j).clash != nil {
			return true
		}
	}
	return false
}

// anchor moves a core into the supplied frame, by the most stations whose supplied poses agree with their ties.
// Then it keeps or improves each supplied pose.
func (n *network) anchor(core []int, ties []*edge) {
	n.frame = "that of the supplied poses: metres, z up; turns are anticlockwise from above"
	agreeing := geom.NewSets(len(n.stations))
	for _, e := range ties {
		if n.supplied(e.a) && n.supplied(e.b) && agrees(e.Tie.Pose.Motion(), n.given(e), e.fit.Noise) {
			agreeing.Join(e.a, e.b)
		}
	}
	supplied := slices.DeleteFunc(slices.Clone(core), func(i int) bool { return !n.supplied(i) })
	right := agreeing.Largest(supplied)
	datum := right
	if n.job.Refine && 2*len(right) <= len(supplied) {
		datum = slices.DeleteFunc(n.sure.Largest(supplied), func(i int) bool { return !slices.Contains(supplied, i) })
	}
	onto := n.fitOnto(datum)
	for _, i := range core {
		r := &n.results[i]
		r.adjusted = onto.Mul(r.adjusted)
		r.pose = r.adjusted
	}
	for _, i := range core {
		if n.supplied(i) && !n.accepted[i] {
			n.judgeSupplied(i, slices.Contains(right, i), datum)
		}
	}
}

// judgeSupplied keeps or replaces a supplied pose. It is right if its ties agree with it, and roughly so
// if they at least put it in the same place as the datum's stations.
func (n *network) judgeSupplied(i int, right bool, datum []int) {
	roughly := n.sure.Of(i) == n.sure.Of(datum[0])
	r, given := &n.results[i], n.stations[i].Supplied.Motion()
	off := given.To(r.adjusted)
	by := fmt.Sprintf("%s and %.2f°", length(off.Shift.Len()), off.Angle()/geom.Degree)
	if n.job.Refine && (roughly || n.clashes(i)) {
		r.note = "its supplied pose was moved by " + by
		return
	}
	r.pose = given
	if r.spread != nil {
		others := slices.DeleteFunc(slices.Clone(datum), func(j int) bool { return j == i })
		apart := off
		if len(others) > 0 { // without its own pull on the frame, which hides part of its error
			apart = given.To(n.fitOnto(others).Mul(r.adjusted))
		}
		r.spread = &spread{r.spread.metres + apart.Shift.Len(), r.spread.radians + apart.Angle()}
	}
	if !right && !agrees(r.adjusted, given, 0) {
		r.against = append(r.against, "the scans put it "+by+" from its supplied pose")
	}
}

func length(metres float64) string {
	if metres < 1 {
		return fmt.Sprintf("%.1f mm", 1000*metres)
	}
	return fmt.Sprintf("%.2f m", metres)
}

// fitOnto returns the motion that takes some stations from their adjusted poses nearest to their supplied ones.
// Each counts as the ends of three axes through its scanner, so that its rotation counts too.
func (n *network) fitOnto(stations []int) geom.Motion {
	const armM = 3.0
	origin := *n.stations[stations[0]].Supplied
	first := geom.Pose{Tilt: origin.Tilt, Turn: origin.Turn}
	unknowns := allUnknowns
	onto := first.Motion().Mul(n.results[stations[0]].adjusted.Inverse())
	if n.job.Refine && slices.ContainsFunc(stations, func(i int) bool { return n.stations[i].Levelled }) {
		unknowns = levelUnknowns
		onto = geom.Pose{Turn: onto.Pose().Turn, Shift: onto.Shift}.Motion()
	}
	axes := []geom.Vec{geom.Still.X, geom.Still.Y, geom.Still.Z}
	for range 3 {
		eq := geom.NewSystem(unknowns)
		for _, i := range stations {
			from, to := onto.Mul(n.results[i].adjusted), n.stations[i].Supplied.Motion()
			to.Shift = to.Shift.Sub(origin.Shift)
			for k := range 2 * len(axes) {
				end := axes[k/2].Scale(armM * float64(1-k%2*2))
				at := from.Point(end)
				for _, way := range axes {
					row := unknownsOf(way, at.Cross(way))
					eq.Observe(row[:unknowns], to.Point(end).Sub(at).Dot(way), 1)
				}
			}
		}
		if step, ok := eq.Solve(); ok {
			onto = smallMotion(step).Mul(onto)
		}
	}
	onto.Shift = onto.Shift.Add(origin.Shift)
	return onto
}

// judgeClashes doubts a core that its supplied poses alone tie to a larger one, if most of what the two see of
// each other contradicts those poses.
func (n *network) judgeClashes(cores [][]int) {
	for k, core := range cores {
		var against float64
		var worst *edge
		seen := 0.0
		for l, other := range cores {
			if len(other) < len(core) || len(other) == len(core) && l >= k {
				continue
			}
			for _, m := range n.meetings(other, core, geom.Still) {
				e := n.edge(m.stays, m.moves)
				if !n.supplied(e.a) || !n.supplied(e.b) {
					continue
				}
				area := look(n.scans[e.a], n.scans[e.b], n.given(e)).seen
				seen += area
				if e.clash != nil {
					against += area
					worst = cmp.Or(worst, e)
				}
			}
		}
		if 2*against <= seen {
			continue
		}
		reason := fmt.Sprintf("at their supplied poses, the scans of stations %d and %d contradict each other",
			n.stations[worst.a].Number, n.stations[worst.b].Number)
		for _, i := range core {
			n.results[i].against = append(n.results[i].against, reason)
		}
	}
}
