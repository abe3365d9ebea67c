// Package floorplan finds the storeys, rooms, walls, doors and windows of a registered building.
//
// A wall is told from furniture by reaching the ceiling: nobody has seen over it. The lintels of doors reach it too,
// so walls close every room. Their lines cut a storey into cells, and the cheapest border between the cells that were
// seen and the rest is the rooms' outline, which carries a wall on behind whatever hides it. All that needs only the
// stations' patches. The edges of openings are then measured on the points themselves.
package floorplan

import (
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Station is a trusted station, with the uncertainty of its place.
type Station struct {
	station.Placed
	ErrorM float64
}

// Find returns the plan. open gives a station's points by its number. If it is nil, openings are only as good
// as the patches, which their uncertainty then says, and rooms are as first found, with no look at stairs or beams.
func Find(ctx context.Context, stations []Station, open func(number int) station.Source) (report.FloorPlan, error) {
	plan := report.FloorPlan{Version: report.FloorPlanVersion, Storeys: []report.Storey{}}
	var origin geom.Vec
	if len(stations) > 0 {
		origin = stations[0].Pose.Shift
	}
	views, err := parallel.Map(ctx, len(stations), func(i int) (*view, error) { return newView(stations[i], origin), nil })
	if err != nil {
		return plan, err
	}
	var storeys []*storey
	for _, group := range buildings(views) {
		storeys = append(storeys, findStoreys(group)...)
	}
	var below []flight
	for _, s := range storeys {
		if err := s.find(ctx); err != nil {
			return plan, err
		}
		if open != nil {
			s.refine(below)
			below = s.flights
		}
		s.findOpenings()
	}
	storeys = slices.DeleteFunc(storeys, func(s *storey) bool { return len(s.rooms) == 0 })
	if open != nil {
		if err := measureOpenings(ctx, views, storeys, open); err != nil {
			return plan, err
		}
	}
	for i, s := range storeys {
		plan.Storeys = append(plan.Storeys, s.report(i+1, origin))
	}
	for _, v := range views {
		if !slices.ContainsFunc(plan.Storeys, func(s report.Storey) bool { return slices.Contains(s.Stations, v.Number) }) {
			plan.Outdoors = append(plan.Outdoors, v.Number)
		}
	}
	plan.Summary = summarise(plan)
	return plan, nil
}

// look maps the storey's floor, ceiling and faces.
func (s *storey) look(ctx context.Context) error {
	s.gatherLevels()
	if s.ceiling == 0 {
		return nil
	}
	s.markClear()
	s.faces = s.findFaces()
	return s.lookAtFaces(ctx)
}

func (s *storey) find(ctx context.Context) error {
	if err := s.look(ctx); err != nil || s.ceiling == 0 {
		return err
	}
	if s.dropMirrorImages() {
		if err := s.look(ctx); err != nil {
			return err
		}
	}
	s.walls = s.findWalls(onlyLintels)
	s.rooms = s.findRooms(s.walls)
	if mirrors := s.endAtMirrors(); mirrors != nil {
		if err := s.look(ctx); err != nil {
			return err
		}
		for _, mirror := range mirrors {
			s.faces = append(s.faces, s.mirrorFace(mirror))
		}
		s.walls = s.findWalls(onlyLintels)
		s.rooms = s.findRooms(s.walls)
	}
	return ctx.Err()
}

// refine does what a map can do without. It needs the flights of the storey below.
func (s *storey) refine(below []flight) {
	s.takeOutStairs()
	s.closeAtBeams()
	s.redrawPillars()
	for _, r := range s.rooms {
		r.voids = s.voidsIn(r, below)
	}
}

func summarise(plan report.FloorPlan) string {
	if len(plan.Storeys) == 0 {
		return "No station stood in a room, so the plan is of the site."
	}
	var rooms, open int
	var area float64
	openings := map[report.ApertureKind]int{}
	for _, s := range plan.Storeys {
		for _, r := range s.Rooms {
			rooms++
			area += r.AreaM2
			if !r.Enclosed {
				open++
			}
		}
		for _, o := range s.Openings {
			openings[o.Kind]++
		}
	}
	text := fmt.Sprintf("The floor plan has %s, %s of %.1f m² in all, %s and %s.", counted(len(plan.Storeys), "storey"),
		counted(rooms, "room"), area, counted(openings[report.Door], "door"), counted(openings[report.Window], "window"))
	if open > 0 {
		text += fmt.Sprintf(" The scans do not close %s, whose area is only what they reach.", counted(open, "room"))
	}
	return text
}

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
