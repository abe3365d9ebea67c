package sheet

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/dxf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// DXF returns the sheet at the building's full size, in millimetres or inches, with the sheet's corner at the origin.
func (s *Sheet) DXF() []byte {
	d := dxf.Drawing{Unit: dxf.Millimetres}
	perMM := s.scale
	if s.imperial {
		d.Unit = dxf.Inches
		perMM /= 1000 * inchM
	}
	d.Dash = [2]float64{dashMM[0] * perMM, dashMM[1] * perMM}
	for _, shape := range s.shapes {
		var points [][2]float64
		for _, p := range shape.points {
			points = append(points, p.Scale(perMM))
		}
		switch {
		case shape.filled:
			d.Solid(shape.inDXF(), points)
		case len(points) == 2:
			d.Line(shape.inDXF(), points[0], points[1])
		default:
			d.Polyline(shape.inDXF(), points, shape.closed)
		}
	}
	for _, t := range s.texts {
		if t.centred {
			d.CentredText(t.inDXF(), t.at.Scale(perMM), t.heightMM*perMM, t.angle/geom.Degree, t.words)
		} else {
			d.Text(t.inDXF(), t.at.Scale(perMM), t.heightMM*perMM, t.words)
		}
	}
	return d.Bytes()
}

func (l layer) inDXF() dxf.Layer { return dxf.Layer{Name: l.name, Color: l.color, Dashed: l.dashed} }
