package floorplan

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// line is a direction through a point. Its front, where a wall's room is, lies to its left.
type line struct{ origin, way geom.XY }

func lineThrough(from, to geom.XY) line { return line{from, to.Sub(from).Unit()} }

func (l line) front() geom.XY            { return l.way.Left() }
func (l line) at(along float64) geom.XY  { return l.origin.Add(l.way.Scale(along)) }
func (l line) along(p geom.XY) float64   { return p.Sub(l.origin).Dot(l.way) }
func (l line) before(p geom.XY) float64  { return l.way.Cross(p.Sub(l.origin)) }
func (l line) nearest(p geom.XY) geom.XY { return l.at(l.along(p)) }

// meet returns where two lines that are not parallel cross.
func (l line) meet(m line) geom.XY { return l.at(-m.before(l.origin) / m.way.Cross(l.way)) }

// fitLine returns the least-squares line of some points, with its front towards a side, and their RMS distance from it.
func fitLine(points []geom.XY, side geom.XY) (l line, rms float64) {
	for _, p := range points {
		l.origin = l.origin.Add(p.Scale(1 / float64(len(points))))
	}
	var scatter geom.Scatter
	for _, p := range points {
		scatter.Add(p.Sub(l.origin), 1/float64(len(points)))
	}
	l.way = scatter.Axis()
	// A line shorter than this has a better direction from its patches' normals than from their places.
	const shortM = 0.15
	if spread := math.Sqrt(scatter.XX + scatter.YY); spread < shortM {
		l.way = side.Unit().Left()
	}
	if l.front().Dot(side) < 0 {
		l.way = l.way.Scale(-1)
	}
	for _, p := range points {
		rms += l.before(p) * l.before(p) / float64(len(points))
	}
	return l, math.Sqrt(rms)
}

// span is a stretch of a line.
type span = report.Span

func spanOf(a, b float64) span { return span{min(a, b), max(a, b)} }

// common is reversed if the spans share nothing.
func common(a, b span) span { return span{max(a[0], b[0]), min(a[1], b[1])} }

// overlap is negative for the gap between two spans.
func overlap(a, b span) float64 { return min(a[1], b[1]) - max(a[0], b[0]) }

// area is positive for an anticlockwise ring.
func area(ring []geom.XY) (sum float64) {
	for i := 2; i < len(ring); i++ {
		sum += ring[i-1].Sub(ring[0]).Cross(ring[i].Sub(ring[0])) / 2
	}
	return sum
}

// local returns a point along the line, in front of it, and at its height.
func (l line) local(p geom.Vec) geom.Vec {
	return geom.Vec{X: l.along(p.XY()), Y: l.before(p.XY()), Z: p.Z}
}

// crossing returns where a beam meets the line's upright plane, as local does, if it ends well behind that.
func (l line) crossing(v *view, at geom.Vec) (geom.Vec, bool) {
	from, to := l.local(v.at), l.local(at)
	if from.Y < grazingM || to.Y > -thickestM/2 {
		return geom.Vec{}, false
	}
	return from.Add(to.Sub(from).Scale(from.Y / (from.Y - to.Y))), true
}
