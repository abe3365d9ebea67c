package survey

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/floorplan"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// FloorPlan measures the building, in the coordinates that a pose takes the project frame to.
// open gives the points of a station by its number. If it is nil, the edges of openings are rough.
func (s *Site) FloorPlan(ctx context.Context, to geom.Pose, open func(int) station.Source) (report.FloorPlan, error) {
	var stations []floorplan.Station
	for _, placed := range s.trusted {
		placed.Pose = to.Mul(placed.Pose)
		one := floorplan.Station{Placed: placed}
		for _, st := range s.state.Registration.Stations {
			if st.Station == placed.Number && st.UncertaintyMM != nil {
				one.ErrorM = *st.UncertaintyMM / 1000
			}
		}
		stations = append(stations, one)
	}
	return floorplan.Find(ctx, stations, open)
}

// Layout returns what stands on the site beside the registration's walls.
func (s *Site) Layout() wall.Layout { return s.state.Layout }

// Storeys returns how many the maps can show.
func (s *Site) Storeys() int { return len(s.state.Storeys) }

// shownStorey is the one asked for, or else that of the latest trusted station. It is nil if that stood outdoors.
func (s *Site) shownStorey() *report.Storey {
	storeys := s.state.Storeys
	if s.Storey > 0 {
		return &storeys[s.Storey-1]
	}
	latest := 0
	for _, st := range s.state.Registration.Stations {
		if st.Verdict.Trusted() {
			latest = st.Station
		}
	}
	for i := range storeys {
		if slices.Contains(storeys[i].Stations, latest) {
			return &storeys[i]
		}
	}
	return nil
}

// LatestHeight returns a height on the walls of the latest trusted station's storey, or nil if that stood outdoors.
func (s *State) LatestHeight() *float64 {
	const overFloorM = 1.0
	if s == nil {
		return nil
	}
	storey := (&Site{state: s}).shownStorey()
	if storey == nil {
		return nil
	}
	return new(geom.Round(storey.FloorM+overFloorM, 2))
}

// groundStorey is the one whose floor is nearest to that of the latest trusted station, which stood outdoors.
func (s *Site) groundStorey() *report.Storey {
	const tripodM = 1.5
	ground := s.trusted[len(s.trusted)-1].Pose.Shift.Z - tripodM
	return new(slices.MinFunc(s.state.Storeys, func(a, b report.Storey) int {
		return cmp.Compare(math.Abs(a.FloorM-ground), math.Abs(b.FloorM-ground))
	}))
}

// heightsOf returns from where up to where things are on a storey, and on none that lies over or under it.
func (s *Site) heightsOf(storey *report.Storey) report.Span {
	const underfootM, slabM, leastStoreyM = 0.1, 0.5, 1.8
	heights := report.AnyHeight()
	if storey == nil {
		return heights
	}
	for _, other := range s.state.Storeys {
		if other.FloorM < storey.FloorM-leastStoreyM {
			heights[0] = storey.FloorM - underfootM
		}
		if other.FloorM > storey.FloorM+leastStoreyM {
			heights[1] = min(heights[1], other.FloorM-slabM)
		}
	}
	return heights
}
