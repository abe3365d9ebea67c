package gauge

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const inControlNote = "Places and heights are in the control's coordinates."

// inFrameOf returns the survey in the coordinates of a request's points, and whether those are the control's.
// They are if the points lie near the stations there, and not in the project frame.
func (s Survey) inFrameOf(r Request) (_ Survey, inControl bool) {
	if s.Registration.Control == nil || len(r.Points) == 0 {
		return s, false
	}
	first, last := r.at(0).XY(), r.at(len(r.Points)-1).XY()
	if len(s.near(first, last, 0)) > 0 {
		return s, false
	}
	move := s.Registration.Control.Matrix.Pose()
	if r.Kind == Plumb || r.Kind == Flatness {
		// These go by the scanners' own vertical, so any tilt of the fit is taken out, about a station.
		pivot := s.trusted()[0].Pose().Shift
		there := move.Motion().Point(pivot)
		move.Tilt = geom.XY{}
		move.Shift = there.Sub(move.Motion().Direction(pivot))
	}
	moved := s
	moved.Registration.Stations = slices.Clone(s.Registration.Stations)
	for i, st := range s.Registration.Stations {
		if st.Placed {
			moved.Registration.Stations[i].Place(move.Mul(st.Pose()))
		}
	}
	if len(moved.near(first, last, 0)) == 0 {
		return s, false
	}
	motion := move.Motion()
	moved.Registration.Walls = make([]report.Wall, len(s.Registration.Walls))
	for i, w := range s.Registration.Walls {
		low, high := motion.Point(w.From.At(w.ZM[0])), motion.Point(w.To.At(w.ZM[1]))
		w.From, w.To = low.XY(), high.XY()
		w.ZM = [2]float64{low.Z, high.Z}
		moved.Registration.Walls[i] = w
	}
	return moved, true
}
