package geom

// Pose places a levelled frame in another: a turn about the vertical, anticlockwise from above, then a shift.
type Pose struct {
	Turn  float64 `json:"turn_rad"`
	Shift Vec     `json:"shift_m"`
}

// Motion is a pose with its sine and cosine worked out, for moving many points.
type Motion struct {
	by    XY
	shift Vec
}

// Motion returns the pose ready to apply.
func (p Pose) Motion() Motion { return Motion{Polar(p.Turn), p.Shift} }

// Point moves a point.
func (m Motion) Point(v Vec) Vec { return m.Direction(v).Add(m.shift) }

// Direction turns a direction.
func (m Motion) Direction(v Vec) Vec {
	return Vec{v.X*m.by[0] - v.Y*m.by[1], v.X*m.by[1] + v.Y*m.by[0], v.Z}
}

// XY moves a point in plan.
func (m Motion) XY(p XY) XY { return p.Turn(m.by).Add(m.shift.XY()) }

// Mul returns the pose that applies q and then p.
func (p Pose) Mul(q Pose) Pose { return Pose{Wrap(p.Turn + q.Turn), p.Motion().Point(q.Shift)} }

// Inverse returns the pose that undoes p.
func (p Pose) Inverse() Pose {
	back := Pose{Turn: -p.Turn}
	back.Shift = back.Motion().Point(p.Shift).Scale(-1)
	return back
}

// To returns the pose of q in the frame of p, both being given in one frame.
func (p Pose) To(q Pose) Pose { return p.Inverse().Mul(q) }

// Near reports whether two poses are within a distance and an angle of each other.
func (p Pose) Near(q Pose, distance, angle float64) bool {
	turn := Wrap(p.Turn - q.Turn)
	return p.Shift.Sub(q.Shift).Len() <= distance && -angle <= turn && turn <= angle
}
