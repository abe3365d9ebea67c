// Package geom holds the survey engine's plain geometry. Lengths are metres, angles radians, z is up.
package geom

import "math"

// Degree is one degree in radians.
const Degree = math.Pi / 180

// Vec is a point or direction in space.
type Vec struct{ X, Y, Z float64 }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v − w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale returns k times v.
func (v Vec) Scale(k float64) Vec { return Vec{k * v.X, k * v.Y, k * v.Z} }

// Dot returns the scalar product.
func (v Vec) Dot(w Vec) float64 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Cross returns the vector product.
func (v Vec) Cross(w Vec) Vec {
	return Vec{v.Y*w.Z - v.Z*w.Y, v.Z*w.X - v.X*w.Z, v.X*w.Y - v.Y*w.X}
}

// Len returns the length.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Unit returns v at length 1.
func (v Vec) Unit() Vec { return v.Scale(1 / v.Len()) }

// XY returns v seen from above.
func (v Vec) XY() XY { return XY{v.X, v.Y} }

// XY is a point or direction in plan. In JSON it is [x, y].
type XY [2]float64

// Polar returns the unit direction at an angle anticlockwise from +x.
func Polar(angle float64) XY {
	sin, cos := math.Sincos(angle)
	return XY{cos, sin}
}

// Add returns p + q.
func (p XY) Add(q XY) XY { return XY{p[0] + q[0], p[1] + q[1]} }

// Sub returns p − q.
func (p XY) Sub(q XY) XY { return XY{p[0] - q[0], p[1] - q[1]} }

// Scale returns k times p.
func (p XY) Scale(k float64) XY { return XY{k * p[0], k * p[1]} }

// Dot returns the scalar product.
func (p XY) Dot(q XY) float64 { return p[0]*q[0] + p[1]*q[1] }

// Cross is positive when q points to the left of p.
func (p XY) Cross(q XY) float64 { return p[0]*q[1] - p[1]*q[0] }

// Len returns the length.
func (p XY) Len() float64 { return math.Sqrt(p.Dot(p)) }

// Dist returns the distance to q.
func (p XY) Dist(q XY) float64 { return p.Sub(q).Len() }

// Unit returns p at length 1.
func (p XY) Unit() XY { return p.Scale(1 / p.Len()) }

// Left returns p turned a quarter turn anticlockwise.
func (p XY) Left() XY { return XY{-p[1], p[0]} }

// Turn returns p turned by the angle of the unit direction by.
func (p XY) Turn(by XY) XY { return XY{p[0]*by[0] - p[1]*by[1], p[0]*by[1] + p[1]*by[0]} }

// Angle returns the direction anticlockwise from +x, in [−π, π].
func (p XY) Angle() float64 { return math.Atan2(p[1], p[0]) }

// At returns the point of space above p at height z.
func (p XY) At(z float64) Vec { return Vec{p[0], p[1], z} }

// Round returns p to the millimetre.
func (p XY) Round() XY { return XY{Round(p[0], 3), Round(p[1], 3)} }

// Round returns v to a number of decimals, never as −0.
func Round(v float64, decimals int) float64 {
	k := math.Pow10(decimals)
	return math.Round(v*k)/k + 0
}

// Wrap returns an angle in [−π, π].
func Wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }

// Cell returns the square of a grid of that size that holds p.
func (p XY) Cell(size float64) [2]int32 {
	return [2]int32{int32(Floor(p[0] / size)), int32(Floor(p[1] / size))}
}

// Floor returns the greatest integer not above v.
func Floor(v float64) int { return int(math.Floor(v)) }
