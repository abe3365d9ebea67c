package world

import (
	"math"
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	rangeNoise  = 0.0015 // m
	missedShare = 0.005
)

// Return is what came back of one beam.
type Return struct {
	Range      float64 // 0 for nothing
	Brightness float64 // 0 to 1
}

// Caster casts beams from one tripod. It is not safe for concurrent use.
type Caster struct {
	site        Site
	pose        geom.Pose
	move        geom.Motion
	reach       float64
	random      *rand.Rand
	boxes, near []*seenBox
}

// Caster returns one whose beams reach so many metres, with noise drawn from the seed.
func (s Site) Caster(from geom.Pose, reach float64, seed uint64) *Caster {
	c := &Caster{site: s, pose: from, move: from.Motion(), reach: reach, random: rand.New(rand.NewPCG(seed, 2))}
	for i, b := range s.Boxes {
		c.boxes = append(c.boxes, see(b, from, i))
	}
	return c
}

// Fan casts a column of beams, each step radians from the one before. beam gives
// the unit direction of beam i in the levelled frame; i may be fractional.
func (c *Caster) Fan(
	count int,
	step float64,
	beam func(i float64) geom.Vec,
	visit func(i int, direction geom.Vec, r Return),
) {
	const bundle = 48 // beams that share one search for the boxes in their way
	for i := range count {
		if i%bundle == 0 {
			c.near = inCone(c.near[:0], c.boxes, beam(float64(i)+bundle/2), step*bundle/2)
		}
		direction := beam(float64(i))
		visit(i, direction, c.cast(direction))
	}
}

func (c *Caster) cast(beam geom.Vec) Return {
	const groundShade = 0.45
	r, glass := Return{c.groundRange(c.move.Direction(beam)), groundShade * lit(beam.Z)}, false
	for _, b := range c.near {
		if distance, cosine := b.hit(beam, c.random); distance < r.Range {
			r, glass = Return{distance, b.shade * lit(cosine)}, b.Glass
		}
	}
	if r.Range >= c.reach || glass || c.random.Float64() <= missedShare {
		return Return{}
	}
	r.Range += rangeNoise * c.random.NormFloat64()
	return r
}

// lit is the share of light that comes back, by the cosine of the angle of incidence.
func lit(cosine float64) float64 { return 0.35 + 0.65*min(1, math.Abs(cosine)) }

func (c *Caster) groundRange(beam geom.Vec) float64 {
	if fall := c.site.Slope.Dot(beam.XY()) - beam.Z; fall > 0 {
		return (c.pose.Shift.Z - c.site.Slope.Dot(c.pose.Shift.XY())) / fall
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
	shade     float64
}

func see(b Box, scanner geom.Pose, index int) *seenBox {
	s := &seenBox{Box: b, into: b.Pose.To(scanner).Motion(), halfAngle: math.Pi, shade: shadeOf(b, index)}
	s.eye, s.centre = b.shear(s.into.Point(geom.Vec{})), scanner.To(b.Pose).Motion().Point(b.Min.Add(b.Max).Scale(0.5))
	if radius := b.Max.Sub(b.Min).Len()/2 + math.Abs(b.Lean*b.Max.Z); radius < s.centre.Len() {
		s.halfAngle = math.Asin(radius / s.centre.Len())
	}
	return s
}

// shadeOf gives the pieces of a wall one shade, and everything else one of its own.
func shadeOf(b Box, index int) float64 {
	if b.Min.Y == 0 {
		return 0.8
	}
	return 0.4 + 0.15*float64(index*3%5)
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

// hit returns the distance to the box, or +Inf, and the cosine of the angle of incidence.
func (b *seenBox) hit(beam geom.Vec, random *rand.Rand) (distance, cosine float64) {
	d := b.shear(b.into.Direction(beam))
	enter, leave := 0.0, math.Inf(1)
	for _, axis := range [3][3]float64{{b.Min.X - b.eye.X, b.Max.X - b.eye.X, d.X}, {b.Min.Y - b.eye.Y, b.Max.Y - b.eye.Y, d.Y}, {b.Min.Z - b.eye.Z, b.Max.Z - b.eye.Z, d.Z}} {
		t0, t1 := axis[0]/axis[2], axis[1]/axis[2]
		if t0 > t1 {
			t0, t1 = t1, t0
		}
		if t0 > enter {
			enter, cosine = t0, axis[2]
		}
		if t1 < leave {
			leave = t1
		}
	}
	if b.Leafy && enter < leave {
		depth := 0.5 * random.ExpFloat64()
		enter, cosine = enter+depth, math.Exp(-2*depth)
	}
	if enter >= leave {
		return math.Inf(1), 0
	}
	return enter, cosine
}
