package opening

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A door has no wall below it. So where a wall stands on a floor, what lies under the floor counts as wall, and a hole
// that reaches down to there has the floor for its lower edge.

// underFloorM is how far a face goes on below its floor: more than any margin that is asked for.
const underFloorM = 0.15

// floorBefore returns the height on a face of the floor before it, if one shows at the foot of the wall.
func (f frame) floorBefore(sample []geom.Vec, wall geom.Bounds) (y float64, ok bool) {
	const (
		lowestTripodM       = 0.8 // a desk or a counter is nearer to the scanner's height
		nearestM, furthestM = 0.05, 0.6
		footM               = 0.2 // a skirting board hides the wall's foot
		levelM              = 0.02
		fewest              = 20
	)
	var heights []float64
	for _, p := range sample {
		p = f.local(p)
		if p.Z > nearestM && p.Z < furthestM && p.X > wall.Min[0] && p.X < wall.Max[0] && math.Abs(p.Y-wall.Min[1]) < footM {
			heights = append(heights, p.Y)
		}
	}
	y = geom.Median(heights)
	level := geom.Quantile(heights, 0.7)-geom.Quantile(heights, 0.3) < levelM
	return y, len(heights) >= fewest && level && f.global(geom.XY{wall.Centre()[0], y}.At(0)).Z < -lowestTripodM
}

// closeFloor makes wall of every cell that holds the floor or lies below it.
func (f *face) closeFloor() {
	for i := range f.Cells {
		if f.Centre(i)[1]-f.Cell/2 < *f.floor {
			f.Cells[i] = cell{wall: 1}
		}
	}
}

// isDoor reports whether a hole reaches the floor.
func (f *face) isDoor(h hole) bool { return f.floor != nil && h.box.Min[1] < *f.floor+2*f.Cell }

// threshold locates the lower edge of a door, on the floor just before it.
func (s surround) threshold() (edge, bool) {
	const beforeM, fewest = 0.1, 12
	var outs []float64
	for _, p := range s.points {
		inLine := math.Abs(p.X-s.centre()[0]) < usedLength/2*s.box.Size()[0]
		if inLine && p.Z > -behind/2 && p.Z < beforeM && math.Abs(p.Y-s.box.Min[1]) < 2*s.cell+behind {
			outs = append(outs, -p.Y)
		}
	}
	spread := geom.Quantile(outs, 0.9) - geom.Quantile(outs, 0.1)
	return edge{geom.Median(outs), spread / 2}, len(outs) >= fewest
}
