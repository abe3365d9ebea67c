package register

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// rigid is a pose that may also tilt: the images of the three axes, and a shift.
type rigid struct{ x, y, z, shift geom.Vec }

func rigidOf(p geom.Pose) rigid {
	x := geom.Polar(p.Turn)
	return rigid{x.At(0), x.Left().At(0), geom.Vec{Z: 1}, p.Shift}
}

func (r *rigid) pose() geom.Pose { return geom.Pose{Turn: r.x.XY().Angle(), Shift: r.shift} }

func (r *rigid) tilt() float64 { return math.Atan2(r.z.XY().Len(), r.z.Z) }

func (r *rigid) turn(v geom.Vec) geom.Vec {
	return r.x.Scale(v.X).Add(r.y.Scale(v.Y)).Add(r.z.Scale(v.Z))
}

func (r *rigid) apply(v geom.Vec) geom.Vec { return r.turn(v).Add(r.shift) }

func (r *rigid) undo(v geom.Vec) geom.Vec {
	v = v.Sub(r.shift)
	return geom.Vec{X: r.x.Dot(v), Y: r.y.Dot(v), Z: r.z.Dot(v)}
}

// nudge applies a rotation vector and then a shift.
func (r *rigid) nudge(rotation, shift geom.Vec) {
	if angle := rotation.Len(); angle > 0 {
		axis := rotation.Unit()
		sin, cos := math.Sincos(angle)
		for _, v := range []*geom.Vec{&r.x, &r.y, &r.z, &r.shift} {
			*v = v.Scale(cos).Add(axis.Cross(*v).Scale(sin)).Add(axis.Scale(axis.Dot(*v) * (1 - cos)))
		}
	}
	r.shift = r.shift.Add(shift)
}

// link joins a patch of a to the nearest like patch of b.
type link struct {
	a, b   *station.Patch
	weight float64 // patches that it stands for
}

// measure returns, in a's frame, where the link is, its normal, and how far b's surface lies off a's.
func (l link) measure(r *rigid) (at, normal geom.Vec, gap float64) {
	pa, pb := l.a.Position(), r.apply(l.b.Position())
	normal = l.a.Normal().Add(r.turn(l.b.Normal())).Unit()
	return pa.Add(pb).Scale(0.5), normal, pb.Sub(pa).Dot(normal)
}

// trust weighs a link by its gap and its patches' roughness, against the gap that is usual.
func (l link) trust(gap, usual float64) float64 {
	ta, tb := l.a.Thickness(), l.b.Thickness()
	variance := usual*usual + (ta*ta+tb*tb)/4
	outlying := 1 + gap*gap/(9*variance)
	return l.weight / (variance * outlying * outlying)
}

// detail picks one of a scan's samples.
type detail func(*scan) sample

func rough(s *scan) sample    { return s.rough }
func middling(s *scan) sample { return s.middling }
func fine(s *scan) sample     { return s.fine }

// links pairs patches in both directions, so that a and b count alike and each scanner's bias cancels.
func links(a, b *scan, of detail, r *rigid, radius float64) []link {
	const alike = 0.9 // cosine between normals
	var found []link
	add := func(l link) {
		if l.a != nil && l.b != nil && l.a.Kind() == station.Flat && l.b.Kind() == station.Flat &&
			l.a.Normal().Dot(r.turn(l.b.Normal())) > alike {
			found = append(found, l)
		}
	}
	for _, s := range of(b) {
		for _, p := range s.patches {
			add(link{a.Nearest(r.apply(p.Position()), radius), p, s.weight})
		}
	}
	for _, s := range of(a) {
		for _, p := range s.patches {
			add(link{p, b.Nearest(r.undo(p.Position()), radius), s.weight})
		}
	}
	return found
}

// The unknowns of a step are the shift and the turn, and then the two tilts.
const (
	levelled = 4
	tilting  = 6
)

// equations returns the point-to-plane normal equations of the links.
func equations(ls []link, r *rigid, usual float64, unknowns int) geom.System {
	eq := geom.NewSystem(unknowns)
	for _, l := range ls {
		at, n, gap := l.measure(r)
		arm := at.Cross(n)
		row := [tilting]float64{n.X, n.Y, n.Z, arm.Z, arm.X, arm.Y}
		eq.Observe(row[:unknowns], -gap, l.trust(gap, usual))
	}
	return eq
}

// pull moves r to close the links. A little damping keeps it still in a direction that nothing holds.
func pull(ls []link, r *rigid, usual float64, unknowns int) {
	eq := equations(ls, r, usual, unknowns)
	damping := 1e-4 * (eq.A[0][0] + eq.A[1][1] + eq.A[2][2])
	for i := range eq.A {
		eq.A[i][i] += damping
	}
	if step, ok := eq.Solve(); ok {
		var x [tilting]float64
		copy(x[:], step)
		r.nudge(geom.Vec{X: x[4], Y: x[5], Z: x[3]}, geom.Vec{X: x[0], Y: x[1], Z: x[2]})
	}
}

// approach draws a rough pose in, linking within each of the radii in turn.
func approach(a, b *scan, r *rigid, unknowns int, radii ...float64) {
	for _, radius := range radii {
		ls := links(a, b, rough, r, radius)
		pull(ls, r, radius/3, unknowns)
		pull(ls, r, radius/6, unknowns)
	}
}

// linkRadius is how far apart two patches of one surface may lie, once the pose is close.
const linkRadius = 0.15

// settle refines a close pose. It returns the last links and the gap that is usual among them.
func settle(a, b *scan, of detail, r *rigid, unknowns int, from ...float64) (ls []link, usual float64) {
	for _, least := range from {
		ls = links(a, b, of, r, linkRadius)
		for range 3 {
			usual = max(least, usualGap(ls, r))
			pull(ls, r, usual, unknowns)
		}
	}
	return ls, usual
}

// usualGap estimates the standard deviation of the gaps from their median.
func usualGap(ls []link, r *rigid) float64 {
	var gaps []float64
	for _, l := range geom.Thin(ls, 500) {
		_, _, gap := l.measure(r)
		gaps = append(gaps, math.Abs(gap))
	}
	return 1.5 * geom.Median(gaps)
}
