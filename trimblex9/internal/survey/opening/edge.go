package opening

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// surround is the points in and round a hole, in the frame of the wall just there.
type surround struct {
	frame
	hole
	points     []geom.Vec
	step, cell float64
	noise      float64 // RMS of the wall's points about its plane
	unevenness float64 // RMS of the wall's 15 cm squares about it, which siding and brick do not raise
}

func (f *face) surround(h hole) surround {
	const reach, square = 0.35, 0.15 // m
	s := surround{frame: f.frame, hole: h, step: f.step, cell: f.Cell}
	inner, outer := h.box.Grown(f.Cell+0.01), h.box.Grown(reach)
	var wall []geom.Vec
	for i := range f.points {
		p := f.point(i)
		if at := f.crossing(p, 0); outer.Holds(at) {
			s.points = append(s.points, f.global(p))
			if !inner.Holds(at) && math.Abs(p.Z) < behind {
				wall = append(wall, f.global(p))
			}
		}
	}
	plane, n := refit(wall, geom.Plane{Centre: f.global(geom.Vec{}), Normal: f.out}, onPlane/2, onPlane/2, onPlane)
	plane, _ = refit(wall, plane, max(0.003, 3*plane.Thickness))
	plane = plane.Facing(geom.Vec{})
	if n < 50 || plane.Normal.Dot(f.out) < 0.999 {
		s.unevenness = behind
		return s
	}
	s.frame, s.noise = frameOf(plane), plane.Thickness
	for _, corner := range []*geom.XY{&s.box.Min, &s.box.Max} {
		*corner = s.local(f.global(corner.At(0))).XY()
	}
	for i, p := range s.points {
		s.points[i] = s.local(p)
	}
	squares := geom.GridOver[[]float64](s.box.Grown(reach), square)
	for _, p := range wall {
		p = s.local(p)
		if depths := squares.At(p.XY()); depths != nil && math.Abs(p.Z) < onPlane {
			*depths = append(*depths, p.Z)
		}
	}
	var sum, count float64
	for _, depths := range squares.Cells {
		m := geom.Median(depths)
		sum, count = sum+m*m*float64(len(depths)), count+float64(len(depths))
	}
	s.unevenness = math.Sqrt(geom.Share(sum, count))
	return s
}

// usedLength is the share of each side that locates it; the corners are left out.
const usedLength = 0.85

// edge is where one side of the hole lies, outwards, and the most that this may be out by.
type edge struct{ at, doubt float64 }

// locate finds a side to less than the spacing of the beams. The edge lies between the last beam that
// hit wall and the first that did not. Where the scanner looked onto the reveal, that is measured itself.
func (s surround) locate(sd side) (edge, bool) {
	rough, mid := s.edge(sd), s.centre()
	mid[sd.axis] = sd.sign * rough
	spacing := s.spacing(mid, s.step)[sd.axis]
	window := 2*s.cell + 0.01
	tolerance := max(4*s.noise, 0.004)

	var near []geom.Vec
	var depths []float64
	for _, p := range s.points {
		at := s.crossing(p, min(max(p.Z, 0), proud))
		d := sd.out(at) - rough
		if math.Abs(at[1-sd.axis]-mid[1-sd.axis]) > usedLength/2*s.box.Size()[1-sd.axis] || d < -window-0.1 ||
			d > window+0.1 ||
			p.Z > proud {
			continue
		}
		near = append(near, p)
		if p.Z > -behind && math.Abs(d) < window {
			depths = append(depths, p.Z)
		}
	}
	// The edge that beams pass is the foremost: that of the trim, if there is any.
	foremost := geom.Quantile(depths, 0.9)
	front := geom.Median(slices.DeleteFunc(depths, func(z float64) bool { return z < foremost-tolerance }))

	leaf, hung := s.leaf(sd, window)
	if hung {
		front = 0
	}
	e, ok := s.bracket(sd, near, front, tolerance, spacing)
	if hung && e.at > leaf-tolerance-spacing/2 { // the leaf hides the edge, or stands in the hole
		return e, false
	}
	if !ok || rough <= 0 {
		return e, ok
	}
	// Beams that met the first millimetres of the reveal passed for wall.
	slant := tolerance * rough / s.distance
	e = edge{e.at + slant, e.doubt + slant/2}
	return s.reveal(sd, near, front-tolerance, e), true
}

// leaf returns how far out an open door or casement meets the wall, if one stands at a side. Unlike trim,
// it goes on into the room.
func (s surround) leaf(sd side, window float64) (out float64, ok bool) {
	const swingM, fewest = 0.06, 12 // aside, by the depth of trim, for one that is not square to the wall
	var outs []float64
	beyond := 0
	for _, p := range s.points {
		out := sd.out(p.XY())
		if math.Abs(p.Y-s.centre()[1]) > s.box.Size()[1]/4 || math.Abs(out-s.edge(sd)) > window+swingM {
			continue
		}
		if p.Z > proud && p.Z < 2*proud {
			beyond++
		} else if p.Z > behind/2 && p.Z < proud/2 {
			outs = append(outs, out)
		}
	}
	return geom.Quantile(outs, 0.1), sd.axis == 0 && len(outs) >= fewest && beyond >= len(outs)/2
}

// bracket compares strips along the side. The grid of beams is never quite square to it,
// so some strips pin the edge from without and others from within.
func (s surround) bracket(sd side, near []geom.Vec, front, tolerance, spacing float64) (edge, bool) {
	const strips = 8
	start, length := s.centre()[1-sd.axis]-usedLength/2*s.box.Size()[1-sd.axis], usedLength*s.box.Size()[1-sd.axis]
	var hit, passed [strips][]float64
	for _, p := range near {
		at := s.crossing(p, front)
		k := min(strips-1, max(0, int((at[1-sd.axis]-start)/length*strips)))
		switch out := sd.out(at); {
		case math.Abs(out-s.edge(sd)) > 2*s.cell+0.01+spacing:
		case p.Z < front-tolerance:
			passed[k] = append(passed[k], out)
		case p.Z < front+tolerance:
			hit[k] = append(hit[k], out)
		}
	}
	var outer, inner []float64
	for k := range strips {
		if len(hit[k]) == 0 {
			continue
		}
		wall := slices.Min(hit[k])
		open := wall - spacing // glass may give no return, but a beam went there
		for _, out := range passed[k] {
			if out < wall+spacing/2 {
				open = max(open, out)
			}
		}
		outer, inner = append(outer, wall), append(inner, open)
	}
	wall, open := geom.Quantile(outer, 0.15), geom.Quantile(inner, 0.85)
	return edge{(wall + open) / 2, math.Abs(wall-open) / 2}, len(outer) > strips/2
}

// reveal improves an edge from the points on the side of the hole, if there are enough and they agree.
func (s surround) reveal(sd side, near []geom.Vec, below float64, e edge) edge {
	const depth, fewest = 0.04, 12
	slack := 3*s.noise + 0.001
	var outs []float64
	for _, p := range near {
		if out := sd.out(p.XY()); p.Z < below && p.Z > -depth && math.Abs(out-e.at) < e.doubt+2*slack {
			outs = append(outs, out)
		}
	}
	at, spread := geom.Median(outs), geom.Quantile(outs, 0.85)-geom.Quantile(outs, 0.15)
	if len(outs) < fewest || spread > slack || math.Abs(at-e.at) > e.doubt+slack/2 {
		return e
	}
	return edge{at, spread / 2}
}
