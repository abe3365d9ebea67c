package next

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// landmark returns the nearest standing thing within 6 m of a spot: a tall post if there is one,
// else anything tall, else anything.
func (t *terrain) landmark(at geom.XY, view station.View) *report.Landmark {
	const within, tall = 6.0, 1.5
	var best *report.Landmark
	bestRank := 0
	for _, region := range t.Regions(func(i int) bool { return t.Cells[i].standing }, nil) {
		var extent geom.Bounds
		nearest, height := &t.Cells[region[0]], 0.0
		for _, i := range region {
			c := &t.Cells[i]
			extent.Add(c.extent.Min)
			extent.Add(c.extent.Max)
			height = max(height, c.top)
			if c.extent.Centre().Dist(at) < nearest.extent.Centre().Dist(at) {
				nearest = c
			}
		}
		size := extent.Grown(station.PatchSize / 2).Size()
		footprint := min(size[0]*size[1], float64(len(region))*t.Cell*t.Cell)
		mark := report.Landmark{
			XY: nearest.extent.Centre().
				Round(),
			DistanceM:   geom.Round(nearest.extent.Centre().Dist(at), 1),
			HeightM:     geom.Round(height, 1),
			FootprintM2: geom.Round(footprint, 2),
			Shape:       "mass",
			PreviewPx:   pixel(view, nearest.extent.Centre().At(nearest.level+min(nearest.top, 2)/2)),
		}
		rank := 1
		if footprint < 1 && size.Len() < 2 {
			mark.Shape = "post"
		}
		if height >= tall {
			rank = map[string]int{"mass": 2, "post": 3}[mark.Shape]
		}
		if mark.DistanceM <= within && (rank > bestRank || rank == bestRank && mark.DistanceM < best.DistanceM) {
			best, bestRank = &mark, rank
		}
	}
	return best
}

func pixel(view station.View, p geom.Vec) *[2]int {
	x, y, ok := view.Pixel(p)
	if !ok {
		return nil
	}
	return &[2]int{int(x), int(y)}
}
