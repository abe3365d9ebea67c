// Package diagram draws the survey for a person on site: the minimap, the plan and the next station.
// Sizes are chosen for a picture 900 pixels wide shown on a phone.
package diagram

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Drawing is lines, areas and text that can be rendered as pixels or as SVG.
type Drawing struct {
	width, height int
	under         *image.RGBA // painted first, and left out of the SVG
	shapes        []shape
	ruler         *canvas.Canvas
	crowd
}

type shape interface {
	paint(c *canvas.Canvas)
	svg(b *bytes.Buffer)
}

func newDrawing(width, height int) *Drawing {
	return &Drawing{width: width, height: height, ruler: canvas.New(1, 1, Paper)}
}

// Image renders the drawing.
func (d *Drawing) Image() image.Image {
	c := canvas.New(d.width, d.height, Paper)
	if d.under != nil {
		copy(c.Pix, d.under.Pix)
	}
	for _, s := range d.shapes {
		s.paint(c)
	}
	return c.RGBA
}

// SVG returns the drawing as a document that refers to nothing outside itself.
func (d *Drawing) SVG() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Go, Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">`+"\n", d.width, d.height)
	area{Paper, canvas.Rect(0, 0, float64(d.width), float64(d.height))}.svg(&b)
	for _, s := range d.shapes {
		s.svg(&b)
	}
	b.WriteString("</svg>\n")
	return b.Bytes()
}

// Stroke adds open paths.
func (d *Drawing) Stroke(pen canvas.Pen, paths ...[]canvas.Point) {
	if len(paths) > 0 {
		d.shapes = append(d.shapes, lines{pen, paths})
	}
}

// Fill adds the inside of a ring.
func (d *Drawing) Fill(paint color.Color, ring []canvas.Point) {
	d.shapes = append(d.shapes, area{paint, ring})
}

// Text adds one line with its baseline at at.Y.
func (d *Drawing) Text(font canvas.Font, at canvas.Point, s string) {
	d.shapes = append(d.shapes, text{font, at, s})
}

// wrap breaks text into lines no wider than width, after a clause if one ends near, and within a word only if it must.
func (d *Drawing) wrap(font canvas.Font, s string, width float64) []string {
	var wrapped []string
	for rest := []rune(strings.Join(strings.Fields(s), " ")); len(rest) > 0; {
		end := 1
		for end < len(rest) && d.ruler.TextWidth(font, string(rest[:end+1])) <= width {
			end++
		}
		line := string(rest[:end])
		if clause := strings.LastIndex(line, "; "); end < len(rest) && clause > len(line)*2/3 {
			line = line[:clause+1]
		} else if space := strings.LastIndex(line, " "); end < len(rest) && rest[end] != ' ' && space > 0 {
			line = line[:space]
		}
		wrapped, rest = append(wrapped, line), []rune(strings.TrimSpace(string(rest)[len(line):]))
	}
	return wrapped
}

type lines struct {
	pen   canvas.Pen
	paths [][]canvas.Point
}

func (l lines) paint(c *canvas.Canvas) { c.Stroke(l.pen, l.paths...) }

func (l lines) svg(b *bytes.Buffer) {
	fmt.Fprintf(
		b,
		`<path d="%s" fill="none" stroke="%s" stroke-width="%g"`,
		pathData(l.paths...),
		css(l.pen.Color),
		l.pen.Width,
	)
	if l.pen.Dash != nil {
		fmt.Fprintf(b, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(l.pen.Dash), "[]"))
	}
	b.WriteString("/>\n")
}

type area struct {
	color color.Color
	ring  []canvas.Point
}

func (a area) paint(c *canvas.Canvas) { c.Fill(a.color, a.ring) }

func (a area) svg(b *bytes.Buffer) {
	fmt.Fprintf(b, `<path d="%sZ" fill="%s"/>`+"\n", pathData(a.ring), css(a.color))
}

type text struct {
	font canvas.Font
	at   canvas.Point
	s    string
}

func (t text) paint(c *canvas.Canvas) { c.Text(t.font, t.at, t.s) }

func (t text) svg(b *bytes.Buffer) {
	anchor := [...]string{canvas.Left: "start", canvas.Center: "middle", canvas.Right: "end"}[t.font.Align]
	fmt.Fprintf(
		b,
		`<text x="%.1f" y="%.1f" font-size="%g" text-anchor="%s" fill="%s"`,
		t.at.X,
		t.at.Y,
		t.font.Size,
		anchor,
		css(t.font.Color),
	)
	if t.font.Bold {
		b.WriteString(` font-weight="bold"`)
	}
	if t.font.Halo != nil {
		fmt.Fprintf(b, ` stroke="%s" stroke-width="5" paint-order="stroke"`, css(t.font.Halo))
	}
	b.WriteString(">")
	_ = xml.EscapeText(b, []byte(t.s)) // a buffer takes every write
	b.WriteString("</text>\n")
}

func pathData(paths ...[]canvas.Point) string {
	var b strings.Builder
	for _, path := range paths {
		command := 'M'
		for _, p := range path {
			fmt.Fprintf(&b, "%c%.1f %.1f", command, p.X, p.Y)
			command = 'L'
		}
	}
	return b.String()
}

func css(c color.Color) string {
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	return fmt.Sprintf("#%02x%02x%02x", n.R, n.G, n.B)
}
