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
		FloorUncertaintyMM: millimetres(largest.floor.error),
		Openings:           r.apertures(),
		Stairs:             []report.Flight{},
		OtherWalls:         r.otherWalls(),
	}
	for _, v := range s.views {
		if s.holds(v) && s.isIndoors(v) {
			out.Stations = append(out.Stations, v.Number)
		}
	}
	for _, one := range s.rooms {
		out.Rooms = append(out.Rooms, r.room(one))
		for _, f := range one.flights {
			foot, head := r.place(f.at(f.run[0])), r.place(f.at(f.run[1]))
			out.Stairs = append(out.Stairs, report.Flight{Foot: foot, Head: head, WidthM: geom.Round(f.widthM, 1)})
		}
	}
	return out
}

// isIndoors reports whether a station stood in a room or a doorway, or at least under a ceiling.
func (s *storey) isIndoors(v *view) bool {
	return v.isRoofed || slices.ContainsFunc(s.rooms, func(r *room) bool { return geom.Inside(v.at.XY(), r.polygon()...) })
}

// leaf looks on both sides of the wall.
func (r reporter) leaf(o *opening) *[2]geom.XY {
	for _, other := range r.openings {
		if other != o && !o.isBackOf(other) {
			continue
		}
		if leaf, found := r.openLeaf(other); found {
			return &[2]geom.XY{r.place(leaf[0]), r.place(leaf[1])}
		}
	}
	return nil
}

// roomBehind returns the room on the other side of an opening's wall, or nil.
func (s *storey) roomBehind(o *opening) *room {
	const pastM = 0.05
	depth := s.depthOf(o)
	for _, r := range s.rooms {
		if depth != nil && geom.Inside(o.middle().Sub(o.front().Scale(*depth+pastM)), r.polygon()...) {
			return r
		}
	}
	return nil
}

// depthOf returns the thickness of the wall at an opening, or nil if its other face was not seen there.
func (s *storey) depthOf(o *opening) (depth *float64) {
	for _, w := range s.walls {
		along := w.along(o.middle())
		thickness, ok := o.backOf(w.line, o.middle())
		if ok && overlap(w.span, span{along, along}) > -o.width().value && (depth == nil || thickness < *depth) {
			depth = new(metres(thickness))
		}
	}
	return depth
}

func (r reporter) place(p geom.XY) geom.XY {
	p = p.Add(r.origin.XY())
	return geom.XY{metres(p[0]), metres(p[1])}
}

func (r reporter) nameOf(one *room) string {
	return fmt.Sprintf("%d.%02d", r.number, slices.Index(r.rooms, one)+1)
}

