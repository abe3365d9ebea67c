package gauge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Lengths, in metres.
const (
	defaultFloorRadiusM = 10
	floorCellM          = 0.1
	floorBandM          = 0.15 // the floor is sought this near to its first plane
	floorStepM          = 0.01 // a greater step between two cells parts the floor from something else
	floorSoughtM        = 2    // round the point; wider than the blind spot beneath a scanner
)

// floor is a floor in cells, in a frame whose origin is at origin.
type floor struct {
	*geom.Grid[floorCell]
	origin   geom.Vec
	cells    []int // of the floor itself
	stations []report.Station
	sigma    float64 // of a cell's height, from how far the stations disagree
}

type floorCell struct {
	height mean
	on     bool // it is part of the floor
	other  bool // something stands on it
	smooth float64
}

// sighting is one station's points in one cell.
type sighting struct {
	height    mean // above the first plane
	low, high float64
}

// onlyFloor returns the plane of the floor at a place in plan: that of the nearest station, unless the nearest one
// that stood on another storey saw a floor there too.
func (s Survey) onlyFloor(ctx context.Context, at geom.XY) (geom.Plane, error) {
	const storeyM = 2.0
	stations := s.near(at, at, 0)
	if len(stations) == 0 {
		return geom.Plane{}, refuse("no floor was seen within %d m of %s", floorSoughtM, place(at))
	}
	z := stations[0].Pose().Shift.Z
	plane, err := s.findFloor(ctx, at.At(z), false)
	i := slices.IndexFunc(stations, func(st report.Station) bool { return math.Abs(st.Pose().Shift.Z-z) > storeyM })
	if err != nil || i < 0 {
		return plane, err
	}
	other, err := s.findFloor(ctx, at.At(stations[i].Pose().Shift.Z), false)
	switch {
	case errors.As(err, new(Refusal)):
		return plane, nil
	case err == nil && math.Abs(other.Centre.Z-plane.Centre.Z) > storeyM:
		const text = "there are floors at z = %.2f and %.2f m there; give the first point the height of the one meant"
		return plane, refuse(text, min(plane.Centre.Z, other.Centre.Z), max(plane.Centre.Z, other.Centre.Z))
	}
	return plane, err
}

// findFloor returns the plane of the floor near a point, whose z is the floor's if it has a height, or else a scanner's.
func (s Survey) findFloor(ctx context.Context, at geom.Vec, hasHeight bool) (geom.Plane, error) {
	const mostStations, mostTilt = 6, 10 * geom.Degree
	stations := s.near(at.XY(), at.XY(), 0)
	low, high := -2.5, -0.3 // below a scanner
	if hasHeight {
		low, high = -snapM, snapM
	}
	stations = slices.DeleteFunc(stations, func(st report.Station) bool {
		above := st.Pose().Shift.Z - at.Z
		return above < high || above > 2.5-low/5
	})
	var spots []spot
	for i, st := range stations[:min(len(stations), mostStations)] {
		var kept thinned
		err := s.each(ctx, st, geom.Pose{Shift: at}, func(p geom.Vec) {
			if p.Z >= low && p.Z <= high && p.XY().Len() < floorSoughtM {
				kept.add(p)
			}
		})
		if err != nil {
			return geom.Plane{}, err
		}
		for _, p := range kept.points {
			spots = append(spots, spot{p, i})
		}
	}
	levels := slices.DeleteFunc(findFacets(spots, floorCellM/2), func(f facet) bool {
		return math.Abs(f.Normal.Z) < math.Cos(mostTilt) || f.Width < 2*floorCellM
	})
	if len(levels) == 0 {
		return geom.Plane{}, refuse("no floor was seen within %d m of %s", floorSoughtM, place(at.XY()))
	}
	// The lowest is the floor, and the others are tables and beds; unless a height says which is meant.
	rank := func(f facet) float64 {
		if hasHeight {
			return math.Abs(f.Distance(geom.Vec{}))
		}
		return f.Centre.Z
	}
	plane := slices.MinFunc(levels, func(a, b facet) int { return cmp.Compare(rank(a), rank(b)) }).Plane
	plane.Centre = plane.Centre.Add(at)
	return plane, nil
}

