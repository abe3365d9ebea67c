package gauge

import (
	"cmp"
	"context"
	"fmt"
	"image/color"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// Lengths, in metres.
const (
	defaultDepthM = 2
	// A wall is looked at from this far in front, to this far behind its face, and this far past its ends.
	beforeWallM, behindWallM, pastWallM = 0.3, 0.5, 0.1
)

func (s Survey) elevation(ctx context.Context, r Request) (finding, error) {
	face, err := s.face(r)
	if err != nil {
		return finding{}, err
	}
	depthM := cmp.Or(r.DepthM, defaultDepthM)
	heights := report.AnyHeight()
	if r.WallID != "" {
		heights = s.storeyOf(face)
		depthM = beforeWallM + cmp.Or(r.DepthM, behindWallM)
		before := face.Outward().Scale(beforeWallM)
		face.From, face.To = face.At(-pastWallM).Add(before), face.At(face.Length()+pastWallM).Add(before)
	}
	f := finding{marks: []geom.XY{face.From, face.To}}
	length := face.Length()
	view := relief{max(finestCellM/2, length/mostAcross), map[[2]int32]float32{}}
	for _, st := range s.near(face.From, face.To, depthM) {
		seen := false
		eye := cutFrame(face).To(st.Pose()).Shift.Y
		err := s.each(ctx, st, cutFrame(face), func(p geom.Vec) {
			// A station that stands beyond a point saw the back of what the view shows.
			if p.Y >= max(0, eye) && p.Y <= depthM && p.X >= 0 && p.X <= length && heights.Holds(p.Z) {
				seen = true
				view.put(geom.XY{p.X, p.Z}.Cell(view.cellM), float32(p.Y))
			}
		})
		if err != nil {
			return f, err
		}
		if seen {
			f.Stations = append(f.Stations, st.Station)
		}
	}
	view = view.filled()
	view.closeGaps()
	lines := view.lines()
	if len(lines) == 0 {
		const text = "next to nothing was scanned within %g m to the left of that line, going from the first point"
		return f, refuse(text, depthM)
	}
	f.Title = fmt.Sprintf("Elevation from A %s to B %s", place(face.From), place(face.To))
	f.Notes = []string{"Darker is further away. What no station saw is left blank."}
	f.drawCut(face, view.cellM, outline{lines: lines}, func(p geom.XY) color.RGBA {
		depth, seen := view.depth[p.Cell(view.cellM)]
		if !seen {
			return diagram.Paper
		}
		return blend(diagram.Mist, diagram.Slate, float64(depth)/depthM)
	})
	return f, nil
}

// storeyOf returns the heights between the walls that stand under and over a wall's face.
func (s Survey) storeyOf(face report.Face) report.Span {
	const clearM = 0.1 // of the other wall's floor or ceiling
	heights, line := report.AnyHeight(), report.Face{From: face.From, To: face.To, Side: face.Side}
	for _, w := range s.Registration.Walls {
		start, end, inLine := wall.Project(w, line)
		switch {
		case !inLine || min(end, face.Length())-max(start, 0) < 1 || w.OnStoreyOf(face):
		case w.ZM[1] < *face.ZM:
			heights[0] = max(heights[0], w.ZM[1]+clearM)
		default:
			heights[1] = min(heights[1], w.ZM[0]-clearM)
		}
	}
	return heights
}
