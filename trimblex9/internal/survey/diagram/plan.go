package diagram

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Plan draws what the stations saw from above: ground and clutter in grey, wall points by their spacing,
// and over them the walls with their ids. It shows only what lies between two heights.
func Plan(m Map, heights report.Span, stations []station.Placed) image.Image {
	const leastM = 0.3 // of a wall's height; less is the edge of another storey's
	m.Registration.Walls = slices.DeleteFunc(slices.Clone(m.Registration.Walls), func(w report.Wall) bool {
		return min(w.ZM[1], heights[1])-max(w.ZM[0], heights[0]) < leastM
	})
	keys := m.stationKeys()
	for i, class := range SpacingClasses {
		text := fmt.Sprintf("%g mm", class.MaxMM)
		switch {
		case i == 0:
			text = "wall points up to " + text + " apart"
		case class.MaxMM == 0:
			text = "more"
		}
		keys = append(keys, Key{canvas.Pen{Color: class.Color, Width: 14}, text})
	}
	s := m.sheet(keys, true)
	s.Shade(s.points(stations, heights))
	s.grid(5, rgb(0xc5ccd3))
	s.Line(canvas.Pen{Color: Ink, Width: 2}, append(m.walls(report.Building), m.walls(report.LowWall)...)...)
	s.Line(foliageKey.Pen, m.Layout.Foliage...)
	m.annotate(s)
	plates := newDrawing(0, 0) // over every leader
	for _, w := range m.Registration.Walls {
		s.wallID(w, plates)
	}
	s.shapes = append(s.shapes, plates.shapes...)
	return s.Finish().Image()
}

// wallID puts an id on its wall, like a road's number, or beside a short one with a leader.
func (s *Sheet) wallID(w report.Wall, plates *Drawing) {
	font, name := canvas.Font{Size: 24, Bold: true, Color: Paper}, []string{w.WallID}
	size := s.blockSize(font, name).Add(geom.XY{10, 0})
	plate := func(box geom.Bounds) {
		plates.Fill(Ink, ring(box))
		plates.block(font, box.Centre(), name)
	}
	for _, share := range []float64{0.5, 0.35, 0.65, 0.2, 0.8} {
		if box := boxAt(s.At(w.Face().At(share*w.LengthM)), size); w.LengthM*s.scale > 2*size[0] && s.free(box) {
			s.taken = append(s.taken, box.Grown(4))
			plate(box)
			return
		}
	}
	anchor, way := s.At(w.Face().At(w.LengthM/2)), w.Face().Outward()
	if !s.frame.Holds(anchor) {
		return
	}
	if box, ok := s.place(anchor, geom.XY{way[0], -way[1]}, size, 16, 130); ok {
		s.Stroke(canvas.Pen{Color: Ink, Width: 1.5}, path(anchor, nearestIn(box, anchor)))
		s.Fill(Ink, canvas.Circle(pt(anchor), 4))
		s.ink(anchor, nearestIn(box, anchor))
		plate(box)
	}
}

// points returns the colour of each position: that of the most telling thing seen there.
func (s *Sheet) points(stations []station.Placed, heights report.Span) func(geom.XY) color.RGBA {
	const ground, clutter, walls = 1, 2, 3
	colors := []color.RGBA{Paper, rgb(0xe9ecef), rgb(0xb4bcc5)}
	for i := range SpacingClasses {
		colors = append(colors, SpacingClasses[len(SpacingClasses)-1-i].Color)
	}
	var bounds geom.Bounds
	bounds.Add(s.position(s.frame.Min))
	bounds.Add(s.position(s.frame.Max))
	grid := geom.GridOver[uint8](bounds, 1/s.scale)
	for _, st := range stations {
		indoors := st.Indoors()
		st.Each(func(p *station.Patch, at, normal geom.Vec) {
			if at.Z < heights[0] || at.Z > heights[1] {
				return
			}
			i, ok := grid.Index(at.XY())
			if !ok || p.Level() && normal.Z < 0 || indoors && p.Position().Z > 0.45 { // ceilings, beams and ducts
				return
			}
			rank, radius := uint8(ground), 0.7*station.PatchSize*s.scale
			switch {
			case p.Upright() && p.Kind() == station.Flat:
				rank, radius = uint8(walls+len(SpacingClasses)-1-ClassOf(st.Spacing(p))), min(8, max(3, radius))
			case p.Kind() != station.Sparse && !p.Level():
				rank = clutter
			}
			radius = max(radius, 1)
			grid.Around(i, int(radius), func(j int) {
				if x, y := j%grid.W-i%grid.W, j/grid.W-i/grid.W; grid.Cells[j] < rank && float64(x*x+y*y) <= radius*radius+1 {
					grid.Cells[j] = rank
				}
			})
		})
	}
	return func(p geom.XY) color.RGBA {
		if rank := grid.At(p); rank != nil {
			return colors[*rank]
		}
		return Paper
	}
}
