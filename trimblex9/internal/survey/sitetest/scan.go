// Package sitetest builds sites of known dimensions from seeds, and scans them, for the survey's tests.
package sitetest

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Box is a block that may be turned about the vertical and sheared. In its own frame it lies from Min
// to Max, after y has been moved by Lean metres for each metre of z.
type Box struct {
	Pose     geom.Pose
	Min, Max geom.Vec
	Lean     float64
	Leafy    bool // beams end at random inside it
	Glass    bool // beams end on it with no return
}

// Site is boxes on the ground z = Slope·(x, y).
type Site struct {
	Boxes []Box
	Slope geom.XY
}

// Scanner is a tripod's place and settings.
type Scanner struct {
	Pose geom.Pose
	Step float64 // radians
	Seed uint64
}

const (
	rangeNoise = 0.0015 // m
	maxRange   = 30.0   // m
	missed     = 0.005
	domeHeight = 141 * geom.Degree
)

// Tripod returns a scanner that stands on the ground, with a heading and height drawn from the seed.
func (s Site) Tripod(at geom.XY, step float64, seed uint64) Scanner {
	random := rand.New(rand.NewPCG(seed, 0))
	height := s.Slope.Dot(at) + 1.1 + 0.7*random.Float64()
	return Scanner{geom.Pose{Turn: (2*random.Float64() - 1) * math.Pi, Shift: at.At(height)}, step, seed}
}

// View returns the view of a dome's preview. The instrument stands up to 1° off level, as real ones do.
func (sc Scanner) View() station.View {
	random := rand.New(rand.NewPCG(sc.Seed, 1))
	z := geom.Polar(7 * random.Float64()).Scale(geom.Degree * random.Float64()).At(1).Unit()
	x := geom.Vec{Y: 1}.Cross(z).Unit()
	return station.View{Width: 2082, Height: 815, StartHA: 3.5, SpanHA: 2 * math.Pi, SpanVA: domeHeight, Axes: [3]geom.Vec{x, z.Cross(x), z}}
}

// Dome returns the source of a full dome.
func (s Site) Dome(sc Scanner) station.Source {
	view := sc.View()
	return s.Area(sc, 0, 0, float64(view.Width), float64(view.Height))
}

// Area returns the source of the part of a dome between two corners of its preview.
func (s Site) Area(sc Scanner, x0, y0, x1, y1 float64) station.Source {
	const bundle = 48 // beams that share one search for the boxes in their way
	view, move := sc.View(), sc.Pose.Motion()
	dx, dy := sc.Step/view.SpanHA*float64(view.Width), sc.Step/view.SpanVA*float64(view.Height)
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		random := rand.New(rand.NewPCG(sc.Seed, 2))
		var boxes, near []*seenBox
		for _, b := range s.Boxes {
			boxes = append(boxes, see(b, sc.Pose))
		}
		var points []geom.Vec
		for x := x0; x < x1; x += dx {
			points = points[:0]
			for row, y := 0, y0; y < y1; row, y = row+1, y+dy {
				if row%bundle == 0 {
					near = inCone(near[:0], boxes, view.Direction(x, y+dy*bundle/2), sc.Step*bundle/2)
				}
				beam := view.Direction(x, y)
				r, glass := s.groundRange(sc.Pose.Shift, move.Direction(beam)), false
				for _, b := range near {
					if t := b.hit(beam, random); t < r {
						r, glass = t, b.Glass
					}
				}
				if r < maxRange && !glass && random.Float64() > missed {
					points = append(points, beam.Scale(r+rangeNoise*random.NormFloat64()))
				}
			}
			if err := visit(points); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
}

func (s Site) groundRange(from, beam geom.Vec) float64 {
	if fall := s.Slope.Dot(beam.XY()) - beam.Z; fall > 0 {
		return (from.Z - s.Slope.Dot(from.XY())) / fall
	}
	return math.Inf(1)
}

// seenBox is a box as one scanner sees it.
type seenBox struct {
	Box
	into      geom.Motion
	eye       geom.Vec // in the box's frame
	centre    geom.Vec // in the scanner's
	halfAngle float64
}

func see(b Box, scanner geom.Pose) *seenBox {
	s := &seenBox{Box: b, into: b.Pose.To(scanner).Motion(), halfAngle: math.Pi}
	s.eye, s.centre = b.shear(s.into.Point(geom.Vec{})), scanner.To(b.Pose).Motion().Point(b.Min.Add(b.Max).Scale(0.5))
	if radius := b.Max.Sub(b.Min).Len()/2 + math.Abs(b.Lean*b.Max.Z); radius < s.centre.Len() {
		s.halfAngle = math.Asin(radius / s.centre.Len())
	}
	return s
}

func (b Box) shear(v geom.Vec) geom.Vec { return geom.Vec{X: v.X, Y: v.Y - b.Lean*v.Z, Z: v.Z} }

func inCone(found, boxes []*seenBox, axis geom.Vec, halfAngle float64) []*seenBox {
	for _, b := range boxes {
		if math.Acos(min(1, axis.Dot(b.centre.Unit()))) <= halfAngle+b.halfAngle {
			found = append(found, b)
		}
	}
	return found
}

func (b *seenBox) hit(beam geom.Vec, random *rand.Rand) float64 {
	d := b.shear(b.into.Direction(beam))
	enter, leave := 0.0, math.Inf(1)
	for _, axis := range [3][3]float64{{b.Min.X - b.eye.X, b.Max.X - b.eye.X, d.X}, {b.Min.Y - b.eye.Y, b.Max.Y - b.eye.Y, d.Y}, {b.Min.Z - b.eye.Z, b.Max.Z - b.eye.Z, d.Z}} {
		t0, t1 := axis[0]/axis[2], axis[1]/axis[2]
		if t0 > t1 {
			t0, t1 = t1, t0
		}
		if t0 > enter {
			enter = t0
		}
		if t1 < leave {
			leave = t1
		}
	}
	if b.Leafy && enter < leave {
		enter += 0.5 * random.ExpFloat64()
	}
	if enter >= leave {
		return math.Inf(1)
	}
	return enter
}
