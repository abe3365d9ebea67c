package plumb

import (
	"context"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

const (
	nearFace = 0.30 // m; points further from the face are no part of it
	feature  = 0.05 // m from the plane; a window, pipe or bush
	maxCells = 200_000
	thinCell = 0.15 // m; the cells of a scan whose points are 6 cm apart or more
)

// slope is a near-vertical plane: how far it stands out from a face's line, by distance along it and height.
type slope struct{ offset, along, lean float64 }

func (s slope) at(p geom.XY) float64 { return s.offset + s.along*p[0] + s.lean*p[1] }

// outward returns +1 if the face's open side is on its left, else −1.
func outward(face report.Face) float64 { return face.To.Sub(face.From).Unit().Cross(face.Outward()) }

// firstPlane fits the face's flat patches, and returns the bounds of the face and a size for its cells.
func firstPlane(face report.Face, stations []station.Placed) (plane slope, bounds geom.Bounds, cellSize float64) {
	var patches []geom.Vec
	var depths, spacings []float64
	side, storey := outward(face), wall.Heights(face, stations)
	for _, s := range stations {
		s.Along(face.From, face.To, nearFace, func(p *station.Patch, at, normal geom.Vec) {
			if p.Upright() && side*normal.Y > 0.7 && storey.Holds(at.Z) {
				patches, depths = append(patches, geom.Vec{X: at.X, Y: at.Z, Z: side * at.Y}), append(depths, side*at.Y)
				spacings = append(spacings, s.Spacing(p))
			}
		})
	}
	plane.offset = geom.Median(depths)
	for _, scale := range []float64{0.2, 0.1, 0.05, 0.02, 0.01, 0.01} {
		eq := geom.NewSystem(3)
		for _, p := range patches {
			eq.Observe([]float64{1, p.X, p.Y}, p.Z, damp(p.Z-plane.at(p.XY()), scale))
		}
		if x, ok := eq.Solve(); ok {
			plane = slope{x[0], x[1], x[2]}
		}
	}
	for _, p := range patches {
		bounds.Add(geom.XY{0, p.Y - station.PatchSize})
		bounds.Add(geom.XY{face.Length(), p.Y + station.PatchSize})
	}
	return plane, bounds, max(
		0.04,
		min(thinCell, 2.5*geom.Median(spacings)),
		math.Sqrt(bounds.Size()[0]*bounds.Size()[1]/maxCells),
	)
}

// damp is a weight that falls away for a residual beyond scale.
func damp(residual, scale float64) float64 {
	k := 1 + residual*residual/(scale*scale)
	return 1 / (k * k)
}

// sample is one station's points in one cell, as depths from the first plane.
type sample struct {
	cell, station int
	depth, spread float64
	count         float64
}

// surface is a face in cells, x along it and y up.
type surface struct {
	*geom.Grid[cell]
	first    slope
	samples  []sample
	stations int
}

type cell struct {
	depth, count float64 // from the fitted plane, over all stations
	wall         bool
	other        bool // something that is not the wall's surface was seen here
}

func gather(
	ctx context.Context,
	face report.Face,
	stations []station.Placed,
	open func(scanID string) station.Source,
) (*surface, error) {
	first, bounds, size := firstPlane(face, stations)
	s := &surface{Grid: geom.GridOver[cell](bounds, size), first: first, stations: len(stations)}
	type sums struct{ n, depth, squares float64 }
	cells, side := make([]sums, len(s.Cells)), outward(face)
	for k, st := range stations {
		clear(cells)
		move := geom.Pose{Turn: face.To.Sub(face.From).Angle(), Shift: face.From.At(0)}.To(st.Pose).Motion()
		err := open(st.ScanID)(ctx, func(points []geom.Vec) error {
			for j := range points {
				p := move.Point(points[j])
				at := geom.XY{p.X, p.Z}
				depth := side*p.Y - first.at(at)
				switch i, ok := s.Index(at); {
				case !ok || p.X > bounds.Max[0] || !(math.Abs(depth) < nearFace):
				case math.Abs(depth) > feature:
					s.Cells[i].other = true
				default:
					cells[i] = sums{cells[i].n + 1, cells[i].depth + depth, cells[i].squares + depth*depth}
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i, c := range cells {
			if mean := c.depth / c.n; c.n > 0 {
				s.samples = append(s.samples, sample{i, k, mean, math.Sqrt(max(0, c.squares/c.n-mean*mean)), c.n})
			}
		}
	}
	return s, nil
}

// merge sets each cell's depth to the mean of its samples' residuals.
func (s *surface) merge(residual func(sample) float64) {
	for i := range s.Cells {
		s.Cells[i].depth, s.Cells[i].count = 0, 0
	}
	for _, m := range s.samples {
		c := &s.Cells[m.cell]
		c.count += m.count
		c.depth += (residual(m) - c.depth) * m.count / c.count
	}
}

// separate tells the wall's surface from what is fixed to it. A bow or bulge runs on smoothly from the
// rest, and stays; trim, sills and pipes are cut off by a step, and go unless they are much of the face.
func (s *surface) separate() {
	var spreads, steps []float64
	for _, m := range s.samples {
		if m.count >= 3 {
			spreads = append(spreads, m.spread)
		}
	}
	straddling := max(0.003, 2.5*geom.Median(spreads))
	for _, m := range s.samples {
		s.Cells[m.cell].other = s.Cells[m.cell].other || m.spread > straddling
	}
	// A cell beside a fitting may hold a few of its points, too few to show as spread. In a thin scan
	// a cell holds only a few, so one on the fitting shows as a step, and the margin would leave no wall.
	var beside []int
	for i, c := range s.Cells {
		if c.other && s.Cell < thinCell {
			s.Around(i, 1, func(j int) { beside = append(beside, j) })
		}
	}
	for _, i := range beside {
		s.Cells[i].other = s.Cells[i].other || s.Cells[i].count > 0
	}
	usable := func(i int) bool { return s.Cells[i].count > 0 && !s.Cells[i].other }
	for i := range len(s.Cells) - s.W {
		if usable(i) && usable(i+s.W) {
			steps = append(steps, math.Abs(s.Cells[i].depth-s.Cells[i+s.W].depth))
		}
	}
	step := max(0.005, 5*geom.Median(steps))
	for _, region := range s.Regions(usable, func(i, j int) bool { return math.Abs(s.Cells[i].depth-s.Cells[j].depth) <= step }) {
		depths := make([]float64, len(region))
		for k, i := range region {
			depths[k] = s.Cells[i].depth
		}
		wall := math.Abs(geom.Median(depths)) < 2*step || 5*len(region) > len(steps)
		for _, i := range region {
			s.Cells[i].wall, s.Cells[i].other = wall, !wall
		}
	}
}
