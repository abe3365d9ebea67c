package station

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// Placed is a station with its pose in a common frame.
type Placed struct {
	*Station
	Number int
	ScanID string
	Pose   geom.Pose
	// LevelUnknown says that nobody vouches for the levelling of the scan, so its vertical is only as good as the registration.
	LevelUnknown bool
	// LevelError is the standard error, in radians, of a scan that is taken as level since others stand parallel to it.
	LevelError float64
}

// Each visits every patch, with its position and normal in the common frame.
func (s Placed) Each(visit func(p *Patch, at, normal geom.Vec)) {
	s.EachOf(func(*Patch) bool { return true }, visit)
}

// EachOf is Each for the patches that are wanted, and saves moving the others.
func (s Placed) EachOf(wanted func(*Patch) bool, visit func(p *Patch, at, normal geom.Vec)) {
	move := s.Pose.Motion()
	for i := range s.Patches {
		if p := &s.Patches[i]; wanted(p) {
			visit(p, move.Point(p.Position()), move.Direction(p.Normal()))
		}
	}
}

// Local returns, in the scan's own frame, the point at the scanner's height over a place in the common plan.
func (s Placed) Local(at geom.XY) geom.Vec {
	return s.Pose.Motion().Inverse().Point(at.At(s.Pose.Shift.Z))
}

// Along visits the patches within a distance of a stretch of the plan. It gives their position and normal
// in the stretch's own frame: x from its start towards its end, y to its left, z as in the common frame.
func (s Placed) Along(from, to geom.XY, distance float64, visit func(p *Patch, at, normal geom.Vec)) {
	stretch := geom.Pose{Turn: to.Sub(from).Angle(), Shift: from.At(0)}
	move, length := stretch.To(s.Pose).Motion(), from.Dist(to)
	var box geom.Bounds
	box.Add(s.Local(from).XY())
	box.Add(s.Local(to).XY())
	slant := s.Pose.Tilt.Len() * MaxRange // the most that the tilt moves a patch in plan
	s.Within(box.Grown(distance+slant), func(p *Patch) {
		if at := move.Point(p.Position()); at.X >= 0 && at.X <= length && at.Y >= -distance && at.Y <= distance {
			visit(p, at, move.Direction(p.Normal()))
		}
	})
}

// OnStoreyAt reports whether a height lies between the station's floor and ceiling. Outdoors every height does.
func (s Placed) OnStoreyAt(z float64) bool {
	const tallestTripodM = 1.8
	ceiling, indoors := s.Ceiling()
	over := z - s.Pose.Shift.Z
	return !indoors || over >= -tallestTripodM && over <= ceiling
}

// Over reports whether the station's tripod stood higher than the ceiling of another.
func (s Placed) Over(other Placed) bool {
	const lowestTripodM = 1.0
	rise := s.Pose.Shift.Z - lowestTripodM - other.Pose.Shift.Z
	if rise <= 0 {
		return false
	}
	ceiling, indoors := other.Ceiling()
	return indoors && rise > ceiling
}