func (r reporter) room(one *room) report.Room {
	size := one.area()
	out := report.Room{
		Name:                r.nameOf(one),
		Enclosed:            one.isEnclosed(),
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
	var areaError float64
	for i, sides := range one.rings {
		var corners []geom.XY
		for k, e := range sides {
			corners = append(corners, r.place(e.from))
			areaError += e.length() * e.errorM
			before, after := sides[(k+len(sides)-1)%len(sides)], sides[(k+1)%len(sides)]
			out.Walls = append(out.Walls, r.wall(e, errorBetween(before, after)))
		}
		if i == 0 {
			out.Outline = corners
		} else {
			out.Holes = append(out.Holes, corners)
		}
	}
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

// errorBetween is the uncertainty of the distance between two sides. Unless one station saw both, it includes that of
// the stations' places.
func errorBetween(a, b *side) float64 {
	var apart []float64
	for _, v := range a.seenBy() {
		for _, w := range b.seenBy() {
			if v == w {
				return math.Hypot(a.errorM, b.errorM)
			}
			apart = append(apart, math.Hypot(v.ErrorM, w.ErrorM))
		}
	}
	if apart == nil {
		return math.Hypot(a.errorM, b.errorM)
	}
	return math.Hypot(math.Hypot(a.errorM, b.errorM), slices.Min(apart))
}

// unseenOf returns the stretches of a side that are neither wall that was seen, nor an opening.
func (s *storey) unseenOf(e *side) []span {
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

// thicknessOf measures a side against the longest face behind it, and returns the stretches that have such a face.
func (s *storey) thicknessOf(e *side) (thickness estimate, backed []span) {
	const leastM, sameM, partitionM = 0.3, 0.05, 0.5
	if e.walls == nil {
		return thickness, nil
	}
	own := lineThrough(e.from, e.to)
	type back struct {
		span
		thickness float64
		wall      *wall
	}
	var backs []back
	for _, w := range s.walls {
		along := spanOf(own.along(w.at(w.span[0])), own.along(w.at(w.span[1])))
		shared := span{max(along[0], 0), min(along[1], e.length())}
		if t, ok := e.backOf(w.line, own.at((shared[0]+shared[1])/2)); ok && shared.Length() > min(leastM, e.length()/2) {
			backs = append(backs, back{shared, t, w})
		}
	}
	if backs == nil {
		return thickness, nil
	}
	longest := slices.MinFunc(backs, byDescending(func(b back) float64 { return b.Length() }))
	other := &side{
		line:  longest.wall.line,
		walls: []*wall{longest.wall},
		from:  own.at(longest.span[1]),
		to:    own.at(longest.span[0]),
	}
	other.fit()
	thickness = estimate{
		-other.before(own.at((longest.span[0] + longest.span[1]) / 2)),
		errorBetween(e, other),
	}
	slices.SortFunc(backs, byDescending(func(b back) float64 { return -b.span[0] }))
	for _, b := range backs {
		switch last := len(backed) - 1; {
		case math.Abs(b.thickness-longest.thickness) > sameM:
		case last >= 0 && b.span[0]-backed[last][1] < partitionM: // a wall that meets it hides that much
			backed[last][1] = max(backed[last][1], b.span[1])
		default:
			backed = append(backed, b.span)
		}
	}
	if backed[0][0] < partitionM {
		backed[0][0] = 0
	}
	if last := &backed[len(backed)-1]; e.length()-last[1] < partitionM {
		last[1] = e.length()
	}
	return thickness, backed
}

// apertures gives each opening once, from the side where it was measured better.
func (r reporter) apertures() []report.Aperture {
	out := []report.Aperture{}
	numbers := map[report.ApertureKind]int{}
	doubt := func(o *opening) float64 {
		if !o.isDoor { // from the foot of a step, a door looks like a window
			return 1 + o.width().error + o.height().error
		}
		return o.width().error + o.height().error
	}
	for i, o := range r.openings {
		rooms := []string{r.nameOf(o.room)}
		if k := slices.IndexFunc(r.openings, o.isBackOf); k >= 0 {
			other := r.openings[k]
			if doubt(other) < doubt(o) || doubt(other) == doubt(o) && k < i {
				continue
			}
		}
		if behind := r.roomBehind(o); behind != nil {
			rooms = append(rooms, r.nameOf(behind))
		}
		kind, letter := report.Window, "W"
		if o.isDoor {
			kind, letter = report.Door, "D"
		}
		numbers[kind]++
		out = append(out, report.Aperture{
			Name:                fmt.Sprintf("%s%d.%02d", letter, r.number, numbers[kind]),
			Kind:                kind,
			Leaf:                r.leaf(o),
			Shut:                o.isDoor && o.leafM > 0,
			DepthM:              r.depthOf(o),
			Rooms:               slices.Compact(rooms),
			Place:               r.place(o.middle()),
			From:                r.place(o.at(o.extent()[0])),
			To:                  r.place(o.at(o.extent()[1])),
			WidthM:              metres(o.width().value),
			WidthUncertaintyMM:  millimetres(o.width().error),
			HeightM:             metres(o.height().value),
			HeightUncertaintyMM: millimetres(o.height().error),
			SillM:               metres(o.edges[sillEdge].value - o.room.floor.value),
			SillUncertaintyMM:   millimetres(math.Hypot(o.edges[sillEdge].error, o.room.floor.error)),
		})
	}
	return out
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
