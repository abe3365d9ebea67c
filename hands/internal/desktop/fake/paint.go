package fake

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

var (
	wallpaper = color.RGBA{30, 30, 30, 255}
	chrome    = color.RGBA{228, 228, 232, 255}
	active    = color.RGBA{168, 198, 245, 255}
	inactive  = color.RGBA{200, 200, 204, 255}
	paper     = color.RGBA{255, 255, 255, 255}
	ink       = color.RGBA{20, 20, 24, 255}
)

// Sizes of text, in points.
const (
	fontSize   = 18
	lineHeight = 26
	padding    = 10
)

// painter draws a frame from back to front, and tracks the words left uncovered.
type painter struct {
	desktop.Frame
	lines [][]desktop.Word
}

func (p *painter) fill(r desktop.Region, colour color.RGBA) {
	px := p.Pixels(r)
	draw.Draw(p.Image, px, image.NewUniform(colour), image.Point{}, draw.Src)
	for i, words := range p.lines {
		p.lines[i] = slices.DeleteFunc(words, func(w desktop.Word) bool { return w.Box.Overlaps(px) })
	}
}

func (p *painter) window(w *window, focused bool) {
	bar := inactive
	if focused {
		bar = active
	}
	p.fill(w.Bounds, chrome)
	p.label(w.titleBar(), bar, w.Title)
	p.label(w.field().Intersect(w.Bounds), paper, string(w.text))
	p.label(w.button().Intersect(w.Bounds), inactive, buttonLabel)
}

// label fills box and writes in it as many words as fit.
func (p *painter) label(box desktop.Region, ground color.RGBA, text string) {
	p.fill(box, ground)
	y := box.Y + 2
	for line := range strings.Lines(text) {
		if y+lineHeight > box.Y+box.Height {
			return
		}
		p.write(desktop.Region{X: box.X + padding, Y: y, Width: box.Width - padding, Height: lineHeight}, line)
		y += lineHeight
	}
}

func (p *painter) write(row desktop.Region, line string) {
	c, scale := canvas.On(p.Image), p.Scale()
	font := canvas.Font{Size: fontSize * scale, Color: ink}
	box := row
	var words []desktop.Word
	for word := range strings.FieldsSeq(line) {
		box.Width = c.TextWidth(font, word) / scale
		if box.X+box.Width > row.X+row.Width {
			break
		}
		c.Text(font, canvas.Point{X: (box.X - p.Bounds.X) * scale, Y: (box.Y + fontSize + 1 - p.Bounds.Y) * scale}, word)
		if p.Bounds.Contains(box.Center()) {
			words = append(words, desktop.Word{Text: word, Box: p.Pixels(box), Confidence: 1})
		}
		box.X += box.Width + fontSize/3
	}
	p.lines = append(p.lines, words)
}

func (p *painter) legible() (lines []desktop.TextLine) {
	for _, words := range p.lines {
		var line desktop.TextLine
		for _, w := range words {
			line.Add(w)
		}
		if len(words) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
