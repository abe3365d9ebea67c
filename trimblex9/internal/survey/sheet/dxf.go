package sheet

import (
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/dxf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// DXF returns the sheet at the building's full size. On a map it is in the map's coordinates and in metres, so that it
// lies over the clouds. Otherwise it is in millimetres or inches, with the sheet's corner at the origin.
func (s *Sheet) DXF() []byte {
	d := dxf.Drawing{Unit: dxf.Millimetres}
	perMM := s.scale
	var move geom.Pose // from the paper, once that is at full size
	switch {
	case s.options.OnMap:
		d.Unit = dxf.Metres
		perMM /= 1000
		move = s.toMap.Mul(s.fromPaper)
	case s.imperial:
		d.Unit = dxf.Inches
		perMM /= 1000 * inchM
	}
	motion := move.Motion()
	place := func(p geom.XY) geom.XY { return motion.XY(p.Scale(perMM)) }
	d.Dash = [2]float64{dashMM[0] * perMM, dashMM[1] * perMM}
	for _, shape := range s.shapes {
		var points [][2]float64
		for _, p := range shape.points {
			points = append(points, place(p))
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
		degrees := (t.angle + move.Turn) / geom.Degree
		t.words = strings.ReplaceAll(t.words, "²", "2") // not every reader of release 12 knows its escape
		if t.centred {
			d.CentredText(t.inDXF(), place(t.at), t.heightMM*perMM, degrees, t.words)
		} else {
			d.TurnedText(t.inDXF(), place(t.at), t.heightMM*perMM, degrees, t.words)
		}
	}
	return d.Bytes()
}

func (l layer) inDXF() dxf.Layer { return dxf.Layer{Name: l.name, Color: l.color, Dashed: l.dashed} }
