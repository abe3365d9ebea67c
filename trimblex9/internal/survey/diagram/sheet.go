package diagram

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	phoneWidth = 900.0
	margin     = 30.0
	bodySize   = 28.0
	bodyLine   = 40.0
)

// Key is one entry of a legend. A Pen of no width stands for a dot of its colour.
type Key struct {
	Pen  canvas.Pen
	Text string
}

// Page is what surrounds a scale drawing.
type Page struct {
	Title string
	Keys  []Key
	Notes []string
	Wide  bool // more room and smaller type, for a picture that is meant to be zoomed
}

// Sheet is a drawing to scale, y up, with a title above and a scale bar, legend and notes below.
type Sheet struct {
	*Drawing
	page   Page
	centre geom.XY
	scale  float64 // pixels to the metre
}

var (
	titleFont = canvas.Font{Size: 32, Bold: true, Color: Ink}
	bodyFont  = canvas.Font{Size: bodySize, Color: Ink}
)

// NewSheet returns a sheet on which the bounds fit. Draw on it, then Finish it.
func NewSheet(bounds geom.Bounds, page Page) *Sheet {
	width := phoneWidth
	if page.Wide {
		width *= 1.5
	}
	inner := width - 2*margin
	s := &Sheet{Drawing: newDrawing(int(width), 0), page: page, centre: bounds.Centre()}
	size := bounds.Size()
	height := math.Round(min(1.2*width, max(0.35*width, inner*size[1]/size[0])))
	top := margin + bodyLine*float64(len(s.wrap(titleFont, page.Title, inner))) + 8
	s.scale = min(inner/size[0], height/size[1])
	s.frame = geom.Bounds{Min: geom.XY{margin, top}, Max: geom.XY{margin + inner, top + height}, Filled: true}
	s.height = int(s.footer())
	s.shapes = nil
	return s
}

// At returns the pixel of a position.
func (s *Sheet) At(p geom.XY) geom.XY {
	off := p.Sub(s.centre).Scale(s.scale)
	return s.frame.Centre().Add(geom.XY{off[0], -off[1]})
}

func (s *Sheet) position(pixel geom.XY) geom.XY {
	off := pixel.Sub(s.frame.Centre()).Scale(1 / s.scale)
	return s.centre.Add(geom.XY{off[0], -off[1]})
}

// Line draws through positions, and keeps labels off the line.
func (s *Sheet) Line(pen canvas.Pen, lines ...[]geom.XY) {
	var paths [][]canvas.Point
	for _, line := range lines {
		pixels := make([]geom.XY, len(line))
		for i, p := range line {
			pixels[i] = s.At(p)
			if i > 0 {
				s.ink(pixels[i-1], pixels[i])
			}
		}
		paths = append(paths, path(pixels...))
	}
	s.Stroke(pen, paths...)
}

// Label writes text near a position, preferably towards way, clear of other labels.
func (s *Sheet) Label(paint color.Color, at, way geom.XY, text string) {
	s.label(canvas.Font{Size: 30, Bold: true, Color: paint}, s.At(at), geom.XY{way[0], -way[1]}, text, 400)
}

// Shade colours the whole frame by position, beneath everything else.
func (s *Sheet) Shade(at func(p geom.XY) color.RGBA) {
	s.under = canvas.New(s.width, s.height, Paper).RGBA
	for y := int(s.frame.Min[1]); y < int(s.frame.Max[1]); y++ {
		for x := int(s.frame.Min[0]); x < int(s.frame.Max[0]); x++ {
			s.under.SetRGBA(x, y, at(s.position(geom.XY{float64(x) + 0.5, float64(y) + 0.5})))
		}
	}
}

