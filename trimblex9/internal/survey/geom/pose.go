package geom

import "math"

// Pose places one frame in another: a tilt, a turn about the vertical, anticlockwise from above, then a shift.
type Pose struct {
	Tilt  XY      `json:"tilt_rad,omitzero"` // a rotation vector in the plane; zero for a levelled frame
	Turn  float64 `json:"turn_rad"`
	Shift Vec     `json:"shift_m"`
}

// Motion returns the pose ready to apply.
func (p Pose) Motion() Motion {
	by := Polar(p.Turn)
	m := Motion{X: by.At(0), Y: by.Left().At(0), Z: Vec{Z: 1}, Shift: p.Shift}
	if p.Tilt == (XY{}) {
		return m
	}
	return m.Mul(Rotation(p.Tilt.At(0)))
}

// Mul returns the pose that applies q and then p.
func (p Pose) Mul(q Pose) Pose { return p.Motion().Mul(q.Motion()).Pose() }

// Inverse returns the pose that undoes p.
func (p Pose) Inverse() Pose { return p.Motion().Inverse().Pose() }

// To returns the pose of q in the frame of p, both being given in one frame.
func (p Pose) To(q Pose) Pose { return p.Motion().To(q.Motion()).Pose() }

// Near reports whether two poses are within a distance and an angle of each other.
func (p Pose) Near(q Pose, distance, angle float64) bool {
	if !(p.Shift.Sub(q.Shift).Len() <= distance) {
		return false
	}
	if p.Tilt == (XY{}) && q.Tilt == (XY{}) { // as most are, and this is asked of every pair many times
		turns := (p.Turn - q.Turn) / (2 * math.Pi)
		return 2*math.Pi*math.Abs(turns-math.Round(turns)) <= angle
	}
	return p.Motion().Near(q.Motion(), distance, angle)
}

// Motion is a pose as a matrix, for moving many points: the images of the three axes, and a shift.
type Motion struct{ X, Y, Z, Shift Vec }

// Still is the motion that moves nothing.
var Still = Motion{X: Vec{X: 1}, Y: Vec{Y: 1}, Z: Vec{Z: 1}}

// Rotation returns the motion that turns about an axis through the origin, by the axis' length in radians.
func Rotation(axis Vec) Motion {
	angle := axis.Len()
	if angle == 0 {
		return Still
	}
	axis = axis.Unit()
	sin, cos := math.Sincos(angle)
	turn := func(v Vec) Vec {
		along := axis.Scale(axis.Dot(v) * (1 - cos))
		return v.Scale(cos).Add(axis.Cross(v).Scale(sin)).Add(along)
	}
	return Motion{X: turn(Still.X), Y: turn(Still.Y), Z: turn(Still.Z)}
}

// Upright returns the smallest rotation that takes a unit direction to straight up.
func Upright(up Vec) Motion { return Rotation(tiltOf(up).At(0)) }

func tiltOf(up Vec) XY {
	lean := up.XY().Len()
	if lean == 0 && up.Z < 0 {
		return XY{math.Pi, 0}
	}
	if lean == 0 {
		return XY{}
	}
	return XY{up.Y, -up.X}.Scale(math.Atan2(lean, up.Z) / lean)
}

// Pose returns the motion as angles.
func (m Motion) Pose() Pose {
	tilt := tiltOf(Vec{m.X.Z, m.Y.Z, m.Z.Z})
	x := m.Direction(Rotation(tilt.At(0).Scale(-1)).X)
	return Pose{Tilt: tilt, Turn: x.XY().Angle(), Shift: m.Shift}
}

// Point moves a point.
func (m Motion) Point(v Vec) Vec {
	return Vec{
		m.X.X*v.X + m.Y.X*v.Y + m.Z.X*v.Z + m.Shift.X,
		m.X.Y*v.X + m.Y.Y*v.Y + m.Z.Y*v.Z + m.Shift.Y,
		m.X.Z*v.X + m.Y.Z*v.Y + m.Z.Z*v.Z + m.Shift.Z,
	}
}

// Direction turns a direction.
func (m Motion) Direction(v Vec) Vec {
	return Vec{
		m.X.X*v.X + m.Y.X*v.Y + m.Z.X*v.Z,
		m.X.Y*v.X + m.Y.Y*v.Y + m.Z.Y*v.Z,
		m.X.Z*v.X + m.Y.Z*v.Y + m.Z.Z*v.Z,
	}
}

// XY moves a point of the plane z = 0, and returns it in plan.
func (m Motion) XY(p XY) XY { return m.Point(p.At(0)).XY() }

// Mul returns the motion that applies n and then m.
func (m Motion) Mul(n Motion) Motion {
	return Motion{m.Direction(n.X), m.Direction(n.Y), m.Direction(n.Z), m.Point(n.Shift)}
}

// Inverse returns the motion that undoes m.
func (m Motion) Inverse() Motion {
	back := Motion{X: Vec{m.X.X, m.Y.X, m.Z.X}, Y: Vec{m.X.Y, m.Y.Y, m.Z.Y}, Z: Vec{m.X.Z, m.Y.Z, m.Z.Z}}
	back.Shift = back.Direction(m.Shift).Scale(-1)
	return back
}

// To returns n in the frame of m, both being given in one frame.
func (m Motion) To(n Motion) Motion {
	n.Shift = n.Shift.Sub(m.Shift) // first, so that map coordinates lose no digits
	m.Shift = Vec{}
	return m.Inverse().Mul(n)
}

// Axis returns the motion's rotation as an axis whose length is the sine of the angle, and so the angle if it is small.
func (m Motion) Axis() Vec { return Vec{m.Y.Z - m.Z.Y, m.Z.X - m.X.Z, m.X.Y - m.Y.X}.Scale(0.5) }

// Angle returns how far the motion rotates, from 0 to π.
func (m Motion) Angle() float64 { return math.Atan2(m.Axis().Len(), (m.X.X+m.Y.Y+m.Z.Z-1)/2) }

// Lean returns how far the motion takes the vertical from itself.
func (m Motion) Lean() float64 { return math.Atan2(m.Z.XY().Len(), m.Z.Z) }

// Near reports whether two motions are within a distance and an angle of each other.
func (m Motion) Near(n Motion, distance, angle float64) bool {
	return m.Shift.Sub(n.Shift).Len() <= distance && m.To(n).Angle() <= angle
}