// readFloor gathers the floor that is in one piece with a point, among the cells that are wanted.
func (s Survey) readFloor(
	ctx context.Context,
	plane geom.Plane,
	at geom.XY,
	radius float64,
	wanted func(geom.XY) bool,
) (*floor, error) {
	slope := plane.Normal.XY().Scale(-1 / plane.Normal.Z)
	fl := &floor{
		Grid:   geom.GridOver[floorCell](geom.Bounds{}.Grown(radius), floorCellM),
		origin: at.At(plane.Centre.Z + slope.Dot(at.Sub(plane.Centre.XY()))),
	}
	var seen []map[int]sighting
	all := make([]sighting, len(fl.Cells))
	for _, st := range s.near(at, at, radius) {
		if st.Pose().Shift.Z < fl.origin.Z+floorBandM { // it is on a storey below
			continue
		}
		clear(all)
		err := s.each(ctx, st, geom.Pose{Shift: fl.origin}, func(p geom.Vec) {
			height := p.Z - slope.Dot(p.XY())
			if math.Abs(height) >= floorBandM {
				return
			}
			if i, inside := fl.Index(p.XY()); inside {
				all[i].add(height)
			}
		})
		if err != nil {
			return nil, err
		}
		seen = append(seen, sighted(all))
		fl.stations = append(fl.stations, st)
	}
	fl.merge(seen)
	fl.keepPiece(wanted)
	if len(fl.cells) < 100 {
		return nil, refuse("less than 1 m² of clear floor was seen round %s", place(at))
	}
	fl.keepStations(seen)
	for _, i := range fl.cells {
		fl.Cells[i].smooth = fl.smoothed(i) + slope.Dot(fl.Centre(i))
	}
	return fl, nil
}

// sighted returns the cells that have points.
func sighted(all []sighting) map[int]sighting {
	cells := map[int]sighting{}
	for i, s := range all {
		if s.height.n > 0 {
			cells[i] = s
		}
	}
	return cells
}

func (s *sighting) add(height float64) {
	if s.height.n == 0 {
		s.low, s.high = height, height
	}
	s.low, s.high = min(s.low, height), max(s.high, height)
	s.height.add(height)
}

// merge adds up the stations' sightings, the nearest first. Each is first lifted to agree with those before
// it, so that the edge of what a station saw does not show as a step in the floor.
func (fl *floor) merge(seen []map[int]sighting) {
	const roughM, leastOverlap = 0.025, 20 // from the lowest point of a cell to the highest; cells
	var disagreements []float64
	for _, cells := range seen {
		var offsets []float64
		for i, s := range cells {
			c := &fl.Cells[i]
			c.other = c.other || s.high-s.low > roughM
			if c.height.n > 0 && !c.other {
				offsets = append(offsets, c.height.value()-s.height.value())
			}
		}
		var lift float64
		if len(offsets) >= leastOverlap {
			lift = geom.Median(offsets)
			for _, offset := range offsets {
				disagreements = append(disagreements, math.Abs(offset-lift))
			}
		}
		for i, s := range cells {
			fl.Cells[i].height.sum += s.height.sum + lift*s.height.n
			fl.Cells[i].height.n += s.height.n
		}
	}
	fl.sigma = madToSigma * geom.Median(disagreements) / math.Sqrt2
}

// madToSigma takes a median absolute deviation to the standard deviation of normal scatter.
const madToSigma = 1.483

// keepPiece marks the floor: the cells that join those near the origin with no step, and that nothing stands beside.
func (fl *floor) keepPiece(wanted func(geom.XY) bool) {
	isClear := func(i int) bool {
		clear := fl.Cells[i].height.n > 0 && wanted(fl.Centre(i))
		if clear {
			fl.Around(i, 1, func(j int) { clear = clear && !fl.Cells[j].other })
		}
		return clear
	}
	joined := func(i, j int) bool {
		return math.Abs(fl.Cells[i].height.value()-fl.Cells[j].height.value()) < floorStepM
	}
	most := 0
	for _, region := range fl.Regions(isClear, joined) {
		close := 0
		for _, i := range region {
			if fl.Centre(i).Len() < floorSoughtM && math.Abs(fl.Cells[i].height.value()) < 2*floorStepM {
				close++
			}
		}
		if close > most {
			most, fl.cells = close, region
		}
	}
	for _, i := range fl.cells {
		fl.Cells[i].on = true
	}
}

// keepStations leaves out those that saw none of the floor.
func (fl *floor) keepStations(seen []map[int]sighting) {
	var kept []report.Station
	for k, st := range fl.stations {
		if slices.ContainsFunc(fl.cells, func(i int) bool { return seen[k][i].height.n > 0 }) {
			kept = append(kept, st)
		}
	}
	fl.stations = kept
}

// smoothed returns a cell's height, with its neighbours' points if its own are too few to quiet the noise.
func (fl *floor) smoothed(i int) float64 {
	const enough, furthest = 20, 2
	var height mean
	for reach := 0; reach <= furthest && height.n < enough; reach++ {
		height = mean{}
		fl.Around(i, reach, func(j int) {
			if c := fl.Cells[j]; c.on {
				height.sum += c.height.sum
				height.n += c.height.n
			}
		})
	}
	return height.value()
}
