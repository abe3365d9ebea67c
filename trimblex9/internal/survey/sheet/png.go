package sheet

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// PNG returns the sheet as a picture, at about 150 dots an inch, or fewer for the largest paper.
func (s *Sheet) PNG() canvas.Picture {
	const perMM, widest = 6.0, 4200.0
	r := raster{perMM: min(perMM, widest/s.widthMM), heightMM: s.heightMM}
	r.Canvas = canvas.New(int(s.widthMM*r.perMM), int(s.heightMM*r.perMM), color.White)
	for _, shape := range s.shapes {
		if shape.isPrinted() {
			r.shape(shape)
		}
	}
	for _, t := range s.texts {
		r.text(t)
	}
	grey := image.NewGray(r.Rect)
	for i := range grey.Pix {
		grey.Pix[i] = r.Pix[4*i]
	}
	return canvas.PNG(grey)
}

type raster struct {
	*canvas.Canvas
	perMM, heightMM float64
}

func (r raster) pixel(p geom.XY) canvas.Point {
	return canvas.Point{X: p[0] * r.perMM, Y: (r.heightMM - p[1]) * r.perMM}
}

func (r raster) shape(s shape) {
	var path []canvas.Point
	for _, p := range s.points {
		path = append(path, r.pixel(p))
	}
	if s.closed {
		path = append(path, path[0])
	}
	pen := canvas.Pen{Color: color.Gray{Y: s.grey}, Width: max(s.widthMM*r.perMM, 1)}
	if s.dashed {
		pen.Dash = []float64{dashMM[0] * r.perMM, dashMM[1] * r.perMM}
	}
	if s.filled {
		r.Fill(pen.Color, path)
	}
	r.Stroke(pen, path)
}

// text writes a turned line on a slip of its own, and lays that on the picture.
func (r raster) text(t text) {
	font := canvas.Font{Size: t.heightMM / capShare * r.perMM, Color: color.Gray{Y: t.grey}}
	at := r.pixel(t.start())
	if math.Abs(t.angle) < 0.002 {
		r.Text(font, at, t.words)
		return
	}
	slip := canvas.New(int(r.TextWidth(font, t.words))+2, int(1.4*font.Size), color.Transparent)
	slip.Text(font, canvas.Point{Y: font.Size}, t.words)
	sin, cos := math.Sincos(t.angle)
	place := f64.Aff3{cos, sin, at.X - sin*font.Size, -sin, cos, at.Y - cos*font.Size}
	draw.BiLinear.Transform(r.RGBA, place, slip.RGBA, slip.Rect, draw.Over, nil)
}
