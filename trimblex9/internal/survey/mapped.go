package survey

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// mapPatches is as many as are drawn from without choosing: a third of a second's work.
const mapPatches = 400_000

// sameFloorM is as much as two tripods on one floor differ in height.
const sameFloorM = 0.8

// mapped is a station that the maps' storeys were found from, and where it stood then.
type mapped struct {
	Number int       `json:"station"`
	ScanID string    `json:"scan_id"`
	Pose   geom.Pose `json:"pose"`
}

// stands reports whether a station has stayed closer to where it was than a map could show.
func (m mapped) stands(now station.Placed) bool {
	const sameM, sameTurn = 0.005, 0.02 * geom.Degree
	return m.Number == now.Number && m.ScanID == now.ScanID && m.Pose.Near(now.Pose, sameM, sameTurn)
}

// mapStoreys gives the state its storeys for the maps, which are drawn again after each scan. On a large site it passes
// over the stations that show no more wall than the earlier ones, so that its cost goes by the building and not by how
// often that was scanned, and such a station costs nothing. The floor plan that is handed over takes every station.
func (s *Site) mapStoreys(ctx context.Context, previous *State) error {
	chosen, standIns := choose(s.trusted)
	storeys, from := previous.Storeys, previous.Mapped
	if from == nil || !slices.EqualFunc(from, chosen, mapped.stands) {
		plan, err := (&Site{state: s.state, trusted: chosen}).FloorPlan(ctx, geom.Pose{}, nil)
		if err != nil {
			return err
		}
		storeys, from = plan.Storeys, nil
		for _, st := range chosen {
			from = append(from, mapped{st.Number, st.ScanID, st.Pose})
		}
	}
	s.state.Mapped = from
	s.state.Storeys = nil
	for _, storey := range storeys {
		stood := storey.Stations
		storey.Stations = []int{}
		for _, st := range s.trusted {
			if slices.Contains(stood, cmp.Or(standIns[st.Number], st.Number)) {
				storey.Stations = append(storey.Stations, st.Number)
			}
		}
		s.state.Storeys = append(s.state.Storeys, storey)
	}
	return nil
}

// choose returns the stations to draw from and, by the number of each other one, a chosen one on its floor.
func choose(stations []station.Placed) (chosen []station.Placed, standIns map[int]int) {
	const newsCells = 4 // half a metre of wall; stray patches at corners make fewer
	patches := 0
	for _, st := range stations {
		patches += len(st.Patches)
	}
	if patches <= mapPatches {
		return stations, nil
	}
	standIns = map[int]int{}
	seen := wallsSeen{}
	for _, st := range stations {
		news := seen.news(st)
		if other, found := neighbour(st, chosen); found && len(news) < newsCells {
			standIns[st.Number] = other.Number
			continue
		}
		chosen = append(chosen, st)
		seen.merge(news)
	}
	return chosen, standIns
}

// wallsSeen holds the sightings of wall in each cell of the plan.
type wallsSeen map[[2]int32][]sighting

// sighting is the way that a piece of wall faces, and the height of the station that saw it.
type sighting struct {
	normal geom.XY
	fromZ  float64
}

// repeats reports whether two sightings in one cell are from one floor, and not of the two sides of a wall.
func (s sighting) repeats(other sighting) bool {
	return math.Abs(s.fromZ-other.fromZ) < sameFloorM && s.normal.Dot(other.normal) > -0.5
}

// news returns the wall that a station saw well, and no earlier one did.
func (seen wallsSeen) news(st station.Placed) wallsSeen {
	const cellM, wellM = 0.15, 20.0
	news, move, low := wallsSeen{}, st.Pose.Motion(), lowestWall(st.Station)
	for i := range st.Patches {
		p := &st.Patches[i]
		if own := p.Position(); own.Z < low || p.Surface() == 0 || !p.Upright() || own.Dot(own) > wellM*wellM {
			continue
		}
		cell := move.Point(p.Position()).XY().Cell(cellM)
		if s := (sighting{move.Direction(p.Normal()).XY(), st.Pose.Shift.Z}); !seen.holds(cell, s) {
			news.add(cell, s)
		}
	}
	return news
}

func (seen wallsSeen) holds(cell [2]int32, s sighting) bool {
	return slices.ContainsFunc(seen[cell], s.repeats)
}

func (seen wallsSeen) add(cell [2]int32, s sighting) {
	if !seen.holds(cell, s) {
		seen[cell] = append(seen[cell], s)
	}
}

// merge takes in the cells round the news too, since another scan's patches of that wall fall a little differently.
func (seen wallsSeen) merge(news wallsSeen) {
	for cell, sightings := range news {
		for i := range int32(9) {
			near := [2]int32{cell[0] + i%3 - 1, cell[1] + i/3 - 1}
			seen[near] = append(seen[near], sightings...)
		}
	}
}

// lowestWall returns the height over a scanner above which what stands upright is wall, and not furniture.
func lowestWall(st *station.Station) float64 {
	const belowCeilingM, mostM = 0.5, 1.0
	var ceiling []float64
	st.Within(geom.Bounds{}.Grown(1), func(p *station.Patch) {
		if p.Level() && p.Normal().Z < 0 {
			ceiling = append(ceiling, p.Position().Z)
		}
	})
	return min(geom.Median(ceiling)-belowCeilingM, mostM)
}

// neighbour returns the nearest of some stations that stood on the same floor, and like it indoors or out.
func neighbour(st station.Placed, among []station.Placed) (nearest station.Placed, found bool) {
	within, indoors := 15.0, st.Indoors()
	for _, other := range among {
		apart := other.Pose.Shift.Sub(st.Pose.Shift)
		if apart.Len() < within && math.Abs(apart.Z) < sameFloorM && other.Indoors() == indoors {
			nearest, within, found = other, apart.Len(), true
		}
	}
	return nearest, found
}
