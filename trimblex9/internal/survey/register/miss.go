package register

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// miss explains why none of the fits is good.
func miss(a, b *scan, fits []Fit) Pair {
	const plainlyTilted = 2 * geom.Degree
	pair := Pair{Why: "no walls in common"}
	if len(fits) > 0 {
		if i := slices.IndexFunc(fits, Fit.plausible); i >= 0 && 2*fits[i].Upright >= fits[0].Upright {
			fits = fits[i:]
		}
		pair = Pair{Why: fits[0].fault(), RMS: fits[0].RMS, Matches: fits[0].Matches}
	}
	if min(a.Swept(), b.Swept()) < 0.75 {
		pair.Why += "; one scan does not go all round its origin, so it is partial or not in its scanner's own frame"
	}
	if lean := max(a.lean(), b.lean()); lean > plainlyTilted {
		pair.Why = fmt.Sprintf(
			"one of the two scans is tilted, not levelled: its walls all lean by %.0f° or more",
			math.Floor(lean/geom.Degree),
		)
		return pair
	}
	for _, f := range fits[:min(len(fits), 2)] {
		if tilt, meet := tiltOf(a, b, f.Pose, 1, 0.6, 0.3); meet && tilt > maxTilt && tilt < plainlyTilted {
			pair.Why = tilted(tilt)
			break
		}
	}
	return pair
}

// lean returns the tilt that would stand a scan's walls most nearly upright.
func (s *scan) lean() float64 {
	var lean geom.XY
	for _, scale := range []float64{0.3, 0.1, 0.05} {
		eq := geom.NewSystem(2)
		for _, p := range s.middling[0].patches {
			n := p.Normal()
			if math.Abs(n.Z) > 0.4 {
				continue
			}
			off := (n.Z - lean.Dot(n.XY())) / scale
			eq.Observe([]float64{n.X, n.Y}, n.Z, 1/((1+off*off)*(1+off*off)))
		}
		// Walls that all face one way say nothing of a tilt along them.
		damping := 0.05 * (eq.A[0][0] + eq.A[1][1])
		eq.A[0][0] += damping
		eq.A[1][1] += damping
		if x, ok := eq.Solve(); ok {
			lean = geom.XY(x)
		}
	}
	return math.Atan(lean.Len())
}

// tiltOf lets a fit tilt. It returns the angle, and whether the walls then meet.
// The tilt is only a check: poses that may tilt pile up each scanner's bias and bend the site.
func tiltOf(a, b *scan, pose geom.Pose, radii ...float64) (tilt float64, meet bool) {
	r := rigidOf(pose)
	approach(a, b, &r, tilting, radii...)
	ls, _ := settle(a, b, middling, &r, tilting, 0.01)
	ls = slices.DeleteFunc(ls, func(l link) bool { return l.a.Level() })
	overlap := geom.Share(len(ls), len(a.middling[0].patches)+len(b.middling[0].patches))
	return r.tilt(), overlap > 0.1 && usualGap(ls, &r) < 2*maxRMS && look(a, b, r).share() <= maxThrough
}

func tilted(angle float64) string {
	return fmt.Sprintf("the two scans are tilted %.1f° to each other, so at least one was not levelled", angle/geom.Degree)
}
