package wall

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Walls that stand one above the other are one line in plan, and are told apart by who saw them. No station sees
// through a floor, so what the stations of two storeys saw of a stretch does not overlap in height, whereas on a facade
// or in a stairwell it does. This needs no floor plan, and holds before the other storey has been scanned.

// Heights returns from where up to where a face is on the storey of its own height. The face must name its side.
// An end is infinite if no other storey was seen beyond it, and both are if the face has no height.
func Heights(face report.Face, stations []station.Placed) report.Span {
	return look(face, stations).storey()
}

// strip is the heights between which one station saw one column of a face.
type strip struct {
	station int
	heights report.Span
}

// strips returns them by column.
func (v view) strips() [][]strip {
	columns := make([][]strip, v.columns())
	for _, h := range v.hits { // which come station by station
		strips := columns[h.column]
		if len(strips) == 0 || strips[len(strips)-1].station != h.station {
			columns[h.column] = append(strips, strip{h.station, report.Span{h.z, h.z}})
			continue
		}
		last := &strips[len(strips)-1].heights
		*last = report.Span{min(last[0], h.z), max(last[1], h.z)}
	}
	return columns
}

func (v view) storey() report.Span {
	if v.face.ZM == nil {
		return report.AnyHeight()
	}
	return v.storeyAt(*v.face.ZM)
}

func (v view) storeyAt(z float64) report.Span {
	onStorey := map[int]bool{}
	for _, i := range v.witnesses() {
		onStorey[i] = v.stations[i].OnStoreyAt(z)
	}
	var own []report.Span       // of each column that was seen from this storey
	var tops, bottoms []float64 // of each column that was seen on a storey below, and on one above
	for _, strips := range v.strips() {
		reach := report.Span{math.Inf(1), math.Inf(-1)}
		for _, s := range strips {
			if onStorey[s.station] || s.heights.Holds(z) {
				reach = report.Span{min(reach[0], s.heights[0]), max(reach[1], s.heights[1])}
			}
		}
		apart := report.AnyHeight()
		for _, s := range strips {
			switch {
			case s.heights[0] <= reach[1] && s.heights[1] >= reach[0]:
			case s.heights[1] < z:
				apart[0] = max(apart[0], s.heights[1])
			default:
				apart[1] = min(apart[1], s.heights[0])
			}
		}
		own = append(own, reach)
		tops = append(tops, apart[0])
		bottoms = append(bottoms, apart[1])
	}
	return report.Span{parting(tops, 1, own), parting(bottoms, -1, own)}
}

// parting returns the height at which another storey's columns end, going up (1) or down (−1) to this one. Their ends
// are infinite where there is none. So is the result, if they are few or far more columns run on past them.
func parting(ends []float64, way float64, own []report.Span) float64 {
	const (
		fewest      = 3   // columns; fewer are a glimpse through a hatch
		mostRunOn   = 3   // for each that ends, as in a stairwell at one end of a wall
		nearestEnds = 0.4 // beyond the median, since furniture hides the others'
	)
	none := math.Inf(-int(way))
	ends = slices.DeleteFunc(ends, func(end float64) bool { return end == none })
	if len(ends) < fewest {
		return none
	}
	z := geom.Quantile(ends, 0.5+way*nearestEnds) + way*station.PatchSize
	runOn := 0
	for _, heights := range own {
		if heights.Holds(z - 3*way*station.PatchSize) {
			runOn++
		}
	}
	if runOn > mostRunOn*len(ends) {
		return none
	}
	return z
}

// witnesses returns the indices of the stations that saw any of the face.
func (v view) witnesses() (indices []int) {
	for _, h := range v.hits {
		if len(indices) == 0 || indices[len(indices)-1] != h.station {
			indices = append(indices, h.station)
		}
	}
	return indices
}

// storey is a part of a face, and the height of a scanner that stood before it.
type storey struct {
	eye, top float64
}

// storeys returns those that the face was seen on, from the lowest. The last one's top is infinite.
func (v view) storeys() (found []storey) {
	var eyes []float64
	for _, i := range v.witnesses() {
		eyes = append(eyes, v.stations[i].Pose.Shift.Z)
	}
	slices.Sort(eyes)
	for _, eye := range eyes {
		if len(found) == 0 || eye > found[len(found)-1].top {
			found = append(found, storey{eye, v.storeyAt(eye)[1]})
		}
	}
	if len(found) > 0 {
		found[len(found)-1].top = math.Inf(1)
	}
	return found
}

// floors returns how many the stations stood on.
func floors(stations []station.Placed) (count int) {
	stations = slices.SortedFunc(slices.Values(stations), func(a, b station.Placed) int {
		return cmp.Compare(a.Pose.Shift.Z, b.Pose.Shift.Z)
	})
	var last station.Placed
	for i, s := range stations {
		if i == 0 || s.Over(last) {
			count++
			last = s
		}
	}
	return count
}

// byStorey replaces each run that several storeys share with the runs of each of them.
func (c *columns) byStorey(runs []run, stations []station.Placed) (parted []run) {
	storeys := make([][]storey, len(runs))
	parts := make([][]*columns, len(runs))
	for i, r := range runs {
		if r.length() >= minLength {
			storeys[i] = look(report.Face{From: r.from, To: r.to, Side: report.Right}, stations).storeys()
		}
		if len(storeys[i]) < 2 {
			parted = append(parted, r)
			continue
		}
		for range storeys[i] {
			parts[i] = append(parts[i], newColumns())
		}
	}
	eachUpright(stations, func(at geom.Vec, normal geom.XY) {
		col := c.find(at.XY(), normal)
		if col == nil || col.run == noRun || parts[col.run] == nil {
			return
		}
		on := slices.IndexFunc(storeys[col.run], func(s storey) bool { return at.Z < s.top })
		parts[col.run][on].add(at, normal)
	})
	for _, part := range slices.Concat(parts...) {
		parted = append(parted, part.runs()...)
	}
	return parted
}
