package register

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// The unknowns of a small motion are its shift along x, y and z, its turn, and then its two tilts.
const (
	levelUnknowns = 4
	allUnknowns   = 6
)

// smallMotion returns the motion of some unknowns.
func smallMotion(unknowns []float64) geom.Motion {
	var x [allUnknowns]float64
	copy(x[:], unknowns)
	m := geom.Rotation(geom.Vec{X: x[4], Y: x[5], Z: x[3]})
	m.Shift = geom.Vec{X: x[0], Y: x[1], Z: x[2]}
	return m
}

func unknownsOf(shift, axis geom.Vec) [allUnknowns]float64 {
	return [...]float64{shift.X, shift.Y, shift.Z, axis.Z, axis.X, axis.Y}
}

// alignment draws station b onto station a by point-to-plane ICP: it links each sampled patch to the nearest of
// the other scan, moves b to close the gaps along the normals, and repeats. Links that stay wide count for ever
// less, so the pose settles on the surfaces that agree and leaves the others as evidence against it.
type alignment struct {
	a, b     *scan
	pose     geom.Motion
	unknowns int
	links    []link
	usual    float64 // the standard deviation of the gaps, in metres
}

// link joins a patch of a to the nearest like patch of b. At and normal are in a's frame.
type link struct {
	a, b       *station.Patch
	area       float64
	say        float64 // its share in moving the pose, beside a link of the building
	fromB      bool    // b's patch is the one that was sampled
	at, normal geom.Vec
	gap        float64 // how far b's surface lies off a's
}

// linkRadiusM is how far apart two patches of one surface may lie, once the pose is close.
const linkRadiusM = 0.15

func align(a, b *scan, from geom.Motion) *alignment {
	al := &alignment{a: a, b: b, pose: from, unknowns: allUnknowns}
	if a.levelled && b.levelled {
		al.unknowns = levelUnknowns
		al.pose = geom.Pose{Turn: from.Pose().Turn, Shift: from.Shift}.Motion()
	}
	return al
}

// approach draws in a pose that may be off by some metres.
func (al *alignment) approach(off float64) {
	for radius := off; radius > linkRadiusM; radius *= 0.55 {
		al.link(al.a.rough, al.b.rough, radius)
		for _, usual := range []float64{radius / 3, radius / 8} {
			al.usual = usual
			al.pull()
		}
	}
}

// converge finishes a close pose on samples of the two scans. It links them once, and then heeds ever smaller gaps,
// from and to so many metres, but none smaller than is usual.
func (al *alignment) converge(ofA, ofB []pick, from, to float64) {
	al.link(ofA, ofB, linkRadiusM)
	al.tighten(from, to)
}

// tighten is converge on the links that there are.
func (al *alignment) tighten(from, to float64) {
	for least := from; ; least = max(to, least/2) {
		al.usual = max(least, al.usualGap())
		al.pull()
		if least == to {
			return
		}
	}
}

// link pairs patches in both directions, so that a and b count alike and each scanner's bias cancels.
func (al *alignment) link(ofA, ofB []pick, radius float64) {
	const alike = 0.9 // cosine between normals
	al.links = slices.Grow(al.links[:0], len(ofA)+len(ofB))
	add := func(a, b *station.Patch, area float64, fromB bool) {
		if a == nil || b == nil || a.Kind() != station.Flat || b.Kind() != station.Flat {
			return
		}
		na, nb := a.Normal(), al.pose.Direction(b.Normal())
		if na.Dot(nb) > alike {
			l := link{a: a, b: b, area: area, say: al.sayOf(a, b), fromB: fromB, normal: na.Add(nb).Unit()}
			al.links = append(al.links, l)
		}
	}
	for _, p := range ofB {
		add(al.a.nearest(al.pose.Point(p.Position()), radius), p.Patch, p.area, true)
	}
	back := al.pose.Inverse()
	for _, p := range ofA {
		add(p.Patch, al.b.nearest(back.Point(p.Position()), radius), p.area, false)
	}
	al.measure()
}

// sayOf lets what may be a car count for little. Along a facade the ends of cars outweigh the reveals of windows,
// and one that was parked where another had stood would draw the pose its way. So would a door's leaf that was nudged,
// which outweighs the jambs.
func (al *alignment) sayOf(a, b *station.Patch) float64 {
	const parked, nudged = 0.02, 0.05
	switch matter := al.matterOf(a, b); {
	case matter == fixed || a.Level():
		return 1
	case al.outdoors():
		return parked
	case matter == light:
		return nudged
	}
	return 1
}

func (al *alignment) outdoors() bool { return !al.a.indoors && !al.b.indoors }

func (al *alignment) matterOf(a, b *station.Patch) matter {
	return likelier(al.a.matter[a.Surface()], al.b.matter[b.Surface()])
}

func (al *alignment) measure() {
	for i := range al.links {
		l := &al.links[i]
		l.at = l.a.Position()
		l.gap = al.pose.Point(l.b.Position()).Sub(l.at).Dot(l.normal)
	}
}

// pull moves b to close the links. A little damping keeps it still in a direction that nothing holds.
func (al *alignment) pull() {
	const approaching, closing = 2e-4, 2e-5 // so little, that a few loose things can draw a close pose home
	damping := approaching
	if al.usual <= closeGapM {
		damping = closing
	}
	eq := al.equations(al.unknowns)
	stiffness := eq.A[0][0] + eq.A[1][1] + eq.A[2][2]
	for i := range eq.A {
		eq.A[i][i] += damping * stiffness
	}
	if step, ok := eq.Solve(); ok {
		al.pose = smallMotion(step).Mul(al.pose)
		al.measure()
	}
}

// equations returns the normal equations of the links, for a small motion of b in a's frame.
func (al *alignment) equations(unknowns int) geom.System {
	var a [allUnknowns][allUnknowns]float64
	var b [allUnknowns]float64
	for i := range al.links { // geom.System's Observe, unrolled: it is much of the cost of a tie
		l := &al.links[i]
		n, arm, weight := l.normal, l.at.Cross(l.normal), l.weight(al.usual)
		for k, r := range [...]float64{n.X, n.Y, n.Z, arm.Z, arm.X, arm.Y} {
			if k == unknowns {
				break
			}
			r *= weight
			b[k] -= r * l.gap
			row := &a[k]
			row[0] += r * n.X
			row[1] += r * n.Y
			row[2] += r * n.Z
			row[3] += r * arm.Z
			if k >= levelUnknowns {
				row[4] += r * arm.X
				row[5] += r * arm.Y
			}
		}
	}
	eq := geom.NewSystem(unknowns)
	copy(eq.B, b[:])
	for k := range eq.A {
		copy(eq.A[k], a[k][:k+1])
	}
	return eq
}

// weight is less for a rough patch, and falls away for a gap beyond three times the usual.
func (l *link) weight(usual float64) float64 {
	ta, tb := l.a.Thickness(), l.b.Thickness()
	variance := usual*usual + (ta*ta+tb*tb)/4
	outlying := 1 + l.gap*l.gap/(9*variance)
	return l.say * l.area / (variance * outlying * outlying)
}

// usualGap estimates the standard deviation of the gaps from their median.
func (al *alignment) usualGap() float64 {
	const sampled, sigmaPerMedian = 100, 1.5
	gaps := make([]float64, 0, 2*sampled)
	for i := 0; i < len(al.links); i += 1 + len(al.links)/sampled {
		gaps = append(gaps, math.Abs(al.links[i].gap))
	}
	return sigmaPerMedian * geom.Median(gaps)
}
