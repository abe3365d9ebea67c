package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// ShowsTheVertical reports whether plumb and level may be read from a station: if its file says that it was levelled,
// or someone vouches for that and it stands parallel to the others, or its pose leaves its own vertical as it is.
// Standing parallel alone proves nothing, since scans from a cart on a slope do, and scans saved in one tilted frame.
func (s Station) ShowsTheVertical(vouched bool) bool {
	const upright = 0.05 * geom.Degree   // a pose that tilts it further was stood up by the walls, or by a file
	const untilted = 0.003 * geom.Degree // 10″, as much as a compensator leaves
	switch s.Level {
	case LevelKnown:
		return true
	case LevelAgreed:
		return vouched && s.Pose().Tilt.Len() < upright
	}
	return vouched && s.Pose().Tilt.Len() < untilted
}
