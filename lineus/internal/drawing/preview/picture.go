package preview

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

var (
	green = color.RGBA{60, 170, 90, 255}
	blue  = color.RGBA{90, 150, 230, 255}
	grey  = color.Gray{170}
	faint = color.Gray{225}
	pink  = color.RGBA{255, 170, 190, 255}
	red   = color.RGBA{215, 30, 30, 255}
)

// Picture is a view of the page.
type Picture struct {
	*canvas.Canvas
	PerMM float64 // pixels

	toPixels geom.Matrix
}

// view returns a blank picture of a box, at perMM unless that would be too large.
func view(box geom.Rect, perMM float64, margin int) Picture {
	size := box.Size()
	perMM = min(perMM, float64(canvas.MaxSide-2*margin)/max(size.X, size.Y))
	corner := geom.Point{X: float64(margin), Y: float64(margin)}
	return Picture{
		canvas.New(int(size.X*perMM+1e-6)+2*margin, int(size.Y*perMM+1e-6)+2*margin, color.White), perMM,
		geom.Translation(corner).After(geom.Scaling(perMM, perMM)).After(geom.Translation(box.Min.Scale(-1))),
	}
}

func (p Picture) draw(paint color.Color, width float64, strokes ...geom.Stroke) {
	paths := make([][]canvas.Point, len(strokes))
	for i, s := range strokes {
		paths[i] = make([]canvas.Point, len(s))
		for j, point := range s {
			paths[i][j] = canvas.Point(p.toPixels.Apply(point))
		}
	}
	const batch = 10_000 // bounds the memory for outlines
	for some := range slices.Chunk(paths, batch) {
		p.Stroke(canvas.Pen{Color: paint, Width: width}, some...)
	}
}

// frame draws a box side by side, since a stroke costs the area of its bounds.
func (p Picture) frame(paint color.Color, box geom.Rect) {
	for side, corners := 0, box.Outline(); side < 4; side++ {
		p.draw(paint, 1, corners[side:side+2])
	}
}

// PNG encodes the picture within the limits of MCP clients, and says its scale in words.
func (p Picture) PNG() (encoded canvas.Picture, scale string) {
	encoded = canvas.Fit(p.Canvas, canvas.MaxSide, canvas.PNG)
	return encoded, fmt.Sprintf("%.3g px/mm", p.PerMM*float64(encoded.Width)/float64(p.Rect.Dx()))
}

// around returns a box grown to hold the strokes.
func around(box geom.Rect, strokes []geom.Stroke) geom.Rect {
	return geom.Bounds(strokes, []geom.Stroke{box.Outline()})
}

// Marks are strokes in one colour.
type Marks struct {
	Color   color.RGBA // the zero value is black
	Strokes []geom.Stroke
}

func strokesOf(marks []Marks) (strokes []geom.Stroke) {
	for _, m := range marks {
		strokes = append(strokes, m.Strokes...)
	}
	return strokes
}

// visible returns a colour that shows on a white picture: a white pen is shown grey.
func visible(c color.RGBA) color.Color {
	if min(c.R, c.G, c.B) > faint.Y {
		return grey
	}
	c.A = 255
	return c
}

func (pen Pen) put(p Picture, marks []Marks) {
	for _, m := range marks {
		p.draw(visible(m.Color), max(pen.NibMM*p.PerMM, 1), m.Strokes...)
	}
}

// Ink shows strokes at the nib's width on the page, and whatever lies off it.
func (pen Pen) Ink(page geom.Rect, marks ...Marks) Picture {
	const margin, perMM = 8, 12.0
	box := page
	if all := around(page, strokesOf(marks)); !page.Grow(margin / perMM).Holds(all) {
		box = all
	}
	p := view(box, perMM, margin)
	p.frame(faint, page)
	pen.put(p, marks)
	return p
}

// ContactSheet shows drawings in tiles, numbered from first, under a caption.
func ContactSheet(caption string, first int, drawings [][]geom.Stroke) image.Image {
	const columns, tile, header = 6, 150.0, 28.0
	rows := math.Ceil(float64(len(drawings)) / columns)
	p := view(geom.Rect{Max: geom.Point{X: columns * tile, Y: header + rows*tile}}, 1, 0)
	p.Text(canvas.Font{Size: 14, Color: color.Black}, canvas.Point{X: 6, Y: 19}, caption)
	for i, strokes := range drawings {
		corner := geom.Point{X: float64(i%columns) * tile, Y: header + float64(i/columns)*tile}
		box := geom.Rect{Min: corner, Max: corner.Add(geom.Point{X: tile, Y: tile})}
		p.frame(faint, box)
		p.draw(color.Black, 2, geom.Fitting(geom.Bounds(strokes), box.Grow(-16)).Moved(strokes)...)
		label := canvas.Point{X: corner.X + 4, Y: corner.Y + 16}
		p.Text(canvas.Font{Size: 15, Bold: true, Color: red}, label, fmt.Sprint(first+i))
	}
	return p.RGBA
}
