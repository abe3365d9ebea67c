package floorplan

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func metres(v float64) float64      { return geom.Round(v, 4) + 0 }
func millimetres(m float64) float64 { return math.Ceil(10_000*m) / 10 }

// reporter turns a storey into its report, in the project frame.
type reporter struct {
	*storey
	number int
	origin geom.Vec
}

func (s *storey) report(number int, origin geom.Vec) report.Storey {
	r := reporter{s, number, origin}
	largest := slices.MinFunc(s.rooms, byDescending((*room).area))
	out := report.Storey{
		Storey:             number,
		FloorM:             metres(largest.floor.value + origin.Z),
		FloorUncertaintyMM: millimetres(math.Hypot(largest.floor.error, s.placeError(largest))),
		Openings:           r.apertures(),
		Stairs:             []report.Flight{},
		OtherWalls:         r.otherWalls(),
		LowWalls:           r.lowWalls(),
	}
	for _, v := range s.views {
		if s.holds(v) && s.isIndoors(v) {
			out.Stations = append(out.Stations, v.Number)
		}
	}
	for _, one := range s.rooms {
		out.Rooms = append(out.Rooms, r.room(one))
	}
	for _, f := range s.flights {
		foot, head := r.place(f.at(f.run[0])), r.place(f.at(f.run[1]))
		out.Stairs = append(out.Stairs, report.Flight{Foot: foot, Head: head, WidthM: geom.Round(f.widthM, 1)})
	}
	return out
}

// placeError is the uncertainty of the place of the surest station in a room.
func (s *storey) placeError(r *room) float64 {
	var errors []float64
	for _, v := range s.views {
		if slices.Contains(r.stations, v.Number) {
			errors = append(errors, v.ErrorM)
		}
	}
	if errors == nil {
		return 0
	}
	return slices.Min(errors)
}

// isIndoors reports whether a station stood in a room or a doorway, or at least under a ceiling.
func (s *storey) isIndoors(v *view) bool {
	return v.isRoofed || slices.ContainsFunc(s.rooms, func(r *room) bool { return geom.Inside(v.at.XY(), r.polygon()...) })
}

func (r reporter) place(p geom.XY) geom.XY {
	p = p.Add(r.origin.XY())
	return geom.XY{metres(p[0]), metres(p[1])}
}

func (r reporter) places(points []geom.XY) (placed []geom.XY) {
	for _, p := range points {
		placed = append(placed, r.place(p))
	}
	return placed
}

func (r reporter) nameOf(one *room) string {
	return fmt.Sprintf("%d.%02d", r.number, slices.Index(r.rooms, one)+1)
}

func (r reporter) room(one *room) report.Room {
	size := one.area()
	out := report.Room{
		Name:                r.nameOf(one),
		Enclosed:            one.isEnclosed() && (one.endsAtBeams || !r.isSeenPast(one)),
		AreaM2:              geom.Round(size, 3),
		FloorM:              metres(one.floor.value + r.origin.Z),
		HeightM:             metres(one.main.value),
		HeightUncertaintyMM: millimetres(one.main.error),
		VolumeM3:            geom.Round(size*one.mean.value, 2),
		Stations:            append([]int{}, one.stations...),
	}
	const unevenM = 0.25
	if one.extent.Length() > unevenM {
		out.HeightsM = &span{geom.Round(one.extent[0], 2), geom.Round(one.extent[1], 2)}
	}
	projections := r.projections(one)
	for _, corners := range projections {
		out.Projections = append(out.Projections, r.places(corners))
	}
	for _, v := range one.voids {
		out.Voids = append(out.Voids, r.places(v.corners))
	}
	for i, sides := range one.rings {
		corners := r.places(sides.corners())
		for k, e := range sides {
			before, after := sides[(k+len(sides)-1)%len(sides)], sides[(k+1)%len(sides)]
			out.Walls = append(out.Walls, r.wall(e, lengthError(before, after)))
		}
		if i == 0 {
			out.Outline = corners
		} else {
			out.Holes = append(out.Holes, corners)
		}
	}
	areaError := r.areaError(one, projections)
	out.AreaUncertaintyM2 = geom.Round(areaError, 3)
	out.VolumeUncertaintyM3 = geom.Round(areaError*one.mean.value+size*one.mean.error, 2)
	return out
}

func (r reporter) wall(e *side, lengthError float64) report.RoomWall {
	out := report.RoomWall{
		From:                r.place(e.from),
		To:                  r.place(e.to),
		LengthM:             metres(e.length()),
		LengthUncertaintyMM: millimetres(lengthError),
		Unseen:              rounded(r.unseenOf(e)),
	}
	if thickness, backed := r.thicknessOf(e); backed != nil {
		out.ThicknessM = new(metres(thickness.value))
		out.ThicknessUncertaintyMM = new(millimetres(thickness.error))
		out.Backed = rounded(backed)
	}
	return out
}

// unseenOf returns the stretches of a side that are neither wall that was seen, nor an opening.
func (s *storey) unseenOf(e *side) []span {
	if e.isRound {
		return nil
	}
	unseen := e.unseen(column.isWall)
	for _, o := range s.openings {
		if o.side == e {
			start := e.along(e.from)
			unseen = report.Less(unseen, span{o.extent()[0] - start, o.extent()[1] - start})
		}
	}
	return slices.DeleteFunc(unseen, func(gap span) bool { return gap.Length() < min(leastUnseenM, e.length()/2) })
}

func rounded(spans []span) []span {
	for i, s := range spans {
		spans[i] = span{geom.Round(s[0], 3), geom.Round(s[1], 3)}
	}
	return spans
}

// otherWalls returns what was seen of walls where they bound no room: columns, and rooms that were only glimpsed.
func (r reporter) otherWalls() [][2]geom.XY {
	const nearM = 0.25
	out := [][2]geom.XY{}
	var sides []*side
	for _, one := range r.rooms {
		sides = append(sides, one.sides()...)
	}
	for _, w := range r.walls {
		isLoose := func(x int) bool {
			along := w.edgeOf(x) + cellM/2
			at := w.at(along)
			onSide := func(e *side) bool {
				return math.Abs(e.before(at)) < jogM && overlap(e.extentOn(w.line), span{along, along}) > -nearM
			}
			return along > w.span[0] && along < w.span[1] && w.columns[x].stands() && !slices.ContainsFunc(sides, onSide)
		}
		for _, run := range runs(w.W, isLoose) {
			from, to := w.at(w.edgeOf(run[0])), w.at(w.edgeOf(run[1]))
			touches := func(e *side) bool { return e.isNear(from, nearM) || e.isNear(to, nearM) }
			// What is short and stands against a room's wall is a reveal, or the side of a tall cupboard.
			if length := from.Dist(to); length > leastPartitionM || length > nearM && !slices.ContainsFunc(sides, touches) {
				out = append(out, [2]geom.XY{r.place(from), r.place(to)})
			}
		}
	}
	return out
}
