package gauge

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/dxf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	sliceM      = 0.02 // a section holds the points this near to its plane
	finestCellM = 0.01
	mostAcross  = 2000 // cells
)

var sectionLeeway = leeway{band: 0.015, leastGap: 0.08, widestGap: 0.4}

// cutFrame has x along a face, y to its left, and z as the project has it.
func cutFrame(face report.Face) geom.Pose {
	return geom.Pose{Turn: face.To.Sub(face.From).Angle(), Shift: face.From.At(0)}
}

func (s Survey) section(ctx context.Context, r Request) (finding, error) {
	face, err := s.face(r)
	if err != nil {
		return finding{}, err
	}
	f := finding{marks: []geom.XY{face.From, face.To}}
	length := face.Length()
	cellM := max(finestCellM, length/mostAcross)
	cells := slab{}
	for _, st := range s.near(face.From, face.To, 0) {
		seen := false
		err := s.each(ctx, st, cutFrame(face), func(p geom.Vec) {
			if !(math.Abs(p.Y) <= sliceM && p.X >= 0 && p.X <= length) {
				return
			}
			seen = true
			key := geom.XY{p.X, p.Z}.Cell(cellM)
			if cells[key] == nil {
				cells[key] = new([3]mean)
			}
			cells[key][0].add(p.X)
			cells[key][1].add(p.Z)
			cells[key][2].add(p.Y)
		})
		if err != nil {
			return f, err
		}
		if seen {
			f.Stations = append(f.Stations, st.Station)
		}
	}
	if len(cells) < leastSpots {
		return f, refuse("next to nothing was scanned along that line")
	}
	lines, loose := trace(cells.onPlane(cellM), sectionLeeway)
	lines = joinCorners(lines, sectionLeeway.leastGap)
	f.Title = fmt.Sprintf("Section from A %s to B %s", place(face.From), place(face.To))
	f.Notes = []string{"What no station saw is left blank."}
	f.drawCut(face, cellM, outline{lines, loose}, nil)
	return f, nil
}

// outline is a drawing: x runs along its face from the start, and y is the project's z.
type outline struct {
	lines []segment
	loose []geom.XY
}

// drawCut gives a section or an elevation its record, its picture and its DXF. Shade may be nil.
func (f *finding) drawCut(face report.Face, cellM float64, o outline, shade func(geom.XY) color.RGBA) {
	var bounds geom.Bounds
	for _, line := range o.lines {
		bounds.Add(line[0])
		bounds.Add(line[1])
	}
	for _, p := range o.loose {
		bounds.Add(p)
	}
	low, high := bounds.Min[1], bounds.Max[1]
	bounds.Add(geom.XY{0, low})
	bounds.Add(geom.XY{face.Length(), high})
	slices.Sort(f.Stations)
	f.Cut = &report.Cut{
		From:   face.From.Round(),
		To:     face.To.Round(),
		ZM:     [2]float64{geom.Round(low, 3), geom.Round(high, 3)},
		CellMM: mm(cellM),
		Lines:  len(o.lines),
	}
	const text = "It is %.2f m long, and reaches from z = %.3f to %.3f m, in cells of %.0f mm."
	f.Notes = append(f.Notes, fmt.Sprintf(text, face.Length(), low, high, 1000*cellM))

	page := bounds.Grown(0.05 * bounds.Size().Len())
	page.Min[0] -= 0.06 * bounds.Size().Len() // for the grid's numbers
	sheet := diagram.NewSheet(page, diagram.Page{Title: f.Title, Notes: f.Lines()})
	if shade != nil {
		sheet.Shade(shade)
	}
	sheet.Rule()
	for _, p := range o.loose {
		dot(sheet, diagram.Slate, p, 1)
	}
	for _, line := range o.lines {
		sheet.Line(canvas.Pen{Color: diagram.Ink, Width: 2}, line[:])
	}
	sheet.Label(diagram.Red, geom.XY{0, low}, geom.XY{0, -1}, endName(0))
	sheet.Label(diagram.Red, geom.XY{face.Length(), low}, geom.XY{0, -1}, endName(1))
	f.panels = []image.Image{sheet.Finish().Image()}
	f.dxf = o.dxf(f.Title, geom.XY{0, low - 0.5})
}

func (o outline) dxf(title string, titleAt geom.XY) []byte {
	var d dxf.Drawing
	for _, line := range o.lines {
		d.Line(dxf.Layer{Name: "LINES", Color: 7}, line[0], line[1])
	}
	for _, p := range o.loose {
		d.Point(dxf.Layer{Name: "POINTS", Color: 8}, p)
	}
	d.Text(dxf.Layer{Name: "TITLE", Color: 7}, titleAt, 0.12, title+". Metres: x from A, y is the height.")
	return d.Bytes()
}