// grid rules the frame every step metres, or wider on a very large site, and numbers some of the lines along two edges.
func (s *Sheet) grid(step float64, paint color.Color) {
	low, high := s.position(geom.XY{s.frame.Min[0], s.frame.Max[1]}), s.position(geom.XY{s.frame.Max[0], s.frame.Min[1]})
	for step*s.scale < 10 {
		step *= 10
	}
	every := math.Ceil(90 / (step * s.scale))
	font := canvas.Font{Size: 22, Color: Slate, Halo: Paper}
	var rules [][]canvas.Point
	numbers := newDrawing(0, 0)
	for axis := range 2 {
		for k := math.Ceil(low[axis] / step); k*step < high[axis]; k++ {
			from, to := low, high
			from[axis], to[axis] = k*step, k*step
			rules = append(rules, path(s.At(from), s.At(to)))
			name := []string{strconv.FormatFloat(k*step+0, 'f', -1, 64)}
			size := s.blockSize(font, name)
			box := boxAt(s.At(from).Add([]geom.XY{{0, -18}, {8 + size[0]/2, 0}}[axis]), size)
			if math.Mod(k, every) == 0 && s.free(box) {
				numbers.block(font, box.Centre(), name)
				s.taken = append(s.taken, box)
			}
		}
	}
	s.Stroke(canvas.Pen{Color: paint, Width: 1.5}, rules...)
	s.shapes = append(s.shapes, numbers.shapes...)
}

// Finish hides what ran out of the frame, and adds what surrounds it.
func (s *Sheet) Finish() *Drawing {
	w, h := float64(s.width), float64(s.height)
	for _, r := range [][4]float64{{0, 0, w, s.frame.Min[1]}, {0, s.frame.Max[1], w, h}, {0, 0, margin, h}, {w - margin, 0, margin, h}} {
		s.Fill(Paper, canvas.Rect(r[0], r[1], r[2], r[3]))
	}
	s.Stroke(canvas.Pen{Color: Slate, Width: 1.5}, ring(s.frame))
	for i, line := range s.wrap(titleFont, s.page.Title, w-2*margin) {
		s.Text(titleFont, canvas.Point{X: margin, Y: margin + 22 + bodyLine*float64(i)}, line)
	}
	s.footer()
	return s.Drawing
}

// footer draws below the frame and returns the height of the whole sheet.
func (s *Sheet) footer() float64 {
	const swatch = 44
	at := geom.XY{margin, s.frame.Max[1] + bodyLine}
	at[0] += s.scaleBar(at) + 40
	for _, key := range s.page.Keys {
		width := swatch + 12 + s.ruler.TextWidth(bodyFont, key.Text)
		if at[0]+width > float64(s.width)-margin {
			at = geom.XY{margin, at[1] + bodyLine + 4}
		}
		if key.Pen.Width == 0 {
			s.Fill(key.Pen.Color, canvas.Circle(pt(at.Add(geom.XY{swatch - 13, 0})), 13))
		} else {
			s.Stroke(key.Pen, path(at.Add(geom.XY{6, 0}), at.Add(geom.XY{swatch - 4, 0})))
		}
		s.Text(bodyFont, pt(at.Add(geom.XY{swatch + 12, 10})), key.Text)
		at[0] += width + 24
	}
	y := at[1] + 10
	for _, note := range s.page.Notes {
		y += 12
		for _, line := range s.wrap(bodyFont, note, s.frame.Size()[0]) {
			y += bodyLine - 4
			s.Text(bodyFont, canvas.Point{X: margin, Y: y}, line)
		}
	}
	return y + margin
}

// scaleBar draws a round length, and returns the width that it takes with its caption.
func (s *Sheet) scaleBar(at geom.XY) float64 {
	longest := 220 / s.scale
	length := math.Pow10(geom.Floor(math.Log10(longest)))
	if 5*length <= longest {
		length *= 5
	} else if 2*length <= longest {
		length *= 2
	}
	end, tick := at.Add(geom.XY{length * s.scale, 0}), geom.XY{0, 10}
	s.Stroke(
		canvas.Pen{Color: Ink, Width: 4},
		path(at, end),
		path(at.Sub(tick), at.Add(tick)),
		path(end.Sub(tick), end.Add(tick)),
	)
	font, caption := canvas.Font{Size: bodySize, Bold: true, Color: Ink}, fmt.Sprintf("%g m", length)
	s.Text(font, pt(end.Add(geom.XY{12, 10})), caption)
	return length*s.scale + 12 + s.ruler.TextWidth(font, caption)
}
